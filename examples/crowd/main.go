// Crowd rebuilds a headline in the style of ForecastBench: a panel's median,
// balanced over two types of question, with its interval and its Brier index.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	book, err := store.OpenTemp()
	if err != nil {
		return err
	}
	defer book.Close()
	if _, err := ingest.Import(ctx, book, ingest.Options{}, ingest.File("fixtures/synthetic/panel.csv")); err != nil {
		return err
	}
	spec := eval.Spec{
		Waive:      rules.Waivable,
		Aggregates: []eval.Aggregate{{Name: "median", Method: eval.Median, Members: []string{"panel"}}},
		Balance:    "category",
	}
	result, err := analysis.Request{Evaluation: spec, Analysis: analysis.SummarySpec{}}.Run(ctx, book.Snapshot())
	if err != nil {
		return err
	}
	for _, s := range result.Summaries {
		if s.Members == 0 {
			continue
		}
		low, high := s.Interval[0], s.Interval[1]
		fmt.Printf("the median of %d, on %d questions, %s\n", s.Members, s.N, result.Report.Weighting)
		fmt.Printf("Brier score %.3f (%.3f to %.3f)\n", s.Mean, low, high)
		fmt.Printf("Brier index %.0f (%.0f to %.0f)\n", brierIndex(s.Mean), brierIndex(high), brierIndex(low))
	}
	return nil
}

// brierIndex falls as the score rises, so it turns an interval around.
func brierIndex(brier eval.Figure) float64 { return 100 * (1 - math.Sqrt(brier.Value)) }
