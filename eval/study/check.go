package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Trial is what [Check] found.
type Trial struct {
	Questions int        `json:"questions"` // that the protocol would select; zero if there was no store to ask
	Arms      []ArmTrial `json:"arms"`
	// Cost is an estimate of the whole study's, from one question. It is nil if any arm's is unknown.
	Cost *float64 `json:"estimated_cost_usd"`
	// Notes say where the protocol's limits do not fit that estimate.
	Notes []string `json:"notes"`
}

// An ArmTrial is one arm's part of a [Trial].
type ArmTrial struct {
	Arm          string   `json:"arm"`
	Error        string   `json:"error,omitempty"`
	CellCost     *float64 `json:"cell_cost_usd"` // nil if the provider reports none, and the model has no price
	CostComputed bool     `json:"cost_computed,omitzero"`
}

// ErrCheck means that an arm failed its trial. The [Trial] says which and why:
// mend the protocol or the key, and check again before registering.
var ErrCheck = errors.New("the check failed")

// harnessCalls is how many calls a harness makes in place of one.
const harnessCalls = 4

// Check tries a protocol before it is registered. It selects the questions as
// [Register] would, and puts one of median length to each arm, with one call for each
// model. It writes nothing. It shows no answer, so that no answer can influence the protocol.
// If books is nil, it makes up a question. If an arm fails, the error is [ErrCheck],
// and the trial is returned all the same.
func Check(ctx context.Context, books store.Lender, p Protocol, build Builder) (Trial, error) {
	p, err := p.normal()
	if err != nil {
		return Trial{}, err
	}
	trial := Trial{Notes: []string{}}
	task := Task{Question: record.Question{Key: "check", Text: "Will a fair coin come up heads?"}, Historical: p.Mode == Historical}
	if books != nil {
		err := books.Borrow(func(book *store.Book) error {
			return book.Rehearse(ctx, func(b *store.Batch) (err error) {
				task, trial.Questions, err = medianTask(ctx, b, p)
				return err
			})
		})
		if err != nil {
			return Trial{}, err
		}
	}
	var failure error
	for _, arm := range p.Arms {
		result, err := tryArm(ctx, arm, task, p.Limits, build)
		if err != nil {
			result.Error = err.Error()
			failure = cmp.Or(failure, fmt.Errorf("%w: arm %s: %w", ErrCheck, arm.Name, err))
		}
		trial.Arms = append(trial.Arms, result)
	}
	trial.estimate(p.Limits)
	return trial, cmp.Or(ctx.Err(), failure)
}

// medianTask returns the selected question whose wording and evidence are of median length, and how many there are.
func medianTask(ctx context.Context, b *store.Batch, p Protocol) (Task, int, error) {
	selected, err := selectQuestions(ctx, b, p)
	if err != nil {
		return Task{}, 0, err
	}
	d := design{planBody: planBody{plan: plan{Protocol: p}}, cutoff: cmp.Or(p.Cutoff, record.At(b.Recorded()))}
	evidence, lengths := map[string][]record.Evidence{}, map[string]int{}
	for _, e := range p.Evidence {
		evidence[e.Question] = append(evidence[e.Question], e.record())
		lengths[e.Question] += len(e.Text)
	}
	tasks := make([]Task, len(selected))
	for i, q := range selected {
		if tasks[i], err = d.task(b.Before(), q); err != nil {
			return Task{}, 0, err
		}
		tasks[i].Evidence = evidence[q.Key]
		lengths[q.Key] += len(tasks[i].Question.Text) + len(tasks[i].Question.ResolutionRule)
	}
	slices.SortStableFunc(tasks, func(a, b Task) int { return lengths[a.Question.Key] - lengths[b.Question.Key] })
	return tasks[len(tasks)/2], len(tasks), nil
}

// tryArm makes one call to each of an arm's models. A harness is asked directly, and its cost is multiplied up.
func tryArm(ctx context.Context, arm Arm, task Task, limits Limits, build Builder) (ArmTrial, error) {
	result, total, known := ArmTrial{Arm: arm.Name}, 0.0, true
	parts := []Arm{arm}
	if len(arm.Ensemble) > 0 {
		parts = nil
		for _, m := range arm.Ensemble {
			parts = append(parts, Arm{Name: arm.Name, Model: &m})
		}
	}
	for _, part := range parts {
		calls := 1
		if part.Model != nil && part.Model.Harness {
			part.Model = new(*part.Model)
			part.Model.Harness, calls = false, harnessCalls
		}
		f, err := part.forecaster(build)
		if err != nil {
			return result, err
		}
		limited, cancel := context.WithTimeout(ctx, limits.Timeout)
		answer, err := Ask(limited, f, task)
		cancel()
		if err == nil && answer.Fallback != "" {
			err = errors.New("it fell back: " + answer.Fallback)
		}
		if err != nil {
			return result, err
		}
		total += float64(calls) * answer.knownCost()
		known = known && answer.Cost != nil
		result.CostComputed = result.CostComputed || answer.CostComputed
	}
	if known {
		result.CellCost = &total
	}
	return result, nil
}

func (t *Trial) estimate(limits Limits) {
	note := func(format string, args ...any) { t.Notes = append(t.Notes, fmt.Sprintf(format, args...)) }
	total, known := 0.0, t.Questions > 0
	for _, arm := range t.Arms {
		switch {
		case arm.Error != "":
			known = false
		case arm.CellCost == nil:
			known = false
			note("arm %s reports no cost, so each attempt is charged the reserve: give its model a price", arm.Arm)
		default:
			total += *arm.CellCost * float64(t.Questions)
			if *arm.CellCost > limits.Reserve {
				note("a cell of arm %s costs about $%.2g, over the reserve of $%g", arm.Arm, *arm.CellCost, limits.Reserve)
			}
		}
	}
	if known {
		t.Cost = &total
	}
	if total > limits.Budget {
		note("the study would cost about $%.2g or more, so the budget of $%g would stop it early", total, limits.Budget)
	}
}
