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
	limited, cancel := context.WithTimeout(ctx, timeout)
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

// record stages the result of a job's attempt, applies the stop rules, and
// closes the cell unless it is to be retried.
func (r *runner) record(b *store.Batch, j *job) error {
	a, fault := j.ended, &CallError{}
	errors.As(a.err, &fault)
	result := resultBody{Status: fault.Status, Interrupted: a.interrupted, RetryAfter: min(fault.RetryAfter, 2*maxWait),
		Fallback: storableText(a.answer.Fallback), Rationale: storableText(a.answer.Rationale),
		Cost: a.answer.knownCost(), CostKnown: a.answer.Cost != nil, Latency: a.latency}
	if a.err != nil {
		result.Error = cmp.Or(storableText(a.err.Error()), "the forecaster failed, and did not say why")
	}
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
	j.results, j.ended = append(j.results, result), nil
	r.charged += j.charged() - before
	r.learnCosts(j.history)
	if a.interrupted {
		if len(j.results) <= r.Protocol.Limits.Retries {
			return nil
		}
	} else if r.heed(j, fault); fault.Temporary && fault.RetryAfter <= maxWait && len(j.results) <= r.Protocol.Limits.Retries {
		j.due = r.retryTime(j.history)
		return nil
	}
	return r.close(b, j, a.answer)
}

// learnCosts raises an arm's reserve to what its attempts turn out to cost.
func (r *runner) learnCosts(h *history) {
	_, arm := r.place(h.cell)
	for _, result := range h.results {
		r.arms[arm].reserve = max(r.arms[arm].reserve, inNanos(result.Cost))
	}
}

func (r *runner) retryTime(h *history) time.Time {
	last := len(h.results) - 1
	if h.results[last].Interrupted {
		return time.Time{}
	}
	return time.Now().Add(max(min(r.Protocol.Limits.Backoff<<last, maxWait), h.results[last].RetryAfter))
}

// heed applies the stop rules to the end of an attempt.
func (r *runner) heed(j *job, fault *CallError) {
	_, index := r.place(j.cell)
	arm, name := &r.arms[index], r.Protocol.Arms[index].Name
	if arm.broken++; !fault.Transport {
		arm.broken = 0
	}
	switch {
	case r.stop != nil:
	case fault.Refused:
		r.stop = fmt.Errorf("the key of arm %s was refused: %w", name, fault)
	case arm.broken >= r.Protocol.Limits.TransportErrors:
		r.stop = fmt.Errorf("transport errors: arm %s had %d in a row, the last being %w", name, arm.broken, fault)
	}
}

// close stages a cell's one forecast: the answer, or else the last error.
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
	maps.Copy(f.Tags, record.Tags{"study_mode": string(r.Protocol.Mode), "protocol": r.id.String(), "attempts": strconv.Itoa(len(j.results))})
	f.Evidence = append(f.Evidence, r.Evidence[q.Key]...)
	for _, result := range j.results {
		if f.Evidence = append(f.Evidence, result.Replies...); result.Interrupted {
			f.Tags["interrupted"] = "true"
		}
	}
	return f
}
