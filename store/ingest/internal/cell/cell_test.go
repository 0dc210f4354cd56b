package cell

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestNumbers(t *testing.T) {
	for text, want := range map[string]float64{"1,234.5": 1234.5, "1.234,5": 1234.5, "1 234": 1234, "0,125": 0.125, "−2,5e1": -25, "1,234,567": 1234567} {
		if got, err := Number(text, 0); got != want || err != nil {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"1,234", "1.234", "12,34,5", "0x10", "inf", "1_0", "1e999", "."} {
		if got, err := Number(text, 0); err == nil {
			t.Errorf("%q: guessed %v", text, got)
		}
	}
}

func TestTimes(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"20161108": "2016-11-08", "2016/11/8": "2016-11-08", "08-Nov-16": "2016-11-08", "5/5/2016": "2016-05-05", "13.11.2016": "2016-11-13",
		"November 8, 2016 12:30 am": "2016-11-08T05:30:00Z", "2016-07-08T16:00:00.25": "2016-07-08T20:00:00.25Z", "2016-11-08 16:00 UTC": "2016-11-08T16:00:00Z",
		"8/11/2016": "", "16/11/08": "", "42682": "", "2016-11-08 16:00 EST": "", "2016-11-06 01:30": "", "2016-03-13 02:30": "", "2016-11-08 25:00": "",
	} {
		if got, err := Time(text, AnyOrder, zone); (err != nil) != (want == "") || (err == nil && got.String() != want) {
			t.Errorf("%q: %v, %v; want %q", text, got, err, want)
		}
	}
}

// FuzzCell checks that a number means what Go takes it to mean wherever Go reads
// it too, and that a column's order, once known, leaves no date ambiguous.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{"2.5e-1", "1,234.5", "7 %", "Tue, Nov 8th, 2016 9:00 PM", "03/04/25 10:00:00,5 +0530"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		x, err := Number(text, Point)
		if y, goErr := strconv.ParseFloat(text, 64); err == nil && (math.IsNaN(x) || math.IsInf(x, 0) || (goErr == nil && x != y)) {
			t.Errorf("%q is %v", text, x)
		}
		if p, err := Fraction(text, false); err == nil && !strings.Contains(text, ",") && !strings.Contains(text, "%") && p != x {
			t.Errorf("%q is %v as a fraction and %v as a number", text, p, x)
		}
		if _, err := Time(text, DMY, time.UTC); errors.Is(err, ErrOrder) {
			t.Errorf("%q is ambiguous even with an order", text)
		}
	})
}
