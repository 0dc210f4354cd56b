package analysis

import (
	"context"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A SummarySpec says how to summarise.
type SummarySpec struct {
	Grouping
	Baseline Baseline `json:"baseline,omitempty"`

	v1 bool
}

// A Summary is one group's mean loss, and how sure that is.
type Summary struct {
	Group
	Mean     eval.Figure `json:"mean"`
	SE       eval.Figure `json:"se"` // the jackknife over clusters
	Interval Interval    `json:"interval"`
	Clusters int         `json:"clusters"`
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
	return figuresOf(ctx, report, spec)
}

// Descriptor implements [Spec].
func (s SummarySpec) Descriptor() rules.Descriptor {
	if s.v1 {
		return summaryV1
	}
	return summaryV2
}

func (s SummarySpec) records(ctx context.Context, report *eval.Report) ([]record.Record, error) {
	return recordsOf(ctx, report, s)
}

func (s SummarySpec) stored(summaries []Summary, basis Basis) (record.Body, error) {
	if s.v1 {
		return saved.As[[]storedSummaryV1](summaries)
	}
	return storeWithBasis[storedSummaryV2](summaries, basis)
}

func (s SummarySpec) run(ctx context.Context, a *analyser) ([]Summary, Basis, error) {
	if grouping, isByLead := s.WithoutLead(a.report); isByLead && !s.v1 {
		s.Grouping = grouping
		return s.runByLead(ctx, a)
	}
	t, err := a.tabulate(ctx, s.Grouping)
	if err != nil {
		return nil, Basis{}, err
	}
	summaries, err := s.summarizeAll(ctx, a, t)
	if err != nil || s.v1 {
		return summaries, Basis{}, err
	}
	basis := a.basis(s.Baseline == Uniform && a.plan().fits(s.Grouping), groupsOf(t)...)
	moved, err := a.meansMovedByCorrections(ctx, t, summaries)
	basis.add(moved...)
	return summaries, basis, err
}

func (s SummarySpec) summarizeAll(ctx context.Context, a *analyser, t *table.Table) ([]Summary, error) {
	z, err := a.newSummariser(t, s.Pick, s.Baseline)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(t.Groups))
	return summaries, table.Each(ctx, len(summaries), func(i int) {
		if s.v1 {
			summaries[i] = z.summarizeV1(t.Groups[i])
		} else {
			summaries[i], _ = z.summarize(t.Groups[i])
		}
	})
}

// A summariser summarises the groups of one table.
type summariser struct {
	*analyser
	table       *table.Table
	pick        Pick
	against     baselineFunc
	mixesLevels bool
}

func (a *analyser) newSummariser(t *table.Table, pick Pick, baseline Baseline) (summariser, error) {
	against, err := a.baseline(t, baseline)
	return summariser{analyser: a, table: t, pick: pick, against: against, mixesLevels: mixesLevels(t.Set)}, err
}

// describe returns the part of a summary that every method shares.
func (z *summariser) describe(g *table.Group, e estimate) Summary {
	attempts := g.Scored + g.Unresolved + g.Excluded + g.Doubt(rowset.NotAttempted).Rows
	return Summary{
		Group:             describeGroup(z.table, g, z.pick),
		Mean:              eval.FigureOf(e.Mean),
		SE:                e.se,
		Interval:          e.interval(),
		Clusters:          e.Clusters,
		EffectiveClusters: eval.FigureOf(e.Effective),
		SECR1:             e.seCR1(),
		Coverage:          ratio(float64(g.Issued), float64(attempts)),
	}
}

func (z *summariser) summarize(g *table.Group) (s Summary, rare rarity) {
	w := pickWarnings(z.table, g, z.pick)
	e := z.estimate(g.Points, &w)
	z.withholdBeforeLook(&e, &w)
	s = z.describe(g, e)
	s.Details = detailsOf(z.table, g)
	s.TimeCoverage = z.timeCoverage(g)
	warnOfFewClusters(e, &w)
	if z.mixesLevels && e.N > 0 {
		warnOfMixedLevels(&w)
	}
	rare = z.rarityOf(z.table, g, e)
	if s.Interval.given() && e.Mean+rare.rise > s.Interval[1].Value {
		s.Interval[1].Value = e.Mean + rare.rise
		w.add(RareSurprises, "few outcomes were surprises, so the interval is widened for those that have not come yet")
	}
	losses := z.losses()
	s.Interval = s.Interval.within(losses.least, losses.greatest)
	switch {
	case e.N == 0:
	case losses.signed():
		w.add(NegativeLoss, "skill is withheld: the rule's losses can be negative")
	default:
		b := z.against(g, &w)
		s.Skill = b.skill(&w)
		s.SkillInterval = z.skillInterval(b, s, rare)
		z.checkLeakage(g, g.Prospective, &w)
	}
	s.Warnings = w
	return s, rare
}

func (z *summariser) timeCoverage(g *table.Group) eval.Figure {
	if z.pick != Window {
		return eval.Figure{}
	}
	return eval.FigureOf(z.mean(g.Revalue(func(int32) float64 { return 1 })))
}

// warnOfFewClusters says what few clusters do to a mean's interval. Losses are
// skewed, and Student's interval needs about fifteen clusters to make up for that.
func warnOfFewClusters(e estimate, w *warnings) {
	const enough = 15
	switch {
	case !e.se.Defined || e.Effective >= enough:
	case e.Effective < minClusters:
		w.add(FewClusters, "%s, so the interval is wide", e.unequalClusters())
	default:
		w.add(FewClusters, "on under %d effective clusters, a 95%% interval of a mean loss may cover only 92%%", enough)
	}
}
