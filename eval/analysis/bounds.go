package analysis

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/internal/words"
)

// bounds returns the least and the greatest mean difference that the missing losses allow.
func (a *analyser) bounds(p *pairing, losses lossRange) Interval {
	lows, highs := slices.Clone(p.differences), slices.Clone(p.differences)
	add := func(question int32, x, y lossRange) {
		lows = append(lows, table.Point{Question: question, Value: x.least - y.greatest})
		highs = append(highs, table.Point{Question: question, Value: x.greatest - y.least})
	}
	neither := maps.Clone(p.a.attempts().unanswered)
	maps.Copy(neither, p.b.attempts().unanswered)
	for i, c := range p.a.cells {
		delete(neither, c.Question)
		if _, isPaired := slices.BinarySearch(p.inA, int32(i)); !isPaired {
			add(c.Question, lossRange{c.Value, c.Value}, losses)
		}
	}
	for i, c := range p.b.cells {
		delete(neither, c.Question)
		if _, isPaired := slices.BinarySearch(p.inB, int32(i)); !isPaired {
			add(c.Question, losses, lossRange{c.Value, c.Value})
		}
	}
	for _, question := range slices.Sorted(maps.Keys(neither)) {
		add(question, losses, losses)
	}
	return interval(a.mean(lows), a.mean(highs))
}

// doubtMissing asks whether the losses that either side lacks could cost the winner its lead.
// Under an unbounded rule any could, so there they are taken to be within those that were seen.
func (a *analyser) doubtMissing(t *test) {
	winner, loser := t.winnerAndLoser()
	skipped, unopposed := a.questionsLacked(winner, loser), a.questionsLacked(loser, winner)
	losses := a.losses()
	if a.release.IsPast() {
		unopposed = 0
	} else if losses.unbounded() {
		losses = seenLosses(t.a, t.b)
	}
	bounds := a.bounds(a.pair(t.a, t.b), losses)
	if bounds[0] != bounds[1] {
		t.extremes = append(t.extremes, missingAlternative(t, bounds))
	}
	if t.hasWinner() && skipped+unopposed > 0 && bounds.holds(0) {
		t.find(MissingMatter, "%s; with the missing scores anywhere from %s to %s, %s could have lost the lead that it has on their shared questions",
			describeGaps(winner.Name, loser.Name, skipped, unopposed), inSentence(losses.least), inSentence(losses.greatest), winner.Name)
	}
}

// questionsLacked counts those on which the other side has a loss, and this one has none.
func (a *analyser) questionsLacked(own, other *comparedGroup) (n int) {
	next := 0
	for cells := range table.Runs(other.cells, func(x, y table.Cell) bool { return x.Question == y.Question }) {
		for next < len(own.cells) && a.clusters.Compare(own.cells[next].Question, cells[0].Question) < 0 {
			next++
		}
		table.Count(&n, next == len(own.cells) || own.cells[next].Question != cells[0].Question)
	}
	return n
}

func seenLosses(sides ...*comparedGroup) lossRange {
	seen := lossRange{math.Inf(1), math.Inf(-1)}
	for _, side := range sides {
		for _, c := range side.cells {
			seen = lossRange{min(seen.least, c.Value), max(seen.greatest, c.Value)}
		}
	}
	return seen
}

func describeGaps(winner, loser string, skipped, unopposed int) string {
	var gaps []string
	if skipped > 0 {
		gaps = append(gaps, fmt.Sprintf("%s skipped %s that %s answered", winner, words.Plural(skipped, "question"), loser))
	}
	if unopposed > 0 {
		gaps = append(gaps, fmt.Sprintf("%s has no forecast on %s that %s answered", loser, words.Plural(unopposed, "question"), winner))
	}
	return strings.Join(gaps, ", and ")
}

// missingAlternative has the bounds as its interval, and no test.
func missingAlternative(t *test, bounds Interval) Alternative {
	alt := Alternative{Code: "missing_bounds", Name: "every missing score at its best or worst", N: len(t.a.cells) + len(t.b.cells) - t.N, Interval: bounds}
	keepsLead := bounds.given() && !bounds.holds(0) && (bounds[0].Value > 0) == (t.Mean > 0)
	if keepsLead {
		alt.Better = t.better
	}
	alt.ChangesVerdict = alt.Better != t.better
	return alt
}
