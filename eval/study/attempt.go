package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// An attempt is what one call of an arm gave.
type attempt struct {
	job         *job
	answer      Answer
	err         error
	latency     *time.Duration
	interrupted bool
}

func (j *job) call(ctx context.Context, f Forecaster, timeout time.Duration) attempt {
	limited, cancel := context.WithTimeout(context.WithValue(ctx, allowanceKey{}, j.allowance), timeout)
	defer cancel()
	a, start := attempt{job: j}, time.Now()
	a.answer, a.err = Ask(limited, f, j.task)
	a.latency = new(time.Since(start))
	switch _, explained := errors.AsType[*CallError](a.err); {
	case a.err == nil:
	case ctx.Err() != nil:
		a.interrupted, a.err = true, fmt.Errorf("interrupted: %w", a.err)
	case limited.Err() != nil && !explained:
		a.err = &CallError{Message: fmt.Sprintf("no answer within %v: %v", timeout, a.err), Temporary: true, Transport: true}
	}
	return a
}

// storableText cuts text to a size that any record can hold.
func storableText(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), 64<<10)], "\uFFFD")
}

// fault returns what the attempt's error says to do next.
func (a *attempt) fault() *CallError {
	given, ok := errors.AsType[*CallError](a.err)
	if !ok || a.interrupted {
		return new(CallError)
	}
	fault := *given
	if fault.Temporary && fault.RetryAfter > maxWait { // Every other cell would be told to wait too, so the run stops.
		fault.Refused = true
	}
	return &fault
}

func (a *attempt) result() resultBody {
	fault, answer := a.fault(), a.answer
	result := resultBody{
		Status: fault.Status, Interrupted: a.interrupted, Refused: fault.Refused, RetryAfter: min(fault.RetryAfter, 2*maxWait),
		Fallback: storableText(answer.Fallback), Rationale: storableText(answer.Rationale), Latency: a.latency,
		Cost: answer.knownCost(), CostComputed: answer.CostComputed,
		CostKnown: answer.Cost != nil || (fault.Refused && len(answer.Replies) <= 1), // A provider does not charge for a call that it refuses.
	}
	if a.err != nil {
		result.Error = cmp.Or(storableText(a.err.Error()), "the forecaster failed, and did not say why")
	}
	return result
}

// record adds the result of a job's attempt to the batch, and applies the stop rules.
// It closes the cell unless that is to be tried again.
func (r *runner) record(b *store.Batch, j *job) error {
	a := j.ended
	result, fault := a.result(), a.fault()
	for _, reply := range a.answer.Replies {
		receipt, err := b.Add(reply)
		if err != nil {
			return err
		}
		result.Replies = append(result.Replies, receipt.ID)
	}
	if err := addDocument(b, resultType, r.key(j.cell, len(j.reserves)), result, result.Replies...); err != nil {
		return err
	}
	before := j.charged()
	j.results = append(j.results, result)
	j.ended = nil
	j.allowance.close(j.charged() - before)
	r.learnCosts(j.history)
	if fault.isLimit() && fault.RetryAfter <= maxWait && j.waits < limitWaits {
		j.waits++
		j.due = r.afterBackoff(j.waits, fault.RetryAfter)
		return nil
	}
	isRetried := fault.Refused || ((a.interrupted || fault.Temporary) && j.attempts() <= r.Protocol.Limits.Retries)
	if !a.interrupted {
		r.applyStopRules(j, a, isRetried)
	}
	if isRetried {
		j.due = r.retryTime(j.history)
		return nil
	}
	return r.close(b, j, a.answer)
}

// learnCosts raises an arm's reserve to what its attempts turn out to cost.
func (r *runner) learnCosts(h *history) {
	_, arm := r.place(h.cell)
	for _, result := range h.results {
		cost := inNanos(result.Cost)
		r.arms[arm].reserve = max(r.arms[arm].reserve, cost)
		r.budget.noteCall(arm, cost/nanos(max(len(result.Replies), 1)))
	}
}

func (r *runner) retryTime(h *history) time.Time {
	last := h.results[len(h.results)-1]
	if last.Interrupted || last.Refused {
		return time.Time{}
	}
	return r.afterBackoff(h.attempts(), last.RetryAfter)
}

// afterBackoff returns the time at which the n-th wait ends.
func (r *runner) afterBackoff(n int, atLeast time.Duration) time.Time {
	backoff := min(r.Protocol.Limits.Backoff<<(n-1), maxWait)
	return time.Now().Add(max(backoff, atLeast))
}

// close ends a cell with its one forecast, which holds the answer or else the last error.
func (r *runner) close(b *store.Batch, j *job, answer Answer) error {
	f, last := r.forecast(j, answer, b.Recorded()), j.results[len(j.results)-1]
	end := noteBody{State: Issued, Note: last.Fallback}
	if reason, ok := answer.Output.(record.Abstention); ok {
		end = noteBody{State: Abstained, Note: string(reason)}
	} else if last.Error != "" {
		end, f.Output = noteBody{State: Failed, Note: last.Error}, record.Failure(last.Error)
	}
	receipt, err := b.Add(f)
	if err != nil {
		return err
	}
	end.Forecast = receipt.ID
	return r.seal(b, j, end, receipt.ID)
}

// seal records that a cell will have no more attempts.
func (r *runner) seal(b *store.Batch, j *job, end noteBody, references ...record.ID) error {
	j.end = end
	r.done++
	return addDocument(b, cellType, r.key(j.cell), end, references...)
}

func (r *runner) forecast(j *job, answer Answer, now time.Time) record.Forecast {
	q, index := r.place(j.cell)
	arm := r.Protocol.Arms[index]
	f := record.Forecast{Question: q.Meaning, Forecaster: arm.Name, ForecasterType: record.Agent, Family: arm.Family,
		Run: r.Protocol.Name, IssuedAt: cmp.Or(r.Protocol.IssuedAt, record.At(now)), Cutoff: r.cutoff,
		Output: answer.Output, Raw: answer.Raw, Fallback: answer.Fallback != "", Tags: record.Tags{}}
	if answer.Searched && r.Protocol.Mode == Prospective {
		f.Cutoff = f.IssuedAt
	} else if arm.TrainingCutoff.Latest().After(f.Cutoff.Latest()) {
		f.Cutoff = arm.TrainingCutoff
	}
	f.Cost, f.Latency = j.totals()
	maps.Copy(f.Tags, answer.Tags)
	maps.Copy(f.Tags, record.Tags{"study_mode": string(r.Protocol.Mode), "protocol": r.id.String(), "attempts": strconv.Itoa(j.attempts())})
	f.Evidence = append(f.Evidence, r.Evidence[q.Key]...)
	for _, result := range j.results {
		f.Evidence = append(f.Evidence, result.Replies...)
		if result.Interrupted {
			f.Tags["interrupted"] = "true"
		}
		if result.CostComputed {
			f.Tags["cost_computed"] = "true"
		}
	}
	return f
}
