package analysis

import (
	"fmt"
	"math"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
)

const (
	alpha       = stat.Alpha
	minClusters = stat.MinClusters
	// largestLoss is the greatest whose square, and the sum of many such, is still a number.
	largestLoss = 1e100
)

// An estimate is a mean with the spreads that are to be used for it.
type estimate struct {
	stat.Estimate
	se           eval.Figure // that of the widest spread, or undefined if they are withheld
	widest       stat.Spread
	below, above float64 // the interval's margins
}

// restOn makes the estimate's interval the widest that the spreads give.
func (e *estimate) restOn(spreads ...stat.Spread) {
	e.Spreads = spreads
	e.below, e.above, e.widest = e.Spreads.Margins()
	e.se = eval.FigureOf(e.widest.SE)
}

// estimate takes points in a table's order, and says in w what it withholds.
func (a *analyser) estimate(points []table.Point, w *warnings) estimate {
	return a.estimateWeighted(points, table.WeightsOf(a.rows, points), w)
}

func (a *analyser) estimateWeighted(points []table.Point, weights rowset.Weights, w *warnings) estimate {
	e := estimate{Estimate: a.design().Estimate(sampleOf(points, weights))}
	if a.release.IsPast() {
		e.Spreads[0].Skew = 0
	}
	switch {
	case e.N == 0:
		w.add(NoRows, "no forecast is scored, so there are no figures")
	case e.Infinite > 0:
		w.add(InfiniteLoss, "%d of %d scores are infinite, so there is no standard error or interval", e.Infinite, e.N)
	case e.Largest > largestLoss && !a.release.IsPast():
		w.add(InfiniteLoss, "a score of %.3g is too large for a standard error or an interval: look for a mistyped number", e.Largest)
	case e.Clusters < minClusters:
		w.add(FewClusters, "there are no intervals or p-values: they need %d independent questions or clusters of questions, and have only %d", minClusters, e.Clusters)
	default:
		e.restOn(e.Spreads...)
	}
	return e
}

func sampleOf(points []table.Point, weights rowset.Weights) stat.Sample {
	s := stat.Sample{Questions: make([]int32, len(points)), Values: make([]float64, len(points)), Weights: weights}
	for i, p := range points {
		s.Questions[i], s.Values[i] = p.Question, p.Value
	}
	s.Mean, s.Weight = table.WeightedMean(points, weights), table.TotalWeight(len(points), weights)
	return s
}

// decidedBy returns the dependence whose interval is the widest, if there is an interval.
func (a *analyser) decidedBy(e estimate) Dependence {
	if !e.se.Defined || a.release.IsPast() {
		return ""
	}
	return e.widest.Dependence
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
	return interval(e.Mean-e.below, e.Mean+e.above)
}

// pValue tests, on both sides, that the mean is zero.
func (e estimate) pValue() eval.Figure {
	if !e.se.Defined {
		return eval.Figure{}
	}
	p, _ := e.Spreads.PValue(e.Mean)
	return eval.FigureOf(p)
}

// byCR1 returns the estimate as most other tools give it, and as the first release did.
func (e estimate) byCR1() estimate {
	if e.se.Defined {
		e.restOn(stat.Spread{SE: e.CR1, Effective: float64(e.Clusters)})
	}
	return e
}

// warnOfFewGroups says why an interval is wide, if it rests on a few periods or rounds.
func (e estimate) warnOfFewGroups(w *warnings) {
	const enough = 4 // With three degrees of freedom, Student's quantile is about 3.
	if e.se.Defined && e.widest.Effective < enough && groupNouns[e.widest.Dependence] != "" {
		w.add(FewClusters, "the interval is wide, because errors may be correlated between questions and there are only %d %s to judge that by",
			e.widest.Groups, groupNouns[e.widest.Dependence])
	}
}

// groupNouns names the groups of each dependence that cuts across clusters.
var groupNouns = map[Dependence]string{
	ByPeriods: "time periods", ByRounds: "groups by round and source", ByAlsoClusters: "groups by the second tag",
}

// unequalClusters says in words how little some unequal clusters are worth.
func (e estimate) unequalClusters() string {
	roundedDown := math.Floor(10*e.Effective) / 10 // Five unequal clusters must not count as 5.0.
	return fmt.Sprintf("the %d clusters are so unequal that they count as %.1f effective clusters", e.Clusters, roundedDown)
}

// ratio returns a/b, which is undefined if b is zero.
func ratio(a, b float64) eval.Figure {
	if b == 0 {
		return eval.Figure{}
	}
	return eval.FigureOf(a / b)
}
