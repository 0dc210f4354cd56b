package eval

import (
	"encoding/json"
	"fmt"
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

// Format prints a finite figure as a number under the verbs of one, such as
// %.3f. Anything else prints as [Figure.String] does.
func (f Figure) Format(state fmt.State, verb rune) {
	_, hasPrecision := state.Precision()
	isFinite := f.Defined && !math.IsInf(f.Value, 0)
	switch {
	case verb == 'v' && state.Flag('#'):
		_, _ = fmt.Fprintf(state, "eval.Figure{Value:%#v, Defined:%t}", f.Value, f.Defined)
	case verb == 's' || verb == 'q':
		_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), f.String())
	case isFinite && (verb != 'v' || hasPrecision):
		_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), f.Value)
	default:
		width, _ := state.Width()
		if state.Flag('-') {
			width = -width
		}
		_, _ = fmt.Fprintf(state, "%*s", width, f.String())
	}
}

// UnmarshalJSON reads what [Figure.MarshalJSON] writes.
func (f *Figure) UnmarshalJSON(text []byte) error {
	switch string(text) {
	case "null":
		*f = Figure{}
	case `"Infinity"`:
		*f = FigureOf(math.Inf(1))
	case `"-Infinity"`:
		*f = FigureOf(math.Inf(-1))
	default:
		f.Defined = true
		return json.Unmarshal(text, &f.Value)
	}
	return nil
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
