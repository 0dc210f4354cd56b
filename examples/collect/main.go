// Collect gathers two models' forecasts at once, resolves and corrects the questions,
// and saves a comparison that still reproduces after the correction.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func main() {
	ctx := context.Background()
	book := must(store.OpenTemp()) // store.Open("study.book") keeps it
	defer book.Close()

	for day := range 20 {
		key := fmt.Sprint("rain-", day)
		must(book.Append(ctx, record.Question{Key: key}))
		var models sync.WaitGroup
		for name, p := range map[string]record.Probability{"sharp": 0.9, "vague": 0.5} {
			models.Go(func() { must(book.Forecast(ctx, key, record.Forecast{Forecaster: name, Output: p})) })
		}
		models.Wait()
		must(book.Resolve(ctx, key, record.Outcome{Answer: record.Yes}, ""))
	}

	request := analysis.Request{
		Evaluation: eval.Spec{Waive: rules.Waivable}, // These questions have no deadlines.
		Analysis:   analysis.ComparisonSpec{Names: []string{"sharp", "vague"}},
	}
	first := must(request.Save(ctx, book, "main"))
	fmt.Printf("difference in Brier score: %.2f\n", first.Comparisons[0].Difference)

	must(book.Resolve(ctx, "rain-3", record.Outcome{Answer: record.No}, "the gauge was misread"))
	second := must(request.Save(ctx, book, "main"))
	fmt.Printf("after the correction: %.2f\n", second.Comparisons[0].Difference)

	fmt.Println("the first result:", must(reproduce.Result(ctx, book.Snapshot(), first.Saved.ID())).Status)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
