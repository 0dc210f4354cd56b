package record_test

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

func forecastOf(output record.Output) record.Forecast {
	return record.Forecast{Question: record.ID{1}, Forecaster: "f", Output: output}
}

func TestNumericOutputsSurviveAndHaveTheirOwnSlots(t *testing.T) {
	slots := map[record.Slot]bool{record.SlotOf(forecastOf(record.Point(1))): true}
	// The encodings are worked by hand from doc/format.md.
	for ending, output := range map[string]record.Output{
		"1782d852483fe0000000000000d852484000000000000000":   record.Quantiles{Levels: []float64{0.5}, Values: []float64{2}},
		"1818d8525040000000000000000000000000000000":         record.Draws{2, 0},
		"181982d852484000000000000000d852483fe0000000000000": record.CDF{Thresholds: []float64{2}, Probabilities: []float64{0.5}},
		"181a83f90000f93c00f93800":                           record.CentralInterval{Upper: 1, Level: 0.5},
		"181a83f90000f93c00f93a00":                           record.CentralInterval{Upper: 1, Level: 0.75},
		"181bf90000":                                         record.Mean(0),
		"181cf93c00":                                         record.Median(1),
	} {
		plain := forecastOf(output)
		tagged := plain // A tag takes it past the quick encoder.
		tagged.Tags = record.Tags{"a": "b"}
		for _, f := range []record.Forecast{plain, tagged} {
			data, err := record.Encode(nil, f)
			decoded, _ := record.Decode(data)
			text, _ := json.Marshal(f)
			parsed, _ := record.ParseJSON(text)
			if err != nil || !strings.HasSuffix(hex.EncodeToString(data), ending) || !reflect.DeepEqual(decoded, f) || !reflect.DeepEqual(parsed, f) || record.FormatOf(data) != 2 {
				t.Errorf("%v: %x, %v, %s, %v", output, data, decoded, text, err)
			}
		}
		if slots[record.SlotOf(plain)] {
			t.Errorf("%v shares a slot", output)
		}
		slots[record.SlotOf(plain)] = true
	}
	if forecastOf(record.Draws{math.Copysign(0, -1)}).ID() != forecastOf(record.Draws{0}).ID() {
		t.Error("zero has two encodings")
	}
}

func TestARangeSurvives(t *testing.T) {
	o := record.Outcome{Question: record.ID{1}, Answer: record.Range{Above: 0, AtMost: math.Inf(1)}}
	data, _ := record.Encode(nil, o)
	decoded, _ := record.Decode(data)
	text, _ := json.Marshal(o)
	if parsed, _ := record.ParseJSON(text); !reflect.DeepEqual(decoded, o) || !reflect.DeepEqual(parsed, o) || !strings.Contains(string(text), `{"above":0}`) {
		t.Errorf("%v, %s", decoded, text)
	}
}

func TestInvalidNumbersAreRefused(t *testing.T) {
	for want, r := range map[string]record.Record{
		"must rise":          forecastOf(record.Quantiles{Levels: []float64{0.5, 0.5}, Values: []float64{1, 2}}),
		"from 0 to 1":        forecastOf(record.Quantiles{Levels: []float64{50}, Values: []float64{1}}),
		"has 1 entries, and": forecastOf(record.Quantiles{Levels: []float64{0.1, 0.9}, Values: []float64{1}}),
		"draws is empty":     forecastOf(record.Draws{}),
		"not a finite":       forecastOf(record.Draws{math.NaN()}),
		"limit of 100000":    forecastOf(make(record.Draws, record.MaxDraws+1)),
		"outside [0, 1]":     forecastOf(record.CDF{Thresholds: []float64{1}, Probabilities: []float64{2}}),
		"not between":        forecastOf(record.CentralInterval{Level: 90}),
		"a finite end":       record.Outcome{Question: record.ID{1}, Answer: record.Range{Above: 1, AtMost: 1}},
		"weight -1":          record.Question{Key: "q", Weight: new(-1.0)},
		"each of the labels": record.Question{Key: "q", Type: record.Categorical, Labels: []string{"a", "b"}, Order: []string{"a"}},
	} {
		if _, err := record.Encode(nil, r); !errors.Is(err, record.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
