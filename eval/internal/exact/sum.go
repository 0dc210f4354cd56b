// Package exact adds floating-point numbers without rounding on the way, so
// that a sum or a mean does not depend on order, thread count or processor.
package exact

import (
	"math"
	"math/big"
	"slices"
)

const (
	digitBits     = 32
	mantissaBits  = 52
	leastExponent = -1074 // of the least float64
)

// A Sum is an exact running total of up to 2³¹ terms. The zero value is empty.
//
// It is one fixed-point number as wide as float64's whole range. Each digit has
// 32 bits to spare, so carries wait until the end.
type Sum struct {
	digits   [2047/digitBits + 3]int64
	infinite float64 // the sum of the terms that are not finite
	n        int
}

// Add adds one term.
func (s *Sum) Add(x float64) {
	s.n++
	bits := math.Float64bits(x)
	exponent, mantissa := bits>>mantissaBits&0x7ff, bits&(1<<mantissaBits-1)
	if exponent == 0x7ff {
		s.infinite += x
		return
	}
	if exponent > 0 {
		exponent, mantissa = exponent-1, mantissa|1<<mantissaBits
	}
	sign, i, shift := 1-2*int64(bits>>63), exponent/digitBits, exponent%digitBits
	upper := mantissa >> (digitBits - shift)
	s.digits[i] += sign * int64(uint32(mantissa<<shift))
	s.digits[i+1] += sign * int64(uint32(upper))
	s.digits[i+2] += sign * int64(upper>>digitBits)
}

// Remove takes away a finite term that was added.
func (s *Sum) Remove(x float64) {
	s.Add(-x)
	s.n -= 2
}

// Merge adds all the terms of other.
func (s *Sum) Merge(other *Sum) {
	for i, digit := range other.digits {
		s.digits[i] += digit
	}
	s.infinite += other.infinite
	s.n += other.n
}

// Len returns the number of terms.
func (s *Sum) Len() int { return s.n }

// Total returns the sum, rounded once.
func (s *Sum) Total() float64 { return s.over(1) }

// Mean returns the mean of the terms, rounded once, or NaN if there are none.
func (s *Sum) Mean() float64 {
	if s.n == 0 {
		return math.NaN()
	}
	return s.over(s.n)
}

func (s *Sum) over(divisor int) float64 {
	lowest := slices.IndexFunc(s.digits[:], func(digit int64) bool { return digit != 0 })
	if s.infinite != 0 || lowest < 0 {
		return s.infinite
	}
	var whole, next big.Int
	for _, digit := range slices.Backward(s.digits[lowest:]) {
		if digit != 0 || whole.Sign() != 0 {
			whole.Add(whole.Lsh(&whole, digitBits), next.SetInt64(digit))
		}
	}
	var total, n, quotient big.Float
	total.SetMantExp(total.SetInt(&whole), lowest*digitBits+leastExponent)
	x, _ := quotient.SetPrec(mantissaBits+1).Quo(&total, n.SetInt64(int64(divisor))).Float64()
	return x
}

// Mean returns the mean of value over items, or NaN if there are none.
func Mean[T any](items []T, value func(T) float64) float64 {
	if len(items) == 1 {
		return value(items[0])
	}
	var s Sum
	for _, item := range items {
		s.Add(value(item))
	}
	return s.Mean()
}
