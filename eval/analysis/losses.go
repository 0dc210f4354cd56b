package analysis

import (
	"cmp"
	"math"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
)

// A lossRange holds every loss that the rule can give. Either end may be infinite.
type lossRange struct{ least, greatest float64 }

// signed reports whether a loss can be negative, so that ratios of losses mean nothing.
func (r lossRange) signed() bool { return r.least < 0 }

func (r lossRange) unbounded() bool { return math.IsInf(r.greatest, 1) }

// clipDifference cuts an interval of the difference of two losses to what is possible.
func (r lossRange) clipDifference(i Interval) Interval {
	return i.within(r.least-r.greatest, r.greatest-r.least)
}

// findLossRange takes the rule's word, unless a loss belies it. A rule from
// before there was a Min could not say that its losses are negative.
func (a *analyser) findLossRange() lossRange {
	rule := a.rows.Rule
	r := lossRange{least: rule.Min, greatest: cmp.Or(rule.Max, math.Inf(1))}
	for i := range a.rows.Rows {
		row := &a.rows.Rows[i]
		if row.Loss < r.least && a.rows.Status(row) == rules.Scored {
			r.least = math.Inf(-1)
		}
	}
	return r
}

func (a *analyser) findUniformLosses() []float64 {
	losses := make([]float64, a.rows.Ledger.Len())
	for i := range losses {
		losses[i] = math.NaN()
	}
	if a.rows.Rule.Uniform == nil {
		return losses
	}
	var q ledger.Question
	for i := range a.rows.Rows {
		row := &a.rows.Rows[i]
		if math.IsNaN(losses[row.Question]) && a.rows.Status(row) == rules.Scored {
			a.rows.Ledger.Read(row.Question, &q)
			losses[row.Question] = a.rows.Rule.Uniform(q.Fields)
		}
	}
	return losses
}

// besideUniform sets a group's mean loss beside that of a uniform forecast on its questions, which is NaN if the rule has none.
func (a *analyser) besideUniform(g *table.Group, mean float64) benchmark {
	losses := a.uniform()
	theirs := table.MeanOf(g.Points, table.WeightsOf(a.rows, g.Points), func(p table.Point) float64 { return losses[p.Question] })
	return benchmark{own: mean, theirs: theirs}
}

// checkLeakage warns of a mean loss under a tenth of the uniform one. Professional
// election models, on races that are mostly safe, reach about a sixth.
func (a *analyser) checkLeakage(g *table.Group, scores benchmark, prospective int, w *warnings) {
	const minN, implausible = 10, 0.1
	doubtful := cmp.Or(g.Scored-prospective, g.Unchecked)
	if doubtful > 0 && len(g.Points) >= minN && scores.own < implausible*scores.theirs {
		w.add(Leakage, "a %s of %.3g is implausibly good, and the log does not show that %d of its forecasts came before their outcomes: "+
			"check whether the outcomes leaked into them", a.score(), scores.own, doubtful)
	}
}
