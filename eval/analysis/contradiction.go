package analysis

import (
	"context"
	"fmt"

	"github.com/scorebook/scorebook/eval"
)

// maxChecked is how many of a leaderboard's first places are compared in pairs.
const maxChecked = 20

// top returns the first ranked groups of league 1. Groups that a tag has split
// are on different questions, and so have no paired comparison.
func (b *board) top(n int) (groups []int) {
	for _, i := range b.order {
		if len(groups) == n || b.division(i) != 1 || b.table.Spec.Tags != "" || b.spec.Unit == Pooled {
			break
		}
		groups = append(groups, i)
	}
	return groups
}

// leaders returns the names of the first two, or of as many as there are.
func (b *board) leaders() (names []string) {
	for _, i := range b.top(2) {
		names = append(names, b.places[i].Forecaster)
	}
	return names
}

// audit returns the leaderboard's basis.
func (b *board) audit(ctx context.Context) (Basis, error) {
	basis := b.basis(b.spec.MinN == 0 && b.spec.Baseline == "" && b.plan().fits(b.spec.Grouping), groupsOf(b.table)...)
	basis.add(b.contradictions()...)
	if names := b.leaders(); len(names) == 2 {
		findings, err := b.auditLeaders(ctx, names, basis.Confirmatory)
		if err != nil {
			return basis, err
		}
		basis.add(findings...)
	}
	summaries := make([]Summary, len(b.places))
	for i := range b.places {
		summaries[i] = b.places[i].Summary
	}
	moved, err := b.meansMovedByCorrections(ctx, b.table, summaries)
	basis.add(moved...)
	return basis, err
}

func (b *board) auditLeaders(ctx context.Context, names []string, confirmatory bool) ([]Finding, error) {
	c, err := b.newContest(ctx, names, b.spec.Unit == Family, b.spec.Pick)
	if err != nil {
		return nil, err
	}
	tests, err := c.test(ctx)
	if err != nil {
		return nil, err
	}
	trials, err := c.try(ctx, c.alternativesThatMayMatter(confirmatory))
	if err != nil {
		return nil, err
	}
	return c.verdictFindings(tests[0], 0, trials), nil
}

// contradictions looks for a group that is reliably worse, on the questions that
// they share, than one ranked below it. Bonferroni's correction allows for the
// pairs that could be: two that answered everything cannot.
func (b *board) contradictions() []Finding {
	top := b.top(maxChecked)
	sides := make([]*comparedGroup, len(top))
	side := func(k int) *comparedGroup {
		if sides[k] == nil {
			g := b.table.Groups[top[k]]
			sides[k] = compared(member{name: g.Name, table: b.table, group: g})
		}
		return sides[k]
	}
	var tests []*test
	for k, i := range top {
		for l := k + 1; l < len(top); l++ {
			above, below := &b.places[i], &b.places[top[l]]
			if everything := eval.FigureOf(1); above.Answered != everything || below.Answered != everything {
				tests = append(tests, &test{a: side(k), b: side(l)})
			}
		}
	}
	for _, t := range tests {
		b.runTest(t, len(tests))
		if p := t.pValue(); t.Mean > 0 && p.Defined && p.Value*float64(len(tests)) < alpha {
			return []Finding{{RankContradicted, fmt.Sprintf("%s is ranked above %s, but is worse by %.3g on the %s that both answered (p = %.2g)",
				t.a.name, t.b.name, t.Mean, plural(t.questions, "question"), p)}}
		}
	}
	return nil
}
