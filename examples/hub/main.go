// Hub follows a small forecast hub through a weekly revision of its observations.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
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
	first, err := week(ctx, book, record.Day(2031, 2, 12))
	if err != nil {
		return err
	}
	second, err := week(ctx, book, record.Day(2031, 2, 19))
	if err != nil {
		return err
	}

	difference := eval.Diff(first, second)
	for _, r := range difference.Revisions {
		fmt.Printf("%s: %s\n", r.Observation, r.Change)
	}
	fmt.Printf("%d losses changed, and %d are new\n", len(difference.Corrected), len(difference.NewlyScored))
	findings, err := reproduce.All(ctx, book.Snapshot())
	for _, f := range findings {
		fmt.Println(f.Method, f.Status)
	}
	return err
}

// week imports the hub as its observations stood on a day, and saves a leaderboard.
func week(ctx context.Context, book *store.Book, day record.Time) (*eval.Report, error) {
	opts := ingest.Options{Vintage: day, Correct: "the weekly revision"}
	if _, err := ingest.Import(ctx, book, opts, ingest.File("fixtures/synthetic/hub")); err != nil {
		return nil, err
	}
	request := analysis.Request{
		Evaluation: eval.Spec{Rule: rules.WISV1, Waive: rules.Set(rules.MissingTime)}, // A hub's files do not say when they were issued.
		Analysis:   analysis.LeaderboardSpec{Baseline: "hub-baseline"},
	}
	board, err := request.Save(ctx, book, "")
	if err != nil {
		return nil, err
	}
	fmt.Println("as of", day)
	for _, p := range board.Places {
		fmt.Printf("  %-12s  WIS %4.1f  scaled relative skill %.2f  inside 90%%: %.2f\n", p.Forecaster, p.Mean, p.ScaledRelative, p.IntervalCoverage["90"])
	}
	return board.Report, nil
}
