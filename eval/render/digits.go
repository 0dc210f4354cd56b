package render

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

// Decimals is how many decimals a figure is shown with.
type Decimals int

const maxDecimals = 12

// decimalsFor returns the decimals that give a number so many significant digits.
func decimalsFor(x float64, significant int) Decimals {
	if x == 0 || math.IsInf(x, 0) {
		return Decimals(significant)
	}
	// The margin keeps a number that is a power of ten, but for rounding, from changing the count.
	magnitude := int(math.Floor(math.Log10(math.Abs(x)) + 1e-9))
	return Decimals(min(max(significant-1-magnitude, 0), maxDecimals))
}

func isFinite(f eval.Figure) bool { return f.Defined && !math.IsInf(f.Value, 0) }

// DecimalsOf returns the decimals that a column of estimates supports: those that
// give its middle margin of error two digits, or with no interval, its middle figure three.
func DecimalsOf[T any](rows []T, estimate func(T) (eval.Figure, analysis.Interval)) Decimals {
	const rounding = 1e-12
	var margins, sizes []float64
	for _, row := range rows {
		f, i := estimate(row)
		if isFinite(i[0]) && isFinite(i[1]) && i[1].Value-i[0].Value > rounding {
			margins = append(margins, (i[1].Value-i[0].Value)/2)
		}
		if isFinite(f) && math.Abs(f.Value) > rounding {
			sizes = append(sizes, math.Abs(f.Value))
		}
	}
	slices.Sort(margins)
	slices.Sort(sizes)
	switch {
	case margins != nil:
		return decimalsFor(margins[(len(margins)-1)/2], 2)
	case sizes != nil:
		return decimalsFor(sizes[(len(sizes)-1)/2], 3)
	}
	return 3
}

// Figure writes a figure with that many decimals.
func (d Decimals) Figure(f eval.Figure) string {
	if !isFinite(f) {
		return f.String()
	}
	text := strconv.FormatFloat(f.Value, 'f', int(d), 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// Interval writes an interval as "low to high".
func (d Decimals) Interval(i analysis.Interval) string {
	if !i[0].Defined {
		return "n/a"
	}
	return d.Figure(i[0]) + " to " + d.Figure(i[1])
}

// figureText writes a figure that stands alone.
func figureText(f eval.Figure) string { return decimalsOfOne(f, analysis.Interval{}).Figure(f) }

func decimalsOfOne(f eval.Figure, i analysis.Interval) Decimals {
	return DecimalsOf([]eval.Figure{f}, func(f eval.Figure) (eval.Figure, analysis.Interval) { return f, i })
}
