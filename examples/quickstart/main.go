// Quickstart scores one forecast: 0.70 against an outcome of yes gives 0.09.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func main() {
	ctx := context.Background()
	book := must(store.OpenTemp()) // store.Open("study.book") keeps it
	defer book.Close()

	day := func(d int) record.Time { return record.Day(2025, 6, d) }
	question := record.Question{Key: "rain", Text: "Will it rain on 12 June?",
		ResolutionRule: "Yes if the gauge shows 1 mm.", PeriodEnd: day(12), Deadline: day(11)}
	forecast := record.Forecast{Question: question.ID(), Forecaster: "me",
		IssuedAt: day(10), Cutoff: day(10), Output: record.Probability(0.70)}
	outcome := record.Outcome{Question: question.ID(), Answer: record.Yes, KnownAt: day(13)}
	must(book.Append(ctx, question, forecast, outcome))

	report := must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{}))
	fmt.Println("Brier score:", report.Mean)
	fmt.Println(report.Counts)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
