package exact

import "math"

// The functions of package math differ in their last bit between processors.
// These two do not: the conversions to float64 stop a compiler from fusing a
// multiplication with an addition. Each is good to about one part in 10¹⁴.

// Log returns the natural logarithm of a positive, finite number.
func Log(x float64) float64 {
	const terms = 12
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction *= 2
		exponent--
	}
	// The logarithm of the fraction is 2 (z + z³/3 + z⁵/5 + …).
	z := (fraction - 1) / (fraction + 1)
	series := 0.0
	for k := terms - 1; k >= 0; k-- {
		series = float64(series*z*z) + 1/float64(2*k+1)
	}
	return float64(2*z*series) + float64(float64(exponent)*math.Ln2)
}

// Exp returns e to the power of a finite number.
func Exp(x float64) float64 {
	const terms = 14
	doublings := math.Round(x / math.Ln2)
	rest := x - float64(doublings*math.Ln2)
	series := 1.0
	for k := terms; k > 0; k-- {
		series = 1 + series*rest/float64(k)
	}
	return math.Ldexp(series, int(doublings))
}
