package analysis_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// These are the worked examples of doc/statistics.md, from records to figures.

// logOf returns the records that a function gives for each of n questions.
func logOf(n int, each func(i int, key string) []record.Record) (records []record.Record) {
	for i := range n {
		records = append(records, each(i, fmt.Sprint(i))...)
	}
	return records
}

func compareIn(t *testing.T, spec eval.Spec, records []record.Record) analysis.Comparison {
	spec.Waive = rules.Waivable
	return must(analysis.Compare(t.Context(), evaluateRecords(t, spec, records...), pair))[0]
}

func wantText(t *testing.T, want, format string, args ...any) {
	t.Helper()
	if got := fmt.Sprintf(format, args...); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func numeric(key string) record.Question { return record.Question{Key: key, Type: record.Numeric} }

func TestPersistenceDecidesADatedSeries(t *testing.T) {
	gaps := []float64{3, 4, 5, 4, 3, 2, 0, -1, -2, 0, 1, 2}
	records := logOf(len(gaps), func(i int, key string) []record.Record {
		i = i * 5 % len(gaps) // The order of the log does not matter.
		q := numeric(key)
		q.PeriodEnd = week(i)
		return asked(q, record.Number(0), record.Point(10+gaps[i]), record.Point(10))
	})
	c := compareIn(t, byAbsolute, records)
	wantText(t, "1.1994 0.282 periods", "%.4f %.3f %s", c.SE, c.PValue, c.DecidedBy)
	if !strings.Contains(c.Conclusion, "no reliable difference") || !strings.Contains(c.Conclusion, "12 periods") {
		t.Error(c.Conclusion)
	}
	old := byMethod(t, 2, evaluateRecords(t, eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}, records...), pair)[0]
	wantText(t, "0.6292 0.0179 f1", "%.4f %.4f %s", old.SE, old.PValue, old.Better)
}

func TestRoundsDecideWhereEachLeansOneWay(t *testing.T) {
	with := func(tags ...string) []record.Record {
		return logOf(15, func(i int, key string) []record.Record {
			q := numeric(key)
			q.Cluster, q.Tags = fmt.Sprint(i/3), record.Tags{tags[0]: fmt.Sprint(i % 3), tags[1]: "s"}
			gap := []float64{0.01, 0.03, 0.08}[i%3] + []float64{-0.01, 0, 0, 0, 0.01}[i/3]
			return asked(q, record.Number(0), record.Point(1+gap), record.Point(1))
		})
	}
	c := compareIn(t, byAbsolute, with("round", "source"))
	wantText(t, "0.02082 rounds", "%.5f %s", c.SE, c.DecidedBy)
	c = compareIn(t, byAbsolute, with("batch", "source"))
	wantText(t, "0.00316 clusters", "%.5f %s", c.SE, c.DecidedBy)
	c = compareIn(t, eval.Spec{Rule: rules.AbsoluteErrorV1, AlsoCluster: "batch"}, with("batch", "source"))
	wantText(t, "0.02082 also_cluster []", "%.5f %s %v", c.SE, c.DecidedBy, c.Findings)
}

func TestRareLabelsHaveAFloor(t *testing.T) {
	c := compareIn(t, eval.Spec{Rule: rules.CategoricalBrierV1}, logOf(100, func(_ int, key string) []record.Record {
		q := record.Question{Key: key, Type: record.Categorical, Labels: []string{"down", "same", "up"}}
		return asked(q, record.Labels{"same"}, record.Distribution{"up": 0.002, "down": 0.002, "same": 0.996}, record.Distribution{"up": 0.018, "down": 0.018, "same": 0.964})
	}))
	wantText(t, "0.001344 floor", "%.6f %s", c.SE, c.DecidedBy)
}

func TestTheFloorFollowsClustersWhereSurprisesAreRare(t *testing.T) {
	records := logOf(300, func(i int, key string) []record.Record {
		return asked(record.Question{Key: key, Cluster: fmt.Sprint(i / 10)}, record.No, record.Probability(0.006), record.Probability(0.054))
	})
	old := byMethod(t, 2, evaluateRecords(t, lenient, records...), pair)[0]
	wantText(t, "0.0049 0.343", "%.4f %.3f", old.PValue, compareIn(t, eval.Spec{}, records).PValue)
}

func TestAMeanIsWidenedForSkewAndWithheldForAHeavyTail(t *testing.T) {
	summaryOf := func(losses ...float64) analysis.Summary {
		records := logOf(len(losses), func(i int, key string) []record.Record {
			return asked(numeric(key), record.Number(0), record.Point(losses[i]))
		})
		report := evaluateRecords(t, eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}, records...)
		return must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{}))[0]
	}
	s := summaryOf(1, 1, 2, 2, 3, 3, 4, 5, 7, 22)
	wantText(t, "0.526 20.675", "%.3f %.3f", s.Interval[0], s.Interval[1])
	if s = summaryOf(1, 1, 2, 2, 3, 5, 10, 30, 90, 700); s.Interval[0].Defined || !has(s.Warnings, analysis.HeavyTail) {
		t.Errorf("%+v", s)
	}
}

func TestUnlikeForecastsAreComparedOnWhatTheyShare(t *testing.T) {
	compare := func(rule rules.Rule, a, b record.Output) analysis.Comparison {
		return compareIn(t, eval.Spec{Rule: rule}, logOf(6, func(i int, key string) []record.Record { return asked(numeric(key), record.Number(i), a, b) }))
	}
	five := record.Quantiles{Levels: []float64{0.1, 0.25, 0.5, 0.75, 0.9}, Values: []float64{0, 1, 2, 3, 9}}
	three := record.Quantiles{Levels: []float64{0.1, 0.5, 0.9}, Values: []float64{0, 2, 9}}
	if c := compare(rules.WISV1, three, five); !near(c.Difference, 0) || !has(c.Warnings, analysis.MixedLevels) {
		t.Errorf("levels: %+v", c)
	}
	// On 0 to 5, the mean errors of {0, 4} and of {2, 2, 2} are 13/6 and 9/6. The first is fairly 2 from itself.
	if c := compare(rules.CRPSV1, record.Draws{0, 4}, record.Draws{2, 2, 2}); !near(c.A.Mean, 13.0/6-2) || !near(c.B.Mean, 1.5) {
		t.Errorf("draws: %+v", c)
	}
	c := compare(rules.IntervalV1, record.CentralInterval{Level: 0.5, Lower: 1, Upper: 2}, record.CentralInterval{Level: 0.9, Lower: 0, Upper: 90})
	if c.Better != "" || !strings.HasPrefix(c.Conclusion, "No test is possible") {
		t.Error(c.Conclusion)
	}
}

func TestNumbersHaveNoAdjustedScore(t *testing.T) {
	records := logOf(6, func(i int, key string) []record.Record {
		return asked(numeric(key), record.Number(0), record.Point(math.Exp(float64(i))), record.Point(2*math.Exp(float64(i))))
	})
	p := must(figures(t.Context(), evaluateRecords(t, eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}, records...), analysis.LeaderboardSpec{}))[0]
	wantText(t, "f0 1 n/a n/a", "%s %v %v %v", p.Forecaster, p.Rank, p.Adjusted, p.AdjustedInterval)
}

// The market beats the model on the questions that they share. A dummy who is bad
// on the model's other questions, and good on the market's, turns the fit round.
func TestARankIntervalHoldsWhatThePairsShow(t *testing.T) {
	records := logOf(600, func(i int, key string) []record.Record {
		q, jitter := record.Question{Key: key}, float64(i%7)/100
		says := [3]map[string]float64{{"market": 0.8, "model": 0.7}, {"model": 0.7, "dummy": 0.1}, {"market": 0.3, "dummy": 0.9}}[min(i/20, 1+i%2)]
		own := asked(q, record.Yes)
		for _, name := range []string{"dummy", "market", "model"} {
			if p, answers := says[name]; answers {
				own = append(own, record.Forecast{Question: q.ID(), Forecaster: name, Output: record.Probability(p - 0.3*indicator(i%5 == 0 && p > 0.5) - jitter)})
			}
		}
		return own
	})
	report := evaluateRecords(t, lenient, records...)
	best := func(places []analysis.Place) string {
		last := places[len(places)-1]
		return fmt.Sprint(last.Forecaster, " ", last.RankInterval)
	}
	wantText(t, "market [3, 3], market [2, 3]", "%s, %s", best(byMethod(t, 2, report, analysis.LeaderboardSpec{})), best(must(figures(t.Context(), report, analysis.LeaderboardSpec{}))))
}
