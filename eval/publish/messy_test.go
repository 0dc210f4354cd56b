package publish_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// messyHub draws a small hub in which whole targets, weeks and models may be missing, unresolved or excluded.
func messyHub(random *rand.Rand) (records []record.Record) {
	happens := func(chance float64) bool { return random.Float64() < chance }
	for _, target := range []string{"admissions", "cases", "deaths"}[:1+random.IntN(3)] {
		resolved, answered := []float64{0, 0.5, 1, 1}[random.IntN(4)], []float64{0.1, 0.6, 1}[random.IntN(3)]
		for i := range 1 + random.IntN(16) {
			day := record.Day(2025, 1, 4+7*(i/2))
			q := record.Question{Key: fmt.Sprint(target, i), Type: record.Numeric, PeriodEnd: day,
				Tags: record.Tags{"target": target, "location": fmt.Sprint(i % 2), "target_end_date": day.String()}}
			records = append(records, q)
			if happens(resolved) {
				records = append(records, record.Outcome{Question: q.ID(), Answer: record.Number(random.IntN(3))})
			}
			for _, model := range []string{"hub-baseline", "north", "south"} {
				x := float64(random.IntN(3))
				output := record.Quantiles{Levels: []float64{0.25, 0.5, 0.75}, Values: []float64{x, x, x}}
				switch random.IntN(10) {
				case 0:
					output.Values[0]++ // They cross.
				case 1:
					output = record.Quantiles{Levels: []float64{0.5}, Values: []float64{x}}
				}
				if happens(answered) {
					records = append(records, record.Forecast{Question: q.ID(), Forecaster: model, Output: output})
				}
			}
		}
	}
	return records
}

// Whatever can be saved can be published, revised and published again, and each folder passes its check.
func TestAnyResultOfAMessyHubCanBePublished(t *testing.T) {
	byLocation := analysis.Grouping{Tags: []string{"location"}}
	specs := []analysis.Spec{
		nil, analysis.SummarySpec{}, analysis.SummarySpec{Grouping: byLocation, Baseline: "north"},
		analysis.LeaderboardSpec{}, analysis.LeaderboardSpec{Grouping: byLocation, MinShare: 0.5},
		analysis.LeaderboardSpec{Grouping: analysis.Grouping{Unit: analysis.Pooled}}, analysis.CalibrationSpec{},
		analysis.ComparisonSpec{Names: []string{"north", "south"}, Tags: []string{"target"}, Resamples: 100},
		analysis.AuditSpec{Of: analysis.LeaderboardSpec{}},
	}
	for seed := range 4 * len(specs) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 26))
			s := &study{T: t, book: must(store.OpenTemp()), dir: filepath.Join(t.TempDir(), "paper")}
			defer s.book.Close()
			must(s.book.Append(t.Context(), messyHub(random)...))
			request := analysis.Request{Evaluation: eval.Spec{Rule: rules.WISV1, Waive: rules.Waivable}, Analysis: specs[seed%len(specs)]}
			if random.IntN(3) == 0 {
				request.Evaluation.Aggregates = []eval.Aggregate{{Name: "ensemble", Method: eval.Median}}
			}
			if _, err := request.Save(t.Context(), s.book, "main"); err != nil {
				t.Skip(err) // The hub lacks a model that the request names, or has nothing to audit.
			}
			s.publish()
			must(s.book.Resolve(t.Context(), "admissions0", record.Outcome{Answer: record.Number(7)}, "revised"))
			if random.IntN(2) == 0 {
				must(reproduce.Refresh(t.Context(), s.book, time.Time{}, nil))
			}
			s.publish()
			if checked := s.check(); !checked.Passed() {
				t.Error(checked.Problems, checked.Unchecked)
			}
		})
	}
}
