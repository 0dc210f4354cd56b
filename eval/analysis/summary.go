package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/rules"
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

// A SummarySpec says how to summarise.
type SummarySpec struct {
	Grouping
	Baseline Baseline `json:"baseline,omitempty"`
}

// Descriptor implements [Spec].
func (SummarySpec) Descriptor() rules.Descriptor {
	return rules.Descriptor{Name: "summary-v1", Formula: "mean loss; CR1 standard error, t on G - 1; skill = 1 - mean / baseline", Tolerance: tolerance}
}

func (s SummarySpec) figures(ctx context.Context, report *eval.Report) (record.Body, error) {
	return retain(Summarize(ctx, report, s))
}

// A Summary is one group's mean loss, and how sure that is.
type Summary struct {
	Group
	Mean     eval.Figure `json:"mean"`
	SE       eval.Figure `json:"se"`
	Interval Interval    `json:"interval"`
	Clusters int         `json:"clusters"`
	Skill    eval.Figure `json:"skill"`    // 1 − mean / baseline
	Coverage eval.Figure `json:"coverage"` // the share of attempts that gave a numeric output
	Warnings []Warning   `json:"warnings,omitempty"`
}

// Summarize returns a summary of each group, in order of name.
func Summarize(ctx context.Context, report *eval.Report, spec SummarySpec) ([]Summary, error) {
	t, err := tabulate(ctx, report, spec.Grouping)
	if err != nil {
		return nil, err
	}
	skill, err := t.skillAgainst(spec.Baseline)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(t.groups))
	return summaries, parallel(ctx, len(t.groups), func(i int) { summaries[i] = t.summarize(t.groups[i], skill) })
}

// A skillFunc returns a mean loss and its baseline's, or says in w why it cannot.
type skillFunc func(g *group, mean float64, w *warnings) (own, baseline float64)

func (t *table) summarize(g *group, skill skillFunc) Summary {
	w := slices.Clone(g.warnings)
	e := t.estimate(g.points, &w)
	s := Summary{Group: g.Group, Mean: e.mean, SE: e.se, Interval: e.interval, Clusters: e.clusters,
		Coverage: ratio(float64(g.issued), float64(g.Scored+g.Unresolved+g.Excluded))}
	if g.N > 0 {
		before := len(w)
		if share := ratio(skill(g, e.mean.Value, &w)); share.Defined {
			s.Skill = eval.FigureOf(1 - share.Value)
		} else if len(w) == before {
			w.add(NoBaseline, "skill is withheld: the baseline has no loss to compare with on these questions")
		}
		t.checkLeakage(g, e.mean.Value, &w)
	}
	s.Warnings = w
	return s
}

func (t *table) skillAgainst(baseline Baseline) (skillFunc, error) {
	switch baseline {
	case Uniform:
		return func(g *group, mean float64, _ *warnings) (float64, float64) { return mean, t.uniformLoss(g) }, nil
	case BaseRate:
		return t.againstBaseRate, nil
	}
	byTag := map[string][]cell{}
	for _, g := range t.groups {
		if g.Forecaster == string(baseline) {
			byTag[g.Tag] = t.cells(g)
		}
	}
	if len(byTag) == 0 {
		return nil, fmt.Errorf("the baseline %q is not among those summarised", baseline)
	}
	return func(g *group, _ float64, _ *warnings) (float64, float64) {
		var own, theirs exact.Sum
		for a, b := range t.match(t.cells(g), byTag[g.Tag]) {
			if a != nil && b != nil {
				own.Add(a.loss)
				theirs.Add(b.loss)
			}
		}
		return own.Mean(), theirs.Mean()
	}, nil
}

func (t *table) uniformLoss(g *group) float64 {
	var sum exact.Sum
	losses := func(p point) float64 { return t.questions[p.question].uniform }
	for alike := range runs(g.points, func(a, b point) bool { return losses(a) == losses(b) }) {
		sum.Add(losses(alike[0]) * (float64(len(alike)) / float64(g.N)))
	}
	return sum.Total()
}

func (t *table) againstBaseRate(g *group, mean float64, w *warnings) (own, baseline float64) {
	yes := 0
	for _, p := range g.points {
		q := t.questions[p.question]
		if q.Type != record.Binary {
			return mean, math.NaN()
		}
		count(&yes, q.outcome.Answer == record.Yes)
	}
	if yes == 0 || yes == g.N {
		w.add(OneClass, "skill against the base rate is withheld: every outcome is the same")
		return mean, math.NaN()
	}
	rate, loss := float64(yes)/float64(g.N), t.report.Spec.Rule.Loss
	return mean, rate*loss(record.Probability(rate), record.Yes) + (1-rate)*loss(record.Probability(rate), record.No)
}

// checkLeakage warns of a loss under a tenth of the uniform one. Professional
// election models, on races that are mostly safe, reach about a sixth.
func (t *table) checkLeakage(g *group, mean float64, w *warnings) {
	const minN, implausible = 10, 0.1
	doubtful := cmp.Or(g.Scored-g.prospective, g.unchecked)
	if doubtful > 0 && g.N >= minN && mean < implausible*t.uniformLoss(g) {
		w.add(Leakage, "a mean loss of %.3g is implausibly good, and %d of its rows are historical or had their times unchecked: look for leakage of outcomes", mean, doubtful)
	}
}
