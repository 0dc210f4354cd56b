package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// A sheet is a table of forecasts on questions that came out yes.
type sheet struct{ rows strings.Builder }

func (s *sheet) add(question, forecaster any, p float64) {
	fmt.Fprintf(&s.rows, "%v,%v,%v,1\n", question, forecaster, p)
}

// addLoss adds the forecast that has a Brier loss.
func (s *sheet) addLoss(question, forecaster any, loss float64) {
	s.add(question, forecaster, 1-math.Sqrt(loss))
}

func (s *sheet) String() string { return "question,forecaster,p,y\n" + s.rows.String() }

func TestAChainOfOverlapsGivesBackItsAbilities(t *testing.T) {
	const forecasters, reach = 1500, 3
	random := rand.New(rand.NewPCG(1, 1))
	var table sheet
	want := map[string]float64{}
	for _, league := range []string{"a", "b"} {
		difficulties, mean := make([]float64, forecasters+reach-1), 0.0
		for q := range difficulties {
			difficulties[q] = random.Float64() / 2
			mean += difficulties[q] / float64(len(difficulties))
		}
		for f := range forecasters {
			name, ability := fmt.Sprint(league, f), random.Float64()/2
			want[name] = ability + mean
			for q := f; q < f+reach; q++ {
				table.addLoss(fmt.Sprint(league, q), name, ability+difficulties[q])
			}
		}
	}
	for _, p := range must(figures(t.Context(), brier(t, table.String()), analysis.LeaderboardSpec{})) {
		if !near(p.Adjusted, want[p.Forecaster]) {
			t.Fatalf("%s: %v, want %v", p.Forecaster, p.Adjusted.Value, want[p.Forecaster])
		}
	}
}

// An infinite loss cuts the fit in two within one league, and the first method's plain steps settle how the parts lie.
func TestBothMethodsFitACutChainAlike(t *testing.T) {
	const forecasters = 400
	random := rand.New(rand.NewPCG(2, 2))
	var table sheet
	for f := range forecasters {
		for q := f; q < f+2+f%3; q++ {
			p := 0.1 + 0.8*random.Float64()
			if f < 150 && q >= 150 {
				p = 0
			}
			table.add(q, f, p)
		}
	}
	report := scoreTable(t, rules.BinaryLogV1, table.String())
	want := map[string]float64{}
	for _, p := range byMethod(t, 1, report, analysis.LeaderboardSpec{}) {
		want[p.Forecaster] = p.Adjusted.Value
	}
	for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{})) {
		if p.Adjusted.Value != want[p.Forecaster] && !near(p.Adjusted, want[p.Forecaster]) {
			t.Fatalf("%s: %v, want %v", p.Forecaster, p.Adjusted.Value, want[p.Forecaster])
		}
	}
}

// On one question, half of the forecasters lose 0.04 and half 0.16, so their relative skills are 1/2 and 2.
func TestRelativeSkillIsWithheldPastTwentyMillionPairs(t *testing.T) {
	for forecasters, isWithheld := range map[int]bool{4472: false, 4474: true} {
		var table sheet
		for f := range forecasters {
			table.addLoss("q", f, []float64{0.04, 0.16}[f%2])
		}
		report := brier(t, table.String())
		best := must(figures(t.Context(), report, analysis.LeaderboardSpec{}))[0]
		if has(best.Warnings, analysis.TooManyPairs) != isWithheld || near(best.Relative, 0.5) == isWithheld {
			t.Errorf("%d forecasters: %+v", forecasters, best)
		}
		if !isWithheld {
			continue
		}
		asked := must(figures(t.Context(), report, analysis.LeaderboardSpec{AllPairs: true}))[0]
		if !near(asked.Relative, 0.5) || has(asked.Warnings, analysis.TooManyPairs) {
			t.Errorf("with all pairs: %+v", asked)
		}
		if first := byMethod(t, 1, report, analysis.LeaderboardSpec{})[0]; !near(first.Relative, 0.5) {
			t.Errorf("by the first method: %+v", first)
		}
	}
}

func TestIntervalsPastAThousandGroupsMustBeAskedFor(t *testing.T) {
	report := brier(t, crowd(1001, 12, 1))
	for _, allPairs := range []bool{false, true} {
		p := must(figures(t.Context(), report, analysis.LeaderboardSpec{AllPairs: allPairs}))[500]
		if p.AdjustedInterval[0].Defined != allPairs || has(p.Warnings, analysis.TooManyGroups) == allPairs {
			t.Errorf("all pairs %v: %+v", allPairs, p)
		}
	}
}

func TestASparseForecasterIsPairedOnEveryQuestionThatItShares(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, chance := range []float64{0.01, 0.1, 0.5} {
		var table sheet
		shared := 0
		for q := range 1000 {
			isDense, isSparse := random.Float64() < 0.9, random.Float64() < chance
			if isDense {
				table.add(q, "dense", 0.5)
			}
			if isSparse {
				table.add(q, "sparse", 0.75)
			}
			if isDense && isSparse {
				shared++
			}
		}
		report := brier(t, table.String())
		for _, names := range [][]string{{"dense", "sparse"}, {"sparse", "dense"}} {
			if c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: names, Resamples: 100}))[0]; c.Pairs != shared {
				t.Errorf("%v: %d pairs, want %d", names, c.Pairs, shared)
			}
		}
	}
}

// The differences are −0.15 and 0.25 in turn, so their mean is 0.05 and their deviation 0.2.
func TestTheBootstrapOfManyClustersIsTheNormalInterval(t *testing.T) {
	const questions = 25_000
	var table sheet
	for q := range questions {
		table.addLoss(q, "a", []float64{0.1, 0.5}[q%2])
		table.addLoss(q, "b", 0.25)
	}
	c := must(analysis.Compare(t.Context(), brier(t, table.String()), analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]
	margin := 1.96 * 0.2 / math.Sqrt(questions)
	for end, want := range []float64{0.05 - margin, 0.05 + margin} {
		if got := c.Bootstrap[end].Value; math.Abs(got-want) > 0.05*margin {
			t.Errorf("end %d: %v, want %v", end, got, want)
		}
	}
}

// The two forecasters are equally skilled, so the true difference is zero. A run draws
// tens of thousands of questions, so it skips the store, and there are a quarter as many runs.
func TestTheBootstrapOfBundlesHoldsItsLevel(t *testing.T) {
	designs := []design{
		{name: "15,000 independent", clusters: sizes(15_000, 1)},
		{name: "20,000 of 1, 1,000 of 10", clusters: append(sizes(20_000, 1), sizes(1000, 10)...)},
		{name: "rare, 30,000 at 1%", clusters: sizes(30_000, 1), rate: 0.01},
	}
	for i, d := range designs {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			random, card := rand.New(rand.NewPCG(uint64(i), 4)), scorecard{}
			for run := range *runs / 4 {
				totals := make([]stat.Total, len(d.clusters))
				for _, q := range d.draw(random) {
					a, b := q.probabilities[0]-q.outcome, q.probabilities[1]-q.outcome
					totals[q.cluster].Add(a*a-b*b, 1)
				}
				// With so many clusters Student's interval is the normal one, and nothing is expanded.
				low, high, err := stat.Bootstrap(t.Context(), stat.Bundle(totals, uint32(run)), stat.Alpha/2, pair.Resamples, uint32(run))
				card.covers("bootstrap", must(analysis.Interval{eval.FigureOf(low), eval.FigureOf(high)}, err), 0)
			}
			card.check(t, *runs/4)
		})
	}
}

// Saving a hundredth of the groups shows, sooner than saving them all, whether they would fit.
func TestWhatCannotBeSavedIsRefusedBeforehand(t *testing.T) {
	spec := analysis.CalibrationSpec{Bins: analysis.Bins{N: 100}}
	for forecasters, fits := range map[int]bool{1800: true, 2600: false} {
		records := must(analysis.Records(t.Context(), brier(t, crowd(forecasters/100, 2, 1)), spec))
		size := 100 * len(must(record.Encode(nil, records[len(records)-1])))
		book := must(store.OpenTemp())
		defer book.Close()
		must(ingest.Import(t.Context(), book, ingest.Options{}, ingest.Reader("t", strings.NewReader(crowd(forecasters, 2, 1)))))
		_, err := analysis.Request{Evaluation: lenient, Analysis: spec}.Save(t.Context(), book, "")
		if (size <= record.MaxSize) != fits || (err == nil) != fits || (!fits && !strings.Contains(err.Error(), "2600 groups")) {
			t.Errorf("%d forecasters would take %d bytes, and the check says %v", forecasters, size, err)
		}
	}
}
