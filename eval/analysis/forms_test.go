package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/plan"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// On each of 60 questions f0 is a little better than f1. On 30 more, which are never resolved, f0 is far from f1.
// Some outcome of those would reverse the verdict, and it has to be found among the answers that each form allows.
func TestUnresolvedQuestionsAreTriedInEveryFormOfForecast(t *testing.T) {
	draws := func(x float64) record.Output { return record.Draws{x - 1, x, x + 1} }
	for name, form := range map[string]struct {
		rule rules.Rule
		at   func(x float64) record.Output
	}{
		"points":  {rules.AbsoluteErrorV1, func(x float64) record.Output { return record.Point(x) }},
		"medians": {rules.AbsoluteErrorV1, func(x float64) record.Output { return record.Median(x) }},
		"means":   {rules.SquaredErrorV1, func(x float64) record.Output { return record.Mean(x) }},
		"draws":   {rules.CRPSV1, draws},
		"central intervals": {rules.IntervalV1, func(x float64) record.Output {
			return record.CentralInterval{Level: 0.5, Lower: x - 0.5, Upper: x + 0.5}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var resolved, unresolved []game
			for i := range 60 {
				resolved = append(resolved, game{numeric(fmt.Sprint(i)), record.Number(0), []record.Output{form.at(1), form.at(2 + float64(i%3))}})
			}
			for i := range 30 {
				unresolved = append(unresolved, game{numeric(fmt.Sprint("open", i)), nil, []record.Output{form.at(100), form.at(0)}})
			}
			wantText(t, "", "%s", codesOf(compareIn(t, eval.Spec{Rule: form.rule}, recordsOf(resolved)).Basis))
			wantText(t, "unresolved_matter", "%s", codesOf(compareIn(t, eval.Spec{Rule: form.rule}, recordsOf(append(resolved, unresolved...))).Basis))
		})
	}
}

func weather(key string) record.Question {
	return record.Question{Key: key, Type: record.Categorical, Labels: []string{"rain", "snow", "sun"}}
}

func TestAnUnresolvedCategoricalQuestionIsTriedWithEachLabel(t *testing.T) {
	says := func(rain, snow float64) record.Output {
		return record.Distribution{"rain": rain, "snow": snow, "sun": 1 - rain - snow}
	}
	var all []game
	for i := range 60 {
		all = append(all, game{weather(fmt.Sprint(i)), record.Labels{"rain"}, []record.Output{says(0.75, 0.125), says(0.5-float64(i%2)/8, 0.25)}})
	}
	for i := range 30 { // Only the last label goes against f0.
		all = append(all, game{weather(fmt.Sprint("open", i)), nil, []record.Output{says(0.5, 0.5), says(0, 0)}})
	}
	c := compareIn(t, eval.Spec{Rule: rules.CategoricalBrierV1}, recordsOf(all))
	wantText(t, "f0 unresolved_matter", "%s %s", c.Better, codesOf(c.Basis))
}

func TestEachLabelOfADistributionIsOneEventInACalibration(t *testing.T) {
	says := record.Distribution{"rain": 0.5, "snow": 0.25, "sun": 0.25}
	records := slices.Concat(asked(weather("a"), record.Labels{"rain"}, says), asked(weather("b"), record.Labels{"rain"}, says))
	report := evaluateRecords(t, eval.Spec{Rule: rules.CategoricalBrierV1, Waive: rules.Waivable}, records...)
	c := must(figures(t.Context(), report, analysis.CalibrationSpec{}))[0]
	// Two events at 0.5 happened, and four at 0.25 did not: the ECE is (2 × 0.5 + 4 × 0.25) / 6.
	if c.N != 6 || c.Bins[5].N != 2 || !near(c.Bins[2].Frequency, 0) || !near(c.ECE, 1.0/3) || !has(c.Warnings, analysis.PooledLabels) {
		t.Errorf("got %+v", c)
	}
}

// Weeks 0 to 9 are outside the window only because they are old, so they were not held back.
func TestRoundsBeforeAWindowAreNotHeldAgainstAVerdict(t *testing.T) {
	var records []record.Record
	for i := range 400 {
		q := numeric(fmt.Sprint(i))
		q.Tags = record.Tags{"round": fmt.Sprint(i / 20)}
		own := record.Point(1)
		if i < 200 {
			own = 50
		}
		records = append(records, q, record.Outcome{Question: q.ID(), Answer: record.Number(0), KnownAt: week(0)},
			record.Forecast{Question: q.ID(), Forecaster: "f0", Output: own}, record.Forecast{Question: q.ID(), Forecaster: "f1", Output: record.Point(2 + i%3)})
	}
	spec := eval.Spec{Rule: rules.AbsoluteErrorV1, Cohort: eval.Cohort{KnownFrom: week(-1), Last: eval.Last{Tag: "round", N: 10}}}
	c := compareIn(t, spec, records)
	wantText(t, "f0 cohort_matters", "%s %s", c.Better, codesOf(c.Basis))
}

func TestAnEarlyLookAtAPlanOfFamiliesRestsOnTheAnytimeInterval(t *testing.T) {
	book := must(store.OpenTemp())
	defer book.Close()
	registered := must(plan.Register(t.Context(), book, analysis.Plan{
		Name: "spring", Forecasters: []string{"large", "small"}, Families: true, Waive: rules.Waivable, Look: analysis.Look{Resolved: 1000},
	}))
	table := "question,forecaster,family,p,y\n"
	for q := range 200 {
		table += fmt.Sprintf("%d,l1,large,0.9,1\n%[1]d,s1,small,0.%d,1\n%[1]d,other,other,0.5,1\n", q, 1+q%2)
	}
	must(ingest.Import(t.Context(), book, ingest.Options{}, ingest.Reader("t", strings.NewReader(table))))
	result := must(must(registered.Request(time.Time{})).Run(t.Context(), book.Snapshot()))
	c := result.Comparisons[0]
	if c.Better != "large" || c.PValue.Defined || c.Confirmatory || c.Anytime[1].Value >= 0 || result.Report.Counts.OutsideCohort != 200 {
		t.Errorf("got %+v", c)
	}
}
