package analysis_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// twoTargets has 40 questions on each target, all observed at 100. Near is 1 or 2 too high, and far 300 or 301.
func twoTargets(t *testing.T) *store.Book {
	book := must(store.OpenTemp())
	t.Cleanup(func() { book.Close() })
	var records []record.Record
	for _, target := range []string{"cases", "deaths"} {
		for i := range 40 {
			q := record.Question{Key: fmt.Sprint(target, i), Type: record.Numeric, Tags: record.Tags{"target": target}}
			records = append(records, q, record.Outcome{Question: q.ID(), Answer: record.Number(100)})
			for name, x := range map[string]float64{"near": 101 + float64(i%2), "far": 400 + float64(i/2%2)} {
				records = append(records, record.Forecast{Question: q.ID(), Forecaster: name, Output: record.Quantiles{Levels: []float64{0.5}, Values: []float64{x}}})
			}
		}
	}
	must(book.Append(t.Context(), records...))
	return book
}

func TestARevisionQualifiesOnlyThePlacesThatItMoves(t *testing.T) {
	book := twoTargets(t)
	for i := range 40 {
		must(book.Resolve(t.Context(), fmt.Sprint("cases", i), record.Outcome{Answer: record.Number(90)}, "revised"))
	}
	result := rank(t, book, eval.Spec{})
	if !found(result.Findings, analysis.CorrectionsMatter) || len(result.Places) != 4 {
		t.Fatalf("%d places, with the findings %v", len(result.Places), result.Findings)
	}
	for _, p := range result.Places {
		if found(p.Findings, analysis.CorrectionsMatter) != (p.Split["target"] == "cases") {
			t.Errorf("%s has the findings %v", p.Name(), p.Findings)
		}
	}
}

func TestAnAuditOfTwoNamesTakesEachTargetInTurn(t *testing.T) {
	request := analysis.Request{Evaluation: eval.Spec{Rule: rules.WISV1, Waive: rules.Waivable}, Analysis: analysis.AuditSpec{Names: []string{"near", "far"}}}
	audits := must(request.Run(t.Context(), twoTargets(t).Snapshot())).Audits
	if len(audits) != 2 || audits[1].Tag != "deaths" || !near(audits[1].Alternatives[0].Difference, -299) {
		t.Errorf("got %+v", audits)
	}
}

func rank(t *testing.T, book *store.Book, spec eval.Spec) *analysis.Result {
	spec.Rule, spec.Waive = rules.WISV1, rules.Waivable
	return must(analysis.Request{Evaluation: spec, Analysis: analysis.LeaderboardSpec{}}.Run(t.Context(), book.Snapshot()))
}

// After the outcomes, far's forecasts of cases are rewritten to be exact. It then leads there, and deaths are untouched.
func TestAVerdictOnOneTargetDoesNotQualifyAnother(t *testing.T) {
	book := twoTargets(t)
	var corrections []record.Record
	for row := range rank(t, book, eval.Spec{}).Report.Rows() {
		if f := row.Forecast; f.Forecaster == "far" && row.Tag("target") == "cases" {
			f.Output = record.Quantiles{Levels: []float64{0.5}, Values: []float64{100.25}}
			corrections = append(corrections, record.Correct(row.ID, f, "a typo"))
		}
	}
	must(book.Append(t.Context(), corrections...))
	for _, p := range rank(t, book, eval.Spec{AcceptLateCorrections: true}).Places {
		isOnCases := p.Split["target"] == "cases"
		if found(p.Findings, analysis.LateCorrectionsMatter) != isOnCases {
			t.Errorf("%s has the findings %v", p.Name(), p.Findings)
		}
		if isOnCases && !regexp.MustCompile(`^on cases, .*far is better .* near is better \(a difference of 299 on 40 pairs`).MatchString(p.Findings[0].Message) {
			t.Errorf("%s has the finding %q", p.Name(), p.Findings[0].Message)
		}
	}
}

// Steady gives three levels on all ten questions. Two models of one team give only medians, and outnumber it on four.
func TestATeamThatAgreesOnOtherLevelsDoesNotUnrankTheOthers(t *testing.T) {
	var records []record.Record
	for i := range 10 {
		outputs := []record.Output{record.Quantiles{Levels: []float64{0.25, 0.5, 0.75}, Values: []float64{1, 2, 3}}}
		if median := (record.Quantiles{Levels: []float64{0.5}, Values: []float64{1}}); i < 4 {
			outputs = append(outputs, median, median)
		}
		records = append(records, asked(numeric(fmt.Sprint(i)), record.Number(0), outputs...)...)
	}
	places := must(figures(t.Context(), evaluateRecords(t, eval.Spec{Rule: rules.WISV1, Waive: rules.Waivable}, records...), analysis.LeaderboardSpec{}))
	wantText(t, "f0 1, f1 n/a", "%s %v, %s %v", places[0].Forecaster, places[0].Rank, places[1].Forecaster, places[1].Rank)
}
