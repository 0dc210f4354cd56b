// Corrected-outcome evaluates a forecast, corrects its outcome, evaluates it
// again, and shows that both results still reproduce.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func main() {
	fixtures := flag.String("fixtures", "fixtures/synthetic", "the folder that holds corrected-outcome/")
	work := flag.String("work", "", "the folder to leave the store in (default: keep nothing)")
	flag.Parse()
	if err := run(context.Background(), *fixtures, *work); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, fixtures, work string) error {
	book, err := open(work)
	if err != nil {
		return err
	}
	defer book.Close()
	file := func(name string) ingest.Source {
		return ingest.File(filepath.Join(fixtures, "corrected-outcome", name))
	}

	if _, err := ingest.Import(ctx, book, ingest.Options{}, file("questions.csv"), file("forecasts.csv"), file("outcomes.csv")); err != nil {
		return err
	}
	if err := evaluate(ctx, book, "as first reported"); err != nil {
		return err
	}

	// The new file disagrees with the store. With a reason, that appends a correction.
	account, err := ingest.Import(ctx, book, ingest.Options{Correct: "the gauge was misread"}, file("revised.csv"))
	if err != nil {
		return err
	}
	fmt.Println("corrected:", account.Changes)
	if err := evaluate(ctx, book, "after the correction"); err != nil {
		return err
	}

	problems, err := book.Verify(ctx)
	if err != nil {
		return err
	}
	fmt.Println("verify:", len(problems), "problems")
	findings, err := reproduce.All(ctx, book.Snapshot())
	for _, f := range findings {
		fmt.Printf("reproduce: %s; corrections since: %d\n", f.Status, f.CorrectionsAfter)
	}
	return err
}

// evaluate scores the log as it stands, and saves the result in it.
func evaluate(ctx context.Context, book *store.Book, when string) error {
	report, err := eval.Evaluate(ctx, book.Snapshot(), eval.Spec{})
	if err != nil {
		return err
	}
	fmt.Printf("%s: %v\n", when, report.Mean)
	_, err = book.Append(ctx, report.Records()...)
	return err
}

func open(work string) (*store.Book, error) {
	if work == "" {
		return store.OpenTemp()
	}
	if err := os.MkdirAll(work, 0o777); err != nil {
		return nil, err
	}
	path := filepath.Join(work, "corrected-outcome.book")
	if _, err := os.Stat(path); err == nil {
		return nil, fmt.Errorf("%s is left from an earlier run: remove it, or give another --work", path)
	}
	return store.Open(path)
}
