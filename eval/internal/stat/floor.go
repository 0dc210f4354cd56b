package stat

import "math"

// On rare events two forecasters' losses differ by nearly the same on every question,
// until the rare answer comes. The sample's own variance then shows nothing of it,
// but the forecasts do: they imply a variance if neither side is better.

// NullVariance returns the variance of one question's difference in loss, if its expected value is zero.
//
// Differences holds the difference under each answer, and a and b hold the two
// sides' probabilities of each. The truth is taken to be the mixture of a and b
// under which neither is better. If there is none, the variance is zero.
func NullVariance(differences, a, b []float64) float64 {
	meanA, squaresA := moments(differences, a)
	meanB, squaresB := moments(differences, b)
	if !(meanA*meanB < 0) { // So is a product that is no number.
		return 0
	}
	if math.IsInf(squaresA+squaresB, 1) {
		return math.Inf(1)
	}
	share := meanB / (meanB - meanA)
	return share*squaresA + (1-share)*squaresB
}

// moments returns the expected value and the expected square.
func moments(values, chances []float64) (mean, squares float64) {
	whole := 0.0
	for k, chance := range chances {
		if chance > 0 {
			mean += chance * values[k]
			squares += chance * values[k] * values[k]
			whole += chance
		}
	}
	return mean / whole, squares / whole
}
