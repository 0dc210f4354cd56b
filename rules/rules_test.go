package rules_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

func day(d int) record.Time  { return record.Day(2025, 6, d) }
func noon(d int) record.Time { return record.At(day(d).Earliest().Add(12 * time.Hour)) }

func sound() rules.Case {
	return rules.Case{
		Question: &record.Question{Text: "t", ResolutionRule: "r", PeriodEnd: day(20), Deadline: noon(10), GradingDeadline: day(25)},
		Forecast: &record.Forecast{IssuedAt: noon(5), Cutoff: noon(4), Output: record.Probability(0.7)},
		Outcome:  &record.Outcome{Answer: record.Yes, KnownAt: noon(20)},
		AsOf:     day(25).Latest(),
	}
}

func categorical(c *rules.Case, d record.Distribution, winners ...string) {
	c.Question.Type, c.Question.Labels = record.Categorical, []string{"sun", "rain", "hail"}
	c.Forecast.Output, c.Outcome.Answer = d, record.Labels(winners)
}

func TestEachReason(t *testing.T) {
	covered := map[string]bool{}
	for _, test := range []struct {
		reasons, detail string
		change          func(*rules.Case)
	}{
		{"", "", func(*rules.Case) {}},
		{"", "", func(c *rules.Case) { c.Forecast.IssuedAt = noon(10) }},
		{"", "", func(c *rules.Case) {
			c.Forecast.IssuedAt, c.Forecast.Cutoff, c.Question.Deadline = day(10), day(10), day(10)
		}},
		{"", "", func(c *rules.Case) { c.Forecast.Cutoff, c.Outcome.KnownAt, c.Revised = day(5), record.Time{}, true }},
		{"", "", func(c *rules.Case) {
			categorical(c, record.Distribution{"sun": 0.34, "rain": 0.34, "hail": 0.34}, "sun")
		}},
		{"awaiting_outcome", "no outcome", func(c *rules.Case) { c.Outcome = nil }},
		{"outcome_overdue", "2025-06-25", func(c *rules.Case) { c.Outcome, c.AsOf = nil, day(26).Earliest() }},
		{"no_probability", "narrative", func(c *rules.Case) { c.Forecast.Output = record.Narrative("likely") }},
		{"no_probability", "no output", func(c *rules.Case) { c.Forecast.Output = nil }},
		{"conditional", "if dry", func(c *rules.Case) { c.Forecast.Condition = "if dry" }},
		{"unsupported_output", "interval", func(c *rules.Case) { c.Forecast.Output = record.Interval{Upper: 1} }},
		{"unsupported_output", "numeric", func(c *rules.Case) { c.Question.Type = record.Numeric }},
		{"abstained", "unsure", func(c *rules.Case) { c.Forecast.Output = record.Abstention("unsure") }},
		{"failed", "timeout", func(c *rules.Case) { c.Forecast.Output = record.Failure("timeout") }},
		{"withdrawn", "withdrawn", func(c *rules.Case) { c.Withdrawn = true }},
		{"awaiting_outcome question_revised", "meaning", func(c *rules.Case) { c.Revised, c.Outcome = true, nil }},
		{"incomplete_question", "no resolution_rule", func(c *rules.Case) { c.Question.ResolutionRule = "" }},
		{"missing_time", "no cutoff", func(c *rules.Case) { c.Forecast.Cutoff = record.Time{} }},
		{"indeterminate_time", "2025-06-10", func(c *rules.Case) { c.Forecast.IssuedAt = day(10) }},
		{"indeterminate_time", "known_at 2025-06-05", func(c *rules.Case) { c.Outcome.KnownAt = day(5) }},
		{"issued_after_deadline", "2025-06-11 is after deadline 2025-06-10T12:00:00Z", func(c *rules.Case) { c.Forecast.IssuedAt = day(11) }},
		{"issued_after_outcome", "known_at 2025-06-05T12", func(c *rules.Case) { c.Outcome.KnownAt = noon(5) }},
		{"cutoff_after_issue", "cutoff 2025-06-06", func(c *rules.Case) { c.Forecast.Cutoff = day(6) }},
		{"issued_after_outcome cutoff_after_outcome", "cutoff 2025-06-04", func(c *rules.Case) { c.Outcome.KnownAt = noon(4) }},
		{"annulled", "annulled", func(c *rules.Case) { c.Outcome.Answer = record.Annulled }},
		{"ambiguous_outcome", "ambiguous", func(c *rules.Case) { c.Outcome.Answer = record.Ambiguous }},
		{"non_binary_outcome", "0.5", func(c *rules.Case) { c.Outcome.Answer = record.Number(0.5) }},
		{"distribution_sum", "0.97", func(c *rules.Case) { categorical(c, record.Distribution{"sun": 0.97}, "sun") }},
		{"unknown_label", "fog", func(c *rules.Case) { categorical(c, record.Distribution{"fog": 1}, "sun") }},
		{"unknown_label", "fog", func(c *rules.Case) { categorical(c, record.Distribution{"sun": 1}, "fog") }},
		{"multiple_winners", "rain sun", func(c *rules.Case) { categorical(c, record.Distribution{"sun": 1}, "rain", "sun") }},
	} {
		c, rule := sound(), rules.BinaryBrierV1
		if test.change(&c); c.Question.Type == record.Categorical {
			rule = rules.CategoricalBrierV1
		}
		v, status, detail := rule.Judge(c, 0), rules.Excluded, ""
		for _, reason := range v.Reasons.List() {
			covered[reason.String()], detail = true, c.Explain(reason)
		}
		switch test.reasons {
		case "":
			status = rules.Scored
		case "awaiting_outcome", "outcome_overdue":
			status = rules.Unresolved
		}
		if v.Reasons.String() != test.reasons || v.Status != status || !strings.Contains(detail, test.detail) {
			t.Errorf("got %v %q (%s), want %v %q (%s)", v.Status, v.Reasons, detail, status, test.reasons, test.detail)
		}
		waivable := slices.Contains([]string{"", "incomplete_question", "missing_time", "indeterminate_time"}, test.reasons)
		if lenient := rule.Judge(c, ^rules.Reasons(0)); (lenient.Status == rules.Scored) != waivable {
			t.Errorf("%q with every waiver: %v", test.reasons, lenient.Status)
		}
	}
	if len(covered) != int(rules.MultipleWinners)+1 {
		t.Errorf("only %d reasons are tested", len(covered))
	}
}

func TestLosses(t *testing.T) {
	weather := record.Distribution{"sun": 0.7, "rain": 0.2, "hail": 0.1}
	for i, test := range []struct {
		rule   rules.Rule
		output record.Output
		answer record.Answer
		want   float64
	}{
		{rules.BinaryBrierV1, record.Probability(0.7), record.Yes, 0.09000000000000002},
		{rules.BinaryBrierV1, record.Probability(1), record.No, 1},
		{rules.BinaryLogV1, record.Probability(0.75), record.No, 2 * math.Ln2},
		{rules.BinaryLogV1, record.Probability(1), record.No, math.Inf(1)},
		{rules.CategoricalBrierV1, weather, record.Labels{"rain"}, 0.49 + 0.64 + 0.01},
		{rules.CategoricalBrierV1, record.Distribution{"sun": 0.99}, record.Labels{"rain"}, 1.9801}, // not renormalised
		{rules.CategoricalLogV1, weather, record.Labels{"sun"}, 0.35667494393873245},
	} {
		got := test.rule.Loss(test.output, test.answer)
		if got != test.want && (i == 0 || math.Abs(got-test.want) > 1e-15 || math.IsNaN(got)) {
			t.Errorf("case %d: got %v, want %v", i, got, test.want)
		}
	}
}

func ExampleRule_Judge() {
	c := rules.Case{
		Question: &record.Question{Key: "rain"},
		Forecast: &record.Forecast{Output: record.Probability(0.7)},
		Outcome:  &record.Outcome{Answer: record.Yes},
	}
	strict := rules.BinaryBrierV1.Judge(c, 0)
	fmt.Println(strict.Status, strict.Reasons)
	lenient := rules.BinaryBrierV1.Judge(c, rules.Waivable)
	fmt.Printf("%v %.2f\n", lenient.Status, lenient.Loss)
	// Output:
	// excluded incomplete_question missing_time
	// scored 0.09
}
