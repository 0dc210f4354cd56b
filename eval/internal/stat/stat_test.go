package stat_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval/internal/stat"
)

// sampleOf gives each value a question of its own.
func sampleOf(values ...float64) stat.Sample {
	n := float64(len(values))
	return stat.Sample{Questions: upTo[int32](len(values)), Values: values, Mean: floats.Sum(values) / n, Weight: n}
}

func upTo[T int32 | int64](n int) (numbers []T) {
	for i := range n {
		numbers = append(numbers, T(i))
	}
	return numbers
}

// dated returns a design in which each of n questions is a cluster and a period, and no round is known.
func dated(n int) stat.Design {
	return stat.Design{Cluster: upTo[int32](n), Date: upTo[int64](n), Round: slices.Repeat([]int64{stat.Unknown}, n)}
}

func pValue(e stat.Estimate, estimate float64) float64 {
	p, _ := e.Spreads.PValue(estimate)
	return p
}

func want(t *testing.T, name string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, and should be %v", name, got, want)
	}
}

// The clusters {1, 3} and {8} have a mean of 4. Without each it is 8 and 2.
func TestTheJackknife(t *testing.T) {
	d, s := stat.Design{Cluster: []int32{0, 0, 2}}, sampleOf(1, 3, 8)
	e := d.Estimate(s)
	want(t, "the jackknife", e.Jackknife, math.Sqrt(10), 1e-12)
	want(t, "the effective clusters", e.Effective, 1.8, 1e-12)
	want(t, "CR1", e.CR1, 8.0/3, 1e-12)
	s.Weights, s.Mean, s.Weight = []float64{1, 1, 2}, 5, 4
	want(t, "the weighted jackknife", d.Estimate(s).Jackknife, 3, 1e-12)
}

func TestErrorsThatPersist(t *testing.T) {
	e := dated(12).Estimate(sampleOf(3, 4, 5, 4, 3, 2, 0, -1, -2, 0, 1, 2))
	_, _, widest := e.Spreads.Margins()
	want(t, "the standard error by cluster", e.Jackknife, 0.6292, 5e-5)
	want(t, "the standard error by period", widest.SE, 1.1994, 5e-5)
	want(t, "the degrees of freedom", stat.Freedom(widest.Effective), 2, 0)
	want(t, "p", pValue(e, e.Mean), 0.282, 5e-4)
}

func TestPeriodsCountOnlyIfErrorsPersistOrRoundsOverlap(t *testing.T) {
	alternating := sampleOf(3, 0, 4, 1, 5, 0, 3, 1, 4, 0, 5, 2)
	for name, c := range map[string]struct {
		change  func(d *stat.Design, i int)
		spreads int
	}{
		"no rounds":               {func(*stat.Design, int) {}, 1},
		"one round":               {func(d *stat.Design, i int) { d.Round[i] = 0 }, 1},
		"a round for each period": {func(d *stat.Design, i int) { d.Round[i] = int64(i) }, 1},
		"two horizons":            {func(d *stat.Design, i int) { d.Round[i], d.Date[i] = int64(i/2), int64(i/2+i%2) }, 2},
		"two horizons, in clusters by series": {func(d *stat.Design, i int) {
			d.Round[i], d.Date[i], d.Cluster[i] = int64(i/2), int64(i/2+i%2), int32(i/6)
		}, 1},
	} {
		d := dated(12)
		for i := range 12 {
			c.change(&d, i)
		}
		if got := len(d.Estimate(alternating).Spreads); got != c.spreads {
			t.Errorf("%s: there are %d spreads", name, got)
		}
	}
}

func TestPeriodsAreInOrderOfTimeAndKeepClustersWhole(t *testing.T) {
	d := stat.Design{Cluster: []int32{0, 0, 2, 3, 4, 5, 6}, Date: []int64{1, 90, 30, stat.Unknown, 20, 30, 10}, Round: make([]int64, 7)}
	if periods := d.Partitions(upTo[int32](7))[1]; !slices.Equal(periods.Of, []int32{4, 4, 3, 0, 2, 3, 1}) {
		t.Error(periods)
	}
	if folded := dated(3000).Partitions(upTo[int32](3000))[1]; folded.Groups != 1000 || !slices.IsSorted(folded.Of) {
		t.Error("neighbouring periods are not joined")
	}
}

func TestASecondGrouping(t *testing.T) {
	var values []float64
	d := stat.Design{Others: []stat.Grouping{{Dependence: stat.Rounds}}}
	for series, own := range []float64{-0.01, 0, 0, 0, 0.01} {
		for round, lean := range []float64{0.01, 0.03, 0.08} {
			values = append(values, own+lean)
			d.Cluster, d.Others[0].Of = append(d.Cluster, int32(series)), append(d.Others[0].Of, int32(round))
		}
	}
	e := d.Estimate(sampleOf(values...))
	_, _, widest := e.Spreads.Margins()
	want(t, "the standard error by series", e.Jackknife, 0.00316, 5e-6)
	want(t, "the standard error by round", widest.SE, 0.02082, 5e-6)
}

func TestSkewWidensOneSideAndPAgrees(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		values := []float64{1, 1, 2, 2, 3, 3, 4, 5, 7, 22}
		floats.Scale(sign, values)
		e := stat.Design{Cluster: upTo[int32](10)}.Estimate(sampleOf(values...))
		below, above, widest := e.Spreads.Margins()
		ends := []float64{sign * (e.Mean - below), sign * (e.Mean + above)}
		want(t, "the skew", sign*widest.Skew, 0.2383, 5e-5)
		want(t, "the near end", slices.Min(ends), 0.526, 5e-4)
		want(t, "the far end", slices.Max(ends), 20.675, 5e-4)
		want(t, "p at the low end", pValue(e, below), 0.05, 1e-9)
		want(t, "p at the high end", pValue(e, -above), 0.05, 1e-9)
	}
}

func TestTheTailOfAMean(t *testing.T) {
	// The logarithms of the upper half lie 1 to 5 steps above that of the median.
	bound := func(step float64, copies int) float64 {
		values := []float64{0.5, 0.5, 0.5, 0.5, 1}
		for k := range 5 {
			values = append(values, math.Exp(step*float64(k+1)))
		}
		return stat.Design{Cluster: upTo[int32](10 * copies)}.Estimate(sampleOf(slices.Repeat(values, copies)...)).TailBound()
	}
	want(t, "the bound of a light tail", bound(0.2, 1), 0, 0)
	// The variance is 0.9²π/2 = 1.2723, and exp(0.6362 + 2.2622 √0.20818) is 5.303.
	want(t, "the bound of a heavy tail", bound(0.3, 1), 5.303, 2e-3)
	want(t, "the inverse bound of a very heavy tail", 1/bound(0.5, 1), 0, 0)
	want(t, "the bound where many clusters share the variance", bound(0.5, 30), 0, 0)
}

func TestNullVariance(t *testing.T) {
	// These are the Brier scores of 0.2 less those of 0.6, under yes and under no.
	want(t, "the binary variance", stat.NullVariance([]float64{0.48, -0.32}, []float64{0.2, 0.8}, []float64{0.6, 0.4}), 0.48*0.32, 1e-12)
	want(t, "the variance where one side is always better", stat.NullVariance([]float64{1, 2}, []float64{0.2, 0.8}, []float64{0.6, 0.4}), 0, 0)
	want(t, "the inverse variance of a certainty", 1/stat.NullVariance([]float64{math.Inf(1), -1}, []float64{0, 1}, []float64{0.6, 0.4}), 0, 0)
}
