package render_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func run(t *testing.T, report *eval.Report, spec analysis.Spec) *analysis.Result {
	return must(analysis.Request{Report: report, Analysis: spec}.Run(t.Context(), store.Snapshot{}))
}

func wantLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no line is like %s in:\n%s", pattern, text)
		}
	}
}

func TestForecastersWhoShareNoQuestionAreInSeparateLeagues(t *testing.T) {
	report := evaluate("question,forecaster,p,y\nq,a,0.9,1\nq,b,0.8,1\nr,c,1,1\n", rules.BinaryBrierV1)
	text := render.Text(run(t, report, analysis.LeaderboardSpec{}))
	wantLines(t, text, `\Aa ranks first of the 2 in the largest league: .*\n\n`, `^league +rank`, `^ +2 +1 +c `, `^warning: c: ranked in a separate league`)
}

func TestNobodyRanksFirstAmongStrangers(t *testing.T) {
	report := evaluate("question,forecaster,p,y\nq,a,0.1,1\nr,b,0.9,1\n", rules.BinaryBrierV1)
	wantLines(t, render.Text(run(t, report, analysis.LeaderboardSpec{})), `\ANo ranking is possible: the forecasters have no scored question in common.\n\n`)
	wantLines(t, render.Text(run(t, report, analysis.ComparisonSpec{Names: []string{"a", "b"}})), `^warning: no question has a score from both`)
}

func TestALargeMeanHasNoExponent(t *testing.T) {
	report := evaluate("question,point,y\nq,0,13134.4\n", rules.AbsoluteErrorV1)
	wantLines(t, render.Basis(run(t, report, analysis.SummarySpec{})), `of all scored forecasts: 13134$`)
}

func TestATablesNoteSaysWhatWidenedItsIntervals(t *testing.T) {
	for columns, want := range map[string]string{"question,p,y,period_end": "persist over time", "question,p,y,unread": ""} {
		table := columns + "\n"
		for day := 1; day <= 20; day++ { // The score grows steadily worse.
			table += fmt.Sprintf("q%d,%v,0,2025-01-%02d\n", day, float64(day)/25, day)
		}
		note := must(render.TableOf(run(t, evaluate(table, rules.BinaryBrierV1), analysis.SummarySpec{}))).Note
		if _, allowance, _ := strings.Cut(note, "Intervals allow for errors that "); !strings.HasPrefix(allowance, want) || (want == "") != (allowance == "") {
			t.Errorf("%s: %s", columns, note)
		}
	}
}

func TestOverlappingReasonsAreSaidToOverlap(t *testing.T) {
	const table = "question,forecaster,p,y,issued_at,deadline\nq,a,0.5,,2025-01-01,2025-02-01\n"
	wantLines(t, render.Basis(run(t, evaluate(table, rules.BinaryBrierV1), nil)), `^not scored: awaiting_outcome 1$`)
	late := evaluate(table+"q,b,0.5,,2025-03-01,2025-02-01\n", rules.BinaryBrierV1)
	wantLines(t, render.Basis(run(t, late, nil)), `^not scored: awaiting_outcome 2, issued_after_deadline 1 \(a forecast can have several reasons\)$`)
}

// Half of these certainties are wrong, so the best calibration is to say 50% always, which scores 0.25 in place of 0.5.
func TestATuningEndsWithTheFitToPasteIntoAProtocol(t *testing.T) {
	var records []record.Record
	for i := range 40 {
		q := record.Question{Key: fmt.Sprint(i), Cluster: fmt.Sprint(i / 2)}
		forecast := record.Forecast{Question: q.ID(), Forecaster: "model", Output: record.Probability(1), Raw: record.Probability(1)}
		records = append(records, q, forecast, record.Outcome{Question: q.ID(), Answer: record.Number(i % 2)})
	}
	result := run(t, evaluateRecords(t, rules.BinaryBrierV1, records...), analysis.TuningSpec{Forecaster: "model"})
	wantLines(t, render.Text(result), `^ *40 +20 +0.500 +0.250 +0.250 `, `^calibration:\n  base: [\d.]+\n  slope: [\d.]+$`)
}

func TestADisplayHasTheAnswerAndKeepsNamesAsText(t *testing.T) {
	result := run(t, crowd(2, 40), analysis.ComparisonSpec{Names: []string{hostile, "=1+1"}, Resamples: 100})
	display := must(render.DisplayOf(result))
	if display.Conclusion != result.Comparisons[0].Conclusion || strings.Contains(display.HTML, "<script") {
		t.Errorf("got %+v", display)
	}
	wantLines(t, display.HTML, `<td>40</td>`, `^candidates 81 = scored 80 &#43; unresolved 1`)
	if plots := must(render.PlotsOf(result)); len(plots) != 1 {
		t.Errorf("it has %d plots", len(plots))
	}
}

func TestAProfileSaysWhatADistributionGaveToTheOutcome(t *testing.T) {
	q := record.Question{Key: "sky", Type: record.Categorical, Labels: []string{"rain", "sun"}}
	forecast := record.Forecast{Question: q.ID(), Forecaster: "me", Output: record.Distribution{"rain": 0.75, "sun": 0.25}}
	report := evaluateRecords(t, rules.CategoricalBrierV1, q, forecast, record.Outcome{Question: q.ID(), Answer: record.Labels{"sun"}})
	wantLines(t, page(t, report), `said 25% sun; it was sun`)
}

func TestEveryFormOfANumberIsDrawnUnlessItIsACDF(t *testing.T) {
	for _, test := range []struct {
		rule    rules.Rule
		output  record.Output
		isDrawn bool
	}{
		{rules.IntervalV1, record.CentralInterval{Level: 0.9, Lower: 1, Upper: 5}, true},
		{rules.SquaredErrorV1, record.Mean(4), true},
		{rules.AbsoluteErrorV1, record.Median(4), true},
		{rules.CRPSV1, record.Draws{1, 2, 6}, true},
		{rules.RPSV1, record.CDF{Thresholds: []float64{1, 5}, Probabilities: []float64{0, 1}}, false},
	} {
		q := record.Question{Key: "height", Type: record.Numeric}
		forecast := record.Forecast{Question: q.ID(), Forecaster: "me", Output: test.output}
		report := evaluateRecords(t, test.rule, q, forecast, record.Outcome{Question: q.ID(), Answer: record.Number(3)})
		if isDrawn := strings.Contains(page(t, report), "Largest series"); report.Counts.Scored != 1 || isDrawn != test.isDrawn {
			t.Errorf("%T: %d scored, and drawn is %t", test.output, report.Counts.Scored, isDrawn)
		}
	}
}

func evaluateRecords(t *testing.T, rule rules.Rule, records ...record.Record) *eval.Report {
	book := must(store.OpenTemp())
	defer book.Close()
	must(book.Append(t.Context(), records...))
	return must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Rule: rule, Waive: rules.Waivable}))
}
