package analysis

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// An overlap is all the cells of one batch that exactly the same groups have
// scored. Where everyone answers everything, a batch has one however large it is.
type overlap struct {
	batch  int32
	groups []int32
	losses []float64 // each group's sum
}

// An overlapMember is one group's place in an overlap.
type overlapMember struct {
	*overlap
	place int
}

// overlaps returns each group's, in order of batch. With no batches, all are in one.
func (b *board) overlaps(batches *batches) [][]overlapMember {
	cells := map[*table.Group][]table.Cell{}
	for _, g := range b.table.Groups {
		cells[g] = b.table.Cells(g.Points)
	}
	byQuestion := b.table.ByQuestion(func(g *table.Group) iter.Seq[table.Cell] { return slices.Values(cells[g]) })
	var all []*overlap
	known := map[string]*overlap{}
	var key []byte
	for _, question := range byQuestion.Questions {
		answers := byQuestion.On(question)
		slices.SortStableFunc(answers, func(x, y table.Answer) int { return x.Issued.Compare(y.Issued) })
		batch := batches.of(question)
		for together := range table.Runs(answers, func(x, y table.Answer) bool { return x.Issued == y.Issued }) {
			key = binary.AppendUvarint(key[:0], uint64(batch))
			for _, a := range together {
				key = binary.AppendUvarint(key, uint64(a.Group))
			}
			o := known[string(key)]
			if o == nil {
				o = &overlap{batch: batch, groups: make([]int32, len(together)), losses: make([]float64, len(together))}
				known[string(key)] = o
				all = append(all, o)
			}
			for k, a := range together {
				o.groups[k] = a.Group
				o.losses[k] += b.weight(question) * a.Value
			}
		}
	}
	slices.SortStableFunc(all, func(x, y *overlap) int { return cmp.Compare(x.batch, y.batch) })
	byGroup := make([][]overlapMember, len(b.places))
	for _, o := range all {
		for place, i := range o.groups {
			byGroup[i] = append(byGroup[i], overlapMember{o, place})
		}
	}
	return byGroup
}

// sharedLosses holds two groups' total losses on what they share.
type sharedLosses struct {
	own, theirs        float64
	batches, lastBatch int32
}

// addShared adds one group's overlaps to what it shares with each group.
func addShared(with []sharedLosses, overlaps []overlapMember) {
	for _, m := range overlaps {
		for k, j := range m.groups {
			shared := &with[j]
			shared.own += m.losses[m.place]
			shared.theirs += m.losses[k]
			if shared.batches == 0 || shared.lastBatch != m.batch {
				shared.batches++
				shared.lastBatch = m.batch
			}
		}
	}
}

// addRelativeSkill gives each place its relative skill, and its interval if there are batches.
func (b *board) addRelativeSkill(ctx context.Context, batches *batches) error {
	overlaps := b.overlaps(batches)
	return table.Each(ctx, len(b.places), func(i int) {
		with := make([]sharedLosses, len(b.places))
		addShared(with, overlaps[i])
		b.places[i].Relative = relativeSkill(with)
		if batches != nil && b.places[i].Relative.Defined && b.places[i].AdjustedInterval.given() && b.hasMeasuredRatio(i) {
			b.places[i].RelativeInterval = b.relativeInterval(i, with, overlaps[i], batches)
		}
	})
}

// scaleRelativeSkill divides by the baseline's, among the groups that have its tags and its league.
func (b *board) scaleRelativeSkill() {
	baselines := map[string]*Place{}
	for i := range b.places {
		if p := &b.places[i]; p.Forecaster == string(b.spec.Baseline) && p.Relative.Defined {
			baselines[p.Tag] = p
		}
	}
	for i := range b.places {
		p := &b.places[i]
		if baseline := baselines[p.Tag]; baseline != nil && baseline.League == p.League && p.Relative.Defined {
			p.ScaledRelative = ratio(p.Relative.Value, baseline.Relative.Value)
		}
	}
}

// relativeSkill is undefined if a ratio has a loss of zero or infinity in it.
func relativeSkill(with []sharedLosses) eval.Figure {
	logs, met := 0.0, 0
	for _, shared := range with {
		table.Count(&met, shared.batches > 0)
		if shared.own != shared.theirs {
			logs += math.Log(shared.own / shared.theirs)
		}
	}
	if math.IsInf(logs, 0) {
		return eval.Figure{}
	}
	return eval.FigureOf(math.Exp(logs / float64(met)))
}

// relativeInterval is the jackknife of the logarithm. A ratio on a few clusters
// hardly moves when one is left out, however wrong it is, so the interval is
// withheld unless nine in ten of the ratios rest on enough of them.
func (b *board) relativeInterval(i int, with []sharedLosses, overlaps []overlapMember, batches *batches) Interval {
	met, thin := 0, 0
	for j, shared := range with {
		table.Count(&met, shared.batches > 0)
		table.Count(&thin, shared.batches > 0 && (shared.batches < minClusters || !b.hasMeasuredRatio(j)))
	}
	if 10*thin > met {
		return Interval{}
	}
	var shifts []float64
	inBatch := make([]sharedLosses, len(with))
	for batch := range table.Runs(overlaps, func(x, y overlapMember) bool { return x.batch == y.batch }) {
		clear(inBatch)
		addShared(inBatch, batch)
		shift := 0.0
		for j, part := range inBatch {
			if whole := with[j]; part.batches > 0 && part.own < whole.own && part.theirs < whole.theirs {
				shift += logWithout(part.own/whole.own) - logWithout(part.theirs/whole.theirs)
			}
		}
		shifts = append(shifts, shift/float64(met))
	}
	margin := batches.margin(i, shifts, alpha)
	relative := b.places[i].Relative.Value
	return interval(relative*math.Exp(-margin), relative*math.Exp(margin))
}

// logWithout returns ln(1 − share). It runs for every batch and pair of groups,
// so for a small share it takes an approximation that is good to one part in 10⁵.
func logWithout(share float64) float64 {
	if share < 0.01 {
		return -share / (1 - share/2)
	}
	return math.Log1p(-share)
}
