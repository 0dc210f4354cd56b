// Package rowtest builds small logs and judges them, for the tests of the packages that work on rows.
// Every time in such a log is a day of January 2025.
package rowtest

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Rain is a binary question that is open for ten days.
var Rain = record.Question{Key: "rain", OpensAt: Day(1), Deadline: Day(11)}

// Must returns the value, and panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Day returns the start of a day in January.
func Day(d int) record.Time { return record.At(time.Date(2025, 1, d, 0, 0, 0, 0, time.UTC)) }

// Says returns a forecast that was issued on the given day.
func Says(q record.Question, name string, on int, output record.Output) record.Forecast {
	return record.Forecast{Question: q.ID(), Forecaster: name, IssuedAt: Day(on), Cutoff: Day(on), Output: output}
}

// Answer returns an outcome that became known on day 20.
func Answer(q record.Question, a record.Answer) record.Outcome {
	return record.Outcome{Question: q.ID(), Answer: a, KnownAt: Day(20)}
}

// Judged returns the rows of a lenient evaluation. The log receives the questions and the
// forecasts on day 1, and the outcomes on day 31.
func Judged(t *testing.T, spec eval.Spec, records ...record.Record) *rowset.Set {
	t.Helper()
	now := Day(1).Earliest()
	book := Must(store.OpenTemp(store.WithClock(func() time.Time { return now })))
	defer book.Close()
	isOutcome := func(r record.Record) bool { return r.Kind() == record.KindOutcome }
	Must(book.Append(t.Context(), slices.DeleteFunc(slices.Clone(records), isOutcome)...))
	now = Day(31).Earliest()
	Must(book.Append(t.Context(), records...))
	spec.Waive = rules.Waivable
	return Must(eval.Evaluate(t.Context(), book.Snapshot(), spec)).Judged
}

// Near reports whether two figures differ by no more than rounding explains.
func Near(got, want float64) bool { return math.Abs(got-want) < 1e-9 }
