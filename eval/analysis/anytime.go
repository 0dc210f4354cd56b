package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A step is one difference in a sequence. A time is zero if any behind it is unknown.
type step struct {
	difference float64
	issued     record.Time // of the earliest forecast behind it
	known      record.Time // of the latest outcome
	row        int32       // which breaks ties
}

func (a *analyser) stepsByPair(p *pairing) []step {
	steps := make([]step, len(p.differences))
	for k, d := range p.differences {
		issued := earlier(p.a.Table.Rows[d.Row].Issued, p.b.Table.Rows[p.b.cells[p.inB[k]].Row].Issued)
		steps[k] = step{difference: d.Value, issued: issued, known: a.rows.Ledger.KnownAt(d.Question), row: d.Row}
	}
	return steps
}

// stepsByCluster gives each cluster one step, since its pairs are no sequence.
func (a *analyser) stepsByCluster(p *pairing) []step {
	pairs := a.stepsByPair(p)
	var steps []step
	for cluster := range table.ByCluster(a.clusters, p.differences) {
		whole := pairs[0]
		for _, next := range pairs[1:len(cluster)] {
			whole.difference += next.difference
			whole.issued = earlier(whole.issued, next.issued)
			whole.known = later(whole.known, next.known)
		}
		whole.difference /= float64(len(cluster))
		steps = append(steps, whole)
		pairs = pairs[len(cluster):]
	}
	return steps
}

// earlier and later are unknown if either time is.
func earlier(a, b record.Time) record.Time {
	if b.Compare(a) < 0 {
		return b
	}
	return a
}

func later(a, b record.Time) record.Time {
	if b.IsZero() || (!a.IsZero() && b.Compare(a) > 0) {
		return b
	}
	return a
}

// anytime returns the anytime-valid interval of a pairing's mean. It assumes
// that errors do not persist, so it is at least as wide as an estimate's that allows for that.
func (a *analyser) anytime(p *pairing, e estimate, level float64, w *warnings) Interval {
	if a.rows.Weighted() {
		w.add(Unweighted, "there is no anytime-valid interval, because it cannot take weights")
		return Interval{}
	}
	losses := a.losses()
	always := sequenceInterval(a.stepsByCluster(p), losses.greatest-losses.least, level, w)
	for _, spread := range e.Spreads[1:] {
		if spread.Dependence != ByFloor {
			below, above := spread.Margins(spread.Critical(level))
			always = always.widen(losses.clipDifference(interval(e.Mean-below, e.Mean+above)))
		}
	}
	return always
}

// sequenceInterval takes differences that are at most bound from zero.
func sequenceInterval(steps []step, bound, level float64, w *warnings) Interval {
	if math.IsInf(bound, 1) {
		w.add(Sequence, "there is no anytime-valid interval: it needs a rule whose scores are bounded")
		return Interval{}
	}
	slices.SortFunc(steps, func(a, b step) int {
		return cmp.Or(a.known.Compare(b.known), a.issued.Compare(b.issued), cmp.Compare(a.row, b.row))
	})
	differences := make([]float64, len(steps))
	untimed, overlapping := 0, 0
	for i, s := range steps {
		differences[i] = s.difference / bound
		if s.issued.IsZero() || s.known.IsZero() {
			untimed++
		} else if i > 0 && s.issued.Latest().Before(steps[i-1].known.Earliest()) {
			overlapping++
		}
	}
	const assumption = "the anytime-valid interval assumes that each cluster's outcomes are known before the next is forecast: "
	if overlapping > 0 {
		w.add(Sequence, assumption+"%d of %d were forecast sooner", overlapping, len(steps))
	} else if untimed > 0 {
		w.add(Sequence, assumption+"%d of %d lack the times to tell", untimed, len(steps))
	}
	mean, margin := stat.ConfidenceSequence(differences, level)
	return interval(max(mean-margin, -1)*bound, min(mean+margin, 1)*bound)
}
