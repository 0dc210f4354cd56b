package study

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
)

// ErrStopped means that a run ended early, by a stop rule or with its context.
// What it did is in the log, and another run goes on from there.
var ErrStopped = errors.New("the run stopped")

// Run works through the cells of a registered study that are not finished, and
// returns the study's status, also with [ErrStopped]. It calls build, which may
// be nil, for each arm that is not constant or uniform.
//
// An attempt that was cut off, by ctx or by a crash, is recorded as interrupted, and counts
// as one of the cell's attempts. An attempt that the provider refused does not count.
//
// A study has one runner at a time. A new one takes over, and the old one fails without writing any more.
func Run(ctx context.Context, books store.Lender, name string, build Builder) (Status, error) {
	r := &runner{books: books}
	var status Status
	err := books.Borrow(func(book *store.Book) (err error) {
		status, err = r.resume(ctx, book.Snapshot(), name)
		return err
	})
	if err != nil || status.Remaining == 0 {
		return status, err
	}
	if err := r.build(build); err != nil {
		return Status{}, err
	}
	if err := r.loop(ctx); err != nil {
		return Status{}, err
	}
	err = books.Borrow(func(book *store.Book) (err error) {
		status, err = r.status(context.WithoutCancel(ctx), book.Snapshot(), func(*history) {})
		return err
	})
	if err == nil && status.Stopped != "" {
		err = fmt.Errorf("%w: %w", ErrStopped, r.stop)
	}
	return status, err
}

// A runner does the work of one run, on one goroutine. It works in turns. Each turn is one
// write to the log, which records the attempts that have ended and those that are about to begin.
type runner struct {
	*design
	books store.Lender
	arms  []armState

	run     int    // this run's number
	claimed bool   // whether the log holds this run's record yet
	next    int    // the first cell that no run has taken up
	done    int    // how many cells are closed
	inHand  []*job // the cells being worked on, at most Limits.Concurrency
	putOff  []*job // refused in an earlier run; they come last, so that one prompt cannot hold up the rest
	budget  *budget
	paced   time.Time // when the rate allows another attempt
	wake    time.Time // when an attempt that is held back can begin, if there is one
	stop    error     // why nothing more is to begin
	paused  bool      // whether the stop leaves retries to the next run, as an interruption, a refusal or an outage does
}

type armState struct {
	forecaster      Forecaster
	reserve         nanos // the protocol's, or the cost of the most expensive attempt so far if that is more
	transportErrors int   // in a row
	lostToOutage    int   // how many cells in a row have failed with status 5xx
}

// A job is a cell that is being worked on.
type job struct {
	*history
	task      Task
	due       time.Time  // when its next attempt may begin
	waits     int        // how often this run has waited for a limit to lift
	allowance *allowance // of its last attempt
	ended     *attempt   // what its last attempt gave, until that is recorded
}

// resume finds where the last run left off.
func (r *runner) resume(ctx context.Context, log store.Snapshot, name string) (status Status, err error) {
	if r.design, err = readDesign(log, name); err != nil {
		return status, err
	}
	r.arms = make([]armState, len(r.Protocol.Arms))
	r.budget = &budget{limit: inNanos(r.Protocol.Limits.Budget), dearestCall: make([]nanos, len(r.arms))}
	for i, arm := range r.Protocol.Arms {
		if !arm.free() {
			r.arms[i].reserve = inNanos(r.Protocol.Limits.Reserve)
		}
	}
	status, err = r.status(ctx, log, func(h *history) {
		if h.end.State != "" || len(h.reserves) > 0 {
			r.next = h.cell + 1
		}
		r.budget.charge(h.charged())
		r.learnCosts(h)
		if h.end.State != "" || len(h.reserves) == 0 {
			return
		}
		j := &job{history: h, allowance: &allowance{budget: r.budget}}
		switch {
		case h.inFlight():
			j.ended = &attempt{interrupted: true, err: errors.New("interrupted: the runner died or was replaced before the answer was recorded")}
		case h.results[len(h.results)-1].Refused:
			r.putOff = append(r.putOff, j)
			return
		default:
			j.due = r.retryTime(h)
		}
		r.inHand = append(r.inHand, j)
	})
	slices.SortStableFunc(r.putOff, func(a, b *job) int { return len(a.results) - len(b.results) })
	r.run, r.done = status.Runs+1, r.cells()-status.Remaining
	return status, err
}

func (r *runner) build(build Builder) (err error) {
	for i, arm := range r.Protocol.Arms {
		r.arms[i].forecaster, err = arm.forecaster(build)
		if err != nil {
			return fmt.Errorf("arm %s: %w", arm.Name, err)
		}
	}
	return nil
}

func (r *runner) loop(ctx context.Context) error {
	calls, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan attempt, r.Protocol.Limits.Concurrency)
	for {
		if ctx.Err() != nil && r.stop == nil {
			r.stop, r.paused = fmt.Errorf("interrupted: %w", context.Cause(ctx)), true
		}
		var begun []*job
		err := r.write(ctx, func(b *store.Batch) (err error) {
			begun, err = r.turn(b)
			return err
		})
		if err != nil {
			return err
		}
		for _, j := range begun {
			_, arm := r.place(j.cell)
			go func() { ended <- j.call(calls, r.arms[arm].forecaster, r.Protocol.Limits.Timeout) }()
		}
		store.Progress{Task: fmt.Sprintf("running %s (%s)", r.Protocol.Name, r.Protocol.Mode), Done: int64(r.done), Total: int64(r.cells())}.Report(ctx)
		if r.over() {
			return nil
		}
		r.wait(ctx, ended)
	}
}

// write goes on after ctx has ended, and waits for a store that is in use. Otherwise answers that were paid for would be lost.
func (r *runner) write(ctx context.Context, fill func(*store.Batch) error) error {
	const patience = 10 * time.Minute
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		err := r.books.Borrow(func(book *store.Book) error { return book.Write(context.WithoutCancel(ctx), fill) })
		if !errors.Is(err, store.ErrLocked) || ctx.Err() != nil || time.Since(start) > patience {
			return err
		}
	}
}

func (r *runner) flying() bool { return slices.ContainsFunc(r.inHand, (*job).inFlight) }

func (r *runner) over() bool { return r.done == r.cells() || r.stop != nil && !r.flying() }

// wait returns when there may be something to do.
func (r *runner) wait(ctx context.Context, ended <-chan attempt) {
	var alarm <-chan time.Time
	var interrupt <-chan struct{}
	if r.stop == nil {
		interrupt = ctx.Done()
		if !r.wake.IsZero() {
			alarm = time.After(time.Until(r.wake))
		}
	}
	select {
	case a := <-ended:
		a.job.ended = &a
	case <-alarm:
	case <-interrupt:
	}
	for len(ended) > 0 {
		a := <-ended
		a.job.ended = &a
	}
}
