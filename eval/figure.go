package eval

import (
	"math"
	"strconv"
)

// A Figure is a number that may be undefined, such as the mean of no rows. It
// is never NaN. JSON spells it as a number, null, "Infinity" or "-Infinity".
type Figure struct {
	Value   float64
	Defined bool
}

// FigureOf returns x as a figure, which is undefined if x is NaN.
func FigureOf(x float64) Figure {
	if math.IsNaN(x) {
		return Figure{}
	}
	return Figure{x, true}
}

// String returns the figure to six significant digits, or "n/a".
func (f Figure) String() string {
	switch {
	case !f.Defined:
		return "n/a"
	case math.IsInf(f.Value, 1):
		return "Infinity"
	case math.IsInf(f.Value, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(f.Value, 'g', 6, 64)
}

// MarshalJSON returns the figure with all its digits.
func (f Figure) MarshalJSON() ([]byte, error) {
	switch {
	case !f.Defined:
		return []byte("null"), nil
	case math.IsInf(f.Value, 0):
		return strconv.AppendQuote(nil, f.String()), nil
	}
	return strconv.AppendFloat(nil, f.Value, 'g', -1, 64), nil
}
