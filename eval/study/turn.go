package study

import (
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
)

// turn adds to the batch the attempts that have ended and those that are to begin. It returns the latter.
func (r *runner) turn(b *store.Batch) (begun []*job, err error) {
	if err := r.claim(b); err != nil {
		return nil, err
	}
	for _, j := range r.inHand {
		if j.ended != nil {
			if err := r.record(b, j); err != nil {
				return nil, err
			}
		}
	}
	if begun, err = r.beginAll(b); err != nil {
		return nil, err
	}
	if r.stop == nil {
		return begun, nil
	}
	// There may never be another run, so a cell that was waiting for a retry is recorded as failed.
	for _, j := range r.inHand {
		if !r.paused && j.state() == Unfinished && !j.inFlight() {
			if err := r.close(b, j, Answer{}); err != nil {
				return nil, err
			}
		}
	}
	if r.over() && (r.done < r.cells() || !r.paused) {
		err = addDocument(b, stopType, r.key(r.run), noteBody{Note: r.stop.Error()}, r.id)
	}
	return begun, err
}

// claim makes this run the study's newest, or checks that it still is.
func (r *runner) claim(b *store.Batch) error {
	successor := r.run
	if r.claimed {
		successor++
	}
	taken, err := r.hasRun(b.Before(), successor)
	if taken {
		return fmt.Errorf("another runner has taken over study %q", r.Protocol.Name)
	}
	if err != nil || r.claimed {
		return err
	}
	r.claimed = true
	return addDocument(b, runType, r.key(r.run), noteBody{}, r.id)
}

// beginAll begins the retries that are due, then new cells, as far as the limits allow.
func (r *runner) beginAll(b *store.Batch) (begun []*job, err error) {
	r.wake = time.Time{}
	r.inHand = slices.DeleteFunc(r.inHand, func(j *job) bool { return j.end.State != "" })
	for i := 0; r.stop == nil; i++ {
		if i == len(r.inHand) && !r.takeUp() {
			break
		}
		j := r.inHand[i]
		if j.inFlight() || r.holdUntil(j.due) {
			continue
		}
		if err := r.begin(b, j); err != nil {
			return nil, err
		}
		switch {
		case j.inFlight():
			begun = append(begun, j)
		case j.end.State != "":
			r.inHand = slices.Delete(r.inHand, i, i+1)
			i--
		default: // The rate or the budget holds it back, and no later cell may overtake it.
			return begun, nil
		}
	}
	return begun, nil
}

// takeUp starts work on another cell. It reports whether there was one, and room for it.
func (r *runner) takeUp() bool {
	switch {
	case len(r.inHand) >= r.Protocol.Limits.Concurrency:
		return false
	case r.next < r.cells():
		r.inHand = append(r.inHand, &job{history: &history{cell: r.next}})
		r.next++
	case len(r.putOff) > 0:
		r.inHand, r.putOff = append(r.inHand, r.putOff[0]), r.putOff[1:]
	default:
		return false
	}
	return true
}

// holdUntil reports whether t is still in the future. If it is, the runner will wake by then.
func (r *runner) holdUntil(t time.Time) bool {
	held := time.Now().Before(t)
	if held && (r.wake.IsZero() || t.Before(r.wake)) {
		r.wake = t
	}
	return held
}

// begin reserves and stages a cell's next attempt, if the rate and the budget
// allow. It closes the cell if the question has closed.
func (r *runner) begin(b *store.Batch, j *job) (err error) {
	q, index := r.place(j.cell)
	arm, limits, reserve := r.Protocol.Arms[index], r.Protocol.Limits, r.arms[index].reserve
	if !arm.free() && r.holdUntil(r.paced) {
		return nil
	}
	if j.task, err = r.task(b.Before(), q); err != nil {
		return err
	}
	if r.Protocol.Mode == Prospective {
		why, err := closed(b.Before(), q.Meaning, j.task.Question, b.Recorded())
		switch {
		case err != nil:
			return err
		case why != "" && j.attempts() > 0:
			return r.close(b, j, Answer{})
		case why != "":
			return r.seal(b, j, noteBody{State: NotAttempted, Note: "the question " + why})
		}
	}
	if err := r.budget.hold(reserve, "attempt"); err != nil && !arm.free() {
		if !r.flying() { // An attempt that is under way may yet cost less than its reserve.
			r.stop = err
		}
		return nil
	}
	if !arm.free() && limits.PerMinute > 0 {
		r.paced = time.Now().Add(time.Minute / time.Duration(limits.PerMinute))
	}
	j.allowance = &allowance{budget: r.budget, arm: index, reserve: reserve}
	j.reserves = append(j.reserves, reserve)
	return addDocument(b, startType, r.key(j.cell, len(j.reserves)), startBody{q.Key, arm.Name, reserve.dollars()}, r.id)
}
