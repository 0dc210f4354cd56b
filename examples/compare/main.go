// Compare shows how a table of means misleads, and what a fair comparison says.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func main() {
	file := flag.String("file", "fixtures/synthetic/forecasts.csv", "the table of forecasts")
	a := flag.String("a", "picky", "one forecaster")
	b := flag.String("b", "careful", "another")
	flag.Parse()
	if err := run(context.Background(), *file, *a, *b); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, file, a, b string) error {
	book, err := store.OpenTemp()
	if err != nil {
		return err
	}
	defer book.Close()
	if _, err := ingest.Import(ctx, book, ingest.Options{}, ingest.File(file)); err != nil {
		return err
	}
	// The table has no deadlines. The waiver is pinned, and the report counts its uses.
	spec := eval.Spec{Waive: rules.Waivable, Cohort: eval.Cohort{Forecasters: []string{a, b}}}
	report, err := eval.Evaluate(ctx, book.Snapshot(), spec)
	if err != nil {
		return err
	}
	summaries, err := analysis.Summarize(ctx, report, analysis.SummarySpec{})
	if err != nil {
		return err
	}
	for _, s := range summaries {
		fmt.Printf("%s: %.3f on its own %d questions\n", s.Forecaster, s.Mean.Value, s.N)
	}
	comparisons, err := analysis.Compare(ctx, report, analysis.ComparisonSpec{Names: []string{a, b}})
	if err != nil {
		return err
	}
	c := comparisons[0]
	fmt.Printf("on the %d that they share: %s %.3f, %s %.3f\n", c.Pairs, a, c.A.Mean.Value, b, c.B.Mean.Value)
	fmt.Println(c.Conclusion)
	return nil
}
