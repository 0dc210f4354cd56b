package main

import (
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
)

// A rounding writes figures with the digits that their intervals support.
type rounding struct {
	decimals render.Decimals
	// isPlain says that there is no interval to go by. The figures are then arithmetic on a few rows, and get six digits.
	isPlain bool
}

// share is for skill and other ratios.
var share = rounding{decimals: 2}

func roundingOf[T any](rows []T, estimate func(T) (eval.Figure, analysis.Interval)) rounding {
	hasInterval := func(row T) bool {
		_, interval := estimate(row)
		return interval[0].Defined
	}
	return rounding{decimals: render.DecimalsOf(rows, estimate), isPlain: !slices.ContainsFunc(rows, hasInterval)}
}

func (r rounding) figure(f eval.Figure) string {
	if r.isPlain {
		return f.String()
	}
	return r.decimals.Figure(f)
}

func (r rounding) interval(i analysis.Interval) string {
	if !i[0].Defined {
		return i.String()
	}
	return fmt.Sprintf("[%s, %s]", r.figure(i[0]), r.figure(i[1]))
}

func meanOf(s analysis.Summary) (eval.Figure, analysis.Interval) { return s.Mean, s.Interval }
