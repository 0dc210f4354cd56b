package analysis

import (
	"fmt"
	"math"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A Baseline is what skill is measured against: one of the constants, or the
// name of a forecaster, taken on the questions that both have scored.
type Baseline string

// The baselines that are not forecasters. Uniform is the zero value.
const (
	Uniform  Baseline = ""
	BaseRate Baseline = "base-rate" // always forecasting how often the answer was yes
)

// A benchmark is a group's mean loss beside its baseline's.
type benchmark struct {
	own, theirs float64
	// These hold the losses side by side, unless the baseline's are known in advance.
	ownPoints, theirPoints []table.Point
	explained              bool // a warning already says why there is no skill
}

// A baselineFunc is given what [analyser.besideUniform] returns for the group.
type baselineFunc func(g *table.Group, uniform benchmark, w *warnings) benchmark

func (a *analyser) baseline(t *table.Table, baseline Baseline) (baselineFunc, error) {
	switch baseline {
	case Uniform:
		return a.againstUniform, nil
	case BaseRate:
		return a.againstBaseRate, nil
	}
	byTag := map[string][]table.Cell{}
	for _, g := range t.Groups {
		if g.Name == string(baseline) {
			byTag[g.Tag] = t.Cells(g.Points)
		}
	}
	if len(byTag) == 0 {
		return nil, fmt.Errorf("the baseline %q has no forecast among those that were chosen, which are by %s", baseline, some(table.Names(t.Set, t.Spec.Unit)))
	}
	return func(g *table.Group, _ benchmark, w *warnings) benchmark {
		var own, theirs []table.Point
		ownCells, theirCells := t.Cells(g.Points), byTag[g.Tag]
		for i, j := range table.Shared(a.clusters, ownCells, theirCells) {
			own = append(own, ownCells[i].Point)
			theirs = append(theirs, theirCells[j].Point)
		}
		b := a.pairedBenchmark(own, theirs)
		if b.explained = own == nil && len(g.Points) > 0; b.explained {
			w.add(NoBaseline, "there is no skill score, because the baseline has no scored forecast on the same questions")
		}
		return b
	}, nil
}

func (a *analyser) againstUniform(_ *table.Group, uniform benchmark, w *warnings) benchmark {
	if a.rows.Rule.Uniform == nil {
		w.add(NoBaseline, "there is no skill score, because this rule has no default baseline: name a forecaster as the baseline")
		return benchmark{explained: true}
	}
	return uniform
}

func (a *analyser) pairedBenchmark(own, theirs []table.Point) benchmark {
	return benchmark{own: a.mean(own), theirs: a.mean(theirs), ownPoints: own, theirPoints: theirs}
}

func (a *analyser) againstBaseRate(g *table.Group, _ benchmark, w *warnings) benchmark {
	var q ledger.Question
	theirs := make([]table.Point, len(g.Points)) // first the answers, and then their losses
	for i, p := range g.Points {
		a.rows.Read(p.Question, &q)
		if q.Fields.Type != record.Binary {
			return benchmark{}
		}
		theirs[i] = p.With(stat.Indicator(q.Outcome.Answer == record.Yes))
	}
	rate := a.mean(theirs)
	if rate == 0 || rate == 1 {
		w.add(OneClass, "skill against the base rate is withheld: every outcome is the same")
		return benchmark{explained: true}
	}
	for i, p := range theirs {
		a.rows.Read(p.Question, &q)
		theirs[i].Value = a.rows.Rule.Score(&q.Fields, record.Probability(rate), q.Outcome.Answer)
	}
	return a.pairedBenchmark(g.Points, theirs)
}

func (b benchmark) skill(w *warnings) eval.Figure {
	share := ratio(b.own, b.theirs)
	if share.Defined {
		return eval.FigureOf(1 - share.Value)
	}
	if !b.explained {
		w.add(NoBaseline, "there is no skill score, because the baseline has no score above zero on these questions")
	}
	return eval.Figure{}
}

// skillInterval follows from the mean's interval if the baseline's loss is known
// in advance. Otherwise it is that of the ratio, and is withheld where the group
// has had too few surprises.
func (a *analyser) skillInterval(b benchmark, s Summary, rare rarity) Interval {
	switch {
	case !s.Skill.Defined:
		return Interval{}
	case b.theirPoints == nil:
		return complement(s.Interval.times(1 / b.theirs))
	case rare.hasTooFewForRatio || !s.Interval.given():
		return Interval{}
	}
	ratios := interval(a.fieller(b.ownPoints, b.theirPoints))
	if !a.release.IsPast() {
		ratios = ratios.widen(a.linearRatio(b))
	}
	return complement(ratios.within(0, math.Inf(1)))
}

// complement returns the interval of 1 − x.
func complement(i Interval) Interval {
	if !i.given() {
		return i
	}
	return interval(1-i[1].Value, 1-i[0].Value)
}

// linearRatio returns the interval of a ratio of means, taken as linear in the losses.
// Unlike Fieller's, it allows for skew and for every dependence.
func (a *analyser) linearRatio(b benchmark) Interval {
	r := b.own / b.theirs
	parts := make([]table.Point, len(b.ownPoints))
	for i, p := range b.ownPoints {
		parts[i] = p.With(r + (p.Value-r*b.theirPoints[i].Value)/b.theirs)
	}
	e := a.estimate(parts, new(warnings))
	if !e.se.Defined || r == 0 {
		return Interval{}
	}
	// A ratio varies more upwards, as its logarithm shows.
	return interval(r-e.below, r*math.Exp(e.above/r))
}

// fieller returns the ratios r for which the mean of x − r·y is not reliably
// different from zero by cluster. They are NaN if that is so of the mean of y itself.
func (a *analyser) fieller(xs, ys []table.Point) (low, high float64) {
	differences := make([]table.Point, len(xs))
	for i, p := range xs {
		differences[i] = p.With(p.Value - ys[i].Value)
	}
	x, y, d := a.estimate(xs, new(warnings)), a.estimate(ys, new(warnings)), a.estimate(differences, new(warnings))
	if !x.se.Defined || !y.se.Defined {
		return math.NaN(), math.NaN()
	}
	t := x.Spreads[0].Critical(alpha)
	squaredMargin := func(e estimate) float64 { return t * t * e.Jackknife * e.Jackknife }
	shared := (squaredMargin(x) + squaredMargin(y) - squaredMargin(d)) / 2
	// The ends are the roots of square·r² − 2·linear·r + constant.
	square := y.Mean*y.Mean - squaredMargin(y)
	linear := x.Mean*y.Mean - shared
	constant := x.Mean*x.Mean - squaredMargin(x)
	if square <= 0 {
		return math.NaN(), math.NaN()
	}
	const rounding = 1e-14 // Its root would differ between processors by more than the tolerance.
	discriminant := linear*linear - square*constant
	if discriminant < rounding*linear*linear {
		discriminant = 0
	}
	return (linear - math.Sqrt(discriminant)) / square, (linear + math.Sqrt(discriminant)) / square
}
