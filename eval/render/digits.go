package render

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

// digits is how many decimals a figure is shown with.
type digits int

const maxDecimals = 12

// decimalsFor returns the decimals that give a number so many significant digits.
func decimalsFor(x float64, significant int) digits {
	if x == 0 {
		return digits(significant)
	}
	// The margin keeps a number that is a power of ten, but for rounding, from changing the count.
	magnitude := int(math.Floor(math.Log10(math.Abs(x)) + 1e-9))
	return digits(min(max(significant-1-magnitude, 0), maxDecimals))
}

func isFinite(f eval.Figure) bool { return f.Defined && !math.IsInf(f.Value, 0) }

// supportedDigits returns the decimals for a column: those that give the middle
// one of its margins of error two digits, or with none, its middle figure three.
func supportedDigits(figures []eval.Figure, intervals []analysis.Interval) digits {
	var margins, sizes []float64
	for _, i := range intervals {
		if isFinite(i[0]) && isFinite(i[1]) && i[1].Value-i[0].Value > 1e-12 {
			margins = append(margins, (i[1].Value-i[0].Value)/2)
		}
	}
	for _, f := range figures {
		if isFinite(f) && math.Abs(f.Value) > 1e-12 {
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

func (d digits) of(f eval.Figure) string {
	if !isFinite(f) {
		return f.String()
	}
	text := strconv.FormatFloat(f.Value, 'f', int(d), 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// between writes an interval in words.
func (d digits) between(i analysis.Interval) string {
	if !i[0].Defined {
		return "n/a"
	}
	return d.of(i[0]) + " to " + d.of(i[1])
}

// figureText writes a figure that stands alone.
func figureText(f eval.Figure) string { return supportedDigits([]eval.Figure{f}, nil).of(f) }
