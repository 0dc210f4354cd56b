package rules

import (
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// levelSlack is how far two levels may be from adding up to 1, and still be partners.
const levelSlack = 1e-9

func ofQuantiles(of func(record.Quantiles, float64) float64) lossFunc {
	return func(o record.Output, a record.Answer) float64 { return of(o.(record.Quantiles), observed(a)) }
}

func excludeUnpaired(_ record.Question, o record.Output, _ record.Answer) Reasons {
	levels := o.(record.Quantiles).Levels
	for i, level := range levels {
		if math.Abs(level+levels[len(levels)-1-i]-1) > levelSlack {
			return Set(UnpairedLevels)
		}
	}
	return 0
}

// meanOverLevels takes the mean of a term of each level and its value.
func meanOverLevels(q record.Quantiles, term func(level, value float64) float64) float64 {
	sum := 0.0
	for i, level := range q.Levels {
		sum += term(level, q.Values[i])
	}
	return sum / float64(len(q.Levels))
}

func weightedIntervalScore(q record.Quantiles, y float64) float64 {
	return meanOverLevels(q, func(level, value float64) float64 { return float64(2 * (indicator(y <= value) - level) * (value - y)) })
}

// lowerEnds returns how often a level is the lower end of an interval, counting
// each end twice. The median is both ends of one, and so counts once as each.
func lowerEnds(level float64) float64 {
	if math.Abs(level-0.5) <= levelSlack {
		return 1
	}
	return 2 * indicator(level < 0.5)
}

func quantileOverprediction(q record.Quantiles, y float64) float64 {
	return meanOverLevels(q, func(level, value float64) float64 { return lowerEnds(level) * max(value-y, 0) })
}

func quantileUnderprediction(q record.Quantiles, y float64) float64 {
	return meanOverLevels(q, func(level, value float64) float64 { return lowerEnds(1-level) * max(y-value, 0) })
}

func quantileDispersion(q record.Quantiles, _ float64) float64 {
	n, sum := len(q.Levels), 0.0
	for i := range n / 2 {
		sum += 2 * q.Levels[i] * (q.Values[n-1-i] - q.Values[i])
	}
	return sum / float64(n)
}

// quantileBias takes paired levels, so a median that is missing lies halfway between the middle two.
func quantileBias(q record.Quantiles, y float64) float64 {
	level := 0.5
	switch middle := median(q.Values); {
	case y < middle:
		level = 0
		if above := countAtMost(q.Values, y); above > 0 {
			level = q.Levels[above-1]
		}
	case y > middle:
		level = 1
		if least, _ := slices.BinarySearch(q.Values, y); least < len(q.Values) {
			level = q.Levels[least]
		}
	}
	return 1 - 2*level
}

func quantileMedianError(q record.Quantiles, y float64) float64 {
	if hasMedian := len(q.Values)%2 == 1; !hasMedian {
		return math.NaN()
	}
	return math.Abs(y - median(q.Values))
}
