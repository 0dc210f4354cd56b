package analysis

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/stat"
)

// countSplits counts those in which someone is ranked. Past releases made no correction for them.
func (b *board) countSplits() int {
	tags := map[string]bool{}
	for _, p := range b.places {
		if p.Rank.Defined && !b.release.IsPast() {
			tags[p.Tag] = true
		}
	}
	return max(len(tags), 1)
}

// addRankIntervals counts those whom a group reliably beats and those who reliably
// beat it, with Bonferroni's correction for the others of its division and for the splits.
func (b *board) addRankIntervals(division []int, dealings []*batches, splits int) {
	level := alpha / float64(max(len(division)-1, 1)*splits)
	criticals := map[float64]float64{} // by the number of effective groups
	clears := func(gap float64, spread stat.Spread) bool {
		if criticals[spread.Effective] == 0 {
			criticals[spread.Effective] = spread.Critical(level)
		}
		below, _ := spread.Margins(criticals[spread.Effective])
		return gap > below+fitRounding
	}
	ahead, behind := make([]int, len(division)), make([]int, len(division))
	for k, i := range division {
		for l := k + 1; l < len(division); l++ {
			j := division[l]
			// The fit can put a group below another that it beats on the questions that they share.
			_, isContradicted := slices.BinarySearch(b.beats[j], int32(i))
			if !b.isMeasured(i) || !b.isMeasured(j) || (isContradicted && !b.release.IsPast()) {
				continue
			}
			gap := b.places[j].Adjusted.Value - b.places[i].Adjusted.Value
			if !slices.ContainsFunc(b.gapSpreads(i, j, dealings), func(s stat.Spread) bool { return !clears(gap, s) }) {
				behind[k]++
				ahead[l]++
			}
		}
	}
	for k, i := range division {
		if b.places[i].AdjustedInterval.given() {
			b.places[i].RankInterval = interval(float64(1+ahead[k]), float64(len(division)-behind[k]))
		}
	}
}

// gapSpreads returns the spreads of one group's adjusted score less that of a group above it.
func (b *board) gapSpreads(above, below int, dealings []*batches) (spreads stat.Spreads) {
	var room [maxBatches]float64
	for d, dealt := range dealings {
		terms := floats.SubTo(room[:dealt.Groups], dealt.terms[below], dealt.terms[above])
		spread, applies := b.spread(dealt, terms, min(dealt.effective[above], dealt.effective[below]))
		if d == 0 || (applies && min(dealt.used[above], dealt.used[below]) > 1) {
			spreads = append(spreads, spread)
		}
	}
	return spreads
}

// addFirstPlaceShares resamples the clusters, unless another dependence shows more doubt between the first two.
func (b *board) addFirstPlaceShares(division []int, dealings []*batches) {
	const firstPlaceTrials = 1000
	if len(division) > 1 {
		if _, _, widest := b.gapSpreads(division[0], division[1], dealings).Margins(); widest.Dependence != ByClusters {
			return
		}
	}
	dealt := dealings[0]
	random := rand.New(rand.NewPCG(1, 1))
	wins := make([]float64, len(division))
	scores := make([]float64, len(division))
	extraDraws := make([]float64, dealt.Groups) // how much more often than once each batch is drawn
	for range firstPlaceTrials {
		for batch := range extraDraws {
			extraDraws[batch] = -1
		}
		for range dealt.Groups {
			extraDraws[random.IntN(dealt.Groups)]++
		}
		best := math.Inf(1)
		for k, i := range division {
			scores[k] = b.places[i].Adjusted.Value + floats.Dot(dealt.terms[i], extraDraws)
			best = min(best, scores[k])
		}
		isFirst := func(score float64) bool { return score <= best+fitRounding }
		tied := float64(floats.Count(isFirst, scores))
		for k, score := range scores {
			wins[k] += stat.Indicator(isFirst(score)) / tied
		}
	}
	for k, i := range division {
		if b.places[i].AdjustedInterval.given() {
			b.places[i].FirstPlaceShare = eval.FigureOf(wins[k] / firstPlaceTrials)
		}
	}
}
