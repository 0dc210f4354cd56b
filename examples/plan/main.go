// Plan registers an analysis before its outcomes, and follows it to a confirmatory result.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/plan"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// today is this program's clock, so that it need not wait for June to pass.
var today = record.Day(2025, time.June, 1)

func now() time.Time { return today.Earliest() }

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	book, err := store.OpenTemp(store.WithClock(now))
	if err != nil {
		return err
	}
	defer book.Close()
	registered, err := plan.Register(ctx, book, analysis.Plan{
		Name: "june", Forecasters: []string{"sharp", "vague"}, Look: analysis.Look{Resolved: 60},
	})
	if err != nil {
		return err
	}
	forecasts, outcomes := invent(60)
	if _, err := book.Append(ctx, forecasts...); err != nil {
		return err
	}
	today = record.Day(2025, time.June, 30)
	for _, resolved := range []int{20, 60} {
		if _, err := book.Append(ctx, outcomes[:resolved]...); err != nil {
			return err
		}
		request, err := registered.Request(now()) // The plan has made every choice.
		if err != nil {
			return err
		}
		result, err := request.Run(ctx, book.Snapshot())
		if err != nil {
			return err
		}
		c := result.Comparisons[0]
		fmt.Printf("after %d outcomes, confirmatory: %v\n%s\n", resolved, c.Confirmatory, c.Conclusion)
	}
	return nil
}

// invent makes up questions on which sharp knows the true chance, and vague always says one half.
func invent(questions int) (asked, outcomes []record.Record) {
	random := rand.New(rand.NewPCG(1, 2))
	for town := range questions {
		q := record.Question{
			Key: fmt.Sprint("rain-", town), Text: fmt.Sprintf("Will it rain in town %d on 15 June?", town), ResolutionRule: "By the gauge.",
			Deadline: record.Day(2025, time.June, 14), PeriodEnd: record.Day(2025, time.June, 15),
		}
		forecast := func(name string, p float64) record.Forecast {
			return record.Forecast{Question: q.ID(), Forecaster: name, IssuedAt: today, Cutoff: today, Output: record.Probability(p)}
		}
		chance := []float64{0.1, 0.9}[town%2]
		asked = append(asked, q, forecast("sharp", chance), forecast("vague", 0.5))
		outcome := record.Outcome{Question: q.ID(), Answer: record.No, KnownAt: record.Day(2025, time.June, 16)}
		if random.Float64() < chance {
			outcome.Answer = record.Yes
		}
		outcomes = append(outcomes, outcome)
	}
	return asked, outcomes
}
