package analysis

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// On rare events a mean loss hangs on the few surprises, and a sample that has
// had too few of them shows neither their rate nor the spread that they cause.
// Surprises are rare under this share of the losses, and this number of clusters' worth.
const (
	rareShare = 0.1
	rareCount = 30
	// Under this number, resampling the clusters shows nothing of them.
	tooFewCount = 4
	// Under this number, a ratio of two losses is too far from linear in them.
	tooFewForRatioCount = 15
)

func areRare(share, effectiveClusters float64) bool {
	return share < rareShare && share*effectiveClusters < rareCount
}

// A rarity says how much a group's mean loss hangs on surprises that have not
// come yet. A surprise is a loss above that of a uniform forecast. It is the zero
// value unless they are rare.
type rarity struct {
	rise                         float64 // of the mean, if they came at the top of their Wilson interval
	hasTooFew, hasTooFewForRatio bool
}

func (a *analyser) rarityOf(t *table.Table, g *table.Group, e estimate) rarity {
	uniform := a.uniform()
	surprises, others := 0, 0
	for _, p := range g.Points {
		table.Count(&surprises, p.Value > uniform[p.Question])
		table.Count(&others, p.Value <= uniform[p.Question])
	}
	share := float64(surprises) / float64(e.N)
	if !e.se.Defined || others == 0 || !areRare(share, e.Effective) {
		return rarity{}
	}
	var q ledger.Question
	worst := t.Rescore(g, func(i int32) float64 {
		row := &t.Rows[i]
		t.Ledger.Read(row.Question, &q)
		output := t.Output(row)
		answer := leastExpected(output, &q.Fields)
		if answer == nil {
			return row.Loss
		}
		return t.Rule.Score(&q.Fields, output, answer)
	})
	cost := 0.0
	for i, p := range g.Points {
		if p.Value <= uniform[p.Question] && worst[i].Value > p.Value {
			cost += (worst[i].Value - p.Value) / float64(others)
		}
	}
	_, highestShare := stat.Wilson(share, e.Effective)
	return rarity{
		rise:              cost * (highestShare - share),
		hasTooFew:         cost > 0 && share*e.Effective < tooFewCount-1e-9,
		hasTooFewForRatio: cost > 0 && share*e.Effective < tooFewForRatioCount-1e-9,
	}
}

// leastExpected returns the answer to which an output gives the least
// probability, or nil if it gives none.
func leastExpected(output record.Output, q *record.Question) record.Answer {
	switch output := output.(type) {
	case record.Probability:
		if output < 0.5 {
			return record.Yes
		}
		return record.No
	case record.Distribution:
		return record.Labels{slices.MinFunc(q.Labels, func(a, b string) int { return cmp.Compare(output[a], output[b]) })}
	}
	return nil
}
