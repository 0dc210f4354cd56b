package analysis

import (
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
)

const (
	alpha       = 0.05 // every interval is 95%
	minClusters = 5
)

// An Interval is a low and a high end. Both are undefined if it is withheld.
type Interval [2]eval.Figure

func interval(low, high float64) Interval { return Interval{eval.FigureOf(low), eval.FigureOf(high)} }

// String returns "[low, high]", or "n/a".
func (i Interval) String() string {
	if !i[0].Defined {
		return i[0].String()
	}
	return fmt.Sprintf("[%v, %v]", i[0], i[1])
}

// An estimate is a mean with its standard error by cluster.
type estimate struct {
	mean, se eval.Figure
	interval Interval
	clusters int
}

func (t *table) clustersOf(points []point) iter.Seq[[]point] {
	return runs(points, func(a, b point) bool { return t.questions[a.question].cluster == t.questions[b.question].cluster })
}

// estimate takes points in the table's order, and says in w what it withholds.
func (t *table) estimate(points []point, w *warnings) estimate {
	mean := exact.Mean(points, point.value)
	e := estimate{mean: eval.FigureOf(mean)}
	squares, infinite := 0.0, 0
	for cluster := range t.clustersOf(points) {
		deviation := 0.0
		for _, p := range cluster {
			deviation += p.loss - mean
			count(&infinite, p.loss-p.loss != 0)
		}
		squares += deviation * deviation
		e.clusters++
	}
	switch g := float64(e.clusters); {
	case len(points) == 0:
		w.add(NoRows, "there are no scored rows to take figures from")
	case infinite > 0:
		w.add(InfiniteLoss, "%d of %d losses are infinite, so there is no standard error or interval", infinite, len(points))
	case e.clusters < minClusters:
		w.add(FewClusters, "standard errors, intervals and p-values are withheld: they need %d clusters, and there are %d", minClusters, e.clusters)
	default:
		se := math.Sqrt(g/(g-1)*squares) / float64(len(points))
		margin := e.student().Quantile(1-alpha/2) * se
		e.se, e.interval = eval.FigureOf(se), interval(mean-margin, mean+margin)
	}
	return e
}

func (e estimate) student() distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(e.clusters - 1)}
}

// pValue tests, on both sides, that the mean is zero.
func (e estimate) pValue() eval.Figure {
	switch {
	case !e.se.Defined:
		return eval.Figure{}
	case e.mean.Value == 0:
		return eval.FigureOf(1)
	case e.se.Value == 0:
		return eval.FigureOf(0)
	}
	return eval.FigureOf(2 * e.student().Survival(math.Abs(e.mean.Value/e.se.Value)))
}

// ratio returns a/b, which is undefined if b is zero.
func ratio(a, b float64) eval.Figure {
	if b == 0 {
		return eval.Figure{}
	}
	return eval.FigureOf(a / b)
}
