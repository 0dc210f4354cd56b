// Exclusions shows that no awkward row is dropped: each ends as scored,
// unresolved or excluded, with its reasons.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func main() {
	fixtures := flag.String("fixtures", "fixtures/synthetic", "the folder that holds exclusions.csv")
	flag.Parse()
	if err := run(context.Background(), *fixtures); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, fixtures string) error {
	book, err := store.OpenTemp()
	if err != nil {
		return err
	}
	defer book.Close()
	if _, err := ingest.Import(ctx, book, ingest.Options{}, ingest.File(filepath.Join(fixtures, "exclusions.csv"))); err != nil {
		return err
	}
	report, err := eval.Evaluate(ctx, book.Snapshot(), eval.Spec{})
	if err != nil {
		return err
	}
	for row := range report.Rows() {
		fmt.Printf("%-7s on %s: %v", row.Forecast.Forecaster, row.Question.Key, row.Status)
		if row.Status == rules.Scored {
			fmt.Printf(", loss %.2f", row.Loss)
		}
		for _, reason := range row.Reasons.List() {
			fmt.Printf(", %v (%s)", reason, row.Explain(reason))
		}
		fmt.Println()
	}
	fmt.Println(report.Counts)
	return nil
}
