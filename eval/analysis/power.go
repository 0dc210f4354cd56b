package analysis

import (
	"math"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/stat"
)

// power returns the least difference that the test detects four times in five,
// and how many questions like its own it would need for the observed one.
func (t *test) power() (detectable, questions eval.Figure) {
	const power, mostTimes = 0.8, 1e6
	detectableWith := func(times float64) float64 {
		freedom := stat.Freedom(times * t.widest.Effective)
		return (stat.StudentQuantile(1-alpha/2, freedom) + stat.StudentQuantile(power, freedom)) * t.se.Value / math.Sqrt(times)
	}
	detectable = eval.FigureOf(detectableWith(1))
	observed := math.Abs(t.Mean)
	// More questions also bring more degrees of freedom, so the answer is nearer to 1 than this.
	shortfall := detectable.Value / observed
	roughly := shortfall * shortfall
	if !(roughly <= mostTimes) { // So is a ratio that is no number.
		return detectable, eval.Figure{}
	}
	fewest := minClusters / float64(t.Clusters)
	low, high := max(min(roughly, 1), fewest), max(roughly, 1)
	for high > 1.001*low {
		if middle := math.Sqrt(low * high); detectableWith(middle) > observed {
			low = middle
		} else {
			high = middle
		}
	}
	return detectable, eval.FigureOf(roundUpToTwoDigits(high * float64(t.questions)))
}

func roundUpToTwoDigits(x float64) float64 {
	unit := math.Pow10(max(int(math.Log10(x))-1, 0))
	return math.Ceil(x/unit-1e-6) * unit
}
