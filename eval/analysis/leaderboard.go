package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
)

// A LeaderboardSpec says how to rank. Each split is ranked by itself: its largest
// league comes first, and the best first in each.
type LeaderboardSpec struct {
	Grouping
	MinN int `json:"min_n,omitzero"` // those with a smaller n are listed without a rank
	// MinShare does the same for those that answered a smaller share of their split's questions, from 0 to 1.
	MinShare float64 `json:"min_share,omitzero"`
	// Baseline names the forecaster by which relative skill is scaled, and against which skill is taken.
	// For forecasts of numbers, the default is the one with "baseline" in its name, if there is one.
	Baseline Baseline `json:"baseline,omitempty" audit:"-"`
	// AllPairs asks for what a board of over 1,000 groups withholds, because it sets each
	// against each other: relative skill at any size, and intervals up to 5,000 groups.
	AllPairs bool `json:"all_pairs,omitzero"`
}

// A Place is one group's line on a leaderboard.
type Place struct {
	Summary
	// Answered is the share of its split's scored questions that the group has a loss on.
	Answered eval.Figure `json:"answered"`
	// League numbers, from 1, the sets of a split's groups that shared questions link.
	// Ranks compare only within one. It is 0 for a group with no rows.
	League int `json:"league"`
	// Rank is by Adjusted, and RawRank by Mean. Ties share a rank, and the unranked have none.
	Rank    eval.Figure `json:"rank"`
	RawRank eval.Figure `json:"raw_rank"`
	// ByRelative says that Rank is by Relative instead. It is for forecasts of
	// numbers, whose losses grow with the question in a way that Adjusted cannot take out.
	ByRelative bool `json:"ranked_by_relative_skill,omitzero"`
	// RankInterval holds the group's true rank at least 95 times in 100, in all of a target's splits at once.
	RankInterval Interval `json:"rank_interval"`
	// RankingDecidedBy names the dependence that gives the widest interval of the score that Rank is by.
	RankingDecidedBy Dependence `json:"ranking_decided_by,omitempty"`
	// FirstPlaceShare is the share of resamples of the clusters in which the group leads its league.
	// It is not the chance that it is the best. It is withheld if errors go together across clusters.
	FirstPlaceShare eval.Figure `json:"first_place_share"`
	// Adjusted is the mean loss with each question's difficulty taken out, so
	// that skipping hard questions does not pay. Forecasts of numbers have none.
	Adjusted         eval.Figure `json:"adjusted"`
	AdjustedInterval Interval    `json:"adjusted_interval"`
	// Relative is the geometric mean of the group's ratios of loss to each
	// group's, on the questions that they share. Below 1 is better.
	Relative         eval.Figure `json:"relative_skill"`
	RelativeInterval Interval    `json:"relative_skill_interval"`
	// ScaledRelative is Relative over the baseline's, if the spec names one in the group's league.
	ScaledRelative eval.Figure `json:"scaled_relative_skill,omitzero"`
	// RelativeError and ScaledRelativeError are the same two for the absolute error of the median.
	RelativeError       eval.Figure `json:"ae_median_relative_skill,omitzero"`
	ScaledRelativeError eval.Figure `json:"ae_median_scaled_relative_skill,omitzero"`
	// Basis holds the findings about the place's own mean, and about its target's verdict.
	// That verdict is the comparison of the target's first two.
	Basis
}

// rankingScore returns the figure that the place's rank goes by.
func (p *Place) rankingScore() eval.Figure {
	if p.ByRelative {
		return p.Relative
	}
	return p.Adjusted
}

// rankingScoreName returns the words for that figure, such as "relative WIS".
func (b *board) rankingScoreName() string {
	if b.byRelative {
		return "relative " + b.score()
	}
	return "adjusted " + b.score()
}

// String implements [Spec].
func (s LeaderboardSpec) String() string { return "leaderboard" + s.inWords() }

// FiguresOf implements [SpecFor].
func (LeaderboardSpec) FiguresOf(r *Result) []Place { return r.Places }

func (s LeaderboardSpec) run(ctx context.Context, a *analyser, r *Result) ([]member, error) {
	isPlanned := s.MinN == 0 && s.MinShare == 0 && s.Baseline == Uniform && a.plan().fits(s.Grouping)
	s.Baseline = s.baselineIn(a)
	boards, t, err := s.rank(ctx, a)
	if err != nil {
		return nil, err
	}
	members := groupsOf(t)
	r.Basis, r.Splits = a.basis(isPlanned, members...), t.Spec.Tags
	r.Places, r.Baseline = []Place{}, s.Baseline
	for _, b := range boards {
		if err := b.addIntervals(ctx); err != nil {
			return nil, err
		}
		r.RankedBy = cmp.Or(r.RankedBy, b.rankingScoreName())
		b.scaleRelativeSkill()
		b.warnOfExtremeSkill()
		if err := b.addRelativeError(ctx); err != nil {
			return nil, err
		}
		basis := r.Basis
		if len(boards) > 1 {
			basis = a.basis(isPlanned, groupsOf(b.table)...)
		}
		findings, err := b.audit(ctx, basis.Confirmatory)
		if err != nil {
			return nil, err
		}
		basis.add(findings...)
		r.Basis.add(findings...)
		for _, p := range b.inOrder() {
			p.Basis = basis
			r.Places = append(r.Places, p)
		}
	}
	return members, nil
}

func (s LeaderboardSpec) claims(ctx context.Context, a *analyser) (claims []claim, _ error) {
	s.Baseline = Uniform // A what-if may have lost the baseline's rows.
	boards, _, err := s.rank(ctx, a)
	for _, b := range boards {
		for _, p := range b.inOrder() {
			c := p.claim()
			c.rank = p.Rank
			if !a.release.IsPast() {
				c.rankingScore = p.rankingScore()
			}
			claims = append(claims, c)
		}
	}
	return claims, err
}

func (s LeaderboardSpec) baselineIn(a *analyser) Baseline {
	if rows := a.report.Judged; s.Baseline == Uniform && rows.HasUnits() && rows.Rule.Uniform == nil && !a.release.IsPast() {
		return Baseline(table.BaselineOf(rows, s.Unit))
	}
	return s.Baseline
}

// rank returns a board for each target, so that none bears on another, and the table of them all.
func (s LeaderboardSpec) rank(ctx context.Context, a *analyser) (boards []*board, _ *table.Table, _ error) {
	if !(0 <= s.MinShare && s.MinShare <= 1) {
		return nil, nil, fmt.Errorf("the minimum share of questions answered must be from 0 to 1, and not %v", s.MinShare)
	}
	t, err := a.tabulate(ctx, s.Grouping)
	if err != nil {
		return nil, nil, err
	}
	z, err := a.newSummariser(t, s.Baseline)
	if err := cmp.Or(err, checkRoom[storedPlaceV2](a, t, Place{})); err != nil {
		return nil, nil, err
	}
	scoredQuestions := a.countScoredQuestions(t.Spec)
	for _, part := range a.partsByTarget(t) {
		b := &board{summariser: z, spec: s, scoredQuestions: scoredQuestions}
		b.analyser, b.table = part.analyser, part.table
		if err := b.fit(ctx); err != nil {
			return nil, nil, err
		}
		boards = append(boards, b)
	}
	return boards, t, nil
}

// A part is the rows and the groups of one target.
type part struct {
	analyser *analyser
	table    *table.Table
}

// partsByTarget puts last the targets on which nothing is scored.
func (a *analyser) partsByTarget(t *table.Table) (parts []part) {
	if !slices.Contains(t.Spec.Tags, rowset.TargetTag) || a.release.IsPast() || len(t.Groups) == 0 {
		return []part{{a, t}}
	}
	rows := a.rows.Partition(func(row *rowset.Row) string { return a.rows.Tag(row, rowset.TargetTag) })
	groups := map[string][]*table.Group{}
	for _, g := range t.Groups {
		target := t.Spec.Split(g.Key)[rowset.TargetTag]
		groups[target] = append(groups[target], g)
	}
	targets := slices.Sorted(maps.Keys(groups))
	isEmpty := func(target string) bool {
		return !slices.ContainsFunc(groups[target], func(g *table.Group) bool { return len(g.Points) > 0 })
	}
	slices.SortStableFunc(targets, func(x, y string) int { return cmp.Compare(stat.Indicator(isEmpty(x)), stat.Indicator(isEmpty(y))) })
	for _, target := range targets {
		own := a.on(cmp.Or(rows[target], a.rows))
		own.target = &target
		parts = append(parts, part{own, &table.Table{Set: t.Set, Spec: t.Spec, Groups: groups[target]}})
	}
	return parts
}

func (a *analyser) countScoredQuestions(by table.Spec) func(*table.Group) int {
	if len(by.Tags) == 0 || a.release.IsPast() {
		all := len(a.rows.ScoredQuestions())
		return func(*table.Group) int { return all }
	}
	questions := map[string]map[int32]bool{}
	for i := range a.rows.Rows {
		if row := &a.rows.Rows[i]; a.rows.Status(row) == rules.Scored {
			tag := by.TagOf(a.rows, row)
			if questions[tag] == nil {
				questions[tag] = map[int32]bool{}
			}
			questions[tag][row.Question] = true
		}
	}
	return func(g *table.Group) int { return len(questions[g.Tag]) }
}
