package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"
)

// nanos are billionths of a dollar. Sums of them are exact, unlike sums of floats.
type nanos int64

func inNanos(dollars float64) nanos { return nanos(math.Round(dollars * 1e9)) }
func (n nanos) dollars() float64    { return float64(n) / 1e9 }

// A budget is shared by a runner and the attempts that it has in flight.
type budget struct {
	limit nanos

	mu          sync.Mutex
	charged     nanos   // includes what is set aside for the attempts under way
	dearestCall []nanos // for each arm, the most that one call has cost
}

// An overBudget error stops a run as a refusal does.
type overBudget struct{ error }

func (e overBudget) Unwrap() error { return &CallError{Message: e.Error(), Refused: true} }

// hold sets an amount aside, or says why it cannot.
func (b *budget) hold(amount nanos, purpose string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.holdLocked(amount, purpose)
}

func (b *budget) holdLocked(amount nanos, purpose string) error {
	if b.charged+amount > b.limit {
		return fmt.Errorf("budget: $%g of $%g is charged, and the next %s needs $%g", b.charged.dollars(), b.limit.dollars(), purpose, amount.dollars())
	}
	b.charged += amount
	return nil
}

func (b *budget) charge(amount nanos) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.charged += amount
}

func (b *budget) noteCall(arm int, cost nanos) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dearestCall[arm] = max(b.dearestCall[arm], cost)
}

// An allowance is one attempt's share of the budget. The budget's lock guards it.
type allowance struct {
	*budget
	arm     int
	reserve nanos // what was held when the attempt began
	extra   nanos // what has been held since
	used    nanos // the cost of the calls that have ended, plus the expected cost of the others
	closed  bool

	firstPaid chan struct{} // closed once the attempt's first call has ended
}

type allowanceKey struct{}

// Afford asks the study's budget whether a forecaster may make one more paid call.
// If it may, the forecaster must call paid, once, with an answer that holds what
// that call cost. If not, it should return the error: the run then stops, and the
// cell is not used up. A forecaster that makes only one call in an attempt need not ask.
// Outside a study, every call is allowed.
func Afford(ctx context.Context) (paid func(Answer), err error) {
	a, inStudy := ctx.Value(allowanceKey{}).(*allowance)
	if !inStudy {
		return func(Answer) {}, nil
	}
	ended := a.awaitPrice(ctx)
	expected, err := a.begin()
	if err != nil {
		ended()
		return nil, overBudget{err}
	}
	return func(part Answer) {
		a.end(expected, inNanos(min(part.knownCost(), maxDollars)))
		ended()
	}, nil
}

// awaitPrice makes an attempt's later calls wait for its first, if the cost of the arm's calls is
// still unknown. They wait for at most a quarter of the time that is left.
// The caller must call ended once its own call has ended.
func (a *allowance) awaitPrice(ctx context.Context) (ended func()) {
	a.mu.Lock()
	first, isPriced := a.firstPaid, a.dearestCall[a.arm] > 0
	a.firstPaid = cmp.Or(first, make(chan struct{}))
	own := a.firstPaid
	a.mu.Unlock()
	if first == nil {
		return func() { close(own) }
	}
	if deadline, _ := ctx.Deadline(); !isPriced {
		select {
		case <-first:
		case <-ctx.Done():
		case <-time.After(time.Until(deadline) / 4):
		}
	}
	return func() {}
}

// begin expects a call to cost as much as the arm's most expensive so far. It sets aside whatever the reserve does not cover.
func (a *allowance) begin() (expected nanos, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return 0, errors.New("the attempt has ended")
	}
	expected = a.dearestCall[a.arm]
	if short := a.used + expected - a.reserve - a.extra; short > 0 {
		if err := a.holdLocked(short, "call"); err != nil {
			return 0, err
		}
		a.extra += short
	}
	a.used += expected
	return expected, nil
}

func (a *allowance) end(expected, cost nanos) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.dearestCall[a.arm] = max(a.dearestCall[a.arm], cost)
	a.used += cost - expected
	if over := a.used - a.reserve - a.extra; over > 0 && !a.closed {
		a.extra += over
		a.charged += over
	}
}

// close settles the attempt with the budget. Change is its real charge less its reserve.
// Whatever was set aside beyond the reserve is given back.
func (a *allowance) close(change nanos) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.charged += change - a.extra
	a.closed = true
}
