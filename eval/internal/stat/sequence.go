package stat

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// ConfidenceSequence returns the empirical Bernstein interval of Choe and
// Ramdas, "Comparing Sequential Forecasters", for differences in [−1, 1].
func ConfidenceSequence(differences []float64, level float64) (mean, margin float64) {
	var sum, variance float64
	for i, d := range differences {
		variance += (d - mean) * (d - mean)
		sum += d
		mean = sum / float64(i+1)
	}
	const c = 2
	l := math.Log(1 / Alpha)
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
