// Replay follows a ForecastBench round through a revision of its resolutions,
// and tells what the revision changed from what is merely new.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func main() {
	const round = "fixtures/synthetic/round/"
	questions := flag.String("questions", round+"question_set.json", "the question set")
	before := flag.String("before", round+"resolution_before.json", "the resolution set as it first stood")
	after := flag.String("after", round+"resolution_after.json", "the resolution set as it later stood")
	flag.Parse()
	if err := run(context.Background(), *questions, *before, *after); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, questions, before, after string) error {
	book, err := store.OpenTemp()
	if err != nil {
		return err
	}
	defer book.Close()
	first, err := night(ctx, book, ingest.Options{}, ingest.File(questions), ingest.File(before))
	if err != nil {
		return err
	}
	second, err := night(ctx, book, ingest.Options{Correct: "revised at the source", WithdrawMissing: true}, ingest.File(after))
	if err != nil {
		return err
	}

	difference := eval.Diff(first, second)
	for _, c := range difference.Corrections {
		fmt.Printf("%s: %s\n", c.Question, c.Change)
	}
	for _, m := range difference.Moves {
		fmt.Printf("%s: %v → %v on the %d scored both times; %d merely new\n", m.Forecaster, m.Before, m.After, m.N, m.NewlyScored)
	}
	findings, err := reproduce.All(ctx, book.Snapshot())
	for _, f := range findings {
		fmt.Println("reproduce:", f.Status)
	}
	return err
}

// night imports what has been published, then evaluates strictly and saves the result.
func night(ctx context.Context, book *store.Book, opts ingest.Options, files ...ingest.Source) (*eval.Report, error) {
	if _, err := ingest.Import(ctx, book, opts, files...); err != nil {
		return nil, err
	}
	report, err := eval.Evaluate(ctx, book.Snapshot(), eval.Spec{})
	if err != nil {
		return nil, err
	}
	fmt.Printf("%d scored, %d unresolved, mean %v\n", report.Counts.Scored, report.Counts.Unresolved, report.Mean)
	_, err = book.Append(ctx, report.Records()...)
	return report, err
}
