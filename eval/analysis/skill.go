package analysis

import (
	"fmt"
	"math"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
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

type baselineFunc func(*table.Group, *warnings) benchmark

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
		return nil, fmt.Errorf("the baseline %q is not among those summarised", baseline)
	}
	return func(g *table.Group, _ *warnings) benchmark {
		var own, theirs []table.Point
		ownCells, theirCells := t.Cells(g.Points), byTag[g.Tag]
		for i, j := range table.Shared(a.clusters, ownCells, theirCells) {
			own = append(own, ownCells[i].Point)
			theirs = append(theirs, theirCells[j].Point)
		}
		return a.pairedBenchmark(own, theirs)
	}, nil
}

func (a *analyser) againstUniform(g *table.Group, w *warnings) benchmark {
	if a.rows.Rule.Uniform == nil {
		w.add(NoBaseline, "skill is withheld: the rule has no uniform forecast, so name a forecaster as the baseline")
		return benchmark{explained: true}
	}
	return benchmark{own: a.mean(g.Points), theirs: a.uniformLoss(g.Points)}
}

func (a *analyser) pairedBenchmark(own, theirs []table.Point) benchmark {
	return benchmark{own: a.mean(own), theirs: a.mean(theirs), ownPoints: own, theirPoints: theirs}
}

func (a *analyser) againstBaseRate(g *table.Group, w *warnings) benchmark {
	var q ledger.Question
	theirs := make([]table.Point, len(g.Points)) // first the answers, and then their losses
	for i, p := range g.Points {
		a.rows.Ledger.Read(p.Question, &q)
		if q.Fields.Type != record.Binary {
			return benchmark{}
		}
		theirs[i] = p.With(indicator(q.Outcome.Answer == record.Yes))
	}
	rate := a.mean(theirs)
	if rate == 0 || rate == 1 {
		w.add(OneClass, "skill against the base rate is withheld: every outcome is the same")
		return benchmark{explained: true}
	}
	for i, p := range theirs {
		a.rows.Ledger.Read(p.Question, &q)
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
		w.add(NoBaseline, "skill is withheld: the baseline has no loss to compare with on these questions")
	}
	return eval.Figure{}
}

// skillInterval follows from the mean's interval if the baseline's loss is known
// in advance. Otherwise it is Fieller's interval of the ratio, and is
// withheld where the group has had too few surprises.
func (a *analyser) skillInterval(b benchmark, s Summary, rare rarity) Interval {
	if !s.Skill.Defined || !s.Interval.given() {
		return Interval{}
	}
	if b.theirPoints == nil {
		return interval(1-s.Interval[1].Value/b.theirs, 1-s.Interval[0].Value/b.theirs)
	}
	if rare.hasTooFewForRatio {
		return Interval{}
	}
	low, high := a.fieller(b.ownPoints, b.theirPoints)
	return interval(1-high, 1-max(low, 0))
}

// fieller returns the ratios r for which the mean of x − r·y is not reliably
// different from zero. They are NaN if that is so of the mean of y itself.
func (a *analyser) fieller(xs, ys []table.Point) (low, high float64) {
	differences := make([]table.Point, len(xs))
	for i, p := range xs {
		differences[i] = p.With(p.Value - ys[i].Value)
	}
	x, y, d := a.estimate(xs, new(warnings)), a.estimate(ys, new(warnings)), a.estimate(differences, new(warnings))
	if !x.se.Defined || !y.se.Defined {
		return math.NaN(), math.NaN()
	}
	t := studentQuantile(1-alpha/2, x.freedom)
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
