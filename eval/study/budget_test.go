package study_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

func TestARefusalUsesUpNoCell(t *testing.T) {
	book := registered(t, 10, protocol("a"))
	refusing := script(func(context.Context, study.Task) (study.Answer, error) {
		return study.Answer{}, &study.CallError{Status: 429, Message: "no credit", Refused: true}
	})
	for range 3 {
		status, err := study.Run(t.Context(), book, "s", refusing.build)
		wantError(t, err, "no credit")
		same(t, [3]float64{float64(status.Remaining), float64(status.Total.NotAttempted), status.Charged}, [3]float64{10, 10, 0})
	}
	same(t, must(study.Run(t.Context(), book, "s", steady.build)).Total.Issued, 10)
	same(t, evaluate(t, book).Row(0).Forecast.Tags["attempts"], "1")
}

func TestTheBudgetHoldsForEachCall(t *testing.T) {
	for name, atOnce := range map[string]bool{"a harness": false, "an ensemble": true} {
		t.Run(name, func(t *testing.T) {
			p := protocol("a")
			p.Limits.Budget, p.Limits.Reserve, p.Limits.Concurrency = 1, 0.01, 1
			var calls atomic.Int64
			status, err := study.Run(t.Context(), registered(t, 5, p), "s", script(func(ctx context.Context, _ study.Task) (study.Answer, error) {
				var group sync.WaitGroup
				errs := make([]error, 8)
				for i := range errs {
					group.Go(func() {
						var paid func(study.Answer)
						if paid, errs[i] = study.Afford(ctx); errs[i] == nil {
							calls.Add(1)
							paid(costing(0.3))
						}
					})
					if !atOnce {
						group.Wait()
					}
				}
				group.Wait()
				return costing(0.3 * float64(calls.Load())), errors.Join(errs...)
			}).build)
			wantError(t, err, "budget: $0.9 of $1 is charged, and the next call needs $0.3")
			same(t, [3]float64{float64(calls.Load()), status.Charged, float64(status.Remaining)}, [3]float64{3, 0.9, 5})
		})
	}
}

func TestStatusCountsForeignRows(t *testing.T) {
	book := registered(t, 2, protocol("a"))
	must(study.Run(t.Context(), book, "s", steady.build))
	must(book.Append(t.Context(), record.Forecast{Question: question(0).ID(), Forecaster: "a", Run: "s", Sample: "x", Output: record.Probability(1)}))
	same(t, must(study.ReadStatus(t.Context(), book.Snapshot(), "s", nil)).Foreign, 1)
}

// A harness may have paid for its first calls, at a cost that nobody reported, before one is refused.
func TestARefusalIsFreeOnlyIfItWasTheFirstCall(t *testing.T) {
	for replies, charged := range []float64{0, 0, 0.1} {
		status, err := study.Run(t.Context(), registered(t, 1, protocol("a")), "s", script(func(context.Context, study.Task) (study.Answer, error) {
			answer := study.Answer{Replies: slices.Repeat([]record.Evidence{{Content: []byte("a reply")}}, replies)}
			return answer, &study.CallError{Status: 402, Refused: true}
		}).build)
		wantError(t, err, "was refused")
		same(t, status.Charged, charged)
	}
}
