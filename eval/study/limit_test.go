package study_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
)

func TestADailyLimitPausesTheStudy(t *testing.T) {
	for name, c := range map[string]struct {
		fault study.CallError
		calls int // past the limit
	}{
		"with no Retry-After": {study.CallError{Status: 429, Temporary: true, Refused: true}, 7},
		"with a long one":     {study.CallError{Status: 429, Temporary: true, Refused: true, RetryAfter: 2 * time.Hour}, 1},
		"an outage of hours":  {study.CallError{Status: 503, Temporary: true, RetryAfter: 2 * time.Hour}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			book, calls := registered(t, 12, protocol("a")), 0
			fiveADay := script(func(context.Context, study.Task) (study.Answer, error) {
				if calls++; calls > 5 {
					return study.Answer{}, &c.fault
				}
				return costing(0), nil
			})
			for day := 1; day <= 2; day++ {
				calls = 0
				status, err := study.Run(t.Context(), book, "s", fiveADay.build)
				wantError(t, err, "run again later")
				same(t, [3]int{status.Total.Issued, status.Total.Failed, calls}, [3]int{5 * day, 0, 5 + c.calls})
				same(t, status.Charged, 0)
			}
			calls = 0
			same(t, must(study.Run(t.Context(), book, "s", fiveADay.build)).Total.Issued, 12)
			for row := range evaluate(t, book).Rows() {
				same(t, row.Forecast.Tags["attempts"], "1")
			}
		})
	}
}

func TestALimitThatLiftsSoonIsWaitedFor(t *testing.T) {
	calls := 0
	status := must(study.Run(t.Context(), registered(t, 4, protocol("a")), "s", script(func(context.Context, study.Task) (study.Answer, error) {
		if calls++; calls%3 != 0 {
			return study.Answer{}, &study.CallError{Status: 429, Temporary: true, Refused: true}
		}
		return costing(0), nil
	}).build))
	same(t, status.Total.Issued, 4)
}

// A provider may blame the settings, in words that nobody foresaw, for what is wrong with one prompt.
func TestAPromptThatIsAlwaysRefusedHoldsUpNoOther(t *testing.T) {
	book := registered(t, 10, protocol("a"))
	fussy := script(func(_ context.Context, task study.Task) (study.Answer, error) {
		if task.Question.Key == "q3" {
			return study.Answer{}, &study.CallError{Status: 400, Message: "bad setting", Refused: true}
		}
		return costing(0), nil
	})
	for _, issued := range []int{3, 9, 9} {
		status, err := study.Run(t.Context(), book, "s", fussy.build)
		wantError(t, err, "bad setting")
		same(t, status.Total.Issued, issued)
	}
}

func TestAnOutagePausesTheStudy(t *testing.T) {
	down := &study.CallError{Status: 503, Message: "down", Temporary: true}
	for name, c := range map[string]struct {
		broken  []string // the questions that meet the fault; none is all
		stopped bool
		failed  int
	}{
		"every call fails":                {nil, true, 3},
		"one prompt always breaks it":     {[]string{"q4"}, false, 1},
		"several do, with others between": {[]string{"q1", "q2", "q4", "q5", "q7"}, false, 5},
	} {
		t.Run(name, func(t *testing.T) {
			p := protocol("a")
			p.Limits.Retries = 3
			book := registered(t, 20, p)
			_, err := study.Run(t.Context(), book, "s", script(func(_ context.Context, task study.Task) (study.Answer, error) {
				if c.broken == nil || slices.Contains(c.broken, task.Question.Key) {
					return study.Answer{}, down
				}
				return costing(0), nil
			}).build)
			same(t, errors.Is(err, study.ErrStopped), c.stopped)
			total := must(study.Run(t.Context(), book, "s", steady.build)).Total
			same(t, [2]int{total.Failed, total.Issued}, [2]int{c.failed, 20 - c.failed})
		})
	}
}

// inSimulatedTime runs a test in which waits are exact and take no time.
func inSimulatedTime(t *testing.T, questions int, p study.Protocol, test func(*testing.T, *store.Book)) {
	synctest.Test(t, func(t *testing.T) {
		book := newBook(t, resolved(questions), store.WithClock(func() time.Time { return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC) }))
		must(study.Register(t.Context(), book, p))
		test(t, book)
	})
}

func TestAnOutageLeavesACellItsRetries(t *testing.T) {
	p := protocol("a")
	p.Limits.Concurrency, p.Limits.Retries = 2, 1
	inSimulatedTime(t, 6, p, func(t *testing.T, book *store.Book) {
		status, err := study.Run(t.Context(), book, "s", script(func(_ context.Context, task study.Task) (study.Answer, error) {
			fault := &study.CallError{Status: 502, Temporary: true}
			if task.Question.Key == "q0" { // It is still waiting when three others have failed.
				fault.RetryAfter = time.Minute
			}
			return study.Answer{}, fault
		}).build)
		wantError(t, err, "seems to be down")
		same(t, [2]int{status.Total.Failed, status.Total.Unfinished}, [2]int{3, 1})
		same(t, must(study.Run(t.Context(), book, "s", steady.build)).Total.Issued, 3)
	})
}

func TestTheWaitsForALimit(t *testing.T) {
	for retryAfter, want := range map[time.Duration][]float64{
		0:                {0, 1, 3, 7, 15, 31, 63},
		10 * time.Second: {0, 10, 20, 30, 40, 56, 88},
	} {
		p := protocol("a")
		p.Limits.Backoff = time.Second
		inSimulatedTime(t, 1, p, func(t *testing.T, book *store.Book) {
			var seconds []float64
			start := time.Now()
			_, err := study.Run(t.Context(), book, "s", script(func(context.Context, study.Task) (study.Answer, error) {
				seconds = append(seconds, time.Since(start).Seconds())
				return study.Answer{}, &study.CallError{Status: 429, Temporary: true, Refused: true, RetryAfter: retryAfter}
			}).build)
			wantError(t, err, "run again later")
			same(t, seconds, want)
		})
	}
}

// A cell that met a bad key once must not wait for ever behind one whose prompt is always refused.
func TestTheCellThatWasRefusedLeastGoesFirst(t *testing.T) {
	book, refusals := registered(t, 2, protocol("a")), map[string]int{"q0": 100, "q1": 1}
	fussy := script(func(_ context.Context, task study.Task) (study.Answer, error) {
		if refusals[task.Question.Key]--; refusals[task.Question.Key] >= 0 {
			return study.Answer{}, &study.CallError{Status: 400, Message: "no", Refused: true}
		}
		return costing(0), nil
	})
	for _, issued := range []int{0, 0, 0, 1} { // The runs begin with q0, q1, q0 and q1.
		status, err := study.Run(t.Context(), book, "s", fussy.build)
		wantError(t, err, "was refused")
		same(t, status.Total.Issued, issued)
	}
}
