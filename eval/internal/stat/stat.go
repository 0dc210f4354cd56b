// Package stat holds the statistics that need nothing but slices of numbers.
//
// Every interval follows one rule. A [Design] says how questions may depend on
// each other. Each such dependence gives a [Spread], and [Spreads] reports the
// widest. doc/statistics.md has the formulas, and how often they are wrong.
package stat

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the share of cases that an interval may miss: every interval is 95%.
const Alpha = 0.05

// StudentQuantile returns a quantile of Student's t.
func StudentQuantile(p, freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(p)
}

// Wilson returns Wilson's interval of a frequency in n trials.
func Wilson(frequency, n float64) (low, high float64) {
	z := distuv.UnitNormal.Quantile(1 - Alpha/2)
	centre := frequency + z*z/(2*n)
	margin := z * math.Sqrt(frequency*(1-frequency)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return max((centre-margin)/scale, 0), min((centre+margin)/scale, 1)
}

// Indicator returns 1 if something happened, and 0 if not.
func Indicator(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}
