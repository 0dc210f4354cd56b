package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store/record"
)

// A tuningCluster has a question for each letter of its answers, on which the raw forecast was a certain yes.
type tuningCluster struct{ category, answers string }

func rawReport(t testing.TB, copies int, clusters ...tuningCluster) *eval.Report {
	var records []record.Record
	for i := range copies * len(clusters) {
		c := clusters[i%len(clusters)]
		for j, letter := range c.answers {
			q := record.Question{Key: fmt.Sprint(i, j), Cluster: fmt.Sprint(i), Tags: record.Tags{"category": c.category}}
			records = append(records, q, record.Outcome{Question: q.ID(), Answer: map[rune]record.Number{'Y': 1}[letter]},
				record.Forecast{Question: q.ID(), Forecaster: "m", Raw: record.Probability(1), Output: record.Probability(0.123)},
				record.Forecast{Question: q.ID(), Forecaster: "m", Sample: "2", Output: record.Probability(0.5), Fallback: true})
		}
	}
	return evaluateRecords(t, lenient, records...)
}

func TestTuningByCategory(t *testing.T) {
	// The best forecasts are the frequencies: 0.75 and 1, or 0.875 overall.
	report := rawReport(t, 20, tuningCluster{"wild", "YYYN"}, tuningCluster{"tame", "YYYY"})
	got := must(analysis.Run(t.Context(), report, analysis.TuningSpec{Forecaster: "m", ByCategory: true})).Figures[0]
	want := analysis.Shrinkage{Base: 0.25, Categories: map[string]analysis.Shrinkage{"wild": {Base: 0.5}, "tame": {}}}
	if diff := cmp.Diff(want, got.Calibration, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if got.N != 160 || got.Skipped != 160 || got.Clusters != 40 || got.Folds != 10 ||
		!near(got.Raw, 0.125) || !near(got.CrossValidated, 0.75*0.25/2) || !near(got.Gain, 0.03125) {
		t.Errorf("got %+v", got)
	}
}

func TestTuningHoldsOutWholeClusters(t *testing.T) {
	// Without the wrong cluster the fit is no shrinkage, which loses 1 on it.
	// With it the fit is 0.75, which loses 1/16 on each of the others.
	right, wrong := tuningCluster{"c", "YYYY"}, tuningCluster{"c", "NNNN"}
	spec := analysis.TuningSpec{Forecaster: "m"}
	got := must(analysis.Run(t.Context(), rawReport(t, 1, right, right, right, right, wrong), spec)).Figures[0]
	if !near(got.CrossValidated, 0.25) || !near(got.Gain, -0.05) || !near(got.SE, 0.0125) {
		t.Errorf("got %+v", got)
	}

	_, err := analysis.Run(t.Context(), rawReport(t, 4, right), spec)
	if err == nil || !strings.Contains(err.Error(), "in 5 clusters") || !strings.Contains(err.Error(), "in 4 clusters") {
		t.Errorf("four clusters gave %v", err)
	}
}

func BenchmarkTuning(b *testing.B) {
	report := rawReport(b, 2500, tuningCluster{"c", "YYYN"})
	for b.Loop() {
		must(analysis.Run(b.Context(), report, analysis.TuningSpec{Forecaster: "m", ByCategory: true}))
	}
}
