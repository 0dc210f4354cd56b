package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// fitRounding is how far apart two scores can be and still be tied.
const fitRounding = 1e-11

// rank gives the places both their ranks, and the board its order.
func (b *board) rank() {
	b.order = make([]int, len(b.places))
	for i := range b.order {
		b.order[i] = i
		b.places[i].ByRelative = b.byRelative
	}
	b.rankBy(func(p *Place) float64 { return p.Mean.Value }, func(p *Place) *eval.Figure { return &p.RawRank })
	score := func(p *Place) float64 { return p.Adjusted.Value }
	if b.byRelative {
		if !slices.ContainsFunc(b.places, func(p Place) bool { return p.Relative.Defined }) {
			return
		}
		score = func(p *Place) float64 { return p.Relative.Value }
	}
	b.rankBy(score, func(p *Place) *eval.Figure { return &p.Rank })
}

const unrankedDivision = math.MaxInt

// division returns a group's league, unless the group is not to be ranked.
func (b *board) division(i int) int {
	if p := &b.places[i]; p.N < max(b.spec.MinN, 1) || p.Answered.Value < b.spec.MinShare || b.hasUnusualLevels[i] {
		return unrankedDivision
	}
	return b.places[i].League
}

func (b *board) sameDivision(i, j int) bool { return b.division(i) == b.division(j) }

func (b *board) rankBy(scoreOf func(*Place) float64, rankOf func(*Place) *eval.Figure) {
	score := func(i int) float64 { return scoreOf(&b.places[i]) }
	slices.SortFunc(b.order, func(i, j int) int {
		return cmp.Or(cmp.Compare(b.division(i), b.division(j)), cmp.Compare(score(i), score(j)))
	})
	for division := range table.Runs(b.order, b.sameDivision) {
		next := 1
		for tied := range table.Runs(division, func(i, j int) bool { return score(j) <= score(i)+fitRounding }) {
			slices.SortFunc(tied, func(i, j int) int { return cmp.Compare(b.places[i].Name(), b.places[j].Name()) })
			for _, i := range tied {
				if b.division(i) != unrankedDivision {
					*rankOf(&b.places[i]) = eval.FigureOf(float64(next))
				}
			}
			next += len(tied)
		}
	}
}

// findLeagues returns each group's league.
func findLeagues(groups []*table.Group, byQuestion table.View) []int {
	parent := make([]int32, len(groups))
	for i := range parent {
		parent[i] = int32(i)
	}
	root := func(i int32) int32 {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for _, question := range byQuestion.Questions {
		answers := byQuestion.On(question)
		for _, answer := range answers[1:] {
			a, b := root(answers[0].Group), root(answer.Group)
			parent[max(a, b)] = min(a, b)
		}
	}
	size := make([]int, len(groups))
	var roots []int32
	for i := range int32(len(groups)) {
		size[root(i)]++
		if root(i) == i && len(groups[i].Points) > 0 {
			roots = append(roots, i)
		}
	}
	slices.SortStableFunc(roots, func(a, b int32) int { return size[b] - size[a] })
	leagues := make([]int, len(groups))
	for number, i := range roots {
		leagues[i] = number + 1
	}
	for i := range leagues {
		leagues[i] = leagues[root(int32(i))]
	}
	return leagues
}

// leagueSizes returns how many groups each league has, by its number.
func (b *board) leagueSizes() []int {
	sizes := make([]int, len(b.places)+1)
	for i := range b.places {
		sizes[b.places[i].League]++
	}
	return sizes
}
