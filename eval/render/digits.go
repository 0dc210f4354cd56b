package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

// decimals is how many decimals a figure is shown with.
type decimals int

const maxDecimals = 12

// decimalsFor returns the decimals that give a number so many significant digits.
func decimalsFor(x float64, significant int) decimals {
	if x == 0 || math.IsInf(x, 0) {
		return decimals(significant)
	}
	// The margin keeps a number that is a power of ten, but for rounding, from changing the count.
	magnitude := int(math.Floor(math.Log10(math.Abs(x)) + 1e-9))
	return decimals(min(max(significant-1-magnitude, 0), maxDecimals))
}

func isFinite(f eval.Figure) bool { return f.Defined && !math.IsInf(f.Value, 0) }

// An estimate is a figure with its interval, which may be withheld.
type estimate struct {
	eval.Figure
	interval analysis.Interval
}

// decimalsOf returns the decimals that a column of estimates supports: those that
// give its middle margin of error two digits. With no interval they give its middle
// figure four, or three if the fourth is zero all the way down.
func decimalsOf(estimates ...estimate) decimals {
	const rounding = 1e-12
	var margins, sizes []float64
	for _, e := range estimates {
		if i := e.interval; isFinite(i[0]) && isFinite(i[1]) && i[1].Value-i[0].Value > rounding {
			margins = append(margins, (i[1].Value-i[0].Value)/2)
		}
		if isFinite(e.Figure) && math.Abs(e.Value) > rounding {
			sizes = append(sizes, math.Abs(e.Value))
		}
	}
	slices.Sort(margins)
	slices.Sort(sizes)
	if margins != nil {
		d := decimalsFor(margins[(len(margins)-1)/2], 2)
		if sizes != nil { // A wide interval must not leave the figure itself with one digit.
			d = max(d, min(decimalsFor(sizes[(len(sizes)-1)/2], 2), d+1))
		}
		return d.showingSigns(estimates)
	}
	if sizes == nil {
		return 3
	}
	middle := sizes[(len(sizes)-1)/2]
	four := decimalsFor(middle, 4)
	if slices.ContainsFunc(sizes, func(x float64) bool { return !strings.HasSuffix(four.figure(eval.FigureOf(x)), "0") }) {
		return four
	}
	return decimalsFor(middle, 3)
}

// showingSigns adds decimals until no figure, and no end of an interval, is shown as zero unless it is.
// Otherwise "better" could stand beside an interval that seems to reach zero.
func (d decimals) showingSigns(estimates []estimate) decimals {
	const rounding = 1e-12
	for _, e := range estimates {
		for _, end := range []eval.Figure{e.Figure, e.interval[0], e.interval[1]} {
			for d < maxDecimals && isFinite(end) && math.Abs(end.Value) > rounding && strings.Trim(d.figure(end), "0.") == "" {
				d++
			}
		}
	}
	return d
}

// figure writes a figure with that many decimals.
func (d decimals) figure(f eval.Figure) string {
	if !isFinite(f) || math.Abs(f.Value) >= 1e15 {
		return f.String()
	}
	// The last digits may differ between processors, and must not decide which way a half is rounded.
	settled, _ := strconv.ParseFloat(strconv.FormatFloat(f.Value, 'g', 13, 64), 64)
	text := strconv.FormatFloat(settled, 'f', int(d), 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// interval writes an interval as "low to high".
func (d decimals) interval(i analysis.Interval) string {
	if !i[0].Defined {
		return "n/a"
	}
	return d.figure(i[0]) + " to " + d.figure(i[1])
}

// inSentence writes an estimate with its interval, if it has one, and says which direction is better.
func (d decimals) inSentence(e estimate, better string) string {
	if !e.interval[0].Defined {
		return fmt.Sprintf("%s (%s is better)", d.figure(e.Figure), better)
	}
	return fmt.Sprintf("%s (%s is better; 95%% interval %s)", d.figure(e.Figure), better, d.interval(e.interval))
}

// figureText writes a figure that stands alone.
func figureText(f eval.Figure) string { return decimalsOf(estimate{Figure: f}).figure(f) }

func pValueText(p eval.Figure) string {
	if p.Defined && p.Value < 0.001 {
		return "<0.001"
	}
	return decimals(3).figure(p)
}
