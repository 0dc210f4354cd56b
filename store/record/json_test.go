package record_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

func TestARecordIsUnmarshalledOnlyAsItsOwnKind(t *testing.T) {
	q := record.Question{Key: "before"}
	if err := json.Unmarshal([]byte(`{"evidence":{"source":"s"}}`), &q); !errors.Is(err, record.ErrInvalid) || q.Key != "before" {
		t.Errorf("evidence gave %+v, %v", q, err)
	}
	if err := json.Unmarshal([]byte(`null`), &q); err != nil || q.Key != "before" {
		t.Errorf("null gave %+v, %v", q, err)
	}
	if err := json.Unmarshal([]byte(`{ "question": {"key": "after"} }`), &q); err != nil || q.Key != "after" {
		t.Errorf("a question gave %+v, %v", q, err)
	}
}

func TestInvalidJSONIsRefusedWithTheCause(t *testing.T) {
	id := strings.Repeat("1", 64)
	forecast := func(fields string) string {
		return `{"forecast":{"question":"` + id + `","forecaster":"f",` + fields + `}}`
	}
	correction := func(fields string) string {
		return `{"correction":{"corrects":"` + id + `","reason":"r",` + fields + `}}`
	}
	for want, text := range map[string]string{
		"whose one key is its kind":  `{"question":{"key":"q"},"evidence":{}}`,
		`unknown record kind "note"`: `{"note":{}}`,
		`unknown field "deadlin"`:    `{"question":{"key":"q","deadlin":"2025-01-01"}}`,
		"labels is empty":            `{"outcome":{"question":"` + id + `","labels":[]}}`,
		"more than one answer":       `{"outcome":{"question":"` + id + `","value":1,"void":"annulled"}}`,
		"more than one output":       forecast(`"probability":0.5,"mean":1`),
		"must have two ends":         forecast(`"interval":[1,2,3]`),
		"distribution is empty":      forecast(`"distribution":{}`),
		"cost is negative":           forecast(`"cost":-1`),
		"latency is negative":        forecast(`"latency_ns":-1`),
		"holds a zero ID":            forecast(`"evidence":["` + strings.Repeat("0", 64) + `"]`),
		"is not a time":              forecast(`"issued_at":"soon","probability":0.5`),
		"must be a question":         correction(`"replacement":` + correction(`"new_meaning":false`)),
		"replacement must be":        correction(`"replacement":{"evidence":{}}`),
		"needs a question":           correction(`"new_meaning":true`),
	} {
		if _, err := record.ParseJSON([]byte(text)); !errors.Is(err, record.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARangeLeavesOutItsInfiniteEnd(t *testing.T) {
	for text, want := range map[string]record.Range{
		`{"above":1,"at_most":2}`: {Above: 1, AtMost: 2},
		`{"above":0}`:             {Above: 0, AtMost: math.Inf(1)},
		`{"at_most":0}`:           {Above: math.Inf(-1), AtMost: 0},
	} {
		var got record.Range
		errRead := json.Unmarshal([]byte(text), &got)
		written, errWrite := json.Marshal(want)
		if err := errors.Join(errRead, errWrite); err != nil || got != want || string(written) != text {
			t.Errorf("%s: read %v, wrote %s, %v", text, got, written, err)
		}
	}
}
