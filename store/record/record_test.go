package record

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func samples() []Record {
	id, at := ID{1}, At(time.Date(2025, 1, 2, 3, 4, 5, 6000, time.UTC))
	body := must(NewBody(map[string]any{"a": []any{1, -2.5, nil, true, "<&>"}}))
	records := []Record{
		Question{Key: "q"},
		Question{Key: "q", Type: Categorical, Labels: []string{"a", "b"}, Text: "t", ResolutionRule: "r", ResolutionSource: "s",
			PeriodStart: Day(1969, 7, 20), PeriodEnd: at, Deadline: Day(1970, 1, 1), GradingDeadline: at, Cluster: "c", Tags: Tags{"k": "v"}},
		Forecast{Question: id, Forecaster: "f", ForecasterType: Agent, Family: "g", Run: "r", Sample: "1", Condition: "c",
			IssuedAt: at, Cutoff: Day(1900, 1, 1), Output: Probability(0.7)},
		Forecast{Question: id, Forecaster: "f", Output: Probability(0), Raw: Distribution{"a": 0}, Fallback: true,
			Cost: new(0.0), Latency: new(time.Duration(0)), Evidence: []ID{{2}}, Tags: Tags{"k": "v"}},
		Question{Key: "q", Type: Numeric, Text: "t", ResolutionRule: "r", ResolutionSource: "s", PeriodStart: at, PeriodEnd: Day(2025, 1, 3),
			Deadline: Day(2025, 1, 4), GradingDeadline: Day(2025, 1, 5), Cluster: "c"},
		Outcome{Question: id, Answer: Yes, KnownAt: at}, Outcome{Question: id, Answer: Number(0.5)}, Outcome{Question: id, Answer: Number(-3.3)},
		Outcome{Question: id, Answer: No}, Outcome{Question: id, Answer: Labels{"a", "b"}, KnownAt: at}, Outcome{Question: id, Answer: Annulled},
		Withdraw(id, "why"), Correction{Corrects: id, Reason: "why", Replacement: Question{Key: "q"}, NewMeaning: true},
		Evidence{}, Evidence{Content: []byte{0, 255}, MediaType: "x/y", Source: "s", RetrievedAt: at},
		Document{Type: "t", Key: "k", References: []ID{{2}, id}, Body: body},
		Result{Method: "m", Descriptor: id, Prefix: Prefix{3, Hash{4}}, Parameters: body},
		Block{Rows: []byte{1}},
	}
	for _, output := range []Output{nil, Point(0), Interval{-1, 1}, Narrative(""), Abstention(""), Failure("broke")} {
		records = append(records, Forecast{Question: id, Forecaster: "f", Output: output})
	}
	return records
}

func TestRoundTrips(t *testing.T) {
	for _, want := range samples() {
		fromCBOR, err := Decode(must(Encode(nil, want)))
		fromJSON, errJSON := ParseJSON(must(want.MarshalJSON()))
		if err != nil || errJSON != nil {
			t.Fatalf("%#v: %v, %v", want, err, errJSON)
		}
		for _, got := range []Record{fromCBOR, fromJSON} {
			if diff := cmp.Diff(want, got, cmp.AllowUnexported(Time{}, Body{})); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestOneValueHasOneID(t *testing.T) {
	id, minusZero := ID{1}, math.Copysign(0, -1)
	for name, pair := range map[string][2]Record{
		"negative zero":  {Forecast{Question: id, Forecaster: "f", Output: Probability(minusZero)}, Forecast{Question: id, Forecaster: "f", Output: Probability(0)}},
		"default family": {Forecast{Question: id, Forecaster: "f", Family: "f", Output: Probability(0.7)}, Forecast{Question: id, Forecaster: "f", Output: Probability(0.7)}},
		"empty and nil":  {Question{Key: "q", Tags: Tags{}, Labels: []string{}}, Question{Key: "q"}},
		"label order":    {Question{Key: "q", Type: Categorical, Labels: []string{"b", "a"}}, Question{Key: "q", Type: Categorical, Labels: []string{"a", "b"}}},
		"zone":           {Question{Key: "q", Deadline: At(time.Unix(9, 0).In(time.FixedZone("", 3600)))}, Question{Key: "q", Deadline: At(time.Unix(9, 0))}},
		"body number":    {Document{Type: "t", Key: "k", Body: must(NewBody(2.0))}, Document{Type: "t", Key: "k", Body: must(NewBody(2))}},
	} {
		if a, b := pair[0].ID(), pair[1].ID(); a != b || a.IsZero() {
			t.Errorf("%s: IDs %s and %s", name, a.Short(), b.Short())
		}
	}
}

func TestInvalidRecordsNameTheField(t *testing.T) {
	id := ID{1}
	forecast := func(o Output) Record { return Forecast{Question: id, Forecaster: "f", Output: o} }
	for want, r := range map[string]Record{
		"probability 1.1 is outside": forecast(Probability(1.1)),
		"probability NaN":            forecast(Probability(math.NaN())),
		"probability -0.1":           forecast(Distribution{"a": -0.1}),
		"forecaster is required":     Forecast{Question: id, Output: Probability(0.7)},
		"question is required":       Outcome{Answer: Yes},
		"answer must be":             Outcome{Question: id},
		"reason is required":         Withdraw(id, " "),
		"replacement must be":        Correct(id, Withdraw(id, "r"), "r"),
		"text is not valid UTF-8":    Question{Key: "q", Text: "\xff"},
		"outside the years":          Question{Key: "q", Deadline: At(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC))},
		`has "a" twice`:              Question{Key: "q", Type: Categorical, Labels: []string{"a", "a"}},
		"over the limit of 16777216": Evidence{Content: make([]byte, MaxSize)},
		"by value":                   &Question{Key: "q"},
		"got <nil>":                  nil,
	} {
		if _, err := Encode(nil, r); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecodeTellsNewerFromDamaged(t *testing.T) {
	for text, want := range map[string]error{
		"830101a1016171":           nil,
		"830901a1016171":           ErrNewerVersion, // kind 9
		"830102a1016171":           ErrNewerVersion, // schema version 2
		"830101a201617117f5":       ErrNewerVersion, // field 23
		"830101a101780171":         ErrInvalid,      // a length that is not the shortest
		"830101a2016171016171":     ErrInvalid,      // a key twice
		"830101a20161710460":       ErrInvalid,      // an empty text, which should be absent
		"830101a101617100":         ErrInvalid,      // a byte too many
		"830101a2046174016171":     ErrInvalid,      // keys out of order
		"830301a201410102f93c00":   ErrInvalid,      // a short ID
		"830601a301617402616b0440": ErrInvalid,      // bytes in a body
	} {
		if _, err := Decode(must(hex.DecodeString(text))); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}

// FuzzDecode checks that whatever decodes encodes to the same bytes, by the
// plain path and by the library alike, and survives JSON.
func FuzzDecode(f *testing.F) {
	for _, r := range samples() {
		f.Add(must(Encode(nil, r)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Decode(data)
		if _, libraryErr := decodeAny(data); (err == nil) != (libraryErr == nil) {
			t.Fatalf("the plain path says %v and the library %v", err, libraryErr)
		}
		if err != nil {
			return
		}
		if !bytes.Equal(must(Encode(nil, r)), data) || !bytes.Equal(must(encodeAny(nil, r)), data) {
			t.Fatalf("%#v has a second spelling", r)
		}
		if again, err := ParseJSON(must(r.MarshalJSON())); err != nil || again.ID() != Sum(data) {
			t.Fatalf("%#v does not survive JSON: %v", r, err)
		}
	})
}

// FuzzJSON checks that the plain path reads and writes JSON as the library does.
func FuzzJSON(f *testing.F) {
	for _, r := range samples() {
		f.Add(must(r.MarshalJSON()))
	}
	for _, rest := range []string{
		`"f","probability":0.5`, `"é\u2028\n<","probability":1`, `"f","probability":1e-7`, `"f","probability":.5`, `"f","probability":0x1p-1`,
		`"f","family":"f","probability":-0`, `"f","run":"","expires_at":"2025-01-02T03:04:05+01:00","probability":1`, `"f","probability":1,"point":1`,
	} {
		f.Add([]byte(`{"forecast":{"question":"` + ID{1}.String() + `","forecaster":` + rest + `}}`))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := ParseJSON(text)
		byLibrary, libraryErr := ParseJSON(append([]byte(" "), text...)) // The plain path takes no space.
		if (err == nil) != (libraryErr == nil) {
			t.Fatalf("the plain path says %v and the library %v", err, libraryErr)
		}
		if err != nil {
			return
		}
		if r.ID() != byLibrary.ID() || !bytes.Equal(must(r.MarshalJSON()), must(marshalJSON(r))) {
			t.Fatalf("%#v and %#v differ, or are written differently", r, byLibrary)
		}
	})
}

func TestDecodeAsOverwritesAndKeepsToItsKind(t *testing.T) {
	q := Question{Key: "old", Text: "left over"}
	if err := DecodeAs([]byte("\x83\x01\x01\xa1\x01\x61q"), &q); err != nil || q.Key != "q" || q.Text != "" {
		t.Error(q, err)
	}
	if err := DecodeAs(must(Encode(nil, q)), new(Outcome)); !errors.Is(err, ErrInvalid) {
		t.Error(err)
	}
}

func TestMatchLabel(t *testing.T) {
	q := Question{Labels: []string{"O'Neil - Péter", "STRASSE", "1", "10"}}
	for given, want := range map[string]string{
		"o’neil\u00a0–  PE\u0301TER": "O'Neil - Péter", "stra\u200bße": "STRASSE", "１": "1", "01": "",
	} {
		if got, ok := q.MatchLabel(given); ok != (want != "") || (ok && got != want) {
			t.Errorf("%q matches %q, %v; want %q", given, got, ok, want)
		}
	}
}

func TestAQuestionClosesAfterTheLastMomentOfItsDeadline(t *testing.T) {
	noon := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	endOfDay := noon.Add(12*time.Hour - time.Microsecond)
	for deadline, last := range map[Time]time.Time{At(noon): noon, Day(2025, 3, 1): endOfDay} {
		q := Question{Deadline: deadline}
		if q.Closed(last) || !q.Closed(last.Add(time.Microsecond)) {
			t.Errorf("a deadline of %v does not end at %v", deadline, last)
		}
	}
	if (Question{PeriodEnd: At(noon)}).Closed(endOfDay) {
		t.Error("a question with no deadline has closed")
	}
}
