package analysis

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/superseded"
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

// cellsByQuestion returns the groups' cells on each question, in order of issue.
func (b *board) cellsByQuestion() table.View {
	cells := map[*table.Group][]table.Cell{}
	for _, g := range b.table.Groups {
		cells[g] = b.table.Cells(g.Points)
	}
	byQuestion := b.table.ByQuestion(func(g *table.Group) iter.Seq[table.Cell] { return slices.Values(cells[g]) })
	for _, question := range byQuestion.Questions {
		slices.SortStableFunc(byQuestion.On(question), func(x, y table.Answer) int { return x.Issued.Compare(y.Issued) })
	}
	return byQuestion
}

// overlaps returns each group's, in order of batch. With no batches, all are in one.
func (b *board) overlaps(byQuestion table.View, batches *batches) [][]overlapMember {
	var all []*overlap
	known := map[string]*overlap{}
	var key []byte
	for _, question := range byQuestion.Questions {
		answers := byQuestion.On(question)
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

// meetings holds what one group shares with each other. It is cleared and used
// again, so that a group costs no more than those that it has met.
type meetings struct {
	with []sharedLosses // by group
	met  []int32        // in order
}

// gather replaces the meetings with those in one group's overlaps.
func (m *meetings) gather(overlaps []overlapMember) {
	for _, j := range m.met {
		m.with[j] = sharedLosses{}
	}
	m.met = m.met[:0]
	for _, o := range overlaps {
		for k, j := range o.groups {
			shared := &m.with[j]
			shared.own += o.losses[o.place]
			shared.theirs += o.losses[k]
			if shared.batches == 0 {
				m.met = append(m.met, j)
			}
			if shared.batches == 0 || shared.lastBatch != o.batch {
				shared.batches++
				shared.lastBatch = o.batch
			}
		}
	}
	m.sort()
}

// sort fixes the order of the sums. If many have been met, listing them again is quicker than sorting.
func (m *meetings) sort() {
	const many = 32
	if many*len(m.met) < len(m.with) {
		slices.Sort(m.met)
		return
	}
	m.met = m.met[:0]
	for j := range m.with {
		if m.with[j].batches > 0 {
			m.met = append(m.met, int32(j))
		}
	}
}

// maxPairs bounds the work of relative skill on a board of over [maxResampled]
// groups, unless the spec asks for all pairs. It is about half a second's.
const maxPairs = 20_000_000

// countPairs returns how often one group's loss is set against another's.
func countPairs(overlaps [][]overlapMember) (pairs int64) {
	for _, own := range overlaps {
		for _, o := range own {
			pairs += int64(len(o.groups))
		}
	}
	return pairs
}

// addRelativeSkill gives each place its relative skill, and its interval if there are dealings.
// It also notes whom each group beats, which it does even where losses have no ratios.
func (b *board) addRelativeSkill(ctx context.Context, dealings []*batches) error {
	cells := b.cellsByQuestion()
	overlaps := make([][][]overlapMember, max(len(dealings), 1)) // by dealing, and then by group
	err := parallel.Each(ctx, len(overlaps), func(d int) {
		if dealings == nil {
			overlaps[d] = b.overlaps(cells, nil)
		} else {
			overlaps[d] = b.overlaps(cells, dealings[d])
		}
	})
	isBounded := !b.spec.AllPairs && b.release != superseded.First && len(b.places) > maxResampled
	if err != nil || (isBounded && countPairs(overlaps[0]) > maxPairs) {
		b.withholdRelativeSkill()
		return err
	}
	b.beats = make([][]int32, len(b.places))
	spare := sync.Pool{New: func() any { return &meetings{with: make([]sharedLosses, len(b.places))} }}
	return parallel.Each(ctx, len(b.places), func(i int) {
		whole, _ := spare.Get().(*meetings)
		defer spare.Put(whole)
		whole.gather(overlaps[0][i])
		if dealings != nil && !b.byRelative {
			b.beats[i] = whole.beaten()
		}
		p := &b.places[i]
		switch {
		case b.losses().signed() && b.release != superseded.First:
		case !b.release.IsPast() && whole.dropExtremes(int32(i)):
			p.Relative = eval.FigureOf(whole.with[i].own)
		default:
			p.Relative = whole.relativeSkill()
			if dealings != nil && p.Relative.Defined && b.hasIntervals[i] && b.hasMeasuredRatio(i) {
				b.addRelativeInterval(i, whole, overlaps, dealings)
			}
		}
	})
}

// beaten returns, in order, the groups whose loss is the greater on what is shared.
func (m *meetings) beaten() (groups []int32) {
	for _, j := range m.met {
		if m.with[j].own < m.with[j].theirs {
			groups = append(groups, j)
		}
	}
	return groups
}

func (b *board) withholdRelativeSkill() {
	message := fmt.Sprintf("relative skill is withheld past %d million pairs of scores", maxPairs/1_000_000)
	if b.table.HasUnits() {
		message += ", and so are the ranks that go by it"
	}
	b.warnAll(Warning{TooManyPairs, message + ": " + askForAllPairs})
}

// warnOfExtremeSkill names each group that is so far behind that it distorts the relative skill of all the others.
func (b *board) warnOfExtremeSkill() {
	const extreme = 1000
	if !b.byRelative || b.release.IsPast() {
		return
	}
	for i := range b.places {
		if p := &b.places[i]; p.Relative.Value > extreme && !math.IsInf(p.Relative.Value, 1) {
			(*warnings)(&p.Warnings).add(HeavyTail, "some scores are so extreme that they distort the relative skill and the rank of every other forecaster: "+
				"leave this one out, or use a rule on the log scale")
		}
	}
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

// dropExtremes forgets the meetings in which either loss is zero or infinite, since
// such a ratio would decide the mean of them all. It reports whether a group's own
// loss is so on all that it answered, which is then its relative skill too.
func (m *meetings) dropExtremes(self int32) bool {
	isExtreme := func(loss float64) bool { return loss == 0 || math.IsInf(loss, 1) }
	m.met = slices.DeleteFunc(m.met, func(j int32) bool {
		drops := j != self && (isExtreme(m.with[j].own) || isExtreme(m.with[j].theirs))
		if drops {
			m.with[j] = sharedLosses{}
		}
		return drops
	})
	return len(m.met) > 0 && isExtreme(m.with[self].own)
}

// relativeSkill is undefined if a ratio has a loss of zero or infinity in it.
func (m *meetings) relativeSkill() eval.Figure {
	logs := 0.0
	for _, j := range m.met {
		if shared := m.with[j]; shared.own != shared.theirs {
			logs += math.Log(shared.own / shared.theirs)
		}
	}
	if math.IsInf(logs, 0) {
		return eval.Figure{}
	}
	return eval.FigureOf(math.Exp(logs / float64(len(m.met))))
}
