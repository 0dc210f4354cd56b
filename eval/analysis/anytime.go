package analysis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/scorebook/scorebook/store/record"
)

// anytime returns the anytime-valid interval of the mean of pairs: differences,
// each dated by the earlier of its two forecasts.
func (t *table) anytime(pairs []timedPoint, w *warnings) Interval {
	bound := t.maxLoss()
	if math.IsInf(bound, 1) {
		w.add(Sequence, "the anytime-valid interval is withheld: it needs a rule whose loss is bounded")
		return Interval{}
	}
	known := func(p timedPoint) record.Time { return t.questions[p.question].outcome.KnownAt }
	slices.SortFunc(pairs, func(a, b timedPoint) int {
		return cmp.Or(known(a).Compare(known(b)), a.at.Compare(b.at), cmp.Compare(a.row, b.row))
	})
	differences, untimed, overlapping := make([]float64, len(pairs)), 0, 0
	for i, p := range pairs {
		differences[i] = p.loss / bound
		if p.at.IsZero() || known(p).IsZero() {
			untimed++
		} else {
			count(&overlapping, i > 0 && p.at.Latest().Before(known(pairs[i-1]).Earliest()))
		}
	}
	const assumption = "the anytime-valid interval assumes that each outcome is known before the next forecast is made: "
	if overlapping > 0 {
		w.add(Sequence, assumption+"%d of %d pairs were issued sooner", overlapping, len(pairs))
	} else if untimed > 0 {
		w.add(Sequence, assumption+"%d of %d pairs lack the times to tell", untimed, len(pairs))
	}
	mean, margin := confidenceSequence(differences)
	return interval(max(mean-margin, -1)*bound, min(mean+margin, 1)*bound)
}

func (t *table) maxLoss() float64 { return cmp.Or(t.report.Spec.Rule.Max, math.Inf(1)) }

// confidenceSequence returns the empirical Bernstein interval of Choe and
// Ramdas, "Comparing Sequential Forecasters", for differences in [−1, 1].
func confidenceSequence(differences []float64) (mean, margin float64) {
	var sum, variance float64
	for i, d := range differences {
		variance += (d - mean) * (d - mean)
		sum += d
		mean = sum / float64(i+1)
	}
	const c = 2
	l := math.Log(1 / alpha)
	rho := 10 / (2*l + math.Log1p(2*l))
	r, a := rho/(c*c), (max(variance, 1)+rho)/(c*c)
	crosses := func(s float64) bool {
		z := a + s/c
		return r*math.Log(r)-logLowerGamma(r, r)+logLowerGamma(a, z)-a*math.Log(z)+z-r >= math.Log(2/alpha)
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
