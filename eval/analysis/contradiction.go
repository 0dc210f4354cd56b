package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/internal/words"
)

// maxChecked is how many of a leaderboard's first places are compared in pairs.
const maxChecked = 20

// top returns the first ranked groups of league 1. Groups that another tag than
// the target has split are on different questions, and so have no paired comparison.
func (b *board) top(n int) (groups []int) {
	tags := b.table.Spec.Tags
	isOneSplit := len(tags) == 0 || (slices.Equal(tags, []string{rowset.TargetTag}) && !b.release.IsPast())
	for _, i := range b.order {
		if len(groups) == n || b.division(i) != 1 || !b.places[i].Rank.Defined || !isOneSplit || b.spec.Unit == Pooled {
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

// audit returns the findings about the board's verdict, which is the comparison of its first two.
func (b *board) audit(ctx context.Context, confirmatory bool) ([]Finding, error) {
	findings := b.contradictions()
	if names := b.leaders(); len(names) == 2 {
		leaders := ComparisonSpec{Names: names, Families: b.spec.Unit == Family, Pick: b.spec.Pick}
		doubts, err := b.doubtLeaders(ctx, leaders, confirmatory)
		if err != nil {
			return nil, err
		}
		findings = append(findings, doubts...)
	}
	for i := range findings {
		if b.target != nil {
			findings[i].Message = "on " + *b.target + ", " + findings[i].Message
		}
	}
	return findings, nil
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
			sides[k] = compared(member{Name: g.Name, Table: b.table, Group: g})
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
				t.a.Name, t.b.Name, t.Mean, words.Plural(t.questions, "question"), p)}}
		}
	}
	return nil
}
