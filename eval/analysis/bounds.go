package analysis

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/table"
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

// missingFinding is raised if the winner skipped questions that the loser
// answered, and the bounds span zero.
func (a *analyser) missingFinding(t *test) []Finding {
	if t.better == "" {
		return nil
	}
	winner, loser := t.a, t.b
	if t.better == t.b.name {
		winner, loser = t.b, t.a
	}
	answered := make([]bool, a.rows.Ledger.Len())
	for _, c := range winner.cells {
		answered[c.Question] = true
	}
	var theirs exact.Sum
	skipped := 0
	for cells := range table.Runs(loser.cells, func(x, y table.Cell) bool { return x.Question == y.Question }) {
		if answered[cells[0].Question] {
			continue
		}
		skipped++
		for _, c := range cells {
			theirs.Add(c.Value)
		}
	}
	if skipped == 0 || !a.bounds(a.pair(t.a, t.b), a.losses()).holds(0) {
		return nil
	}
	if a.rows.Weighted() {
		return []Finding{{MissingMatter, fmt.Sprintf("%s skipped %s that %s answered, on which it could have lost its lead",
			winner.name, plural(skipped, "question"), loser.name)}}
	}
	lead := math.Abs(t.Mean) * float64(t.N)
	return []Finding{{MissingMatter, fmt.Sprintf(
		"%s skipped %s that %s answered, with a mean loss of %.3g; it would lose its lead had its own loss on them been worse than that by %.3g",
		winner.name, plural(skipped, "question"), loser.name, theirs.Mean(), lead/float64(theirs.Len()))}}
}
