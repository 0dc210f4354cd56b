package llm_test

import (
	"fmt"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A cluster has a question for each letter of its answers, on which the raw forecast was a certain yes.
type cluster struct{ category, answers string }

func scored(t testing.TB, copies int, clusters ...cluster) *eval.Report {
	book := must(store.OpenTemp())
	defer book.Close()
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
	must(book.Append(t.Context(), records...))
	return must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Waive: rules.Waivable}))
}

func TestTuneByCategory(t *testing.T) {
	// The best forecasts are the frequencies: 0.75 and 1, or 0.875 overall.
	report := scored(t, 20, cluster{"wild", "YYYN"}, cluster{"tame", "YYYY"})
	got := must(llm.Tune(t.Context(), report, llm.TuneSpec{Forecaster: "m", ByCategory: true}))
	same(t, got.Calibration, study.Calibration{Base: 0.25, Categories: map[string]study.Calibration{"wild": {Base: 0.5}, "tame": {}}})
	same(t, [4]int{got.N, got.Skipped, got.Clusters, got.Folds}, [4]int{160, 160, 40, 10})
	same(t, [3]float64{got.Raw.Value, got.CrossValidated.Value, got.Gain.Value}, [3]float64{0.125, 0.75 * 0.25 / 2, 0.03125})
}

func TestTuneHoldsOutWholeClusters(t *testing.T) {
	// Without the wrong cluster the fit is no shrinkage, which loses 1 on it.
	// With it the fit is 0.75, which loses 1/16 on each of the others.
	right := cluster{"c", "YYYY"}
	got := must(llm.Tune(t.Context(), scored(t, 1, right, right, right, right, cluster{"c", "NNNN"}), llm.TuneSpec{Forecaster: "m"}))
	same(t, [3]float64{got.CrossValidated.Value, got.Gain.Value, got.SE.Value}, [3]float64{0.25, -0.05, 0.0125})

	_, err := llm.Tune(t.Context(), scored(t, 4, right), llm.TuneSpec{Forecaster: "m"})
	holds(t, err, "in 5 clusters", "in 4 clusters")
}

func BenchmarkTune(b *testing.B) {
	report := scored(b, 2500, cluster{"c", "YYYN"})
	for b.Loop() {
		must(llm.Tune(b.Context(), report, llm.TuneSpec{Forecaster: "m", ByCategory: true}))
	}
}
