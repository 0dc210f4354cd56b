package record

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// An older release must be told to upgrade, and not that a record with a new key is damaged.
func TestTheNewestFormatHasEveryKey(t *testing.T) {
	for kind := KindQuestion; kind.known(); kind++ {
		greatest := 0
		for _, field := range reflect.VisibleFields(reflect.TypeOf(kind.newWire()).Elem()) {
			digits, _, _ := strings.Cut(field.Tag.Get("cbor"), ",")
			key, _ := strconv.Atoi(digits) // A field that is not encoded has none.
			greatest = max(greatest, key)
		}
		if listed := formats[NewestFormat()-1][kind]; greatest != listed {
			t.Errorf("a %v has keys up to %d, and the newest format up to %d: add a format", kind, greatest, listed)
		}
	}
}

func TestOnlyARecordThatUsesANewKeyNeedsANewFormat(t *testing.T) {
	forecast := func(change func(*Forecast)) Forecast {
		f := Forecast{Question: ID{1}, Forecaster: "f", Output: Probability(0.7)}
		change(&f)
		return f
	}
	tagged := forecast(func(f *Forecast) { f.Tags = Tags{"a": "b"} })
	expiring := forecast(func(f *Forecast) { f.ExpiresAt = Day(2025, 1, 1) })
	for name, c := range map[string]struct {
		record Record
		want   int
	}{
		"a plain forecast":             {forecast(func(*Forecast) {}), 1},
		"tags":                         {tagged, 1},
		"a raw probability":            {forecast(func(f *Forecast) { f.Raw = Probability(0.9) }), 1},
		"a question's last key":        {Question{Key: "q", Tags: Tags{"a": "b"}}, 1},
		"an outcome's last key":        {Outcome{Question: ID{1}, Answer: Yes, Evidence: []ID{{2}}}, 1},
		"a correction of format 1":     {Correct(ID{1}, tagged, "r"), 1},
		"an expiry":                    {expiring, 2},
		"draws":                        {forecast(func(f *Forecast) { f.Output = Draws{1} }), 2},
		"raw draws":                    {forecast(func(f *Forecast) { f.Raw = Draws{1} }), 2},
		"a weight":                     {Question{Key: "q", Weight: new(2.0)}, 2},
		"an opening":                   {Question{Key: "q", OpensAt: Day(2025, 1, 1)}, 2},
		"a closing":                    {Outcome{Question: ID{1}, Answer: Yes, ClosedAt: Day(2025, 1, 1)}, 2},
		"a range":                      {Outcome{Question: ID{1}, Answer: Range{Above: 1, AtMost: 2}}, 2},
		"a correction of format 2":     {Correct(ID{1}, expiring, "r"), 2},
		"an interval of no width":      {forecast(func(f *Forecast) { f.Output = Interval{Lower: 2, Upper: 2} }), 1},
		"an inverted interval":         {forecast(func(f *Forecast) { f.Output = Interval{Lower: 2, Upper: 1} }), 3},
		"an inverted central interval": {forecast(func(f *Forecast) { f.Raw = CentralInterval{Lower: 2, Upper: 1, Level: 0.5} }), 3},
	} {
		data, err := Encode(nil, c.record)
		if got := FormatOf(data); err != nil || got != c.want {
			t.Errorf("%s: format %d, %v; want %d", name, got, err, c.want)
		}
	}
}
