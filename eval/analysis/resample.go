package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
)

const (
	// maxResampled bounds the groups of a leaderboard that has intervals. They
	// take time by the cube of that number.
	maxResampled = 1000
	// maxResampledIfAsked is the bound when the spec asks for all pairs. They take memory by its square.
	maxResampledIfAsked = 5000
	askForAllPairs      = "to lift that limit, run leaderboard with --all-pairs, or in Go set AllPairs"
)

// addIntervals gives the places their relative skill, and all that comes from resampling.
func (b *board) addIntervals(ctx context.Context) error {
	if b.release == superseded.First {
		b.addIntervalsV1()
		return b.addRelativeSkill(ctx, nil)
	}
	if !b.canResample() {
		if b.table.HasUnits() || b.losses().signed() {
			return nil // The places have what relative skill they can.
		}
		return b.addRelativeSkill(ctx, nil)
	}
	sizes := b.leagueSizes()
	for _, p := range b.places {
		b.hasIntervals = append(b.hasIntervals, p.SE.Defined && sizes[p.League] > 1)
	}
	dealings := b.deal()
	if b.isAdjusted {
		if err := b.addInfluence(ctx, dealings); err != nil {
			return err
		}
		b.addAdjustedIntervals(dealings)
	}
	if err := b.addRelativeSkill(ctx, dealings); err != nil || b.byRelative {
		return err
	}
	splits := b.countSplits()
	for division := range table.Runs(b.order, b.sameDivision) {
		if b.division(division[0]) != unrankedDivision {
			b.addRankIntervals(division, dealings, splits)
			b.addFirstPlaceShares(division, dealings)
		}
	}
	return nil
}

// canResample reports whether any place can have an interval, and warns if there are too many.
func (b *board) canResample() bool {
	const withheld = "the intervals of adjusted scores, ranks and relative skill are withheld past %d groups: %s"
	switch {
	case len(b.places) > maxResampledIfAsked:
		b.warnAll(Warning{TooManyGroups, fmt.Sprintf(withheld, maxResampledIfAsked, "narrow the cohort")})
		return false
	case len(b.places) > maxResampled && !b.spec.AllPairs:
		b.warnAll(Warning{TooManyGroups, fmt.Sprintf(withheld, maxResampled, askForAllPairs)})
		return false
	}
	return slices.ContainsFunc(b.places, func(p Place) bool { return p.SE.Defined })
}

func (b *board) addAdjustedIntervals(dealings []*batches) {
	for i := range b.places {
		if !b.hasIntervals[i] {
			continue
		}
		var spreads stat.Spreads
		for d, dealt := range dealings {
			if spread, applies := b.spread(dealt, dealt.terms[i], dealt.effective[i]); d == 0 || (applies && dealt.used[i] > 1) {
				spreads = append(spreads, spread)
			}
		}
		p := &b.places[i]
		below, above, widest := spreads.Margins()
		p.AdjustedInterval = interval(p.Adjusted.Value-below, p.Adjusted.Value+max(above, b.rarities[i].rise))
		if !b.release.IsPast() {
			p.RankingDecidedBy = widest.Dependence
		}
	}
}

// isMeasured reports whether resampling shows how far a group's score may be off.
func (b *board) isMeasured(i int) bool { return b.places[i].SE.Defined && !b.rarities[i].hasTooFew }

func (b *board) hasMeasuredRatio(i int) bool {
	return b.isMeasured(i) && !b.rarities[i].hasTooFewForRatio
}
