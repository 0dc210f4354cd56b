package study_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

func TestCheckEstimatesFromOneCallToEachModel(t *testing.T) {
	model := study.Model{Name: "m", URL: "http://127.0.0.1"}
	harness := model
	harness.Harness = true
	p := protocol("direct", "harness", "panel")
	for i := range p.Arms {
		p.Arms[i].Custom = nil
	}
	p.Arms[0].Model, p.Arms[1].Model, p.Arms[2].Ensemble = &model, &harness, []study.Model{model, harness}
	p.Limits.Budget, p.Limits.Reserve = 7, 1
	for key, length := range map[string]int{"q0": 300, "q2": 100} { // By length, the order is q1, q2, q0.
		p.Evidence = append(p.Evidence, study.Exhibit{Question: key, Text: strings.Repeat("x", length), RetrievedAt: p.Cutoff})
	}

	book := newBook(t, resolved(3))
	var calls []string
	trial := must(study.Check(t.Context(), book, p, func(arm study.Arm) (study.Forecaster, error) {
		return script(func(_ context.Context, task study.Task) (study.Answer, error) {
			calls = append(calls, fmt.Sprint(arm.Name, " ", task.Question.Key, " ", len(task.Evidence), " ", arm.Model.Harness))
			return costing(0.25), nil
		}), nil
	}))
	same(t, calls, []string{"direct q2 1 false", "harness q2 1 false", "panel q2 1 false", "panel q2 1 false"})
	same(t, trial, study.Trial{
		Questions: 3,
		Arms:      []study.ArmTrial{{Arm: "direct", CellCost: new(0.25)}, {Arm: "harness", CellCost: new(1.0)}, {Arm: "panel", CellCost: new(1.25)}},
		Cost:      new(7.5),
		Notes: []string{
			"a cell of arm panel costs about $1.2, over the reserve of $1",
			"the study would cost about $7.5 or more, so the budget of $7 would stop it early",
		},
	})
	same(t, book.Snapshot().Size(), 6)
	same(t, harness.Harness, true)
}

func TestCheckTriesEveryArmAndGuessesNoCost(t *testing.T) {
	trial, err := study.Check(t.Context(), newBook(t, resolved(1)), protocol("broken", "lazy", "quiet"), func(arm study.Arm) (study.Forecaster, error) {
		return script(func(context.Context, study.Task) (study.Answer, error) {
			answer := study.Answer{Output: record.Probability(0.5)}
			switch arm.Name {
			case "broken":
				return answer, errors.New("no key")
			case "lazy":
				answer.Fallback = "too slow"
			}
			return answer, nil
		}), nil
	})
	same(t, errors.Is(err, study.ErrCheck), true)
	same(t, trial.Arms, []study.ArmTrial{{Arm: "broken", Error: "no key"}, {Arm: "lazy", Error: "it fell back: too slow"}, {Arm: "quiet"}})
	same(t, trial.Cost, nil)
}

func TestAskRefusesAnAnswerThatDoesNotFit(t *testing.T) {
	race := study.Task{Question: record.Question{Type: record.Categorical, Labels: []string{"a", "b"}}}
	overlapping := race
	overlapping.MayOverlap = true
	for _, c := range []struct {
		task   study.Task
		answer study.Answer
		want   string // empty if the answer fits
	}{
		{race, study.Answer{Output: record.Distribution{"a": 0.5, "b": 0.52}}, ""},
		{race, study.Answer{Output: record.Distribution{"a": 0.5, "b": 0.53}}, "sum to 1.03"},
		{overlapping, study.Answer{Output: record.Distribution{"a": 0.9, "b": 0.9}}, ""},
		{race, study.Answer{Output: record.Distribution{"a": 0.5, "c": 0.5}}, `the label "c"`},
		{race, study.Answer{Output: record.Probability(0.5)}, "does not answer a categorical"},
		{study.Task{}, study.Answer{}, "does not answer a binary"},
		{study.Task{}, costing(-1), "its cost, -1"},
	} {
		answer, err := study.Ask(t.Context(), script(func(context.Context, study.Task) (study.Answer, error) { return c.answer, nil }), c.task)
		if c.want == "" {
			same(t, answer.Output, c.answer.Output)
			continue
		}
		wantError(t, err, c.want)
		same(t, answer.Output, nil)
	}
}
