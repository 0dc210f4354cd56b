package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// Losses are log-normal, with a scale for each week. The ratios of the mean losses
// of a, b and the newcomer are 1 : 2 : 4, so the relative skill of a is the cube root of 1/8.
func TestSimulatedNewcomer(t *testing.T) {
	for _, weeks := range []int{1, 3} {
		t.Run(fmt.Sprint(weeks, " weeks"), func(t *testing.T) {
			t.Parallel()
			random, misses := rand.New(rand.NewPCG(uint64(weeks), 22)), 0
			for range *runs {
				var records []record.Record
				for week := range 20 {
					q := record.Question{Key: fmt.Sprint(week), Type: record.Numeric}
					records = append(records, q, record.Outcome{Question: q.ID(), Answer: record.Number(0)})
					scale := math.Exp(0.3 * random.NormFloat64())
					for k, name := range []string{"a", "b", "new"}[:min(2+weeks/(week+1), 3)] {
						miss := scale * float64(int(1)<<k) * math.Exp(0.5*random.NormFloat64())
						records = append(records, record.Forecast{Question: q.ID(), Forecaster: name, Output: record.Point(miss)})
					}
				}
				report := evaluateRecords(t, eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}, records...)
				places := must(figures(t.Context(), report, analysis.LeaderboardSpec{}))
				own := places[slices.IndexFunc(places, func(p analysis.Place) bool { return p.Forecaster == "a" })].RelativeInterval
				if !own[0].Defined {
					t.Fatal("the newcomer took the interval away")
				}
				if own[0].Value > 0.5 || own[1].Value < 0.5 {
					misses++
				}
			}
			share := float64(misses) / float64(*runs)
			t.Logf("the interval misses %.1f%%", 100*share)
			if share > 0.05+3*math.Sqrt(0.05*0.95/float64(*runs)) {
				t.Fail()
			}
		})
	}
}

// With one rival, the relative skill is the square root of the ratio of the two losses.
func TestAForecasterWhoDistortsRelativeSkillIsNamed(t *testing.T) {
	for miss, want := range map[float64]bool{0.9e6: false, 1.1e6: true} {
		records := asked(numeric("q"), record.Number(0), record.Point(1), record.Point(miss))
		report := evaluateRecords(t, eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}, records...)
		places := must(figures(t.Context(), report, analysis.LeaderboardSpec{}))
		if has(places[0].Warnings, analysis.HeavyTail) || has(places[1].Warnings, analysis.HeavyTail) != want {
			t.Errorf("with a miss of %g, the warnings are %v and %v", miss, places[0].Warnings, places[1].Warnings)
		}
	}
}
