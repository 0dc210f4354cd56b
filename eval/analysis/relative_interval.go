package analysis

import (
	"math"

	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// addRelativeInterval takes the jackknife of the logarithm. The interval is withheld
// unless nine in ten of the ratios are with groups whose errors resampling can show.
//
// A thin ratio, which is one on a few clusters, hardly moves when one is left out,
// however wrong it is. So it is taken to vary by cluster as much as the others do.
func (b *board) addRelativeInterval(i int, all *meetings, overlaps [][][]overlapMember, dealings []*batches) {
	unmeasured := 0
	for _, j := range all.met {
		if all.with[j].batches < minClusters {
			table.Count(&unmeasured, b.release.IsPast())
		} else {
			table.Count(&unmeasured, !b.hasMeasuredRatio(int(j)))
		}
	}
	if 10*unmeasured > len(all.met) {
		return
	}
	var spreads stat.Spreads
	for d, dealt := range dealings {
		terms, squares := all.terms(overlaps[d][i])
		spread, applies := b.spread(dealt, terms, dealt.effective[i])
		if d == 0 && !b.release.IsPast() {
			spread.SE = math.Hypot(spread.SE, all.thinError(int32(i), squares)/float64(len(all.met)))
			if b.byRelative && spread.SE > fitRounding { // Losses with units can differ so much in size that a few clusters decide.
				spread.Effective = min(spread.Effective, stat.EffectiveForVariance(terms))
			}
		}
		if applies || d == 0 {
			spreads = append(spreads, spread)
		}
	}
	p := &b.places[i]
	below, above, widest := spreads.Margins()
	p.RelativeInterval = interval(p.Relative.Value*math.Exp(-below), p.Relative.Value*math.Exp(above))
	if !b.isAdjusted && p.RelativeInterval.given() {
		p.RankingDecidedBy = widest.Dependence
	}
}

// terms returns how much each batch adds to the logarithm of a group's relative skill.
// Squares holds, for each other group, the sum of the squares of their own ratio's terms.
func (m *meetings) terms(overlaps []overlapMember) (terms, squares []float64) {
	squares = make([]float64, len(m.with))
	inBatch := meetings{with: make([]sharedLosses, len(m.with))}
	for batch := range table.Runs(overlaps, func(x, y overlapMember) bool { return x.batch == y.batch }) {
		inBatch.gather(batch)
		sum := 0.0
		for _, j := range inBatch.met {
			if part, whole := inBatch.with[j], m.with[j]; part.own < whole.own && part.theirs < whole.theirs {
				term := logWithout(part.theirs/whole.theirs) - logWithout(part.own/whole.own)
				sum += term
				squares[j] += term * term
			}
		}
		terms = append(terms, sum/float64(len(m.met)))
	}
	return terms, squares
}

// thinError returns the standard error of the sum of the thin ratios' logarithms,
// if they all err together. It is NaN if there is no other ratio to go by.
func (m *meetings) thinError(self int32, squares []float64) float64 {
	var variance stat.Total // of a ratio on one cluster
	thin := 0.0
	for _, j := range m.met {
		if batches := float64(m.with[j].batches); batches < minClusters {
			thin += 1 / math.Sqrt(batches)
		} else if j != self {
			variance.Add(squares[j]*batches, 1)
		}
	}
	if variance.Weight > 0 && thin == 0 {
		return 0
	}
	return thin * math.Sqrt(variance.Mean())
}

// logWithout returns ln(1 − share). It runs for every batch and pair of groups,
// so for a small share it takes an approximation that is good to one part in 10⁵.
func logWithout(share float64) float64 {
	if share < 0.01 {
		return -share / (1 - share/2)
	}
	return math.Log1p(-share)
}
