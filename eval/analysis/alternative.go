package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/crowd"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// An alternative is another way to come to a contest's verdicts.
type alternative struct {
	code, name string
	finding    FindingCode // to raise if it changes a verdict, or none
	differs    bool        // whether it can differ from what is reported
	pick       Pick
	rows       func(*rowset.Set) (*rowset.Set, error)
}

func sameRows(rows *rowset.Set) (*rowset.Set, error) { return rows, nil }

func (c *contest) anySide(has func(*comparedGroup) bool) bool {
	return slices.ContainsFunc(c.sides, has)
}

// alternatives returns those that can raise a finding.
func (c *contest) alternatives() []alternative {
	isCorrected := func(row rowset.Row) bool { return row.Marks.Has(rowset.OutcomeCorrected) }
	all := []alternative{{
		code: "first_outcomes", name: "the outcomes as first recorded", finding: CorrectionsMatter,
		pick: c.pick, rows: (*rowset.Set).AsFirstAnswered,
		differs: c.anySide(func(g *comparedGroup) bool {
			return g.group.Doubt(rowset.OutcomeCorrected).Rows > 0 || slices.ContainsFunc(g.source.Outside, isCorrected)
		}),
	}, {
		code: "whole_log", name: "the whole log in place of the cohort", finding: CohortMatters,
		pick: c.pick, rows: (*rowset.Set).WholeLog,
		differs: c.anySide(func(g *comparedGroup) bool { return len(g.source.Outside) > 0 }),
	}}
	hasChoice := c.anySide(func(g *comparedGroup) bool { return g.group.Repeated || g.group.Lost > 0 || c.isAggregate(g.name) })
	for _, pick := range []Pick{Latest, First, All, TimeAverage} {
		if pick != c.pick {
			all = append(all, alternative{
				code: "pick_" + pick.String(), name: "the pick " + pick.String(), finding: PickMatters,
				pick: pick, rows: sameRows, differs: hasChoice,
			})
		}
	}
	return all
}

// alternativesThatMayMatter leaves out those that are sure to raise nothing. A
// plan chose its pick and its cohort blind, and before its look there is no verdict to change.
func (c *contest) alternativesThatMayMatter(confirmatory bool) []alternative {
	return slices.DeleteFunc(c.alternatives(), func(alt alternative) bool { return !c.mayMatter(alt, confirmatory) })
}

func (c *contest) mayMatter(alt alternative, confirmatory bool) bool {
	return alt.differs && alt.finding != "" && !c.plan().isEarly() && (!confirmatory || alt.finding == CorrectionsMatter)
}

// vary returns the contest under an alternative.
func (c *contest) vary(ctx context.Context, alt alternative) (*contest, error) {
	varied := &contest{analyser: c.analyser, pick: alt.pick}
	for _, side := range c.sides {
		rows, err := alt.rows(side.source)
		if err != nil {
			return nil, err
		}
		other, err := c.newComparedGroup(ctx, side.name, rows, alt.pick)
		if errors.Is(err, crowd.ErrUnfit) { // The alternative then has no pairs.
			other, err = c.newComparedGroup(ctx, "", rows.Subset(func(*rowset.Row) bool { return false }), alt.pick)
		}
		if err != nil {
			return nil, err
		}
		varied.sides = append(varied.sides, other)
	}
	return varied, nil
}

// A trial is a contest's tests under an alternative.
type trial struct {
	alternative
	tests []*test
}

func (c *contest) try(ctx context.Context, alternatives []alternative) ([]trial, error) {
	var trials []trial
	for _, alt := range alternatives {
		varied, err := c.vary(ctx, alt)
		if err != nil {
			return nil, err
		}
		tests, err := varied.test(ctx)
		if err != nil {
			return nil, err
		}
		for _, t := range tests {
			t.a, t.b = nil, nil // This lets go of the alternative's rows.
		}
		trials = append(trials, trial{alt, tests})
	}
	return trials, nil
}

// changesVerdict reports whether a test under an alternative says something else.
// A pick that can pair far fewer clusters is no alternative, but less data.
func (alt alternative) changesVerdict(reported, other *test) bool {
	const leastShare = 0.9
	isUsable := alt.finding != PickMatters || float64(other.Clusters) >= leastShare*float64(reported.Clusters)
	return isUsable && other.better != reported.better
}

// verdictFindings returns the findings about the i-th test of a contest.
func (c *contest) verdictFindings(t *test, i int, trials []trial) []Finding {
	findings := c.missingFinding(t)
	for _, tried := range trials {
		if other := tried.tests[i]; tried.changesVerdict(t, other) {
			findings = append(findings, Finding{tried.finding, fmt.Sprintf("between %s and %s, %s; with %s, %s",
				t.a.name, t.b.name, t.summary(), tried.name, other.summary())})
		}
	}
	return findings
}

func (t *test) summary() string {
	verdict := cmp.Or(t.better, "neither") + " is better"
	if t.N == 0 {
		return verdict + " (there are no pairs)"
	}
	return fmt.Sprintf("%s (a difference of %.3g on %s, p = %.2g)", verdict, t.Mean, plural(t.N, "pair"), t.holm)
}

// meansMovedByCorrections raises [CorrectionsMatter] for summaries, which have no
// verdict, if the outcomes as first recorded move a mean by more than its standard error.
func (a *analyser) meansMovedByCorrections(ctx context.Context, t *table.Table, summaries []Summary) ([]Finding, error) {
	if a.report.Counts.OutcomesCorrected == 0 {
		return nil, nil
	}
	// A recalibrated aggregate moves on every question when one outcome does.
	mayMove := func(question int32) bool { return t.Aggregates != nil || t.Ledger.Flags(question).OutcomeCorrected }
	rows, err := a.rows.Subset(func(row *rowset.Row) bool { return mayMove(row.Question) }).AsFirstAnswered()
	if err == nil {
		rows, err = table.Aggregated(ctx, a.report, rows, t.Spec.Pick)
	}
	if errors.Is(err, crowd.ErrUnfit) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	asFirst, err := table.New(ctx, rows, t.Spec)
	if err != nil {
		return nil, err
	}
	var moved []string
	for i, g := range t.Groups {
		points := slices.DeleteFunc(slices.Clone(g.Points), func(p table.Point) bool { return mayMove(p.Question) })
		mean := a.mean(append(points, asFirst.Group(g.Key).Points...))
		if s := summaries[i]; s.SE.Defined && math.Abs(mean-s.Mean.Value) > s.SE.Value {
			moved = append(moved, fmt.Sprintf("that of %s is %.3g, and would be %.3g", s.Name(), s.Mean, mean))
		}
	}
	if len(moved) == 0 {
		return nil, nil
	}
	return []Finding{{CorrectionsMatter, fmt.Sprintf("the outcomes as first recorded move %s by more than a standard error: %s",
		plural(len(moved), "mean"), moved[0])}}, nil
}
