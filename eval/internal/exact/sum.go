// Package exact adds floating-point numbers without rounding on the way, so
// that a sum or a mean does not depend on order, thread count or processor.
package exact

import (
	"math"
	"slices"
)

// A Sum is an exact running total, after Shewchuk. The zero value is empty.
type Sum struct {
	partials []float64 // rising in magnitude, with no bits in common
	infinite float64   // the sum of the terms that are not finite
	n        int
}

// Add adds one term.
func (s *Sum) Add(x float64) {
	s.n++
	s.add(x)
}

func (s *Sum) add(x float64) {
	kept := 0
	for _, y := range s.partials {
		high := x + y
		part := high - x
		if low := (x - (high - part)) + (y - part); low != 0 && low-low == 0 {
			s.partials[kept] = low
			kept++
		}
		x = high
	}
	if x-x != 0 {
		s.infinite += x
		x = 0
	}
	s.partials = append(s.partials[:kept], x)
}

// Merge adds all the terms of other.
func (s *Sum) Merge(other *Sum) {
	for _, x := range other.partials {
		s.add(x)
	}
	s.infinite += other.infinite
	s.n += other.n
}

// Len returns the number of terms.
func (s *Sum) Len() int { return s.n }

// Total returns the sum, rounded once.
func (s *Sum) Total() float64 {
	if s.infinite != 0 || len(s.partials) == 0 {
		return s.infinite
	}
	i := len(s.partials) - 1
	high, low := s.partials[i], 0.0
	for ; i > 0 && low == 0; i-- {
		x, y := high, s.partials[i-1]
		high = x + y
		low = y - (high - x)
	}
	// A remainder of exactly half a unit is tipped by the partials below it.
	if i > 0 && low != 0 && (low < 0) == (s.partials[i-1] < 0) {
		if tipped := high + (low + low); tipped-high == low+low {
			return tipped
		}
	}
	return high
}

// Mean returns the mean of the terms, or NaN if there are none.
func (s *Sum) Mean() float64 {
	n := float64(s.n)
	mean := s.Total() / n
	if mean-mean != 0 {
		return mean
	}
	// Dividing rounded a second time. Put back what that lost.
	rest, product := Sum{partials: slices.Clone(s.partials)}, float64(mean*n)
	rest.add(-product)
	rest.add(-math.FMA(mean, n, -product))
	return mean + rest.Total()/n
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
