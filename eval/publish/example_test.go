package publish_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	ctx, book, dir := context.Background(), must(store.OpenTemp()), must(os.MkdirTemp("", "paper"))
	defer book.Close()
	defer os.RemoveAll(dir)
	must(ingest.Import(ctx, book, ingest.Options{}, ingest.Reader("t", strings.NewReader("question,forecaster,p,y\nrain,me,0.5,1"))))
	request := analysis.Request{Evaluation: eval.Spec{Waive: rules.Waivable}, Analysis: analysis.SummarySpec{}}
	must(request.Save(ctx, book, "scores"))
	must(publish.Write(ctx, book.Snapshot(), dir))

	macros := filepath.Join(dir, "numbers.tex")
	flattered := strings.Replace(string(must(os.ReadFile(macros))), "mean}{0.250}", "mean}{0.150}", 1)
	must(0, os.WriteFile(macros, []byte(flattered), 0o600))
	checked := must(publish.Check(ctx, dir))
	defer checked.Close()
	fmt.Println("passed:", checked.Passed())
	fmt.Println(checked.Problems[0])
	// Output:
	// passed: false
	// numbers.tex, line 8, has
	//   \scorebookdefine{scores.me.mean}{0.150}
	// and the log gives
	//   \scorebookdefine{scores.me.mean}{0.250}
}
