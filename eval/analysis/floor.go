package analysis

import (
	"math"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// maxFloorLabels is the most labels that a question may have and still add to the floor. The work grows with their square.
const maxFloorLabels = 20

// floor returns the standard error that the forecasts imply if neither side is better. Where
// surprises are rare, nothing shows that a cluster's would not all come together, so it takes them to.
func (a *analyser) floor(p *pairing, effectiveClusters float64) float64 {
	weights := table.WeightsOf(a.rows, p.differences)
	var apart, together float64
	k := 0
	for cluster := range table.ByCluster(a.clusters, p.differences) {
		deviations := 0.0
		for onQuestion := range table.Runs(cluster, table.SameQuestion) {
			variance := a.nullVariance(p, k, k+len(onQuestion)) * weights.At(k) * weights.At(k)
			apart += variance
			deviations += math.Sqrt(variance)
			k += len(onQuestion)
		}
		together += deviations * deviations
	}
	variance := apart
	if together > apart && !a.release.IsPast() && areRare(a.shareOfSurprises(p), effectiveClusters) {
		variance = together
	}
	return math.Sqrt(variance) / table.TotalWeight(len(p.differences), weights)
}

// shareOfSurprises returns the share of the pairs in which either side was surprised.
func (a *analyser) shareOfSurprises(p *pairing) float64 {
	uniform, surprises := a.uniform(), 0
	for k, d := range p.differences {
		table.Count(&surprises, max(p.a.cells[p.inA[k]].Value, p.b.cells[p.inB[k]].Value) > uniform[d.Question])
	}
	return float64(surprises) / float64(len(p.differences))
}

// nullVariance returns the variance of the sum of one question's differences, which are the pairs from one place up to another.
func (a *analyser) nullVariance(p *pairing, from, to int) float64 {
	gap := func(inA, inB []table.Cell) (sum float64) {
		for k := from; k < to; k++ {
			if x, y := inA[p.inA[k]].Value, inB[p.inB[k]].Value; x != y { // Two infinite losses have no gap.
				sum += x - y
			}
		}
		return sum
	}
	switch kind := a.rows.Ledger.Type(p.differences[from].Question); {
	case kind == record.Binary: // With two answers the mixture drops out, and the variance is −d₀d₁.
		if product := gap(p.a.ifYes(), p.b.ifYes()) * gap(p.a.ifNo(), p.b.ifNo()); product < 0 {
			return -product
		}
	case kind == record.Categorical && !a.release.IsPast():
		var gaps, chancesA, chancesB [maxFloorLabels]float64
		ownA, ownB := p.a.byLabel(), p.b.byLabel()
		for label := range min(len(ownA), len(ownB)) {
			gaps[label] = gap(ownA[label].losses, ownB[label].losses)
			for k := from; k < to; k++ {
				chancesA[label] += ownA[label].chances[p.inA[k]].Value
				chancesB[label] += ownB[label].chances[p.inB[k]].Value
			}
		}
		return stat.NullVariance(gaps[:], chancesA[:], chancesB[:])
	}
	return 0
}

// cellsIf returns the cells as they would be if every binary question had had
// one answer. Those on other questions are zero.
func (g *comparedGroup) cellsIf(answer record.Answer) []table.Cell {
	t := g.Table
	return t.Cells(t.Rescore(g.Group, func(i int32) float64 {
		row := &t.Rows[i]
		if t.Ledger.Type(row.Question) != record.Binary {
			return 0
		}
		return t.LossIf(row, answer)
	}))
}

// labelCells holds a side's probabilities of one label of each question, and its losses if that were the answer.
type labelCells struct{ chances, losses []table.Cell }

// findLabelCells returns the cells for the questions' first labels, then for their second, and so on.
func (g *comparedGroup) findLabelCells() (all []labelCells) {
	t := g.Table
	q := ledger.Question{Index: -1}
	for place := range maxFloorLabels {
		isUsed := false
		// ofLabel gives zero on a question that has no label in this place.
		ofLabel := func(value func(record.Distribution, string) float64) func(int32) float64 {
			return func(i int32) float64 {
				if row := &t.Rows[i]; q.Index != row.Question {
					t.Ledger.Read(row.Question, &q)
				}
				output, isDistribution := t.Output(&t.Rows[i]).(record.Distribution)
				if labels := q.Fields.Labels; isDistribution && place < len(labels) && len(labels) <= maxFloorLabels {
					isUsed = true
					return value(output, labels[place])
				}
				return 0
			}
		}
		chances := g.Group.Revalue(ofLabel(func(d record.Distribution, label string) float64 { return d[label] }))
		if !isUsed {
			break
		}
		losses := t.Rescore(g.Group, ofLabel(func(d record.Distribution, label string) float64 {
			return t.Rule.Score(&q.Fields, d, record.Labels{label})
		}))
		all = append(all, labelCells{t.Cells(chances), t.Cells(losses)})
	}
	return all
}
