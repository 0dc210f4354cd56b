package rules_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

func TestARuleOfOnesOwnIsToldWhatItLacks(t *testing.T) {
	for _, test := range []struct {
		want   string
		change func(*rules.Rule)
	}{
		{"a name and a formula", func(r *rules.Rule) { r.Descriptor.Formula = "" }},
		{"needs a loss", func(r *rules.Rule) { r.Loss = nil }},
		{"needs a loss", func(r *rules.Rule) { r.LossOn = rules.RPSV1.LossOn }},
		{"the forms that it takes", func(r *rules.Rule) { r.Takes = nil }},
		{"each component", func(r *rules.Rule) { r.Components = []rules.Component{{Name: "spread"}} }},
		{"tolerance", func(r *rules.Rule) { r.Descriptor.Tolerance = -1 }},
		{"tolerance", func(r *rules.Rule) { r.Descriptor.Tolerance = math.Inf(1) }},
	} {
		rule := rules.BinaryBrierV1
		test.change(&rule)
		if err := rule.Validate(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
	if _, err := rules.Named("binary-brier-v2"); !errors.Is(err, rules.ErrNotFound) {
		t.Errorf("an unknown name: %v", err)
	}
}

// Skill is measured against Uniform, so that must be the loss of a forecast that favours no answer.
func TestUniformIsTheLossOfAnEvenForecast(t *testing.T) {
	fourWay := record.Question{Type: record.Categorical, Labels: []string{"a", "b", "c", "d"}}
	even := record.Distribution{"a": 0.25, "b": 0.25, "c": 0.25, "d": 0.25}
	for _, rule := range rules.Builtin() {
		if rule.Uniform == nil {
			continue
		}
		q, verdict := record.Question{}, judgeNumber(rule, record.Question{}, record.Probability(0.5), record.No)
		if verdict.Status != rules.Scored {
			q, verdict = fourWay, judgeNumber(rule, fourWay, even, record.Labels{"c"})
		}
		if got := rule.Uniform(q); math.Abs(got-verdict.Loss) > 1e-15 {
			t.Errorf("%s: Uniform gives %v, and an even forecast %v", rule.Descriptor.Name, got, verdict.Loss)
		}
	}
}

func TestOnlyAnIntervalWhoseEndsAreSwappedIsInverted(t *testing.T) {
	for output, want := range map[record.Output]bool{
		record.Interval{Lower: 2, Upper: 1}:                    true,
		record.Interval{Lower: 1, Upper: 1}:                    false,
		record.CentralInterval{Lower: 2, Upper: 1, Level: 0.5}: true,
		record.CentralInterval{Lower: 1, Upper: 1, Level: 0.5}: false,
	} {
		if v := judgeNumber(rules.IntervalV1, numericQuestion, output, record.Number(1)); v.Reasons.Has(rules.InvertedInterval) != want {
			t.Errorf("%#v: got %v", output, v.Reasons)
		}
	}
}

func TestAnExplanationPointsAtTheFault(t *testing.T) {
	for _, test := range []struct {
		reason rules.Reason
		output record.Output
		want   string
	}{
		{rules.CrossingQuantiles, record.Quantiles{Levels: quartiles.Levels, Values: []float64{5, 5, 4}}, "from 5 at 0.5 to 4 at 0.75"},
		{rules.DecreasingCDF, record.CDF{Thresholds: steps.Thresholds, Probabilities: []float64{0.7, 0.2}}, "from 0.7 at 1 to 0.2 at 2"},
		{rules.UnpairedLevels, record.Quantiles{Levels: []float64{0.25, 0.5}, Values: []float64{1, 2}}, "among [0.25 0.5]"},
		{rules.UnknownLabel, record.Distribution{"low": 0.5, "vast": 0.5}, `no label "vast"`},
	} {
		c := rules.Case{Forecast: &record.Forecast{Output: test.output}, Question: &orderedQuestion}
		if got := c.Explain(test.reason); !strings.Contains(got, test.want) {
			t.Errorf("%v: got %q, want %q", test.reason, got, test.want)
		}
	}
}

func TestReasonsAndStatusesAreNamedInJSON(t *testing.T) {
	type row struct {
		Status  rules.Status
		Reasons rules.Reasons
	}
	const text = `{"Status":"excluded","Reasons":["awaiting_outcome","missing_time","inverted_interval"]}`
	want := row{3, 1<<0 | 1<<10 | 1<<28} // These numbers are those of doc/format.md.
	var got row
	errRead := json.Unmarshal([]byte(text), &got)
	written, errWrite := json.Marshal(want)
	if err := errors.Join(errRead, errWrite); err != nil || got != want || string(written) != text {
		t.Errorf("read %+v, wrote %s, %v", got, written, err)
	}
	for _, unknown := range []string{`{"Status":"lost"}`, `{"Reasons":["tardy"]}`} {
		if json.Unmarshal([]byte(unknown), &got) == nil {
			t.Errorf("%s was read", unknown)
		}
	}
}
