package analysis

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A SummarySpec says how to summarise.
type SummarySpec struct {
	Grouping
	Baseline Baseline `json:"baseline,omitempty" audit:"-"`
}

// A Summary is one group's mean loss, and how sure that is.
type Summary struct {
	Group
	Mean     eval.Figure `json:"mean"`
	SE       eval.Figure `json:"se"`
	Interval Interval    `json:"interval"`
	// DecidedBy names the dependence under which the interval is widest. SE is the one under that.
	DecidedBy Dependence `json:"decided_by,omitempty"`
	Clusters  int        `json:"clusters"`
	// EffectiveClusters is how many equal clusters would be worth as much.
	EffectiveClusters eval.Figure `json:"effective_clusters"`
	// SECR1 is the clustered standard error that most other tools give.
	SECR1         eval.Figure `json:"se_cr1"`
	Skill         eval.Figure `json:"skill"` // 1 − mean / baseline
	SkillInterval Interval    `json:"skill_interval"`
	// Coverage is the share of attempts that gave a numeric output. A study's
	// cell that was not attempted counts as one that gave none.
	Coverage eval.Figure `json:"coverage"`
	// TimeCoverage is the mean share of a window in which a forecast stood, under the pick [Window].
	TimeCoverage eval.Figure `json:"time_coverage,omitzero"`
	// LeadDays is the lead time, in a split [ByLead].
	LeadDays eval.Figure `json:"lead_days,omitzero"`
	Details
	Warnings []Warning `json:"warnings,omitempty"`
}

// Summarize returns a summary of each group, in order of name. [Run] also returns their findings.
func Summarize(ctx context.Context, report *eval.Report, spec SummarySpec) ([]Summary, error) {
	result, err := Run(ctx, report, spec)
	return result.Figures, err
}

// String implements [Spec].
func (s SummarySpec) String() string { return "scores" + s.inWords() }

// FiguresOf implements [SpecFor].
func (SummarySpec) FiguresOf(r *Result) []Summary { return r.Summaries }

func (s SummarySpec) run(ctx context.Context, a *analyser, r *Result) ([]member, error) {
	summaries, t, err := s.summarize(ctx, a)
	if err != nil {
		return nil, err
	}
	r.Summaries, r.Splits = summaries, t.Spec.Tags
	if r.isByLead() {
		r.Splits = append(slices.Clip(r.Splits), ByLead)
	}
	members := groupsOf(t)
	r.Basis = a.basis(s.Baseline == Uniform && a.plan().fits(s.Grouping), members...)
	return members, nil
}

func (s SummarySpec) claims(ctx context.Context, a *analyser) ([]claim, error) {
	s.Baseline = Uniform
	summaries, _, err := s.summarize(ctx, a)
	return (&Result{Summaries: summaries}).means(), err
}

func (s *Summary) claim() claim { return s.Group.claim(s.Mean, s.SE, s.Interval) }

func (s SummarySpec) summarize(ctx context.Context, a *analyser) ([]Summary, *table.Table, error) {
	if grouping, isByLead := s.WithoutLead(a.report); isByLead {
		s.Grouping = grouping
		return s.summarizeByLead(ctx, a)
	}
	t, err := a.tabulate(ctx, s.Grouping)
	if err != nil {
		return nil, nil, err
	}
	if err := checkRoom[storedSummaryV2](a, t, Summary{}); err != nil {
		return nil, nil, err
	}
	summaries, err := s.summarizeAll(ctx, a, t)
	return summaries, t, err
}

func (s SummarySpec) summarizeAll(ctx context.Context, a *analyser, t *table.Table) ([]Summary, error) {
	z, err := a.newSummariser(t, s.Baseline)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(t.Groups))
	return summaries, parallel.Each(ctx, len(summaries), func(i int) { summaries[i], _ = z.summarize(t.Groups[i]) })
}

// A summariser summarises the groups of one table.
type summariser struct {
	*analyser
	table       *table.Table
	against     baselineFunc
	mixesLevels func(*table.Group) bool
}

func (a *analyser) newSummariser(t *table.Table, baseline Baseline) (summariser, error) {
	against, err := a.baseline(t, baseline)
	return summariser{analyser: a, table: t, against: against, mixesLevels: a.levelsIn(t)}, err
}

// describe returns the part of a summary that every method shares.
func (z *summariser) describe(g *table.Group, e estimate) Summary {
	attempts := g.Scored + g.Unresolved + g.Excluded + g.Doubt(rowset.NotAttempted).Rows
	return Summary{
		Group:             describeGroup(z.table, g),
		Mean:              eval.FigureOf(e.Mean),
		SE:                e.se,
		Interval:          e.interval(),
		DecidedBy:         z.decidedBy(e),
		Clusters:          e.Clusters,
		EffectiveClusters: eval.FigureOf(e.Effective),
		SECR1:             e.seCR1(),
		Coverage:          ratio(float64(g.Issued), float64(attempts)),
	}
}

func (z *summariser) summarize(g *table.Group) (s Summary, rare rarity) {
	if z.release == superseded.First {
		return z.summarizeV1(g), rarity{}
	}
	w := pickWarnings(z.table, g)
	e := z.estimate(g.Points, &w)
	if g.Scored == 0 && g.Reasons != 0 { // The estimate has warned that there are no rows, and cannot know why.
		w[len(w)-1].Message = "no forecast is scored, because of " + strings.ReplaceAll(g.Reasons.String(), " ", ", ")
	}
	z.withholdBeforeLook(&e, &w)
	s = z.describe(g, e)
	s.Details = detailsOf(z.table, g)
	s.TimeCoverage = z.timeCoverage(g)
	z.warnOfFewClusters(e, &w)
	e.warnOfFewGroups(&w)
	if z.mixesLevels(g) && e.N > 0 {
		warnOfMixedLevels(&w)
	}
	rare = z.rarityOf(z.table, g, e)
	if s.Interval.given() && e.Mean+rare.rise > s.Interval[1].Value {
		s.Interval[1].Value = e.Mean + rare.rise
		w.add(RareSurprises, "few forecasts were on the wrong side, so the interval is widened to allow for rare misses that have not happened yet")
	}
	losses := z.losses()
	s.Interval = z.allowForTail(s.Interval, e, &w).within(losses.least, losses.greatest)
	switch {
	case e.N == 0:
	case losses.signed():
		w.add(NegativeLoss, "there is no skill score, because this rule's scores can be negative")
	default:
		uniform := z.besideUniform(g, e.Mean)
		b := z.against(g, uniform, &w)
		s.Skill = b.skill(&w)
		s.SkillInterval = z.skillInterval(b, s, rare)
		z.checkLeakage(g, uniform, g.Prospective, &w)
	}
	s.Warnings = w
	return s, rare
}

func (z *summariser) timeCoverage(g *table.Group) eval.Figure {
	if z.table.Spec.Pick != Window {
		return eval.Figure{}
	}
	return eval.FigureOf(z.mean(g.Revalue(func(int32) float64 { return 1 })))
}

// warnOfFewClusters says why an interval is wide. Past releases made no allowance for skew, and warned of that too.
func (a *analyser) warnOfFewClusters(e estimate, w *warnings) {
	const enoughInPast = 15
	switch {
	case !e.se.Defined:
	case e.Effective < minClusters:
		w.add(FewClusters, "%s, so the interval is wide", e.unequalClusters())
	case e.Effective < enoughInPast && a.release.IsPast():
		w.add(FewClusters, "on under %d effective clusters, a 95%% interval of a mean loss may cover only 92%%", enoughInPast)
	}
}

// allowForTail widens or withholds the interval of a mean that hangs on a few large
// losses. Under a rule with a uniform forecast, its [rarity] does that.
func (a *analyser) allowForTail(i Interval, e estimate, w *warnings) Interval {
	losses := a.losses()
	if !i.given() || a.release.IsPast() || a.rows.Rule.Uniform != nil || losses.signed() || !losses.unbounded() {
		return i
	}
	top := e.TailBound()
	if math.IsInf(top, 1) {
		w.add(HeavyTail, "the interval of the mean is withheld, because a few very bad scores decide it: "+
			"use the relative skill on a leaderboard, or a rule on the log scale")
		return Interval{}
	}
	return interval(i[0].Value, max(i[1].Value, top))
}
