package study_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// script is a forecaster, and the builder of it.
type script func(context.Context, study.Task) (study.Answer, error)

func (s script) Forecast(ctx context.Context, task study.Task) (study.Answer, error) {
	return s(ctx, task)
}
func (s script) build(study.Arm) (study.Forecaster, error) { return s, nil }

func costing(dollars float64) study.Answer {
	return study.Answer{Output: record.Probability(0.7), Cost: &dollars}
}

var steady = script(func(context.Context, study.Task) (study.Answer, error) { return costing(0), nil })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b record.Time) bool { return a == b })); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func question(i int) record.Question {
	return record.Question{Key: fmt.Sprint("q", i), Text: "Will it?", ResolutionRule: "If it does.",
		Deadline: record.Day(2025, 6, 1), PeriodEnd: record.Day(2025, 6, 1), Tags: record.Tags{"category": "Sport", "winner": "yes"}}
}

func resolved(n int) (records []record.Record) {
	for i := range n {
		records = append(records, question(i), record.Outcome{Question: question(i).ID(), Answer: record.Yes, KnownAt: record.Day(2025, 6, 2)})
	}
	return records
}

func newBook(t testing.TB, records []record.Record, opts ...store.Option) *store.Book {
	book := must(store.OpenTemp(opts...))
	t.Cleanup(func() { book.Close() })
	must(book.Append(t.Context(), records...))
	return book
}

// protocol returns a historical study, named s, that takes one cell at a time.
func protocol(arms ...string) study.Protocol {
	p := study.Protocol{Name: "s", Mode: study.Historical, Cutoff: record.Day(2025, 5, 1), Baseline: arms[0],
		Limits: study.Limits{Budget: 100, Reserve: 0.1, Concurrency: 1, Backoff: time.Millisecond}}
	for _, name := range arms {
		p.Arms = append(p.Arms, study.Arm{Name: name, Custom: map[string]string{"v": "1"}, TrainingCutoff: record.Day(2024, 1, 1), TrainingSource: "a card"})
	}
	return p
}

func registered(t testing.TB, questions int, p study.Protocol) *store.Book {
	book := newBook(t, resolved(questions))
	must(study.Register(t.Context(), book, p))
	return book
}

func cells(t *testing.T, book *store.Book) (all []study.Cell) {
	must(study.ReadStatus(t.Context(), book.Snapshot(), "s", func(c study.Cell) { all = append(all, c) }))
	return all
}

func evaluate(t *testing.T, book *store.Book) *eval.Report {
	same(t, len(must(book.Verify(t.Context()))), 0)
	return must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{}))
}
