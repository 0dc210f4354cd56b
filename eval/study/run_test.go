package study_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func TestEveryEndingIsAccountedFor(t *testing.T) {
	p := protocol("a")
	p.Limits.Retries = 1
	book, calls := registered(t, 8, p), map[string]int{}
	status := must(study.Run(t.Context(), book, "s", script(func(_ context.Context, task study.Task) (study.Answer, error) {
		key := task.Question.Key
		switch calls[key]++; {
		case key == "q1":
			return study.Answer{Output: record.Abstention("no idea"), Cost: new(0.02)}, nil
		case key == "q2", key == "q3" && calls[key] == 1:
			return study.Answer{}, &study.CallError{Status: 503, Message: "busy", Temporary: true}
		case key == "q4":
			return costing(0.04), errors.New("bad \xff")
		case key == "q5":
			panic("oops")
		case key == "q6":
			return study.Answer{Output: record.Probability(math.NaN())}, nil
		case key == "q7":
			return study.Answer{Output: record.Probability(1), Searched: true, CostFloor: 0.03}, nil
		}
		return costing(0.01), nil
	}).build))
	same(t, status.Total, study.Tally{Cells: 8, Issued: 2, Abstained: 1, Failed: 5, Attempts: 10, Cost: 0.11, CostUnknown: 6})
	same(t, status.Charged, 0.68) // 0.08 that is wholly known, and six reserves
	all := cells(t, book)
	same(t, all[2].Errors, []string{"status 503: busy", "status 503: busy"})
	same(t, all[3].Cost, nil)
	same(t, all[5].Note, "the forecaster panicked: oops")
	counts := evaluate(t, book).Counts
	same(t, [2]int{counts.Candidates, counts.Scored}, [2]int{8, 2})

	size := book.Snapshot().Size()
	must(study.Run(t.Context(), book, "s", nil))
	same(t, book.Snapshot().Size(), size)
}

func TestStopRules(t *testing.T) {
	refused, stalled := &study.CallError{Status: 401, Message: "no", Refused: true}, make(chan struct{})
	defer close(stalled)
	for _, c := range []struct {
		want        string
		concurrency int
		calls       int64
		f           script
	}{
		{"budget: $1 of $1", 4, 10, func(context.Context, study.Task) (study.Answer, error) { return costing(0.1), nil }},
		{"budget: $0.95 of $1", 4, 19, func(context.Context, study.Task) (study.Answer, error) { return costing(0.05), nil }},
		{"needs $0.4", 1, 2, func(context.Context, study.Task) (study.Answer, error) { return costing(0.4), nil }},
		{"needs $0.1", 4, 10, func(context.Context, study.Task) (study.Answer, error) {
			return study.Answer{}, errors.New("cost unknown")
		}},
		{"was refused: status 401: no", 1, 1, func(context.Context, study.Task) (study.Answer, error) { return study.Answer{}, refused }},
		{"3 in a row", 1, 3, func(context.Context, study.Task) (study.Answer, error) { <-stalled; return costing(0), nil }},
	} {
		p := protocol("a")
		p.Arms = append(p.Arms, study.Arm{Name: "coin", Uniform: true})
		p.Limits.Budget, p.Limits.Concurrency, p.Limits.Retries = 1, c.concurrency, 1
		if c.want == "3 in a row" {
			p.Limits.Timeout = 10 * time.Millisecond
		}
		book, calls := registered(t, 30, p), new(atomic.Int64)
		status, err := study.Run(t.Context(), book, "s", script(func(ctx context.Context, task study.Task) (study.Answer, error) {
			calls.Add(1)
			return c.f(ctx, task)
		}).build)
		wantError(t, err, c.want)
		same(t, errors.Is(err, study.ErrStopped), true)
		same(t, calls.Load(), c.calls)
		same(t, status.Total.Unfinished, 0)
		same(t, evaluate(t, book).Counts.Candidates, 60-status.Total.NotAttempted)
	}
}

func TestResumeAfterInterrupt(t *testing.T) {
	for retries, want := range []study.Tally{
		{Cells: 5, Issued: 4, Failed: 1, Attempts: 5, Interrupted: 1, CostUnknown: 1},
		{Cells: 5, Issued: 5, Attempts: 6, Interrupted: 1, CostUnknown: 1},
	} {
		p := protocol("a")
		p.Limits.Retries = retries
		book := registered(t, 5, p)
		ctx, cancel := context.WithCancel(t.Context())
		status, err := study.Run(ctx, book, "s", script(func(ctx context.Context, task study.Task) (study.Answer, error) {
			if task.Question.Key == "q2" {
				cancel()
				return study.Answer{}, ctx.Err()
			}
			return costing(0), nil
		}).build)
		cancel()
		same(t, errors.Is(err, study.ErrStopped) && errors.Is(err, context.Canceled), true)
		same(t, status.Remaining, 2+retries)
		status = must(study.Run(t.Context(), book, "s", steady.build))
		same(t, status.Total, want)
		same(t, status.Stopped, "")
	}
}

// failing is a store that is lost after some uses, as in a crash.
type failing struct {
	book *store.Book
	uses int
}

func (f *failing) Borrow(use func(*store.Book) error) error {
	if f.uses--; f.uses < 0 {
		return errors.New("gone")
	}
	return use(f.book)
}

func TestCrashBeforeEveryWrite(t *testing.T) {
	for uses := 1; uses <= 7; uses++ {
		p := protocol("a", "b")
		p.Limits.Retries = 1
		book, calls := registered(t, 3, p), 0
		counted := script(func(context.Context, study.Task) (study.Answer, error) { calls++; return costing(0), nil })
		_, err := study.Run(t.Context(), &failing{book, uses}, "s", counted.build)
		wantError(t, err, "gone")
		lost := min(uses-1, 1)
		same(t, must(study.Run(t.Context(), book, "s", counted.build)).Total, study.Tally{Cells: 6, Issued: 6, Attempts: 6 + lost, Interrupted: lost, CostUnknown: lost})
		same(t, calls, 6+lost)
		same(t, evaluate(t, book).Counts.Scored, 6)
	}
}

func TestANewRunnerTakesOver(t *testing.T) {
	book := registered(t, 3, protocol("a"))
	_, err := study.Run(t.Context(), book, "s", script(func(ctx context.Context, _ study.Task) (study.Answer, error) {
		same(t, must(study.Run(ctx, book, "s", steady.build)).Total, study.Tally{Cells: 3, Issued: 2, Failed: 1, Attempts: 3, Interrupted: 1, CostUnknown: 1})
		return costing(0), nil
	}).build)
	wantError(t, err, "another runner has taken over")
	same(t, evaluate(t, book).Counts.Candidates, 3)
}

func TestPacing(t *testing.T) {
	busy := func(wait time.Duration) error { return &study.CallError{Temporary: true, RetryAfter: wait} }
	for _, c := range []struct {
		limits    study.Limits
		questions int
		err       error
		seconds   []float64
	}{
		{study.Limits{Concurrency: 2}, 5, nil, []float64{0, 0, 1, 1, 2}},
		{study.Limits{PerMinute: 20}, 3, nil, []float64{0, 3, 6}},
		{study.Limits{Retries: 3}, 1, busy(0), []float64{0, 2, 5, 10}},
		{study.Limits{Retries: 1}, 1, busy(time.Minute), []float64{0, 61}},
	} {
		p := protocol("a")
		p.Limits = c.limits
		inSimulatedTime(t, c.questions, p, func(t *testing.T, book *store.Book) {
			began, start := make(chan float64, 10), time.Now()
			must(study.Run(t.Context(), book, "s", script(func(context.Context, study.Task) (study.Answer, error) {
				began <- time.Since(start).Seconds()
				time.Sleep(time.Second)
				return costing(0), c.err
			}).build))
			var seconds []float64
			for len(began) > 0 {
				seconds = append(seconds, <-began)
			}
			same(t, seconds, c.seconds)
		})
	}
}

// BenchmarkRun gives the runner's own time for a cell, durable writes included,
// and the live heap a tenth of the way in and at the end.
func BenchmarkRun(b *testing.B) {
	const cells = 10_000
	for _, concurrency := range []int{1, 4} {
		b.Run(fmt.Sprint("concurrency=", concurrency), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				books, p := store.OnDemand(filepath.Join(b.TempDir(), "b.book")), protocol("a", "b")
				p.Limits.Concurrency = concurrency
				must(0, books.Borrow(func(book *store.Book) error { _, err := book.Append(b.Context(), resolved(cells/2)...); return err }))
				must(study.Register(b.Context(), books, p))
				marks := map[int64]string{1: "MB-at-1000", 10: "MB-at-10000"}
				ctx := store.WithProgress(b.Context(), func(p store.Progress) {
					if unit, ok := marks[p.Done/1000]; ok {
						delete(marks, p.Done/1000)
						var memory runtime.MemStats
						runtime.GC()
						runtime.ReadMemStats(&memory)
						b.ReportMetric(float64(memory.HeapAlloc)/1e6, unit)
					}
				})
				b.StartTimer()
				must(study.Run(ctx, books, "s", steady.build))
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/cells/float64(b.N), "ms/cell")
		})
	}
}
