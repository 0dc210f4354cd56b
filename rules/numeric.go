package rules

import (
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// The definitions in this file are those of the R package scoringutils.

var (
	// WISV1 is the weighted interval score of quantiles: the mean, over their
	// levels, of twice the pinball loss. Each level τ needs its partner 1 − τ.
	WISV1 = Rule{
		Descriptor: Descriptor{Name: "wis-v1", Formula: "mean over levels t of 2 ([y <= q] - t) (q - y)"},
		Title:      "WIS",
		Takes:      []Form{Quantiles},
		Excludes:   excludeUnpaired,
		Loss:       ofQuantiles(weightedIntervalScore),
		Components: []Component{
			component(Dispersion, ofQuantiles(quantileDispersion)),
			component(Overprediction, ofQuantiles(quantileOverprediction)),
			component(Underprediction, ofQuantiles(quantileUnderprediction)),
			component(Bias, ofQuantiles(quantileBias)),
			component(AbsoluteErrorOfMedian, ofQuantiles(quantileMedianError)),
		},
	}

	// CRPSV1 is the continuous ranked probability score of the draws' own distribution.
	CRPSV1 = Rule{
		Descriptor: Descriptor{Name: "crps-v1", Formula: "mean |x - y| - mean |x - x'| / 2, over all n^2 pairs of draws"},
		Title:      "CRPS",
		Takes:      []Form{Draws},
		Loss:       ofDraws(crps),
		Components: []Component{
			component(Dispersion, ofDraws(func(sorted []float64, _ float64) float64 { return crps(sorted, median(sorted)) })),
			component(Overprediction, ofDraws(func(sorted []float64, y float64) float64 { return crpsBeyond(sorted, min(y, median(sorted))) })),
			component(Underprediction, ofDraws(func(sorted []float64, y float64) float64 { return crpsBeyond(sorted, max(y, median(sorted))) })),
			component(Bias, ofDraws(drawBias)),
			component(AbsoluteErrorOfMedian, ofDraws(func(sorted []float64, y float64) float64 { return math.Abs(y - median(sorted)) })),
			component(SquaredErrorOfMean, ofDraws(drawMeanError)),
		},
	}

	// LogWISV1 is [WISV1] of ln(x + 1), so that large locations do not dominate.
	LogWISV1 = onLogScale(WISV1)
	// LogCRPSV1 is [CRPSV1] of ln(x + 1).
	LogCRPSV1 = onLogScale(CRPSV1)

	// IntervalV1 is the interval score of a central interval whose level is 1 − α.
	IntervalV1 = Rule{
		Descriptor: Descriptor{Name: "interval-v1", Formula: "(u - l) + (2 / a) max(l - y, 0) + (2 / a) max(y - u, 0), a = 1 - level"},
		Title:      "interval score",
		Takes:      []Form{CentralIntervals},
		Loss: ofInterval(func(i record.CentralInterval, y float64) float64 {
			return intervalWidth(i, y) + intervalOverprediction(i, y) + intervalUnderprediction(i, y)
		}),
		Components: []Component{
			component(Dispersion, ofInterval(intervalWidth)),
			component(Overprediction, ofInterval(intervalOverprediction)),
			component(Underprediction, ofInterval(intervalUnderprediction)),
		},
	}

	// AbsoluteErrorV1 is |x − y|, which rewards a median.
	AbsoluteErrorV1 = Rule{
		Descriptor: Descriptor{Name: "absolute-error-v1", Formula: "|x - y|"},
		Title:      "absolute error",
		Takes:      []Form{Points, Medians},
		Loss:       func(o record.Output, a record.Answer) float64 { return math.Abs(pointOf(o) - observed(a)) },
	}

	// SquaredErrorV1 is (x − y)², which rewards a mean.
	SquaredErrorV1 = Rule{
		Descriptor: Descriptor{Name: "squared-error-v1", Formula: "(x - y)^2"},
		Title:      "squared error",
		Takes:      []Form{Points, Means},
		Loss:       func(o record.Output, a record.Answer) float64 { return square(pointOf(o) - observed(a)) },
	}

	// RPSV1 is the ranked probability score: the sum of the Brier scores of a
	// CDF's thresholds, or of a distribution's running sums over ordered labels.
	RPSV1 = Rule{
		Descriptor: Descriptor{Name: "rps-v1", Formula: "sum over k of (P_k - [y <= k])^2, P_k cumulative"},
		Title:      "RPS",
		Takes:      []Form{Distributions, CDFs},
		Excludes: func(q record.Question, _ record.Output, _ record.Answer) Reasons {
			return when(q.Type == record.Categorical && q.Order == nil, UnorderedLabels)
		},
		LossOn: rankedProbabilityScore,
	}
)

type lossFunc = func(record.Output, record.Answer) float64

func component(name string, of lossFunc) Component {
	return Component{Name: name, Of: func(_ record.Question, o record.Output, a record.Answer) float64 { return of(o, a) }}
}

func observed(a record.Answer) float64 { return float64(a.(record.Number)) }

func square(x float64) float64 { return float64(x * x) }

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func pointOf(o record.Output) float64 {
	switch o := o.(type) {
	case record.Mean:
		return float64(o)
	case record.Median:
		return float64(o)
	}
	return float64(o.(record.Point))
}

func ofInterval(of func(record.CentralInterval, float64) float64) lossFunc {
	return func(o record.Output, a record.Answer) float64 { return of(o.(record.CentralInterval), observed(a)) }
}

func intervalWidth(i record.CentralInterval, _ float64) float64 { return i.Upper - i.Lower }

func intervalOverprediction(i record.CentralInterval, y float64) float64 {
	return 2 * max(i.Lower-y, 0) / (1 - i.Level)
}

func intervalUnderprediction(i record.CentralInterval, y float64) float64 {
	return 2 * max(y-i.Upper, 0) / (1 - i.Level)
}

func rankedProbabilityScore(q record.Question, o record.Output, a record.Answer) (sum float64) {
	if cdf, isCDF := o.(record.CDF); isCDF {
		y := upperEnd(a)
		for k, threshold := range cdf.Thresholds {
			sum += square(cdf.Probabilities[k] - indicator(y <= threshold))
		}
		return sum
	}
	distribution, winner := o.(record.Distribution), a.(record.Labels)[0]
	cumulative, hasCome := 0.0, false
	for _, label := range q.Order {
		cumulative += distribution[label]
		hasCome = hasCome || label == winner
		sum += square(cumulative - indicator(hasCome))
	}
	return sum
}

// upperEnd returns the greatest number that an answer allows.
func upperEnd(a record.Answer) float64 {
	if r, isRange := a.(record.Range); isRange {
		return r.AtMost
	}
	return observed(a)
}

// onLogScale returns a rule for quantiles or draws that first takes ln(x + 1) of every number.
func onLogScale(natural Rule) Rule {
	r := natural
	r.Descriptor = Descriptor{"log-" + natural.Descriptor.Name, natural.Descriptor.Formula + ", after ln(x + 1)", 1e-9}
	r.Title = "log " + natural.Title
	r.Excludes = func(q record.Question, o record.Output, a record.Answer) Reasons {
		y, _ := a.(record.Number)
		found := when(y < 0 || slices.Min(valuesOf(o)) < 0, NegativeValue)
		if natural.Excludes != nil {
			found |= natural.Excludes(q, o, a)
		}
		return found
	}
	r.Loss = func(o record.Output, a record.Answer) float64 { return natural.Loss(logScale(o, a)) }
	r.Components = nil
	for _, c := range natural.Components {
		r.Components = append(r.Components, component(c.Name, func(o record.Output, a record.Answer) float64 {
			o, a = logScale(o, a)
			return c.Of(record.Question{}, o, a)
		}))
	}
	return r
}

func valuesOf(o record.Output) []float64 {
	if quantiles, areQuantiles := o.(record.Quantiles); areQuantiles {
		return quantiles.Values
	}
	return o.(record.Draws)
}

func logScale(o record.Output, a record.Answer) (record.Output, record.Answer) {
	values := slices.Clone(valuesOf(o))
	for i, x := range values {
		values[i] = math.Log1p(x)
	}
	y := record.Number(math.Log1p(observed(a)))
	if quantiles, areQuantiles := o.(record.Quantiles); areQuantiles {
		return record.Quantiles{Levels: quantiles.Levels, Values: values}, y
	}
	return record.Draws(values), y
}
