package stat

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Spread says how far an estimate may be off under one dependence.
type Spread struct {
	Dependence Dependence
	Groups     int // how many clusters, periods or rounds it rests on
	SE         float64
	// Effective is how many equal, independent groups would be worth as much.
	Effective float64
	// Skew is the constant of Hall's transformation. Zero gives Student's interval.
	Skew float64
}

// Spread takes each group's part of an estimate's error. Those of periods are in
// order of time, and the others are the jackknife's terms. Effective is as in a [Spread].
//
// It reports false for periods that neither overlap nor show that errors persist.
func (p Partition) Spread(terms []float64, effective float64) (Spread, bool) {
	s := Spread{Dependence: p.Dependence, Groups: len(terms), Effective: effective}
	if p.Dependence != Periods {
		s.SE = floats.Norm(terms, 2)
		return s, len(terms) > 1
	}
	if len(terms) < MinClusters || (!p.Overlaps && !persists(terms)) {
		return s, false
	}
	waves := cosineWaves(terms)
	s.SE = floats.Norm(waves, 2) * math.Sqrt(2/float64(len(waves)))
	s.Effective = float64(len(waves) + 1)
	return s, true
}

// persists reports whether the autocorrelation at a lag of one is positive, by more than rounding.
func persists(series []float64) bool {
	const rounding = 1e-9
	return floats.Dot(series[1:], series[:len(series)-1]) > rounding*floats.Dot(series, series)
}

// cosineWaves projects a series on its slowest cosines. Each projection measures the long-run
// variance nearly independently, which is the equal-weighted cosine estimator of Lazarus, Lewis, Stock and Watson.
func cosineWaves(series []float64) []float64 {
	n := float64(len(series))
	const rounding = 1e-9 // A perfect cube must not fall short.
	waves := make([]float64, max(1, int(0.4*math.Cbrt(n*n)+rounding)))
	for g, x := range series {
		// Each cosine follows from the two before it.
		first := math.Cos(math.Pi * (float64(g) + 0.5) / n)
		previous, cosine := 1.0, first
		for j := range waves {
			waves[j] += x * cosine
			previous, cosine = cosine, 2*first*cosine-previous
		}
	}
	return waves
}

// Skew returns the constant of Hall's transformation, given each cluster's part of an estimate's error.
func Skew(terms []float64) float64 {
	norm := floats.Norm(terms, 2)
	if norm == 0 {
		return 0
	}
	cubes := 0.0
	for _, term := range terms {
		share := term / norm
		cubes += share * share * share
	}
	return cubes / 3
}

// EffectiveForVariance returns how many normal terms would measure a variance as well as these do.
// That is about their number if they are normal, and far less if a few carry most of the variance.
func EffectiveForVariance(terms []float64) float64 {
	norm := floats.Norm(terms, 2)
	if norm == 0 {
		return float64(len(terms))
	}
	fourths := 0.0
	for _, term := range terms {
		square := (term / norm) * (term / norm)
		fourths += square * square
	}
	const normalKurtosis = 3
	return normalKurtosis / fourths
}

// Freedom returns the degrees of freedom of Student's t on so many effective groups.
func Freedom(effective float64) float64 { return max(effective-1, 1) }

// Critical returns the quantile of Student's t for an interval that may miss a share of the cases.
func (s Spread) Critical(level float64) float64 {
	return StudentQuantile(1-level/2, Freedom(s.Effective))
}

// Margins returns how far the truth may lie below the estimate and above it. Skew only ever widens them.
func (s Spread) Margins(critical float64) (below, above float64) {
	return s.SE * max(critical, s.hall(critical)), s.SE * max(critical, -s.hall(-critical))
}

// hall is (∛(1 + 3a(z − a/2)) − 1)/a, in a form that holds its digits when the skew a is small.
func (s Spread) hall(z float64) float64 {
	shifted := 3 * (z - s.Skew/2)
	root := math.Cbrt(1 + s.Skew*shifted)
	return shifted / (root*root + root + 1)
}

// pValue returns the level at which the interval around an estimate just reaches zero.
func (s Spread) pValue(estimate float64) float64 {
	if estimate == 0 {
		return 1
	}
	if s.SE == 0 {
		return 0
	}
	t, a := math.Abs(estimate)/s.SE, s.Skew*math.Copysign(1, estimate)
	transformed := t + a*t*t + a*a*t*t*t/3 + a/2 // This undoes hall.
	return 2 * distuv.StudentsT{Sigma: 1, Nu: Freedom(s.Effective)}.Survival(max(min(t, transformed), 0))
}

// Spreads holds one estimate's spread under each dependence.
type Spreads []Spread

// Margins returns those of the 95% interval that holds every spread's, and the spread that is widest.
func (all Spreads) Margins() (below, above float64, widest Spread) {
	const rounding = 1e-12 // A tie goes to the first, on every processor.
	width := math.Inf(-1)
	for _, s := range all {
		ownBelow, ownAbove := s.Margins(s.Critical(Alpha))
		below, above = max(below, ownBelow), max(above, ownAbove)
		if own := ownBelow + ownAbove; own > width*(1+rounding) {
			width, widest = own, s
		}
	}
	return below, above, widest
}

// PValue tests on both sides that an estimate's true value is zero. It returns the greatest
// p-value, which agrees with [Spreads.Margins], and the spread that gives it.
func (all Spreads) PValue(estimate float64) (p float64, from Spread) {
	for i, s := range all {
		if own := s.pValue(estimate); i == 0 || own > p {
			p, from = own, s
		}
	}
	return p, from
}
