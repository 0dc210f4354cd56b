package analysis

import (
	"fmt"
	"maps"
	"math"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// bounds returns the least and the greatest mean difference that the missing losses allow.
func bounds(a, b *comparedGroup, pairs int, losses lossRange) Interval {
	neither := maps.Clone(a.attempts().unanswered)
	maps.Copy(neither, b.attempts().unanswered)
	var known exact.Sum
	for _, c := range a.cells {
		known.Add(c.Value)
		delete(neither, c.Question)
	}
	for _, c := range b.cells {
		known.Add(-c.Value)
		delete(neither, c.Question)
	}
	n := len(a.cells) + len(b.cells) - pairs + len(neither)
	missing := func(side *comparedGroup, loss float64) float64 {
		if len(side.cells) == n {
			return 0 // This holds even if the loss is infinite.
		}
		return float64(n-len(side.cells)) * loss
	}
	low := known.Total() + missing(a, losses.least) - missing(b, losses.greatest)
	high := known.Total() + missing(a, losses.greatest) - missing(b, losses.least)
	return interval(low/float64(n), high/float64(n))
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
	if skipped == 0 || !bounds(t.a, t.b, t.N, a.losses()).holds(0) {
		return nil
	}
	lead := math.Abs(t.Mean) * float64(t.N)
	return []Finding{{MissingMatter, fmt.Sprintf(
		"%s skipped %s that %s answered, with a mean loss of %.3g; it would lose its lead had its own loss on them been worse than that by %.3g",
		winner.name, plural(skipped, "question"), loser.name, theirs.Mean(), lead/float64(theirs.Len()))}}
}
