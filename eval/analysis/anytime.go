package analysis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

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
		issued := earlier(p.a.table.Rows[d.Row].Issued, p.b.table.Rows[p.b.cells[p.inB[k]].Row].Issued)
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

// anytime returns the anytime-valid interval of the steps' mean.
func (a *analyser) anytime(steps []step, level float64, w *warnings) Interval {
	if a.rows.Weighted() {
		w.add(Unweighted, "the anytime-valid interval is withheld: it cannot follow weights")
		return Interval{}
	}
	losses := a.losses()
	return sequenceInterval(steps, losses.greatest-losses.least, level, w)
}

// sequenceInterval takes differences that are at most bound from zero.
func sequenceInterval(steps []step, bound, level float64, w *warnings) Interval {
	if math.IsInf(bound, 1) {
		w.add(Sequence, "the anytime-valid interval is withheld: it needs a rule whose loss is bounded")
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
	mean, margin := confidenceSequence(differences, level)
	return interval(max(mean-margin, -1)*bound, min(mean+margin, 1)*bound)
}

// confidenceSequence returns the empirical Bernstein interval of Choe and
// Ramdas, "Comparing Sequential Forecasters", for differences in [−1, 1].
func confidenceSequence(differences []float64, level float64) (mean, margin float64) {
	var sum, variance float64
	for i, d := range differences {
		variance += (d - mean) * (d - mean)
		sum += d
		mean = sum / float64(i+1)
	}
	const c = 2
	l := math.Log(1 / alpha)
	rho := 10 / (2*l + math.Log1p(2*l))
	r := rho / (c * c)
	a := (max(variance, 1) + rho) / (c * c)
	crosses := func(s float64) bool {
		z := a + s/c
		return r*math.Log(r)-logLowerGamma(r, r)+logLowerGamma(a, z)-a*math.Log(z)+z-r >= math.Log(2/level)
	}
	low, high := 0.0, 1.0
	for !crosses(high) && !math.IsInf(high, 1) {
		low, high = high, 2*high
	}
	for range 60 {
		if middle := (low + high) / 2; crosses(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return mean, high / float64(len(differences))
}

func logLowerGamma(a, z float64) float64 {
	logGamma, _ := math.Lgamma(a)
	return logGamma + math.Log(mathext.GammaIncReg(a, z))
}
