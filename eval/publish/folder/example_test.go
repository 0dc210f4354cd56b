package folder_test

import (
	"context"
	"fmt"
	"os"

	"github.com/scorebook/scorebook/eval/publish/folder"
)

func Example() {
	checked, err := folder.Check(context.Background(), os.DirFS("../../../fixtures/frozen/v2-paper"))
	if err != nil {
		panic(err)
	}
	defer checked.Close()
	for _, f := range checked.Results {
		for _, name := range checked.Names[f.ID] {
			fmt.Println(name, f.Status)
		}
	}
	fmt.Println("problems:", len(checked.Problems))
	fmt.Println("not checked:", checked.Skipped[:3], "and others")
	// Unordered output:
	// scores match
	// main match
	// board match
	// problems: 0
	// not checked: [README.md erratum.md report.html] and others
}
