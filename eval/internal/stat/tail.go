package stat

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A mean of losses that have no bound hangs on a few large ones. A sample that has
// had too few of those looks steady and is low, and no allowance for its own skew
// can show that. The spread of its logarithms can, since it rests on half the sample.

// These are standard deviations of logarithms. A tail is heavy past the first, and too heavy for an interval past the second.
const (
	heavyTail    = 1.0
	tooHeavyTail = 1.6
)

// fewClusters is how many clusters may carry most of the variance before the tail is looked at.
const fewClusters = 10

// TailBound returns how high the true mean of positive values may be, if the upper half of
// the clusters' means is log-normal. It is zero unless a few clusters carry most
// of the variance and the tail is heavy, and infinite if that is too heavy to tell.
func (e Estimate) TailBound() float64 {
	if !e.hangsOnFew() {
		return 0
	}
	var means []float64
	for g, size := range e.sizes {
		const rounding = 1e-12
		if mean := e.Mean + e.residuals[g]/size; mean > rounding*e.Largest {
			means = append(means, mean)
		}
	}
	if len(means) < MinClusters {
		return 0
	}
	slices.Sort(means)
	upper := means[len(means)-len(means)/2:]
	median := means[len(means)-len(upper)-1]
	logs := 0.0
	for _, mean := range upper {
		logs += math.Log(mean / median)
	}
	// The upper half of a normal distribution lies √(2/π) deviations above its middle, on average.
	deviation := logs / float64(len(upper)) / math.Sqrt(2/math.Pi)
	switch {
	case deviation <= heavyTail:
		return 0
	case deviation > tooHeavyTail:
		return math.Inf(1)
	}
	// This is Cox's interval of a log-normal mean.
	n, variance := float64(len(means)), deviation*deviation
	margin := StudentQuantile(1-Alpha/2, n-1) * math.Sqrt((variance+variance*variance/2)/n)
	return n / float64(e.Clusters) * median * math.Exp(variance/2+margin)
}

// hangsOnFew reports whether a few clusters carry most of the variance.
func (e Estimate) hangsOnFew() bool {
	greatest := make([]float64, fewClusters) // of the squared residuals, in order
	for _, residual := range e.residuals {
		if square := residual * residual; square > greatest[0] {
			greatest[0] = square
			slices.Sort(greatest)
		}
	}
	return 2*floats.Sum(greatest) > floats.Dot(e.residuals, e.residuals)
}
