package analysis

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
)

const (
	alpha       = 0.05 // Every interval is 95%.
	minClusters = 5
)

// An Interval is a low and a high end. Both are undefined if it is withheld.
type Interval [2]eval.Figure

func interval(low, high float64) Interval {
	if math.IsNaN(low) || math.IsNaN(high) {
		return Interval{}
	}
	return Interval{eval.FigureOf(low), eval.FigureOf(high)}
}

// String returns "[low, high]", or "n/a".
func (i Interval) String() string {
	if !i.given() {
		return i[0].String()
	}
	return fmt.Sprintf("[%v, %v]", i[0], i[1])
}

func (i Interval) given() bool { return i[0].Defined }

func (i Interval) holds(x float64) bool { return i.given() && i[0].Value <= x && x <= i[1].Value }

// within cuts the interval to a range.
func (i Interval) within(low, high float64) Interval {
	if !i.given() {
		return i
	}
	return interval(max(i[0].Value, low), min(i[1].Value, high))
}

// times multiplies both ends by a positive number.
func (i Interval) times(x float64) Interval {
	if !i.given() {
		return i
	}
	return interval(x*i[0].Value, x*i[1].Value)
}

// An estimate is a mean with the standard error that is to be used for it.
type estimate struct {
	table.Estimate
	se      eval.Figure // undefined if it is withheld
	freedom float64     // the degrees of freedom of Student's t
}

// estimate takes points in a table's order, and says in w what it withholds.
func (a *analyser) estimate(points []table.Point, w *warnings) estimate {
	return estimateOf(table.EstimateOf(a.clusters, points, table.WeightsOf(a.rows, points)), w)
}

func estimateOf(clustered table.Estimate, w *warnings) estimate {
	e := estimate{Estimate: clustered}
	switch {
	case e.N == 0:
		w.add(NoRows, "there are no scored rows to take figures from")
	case e.Infinite > 0:
		w.add(InfiniteLoss, "%d of %d losses are infinite, so there is no standard error or interval", e.Infinite, e.N)
	case e.Clusters < minClusters:
		w.add(FewClusters, "standard errors, intervals and p-values are withheld: they need %d clusters, and there are %d", minClusters, e.Clusters)
	default:
		e.se = eval.FigureOf(e.Jackknife)
		e.freedom = freedomOf(e.Effective)
	}
	return e
}

func freedomOf(effectiveClusters float64) float64 { return max(effectiveClusters-1, 1) }

func studentQuantile(p, freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(p)
}

// seCR1 returns the standard error that most other tools give.
func (e estimate) seCR1() eval.Figure {
	if !e.se.Defined {
		return eval.Figure{}
	}
	return eval.FigureOf(e.CR1)
}

func (e estimate) interval() Interval {
	if !e.se.Defined {
		return Interval{}
	}
	margin := studentQuantile(1-alpha/2, e.freedom) * e.se.Value
	return interval(e.Mean-margin, e.Mean+margin)
}

// pValue tests, on both sides, that the mean is zero.
func (e estimate) pValue() eval.Figure {
	switch {
	case !e.se.Defined:
		return eval.Figure{}
	case e.Mean == 0:
		return eval.FigureOf(1)
	case e.se.Value == 0:
		return eval.FigureOf(0)
	}
	return eval.FigureOf(2 * distuv.StudentsT{Sigma: 1, Nu: e.freedom}.Survival(math.Abs(e.Mean/e.se.Value)))
}

// unequalClusters says in words how little some unequal clusters are worth.
func (e estimate) unequalClusters() string {
	return fmt.Sprintf("the %d clusters are so unequal that they count as %.1f effective clusters", e.Clusters, e.Effective)
}

// wilson returns Wilson's interval of a frequency in n trials.
func wilson(frequency, n float64) Interval {
	z := distuv.UnitNormal.Quantile(1 - alpha/2)
	centre := frequency + z*z/(2*n)
	margin := z * math.Sqrt(frequency*(1-frequency)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return interval((centre-margin)/scale, (centre+margin)/scale).within(0, 1)
}

// ratio returns a/b, which is undefined if b is zero.
func ratio(a, b float64) eval.Figure {
	if b == 0 {
		return eval.Figure{}
	}
	return eval.FigureOf(a / b)
}
