package render

import (
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

func TestAColumnHasTheDigitsThatItsIntervalsSupport(t *testing.T) {
	around := func(x, low, high float64) estimate {
		return estimate{eval.FigureOf(x), analysis.Interval{eval.FigureOf(low), eval.FigureOf(high)}}
	}
	for want, e := range map[string]estimate{
		"0.164, 0.085 to 0.243":    around(0.16372, 0.08491, 0.24253),
		"1235, 1100 to 1369":       around(1234.56, 1100.4, 1368.7),
		"0.0502, 0.0004 to 0.1000": around(0.0502, 0.0004, 0.1), // With three decimals, it would seem to reach zero.
		"0.1637, n/a":              {Figure: eval.FigureOf(0.16372)},
		"0.250, n/a":               {Figure: eval.FigureOf(0.25)},
	} {
		d := decimalsOf(e)
		if got := d.figure(e.Figure) + ", " + d.interval(e.interval); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASpreadsheetRunsNoName(t *testing.T) {
	for text, want := range map[string]string{"=1+1": "'=1+1", "\n@SUM(A1)": "'\n@SUM(A1)", "'-1": "''-1", "\tx": "'\tx", "a=b": "a=b", "'quoted'": "'quoted'"} {
		if got := inert(text); got != want {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}
