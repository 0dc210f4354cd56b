package analysis

import (
	"fmt"
	"math"

	"github.com/scorebook/scorebook/eval"
)

// An Interval is a low and a high end. Both are undefined if it is withheld.
type Interval [2]eval.Figure

func interval(low, high float64) Interval {
	if math.IsNaN(low) || math.IsNaN(high) {
		return Interval{}
	}
	return Interval{eval.FigureOf(low), eval.FigureOf(high)}
}

// String returns "[low, high]", or "n/a".
func (i Interval) String() string {
	if !i.given() {
		return i[0].String()
	}
	return fmt.Sprintf("[%v, %v]", i[0], i[1])
}

func (i Interval) given() bool { return i[0].Defined }

func (i Interval) holds(x float64) bool { return i.given() && i[0].Value <= x && x <= i[1].Value }

// within cuts the interval to a range.
func (i Interval) within(low, high float64) Interval {
	if !i.given() {
		return i
	}
	return interval(max(i[0].Value, low), min(i[1].Value, high))
}

// times multiplies both ends by a positive number.
func (i Interval) times(x float64) Interval {
	if !i.given() {
		return i
	}
	return interval(x*i[0].Value, x*i[1].Value)
}

// widen returns the least interval that holds both. It is withheld if this one is.
func (i Interval) widen(other Interval) Interval {
	if !i.given() || !other.given() {
		return i
	}
	return interval(min(i[0].Value, other[0].Value), max(i[1].Value, other[1].Value))
}

// plus adds a number to both ends.
func (i Interval) plus(x float64) Interval {
	if !i.given() {
		return i
	}
	return interval(x+i[0].Value, x+i[1].Value)
}
