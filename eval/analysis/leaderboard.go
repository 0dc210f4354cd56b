package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A LeaderboardSpec says how to rank.
type LeaderboardSpec struct {
	Grouping
	MinN int `json:"min_n,omitzero"` // those with a smaller n are listed without a rank
}

// Descriptor implements [Spec].
func (LeaderboardSpec) Descriptor() rules.Descriptor {
	return rules.Descriptor{Name: "leaderboard-v1", Formula: "least squares loss_ij = a_i + b_j; geometric mean of pairwise ratios", Tolerance: tolerance}
}

func (s LeaderboardSpec) figures(ctx context.Context, report *eval.Report) (record.Body, error) {
	return retain(Leaderboard(ctx, report, s))
}

// A Place is one group's line on a leaderboard.
type Place struct {
	Summary
	// Answered is the share of all scored questions that the group has a loss on.
	Answered eval.Figure `json:"answered"`
	// League numbers, from 1, the sets of groups that shared questions link.
	// Ranks compare only within one. It is 0 for a group with no rows.
	League int `json:"league"`
	// Rank is by Adjusted, and RawRank by Mean. Ties share a rank, and the unranked have none.
	Rank    eval.Figure `json:"rank"`
	RawRank eval.Figure `json:"raw_rank"`
	// Adjusted is the mean loss with each question's difficulty taken out, so
	// that skipping hard questions does not pay.
	Adjusted eval.Figure `json:"adjusted"`
	// AdjustedInterval takes the difficulties as given.
	AdjustedInterval Interval `json:"adjusted_interval"`
	// Relative is the geometric mean of the group's ratios of loss to each
	// group's, on the questions that they share. Below 1 is better.
	Relative eval.Figure `json:"relative_skill"`
}

// Leaderboard ranks the groups: the largest league first, the best first in each.
func Leaderboard(ctx context.Context, report *eval.Report, spec LeaderboardSpec) ([]Place, error) {
	t, err := tabulate(ctx, report, spec.Grouping)
	if err != nil {
		return nil, err
	}
	skill, err := t.skillAgainst(Uniform)
	if err != nil {
		return nil, err
	}
	leagues := t.leagues()
	difficulty, err := t.difficulties(ctx, leagues)
	if err != nil {
		return nil, err
	}
	members := make([]int, len(t.groups)+1)
	for _, league := range leagues {
		members[league]++
	}
	meetings := t.meetings()
	places := make([]Place, len(t.groups))
	err = parallel(ctx, len(places), func(i int) {
		g := t.groups[i]
		adjusted := slices.Clone(g.points)
		for j := range adjusted {
			adjusted[j].loss -= difficulty[adjusted[j].question]
		}
		e := t.estimate(adjusted, new(warnings))
		p := Place{Summary: t.summarize(g, skill), League: leagues[i], Adjusted: e.mean, Relative: meetings.relativeSkill(i)}
		answered := slices.CompactFunc(adjusted, func(a, b point) bool { return a.question == b.question })
		p.Answered = ratio(float64(len(answered)), float64(len(t.questions)))
		w := warnings(p.Warnings)
		if members[p.League] > 1 {
			p.AdjustedInterval = e.interval
		}
		if g.N > 0 && g.N < spec.MinN {
			w.add(Unranked, "not ranked: n is %d, under the minimum of %d", g.N, spec.MinN)
		} else if p.League > 1 {
			w.add(Unranked, "ranked apart, in league %d: no shared question links it with league 1", p.League)
		}
		p.Warnings, places[i] = w, p
	})
	if err != nil {
		return nil, err
	}
	minN := max(spec.MinN, 1)
	rank(places, minN, func(p *Place) (float64, *eval.Figure) { return p.Mean.Value, &p.RawRank })
	rank(places, minN, func(p *Place) (float64, *eval.Figure) { return p.Adjusted.Value, &p.Rank })
	return places, nil
}

// rank sorts places by a score and numbers them. Scores that differ only by
// the rounding of the fit are tied.
func rank(places []Place, minN int, field func(*Place) (score float64, rank *eval.Figure)) {
	score := func(p Place) float64 { s, _ := field(&p); return s }
	division := func(p Place) int {
		if p.N < minN {
			return math.MaxInt
		}
		return p.League
	}
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(division(a), division(b)), cmp.Compare(score(a), score(b)))
	})
	for league := range runs(places, func(a, b Place) bool { return division(a) == division(b) }) {
		next := 1
		for tied := range runs(league, func(a, b Place) bool { return score(b) <= score(a)+1e-11 }) {
			slices.SortFunc(tied, func(a, b Place) int { return cmp.Compare(a.Name(), b.Name()) })
			for i := range tied {
				if _, rank := field(&tied[i]); tied[i].N >= minN {
					*rank = eval.FigureOf(float64(next))
				}
			}
			next += len(tied)
		}
	}
}

// leagues returns each group's league.
func (t *table) leagues() []int {
	parent := make([]int, len(t.groups))
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	firstToAnswer := make([]int, len(t.questions)) // plus one
	for i, g := range t.groups {
		parent[i] = i
		for _, p := range g.points {
			if firstToAnswer[p.question] == 0 {
				firstToAnswer[p.question] = i + 1
			}
			a, b := root(i), root(firstToAnswer[p.question]-1)
			parent[max(a, b)] = min(a, b)
		}
	}
	size := make([]int, len(t.groups))
	var roots []int
	for i, g := range t.groups {
		if size[root(i)]++; root(i) == i && g.N > 0 {
			roots = append(roots, i)
		}
	}
	slices.SortStableFunc(roots, func(a, b int) int { return size[b] - size[a] })
	leagues := make([]int, len(t.groups))
	for number, i := range roots {
		leagues[i] = number + 1
	}
	for i := range leagues {
		leagues[i] = leagues[root(i)]
	}
	return leagues
}
