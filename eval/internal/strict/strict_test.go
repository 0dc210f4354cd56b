package strict

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type sample struct {
	Name  string            `json:"name"`
	Count int               `json:"count"`
	Wait  time.Duration     `json:"wait_ns"`
	Tags  map[string]string `json:"tags"`
	Parts []sample          `json:"parts"`
}

func TestDecode(t *testing.T) {
	text := "\uFEFF---\n---\nname: &n 007\r\ncount: ' 3'\nparts:\n  - {wait: 2m, tags: {a: no, b: *n}}\n---\n"
	var got sample
	lines, faults := Decode([]byte(text), &got)
	want := sample{Name: "007", Count: 3, Parts: []sample{{Wait: 2 * time.Minute, Tags: map[string]string{"a": "no", "b": "007"}}}}
	if diff := cmp.Diff(want, got); diff != "" || faults != nil {
		t.Errorf("faults %v (-want +got)\n%s", faults, diff)
	}
	if line := lines.Of("parts[0].name"); line != 6 {
		t.Errorf("an absent field is put on line %d, want its holder's, 6", line)
	}
}

func TestFaults(t *testing.T) {
	for text, wants := range map[string][]string{
		"# nothing":                 {"0  is empty"},
		"\n- a":                     {"2  must be fields"},
		"name: a\n---\nname: b":     {"2  a second document"},
		"name: a\ncount: b: c":      {"2  is not YAML"},
		"parts: &p [{parts: *p}]":   {"nested too deeply"},
		"name: [a]\ncount: 1.5":     {"1 name must be one value", "2 count must be a whole number"},
		"nome: a\nname:\nname: b\n": {"1 nome unknown field", "2 name has no value", "3 name is already given on line 2"},
	} {
		_, faults := Decode([]byte(text), new(sample))
		if len(faults) != len(wants) {
			t.Fatalf("%q: got %v, want %q", text, faults, wants)
		}
		for i, fault := range faults {
			if got := fmt.Sprintf("%d %s %s", fault.Line, fault.Field, fault.Problem); !strings.Contains(got, wants[i]) {
				t.Errorf("%q: got %q, want %q", text, got, wants[i])
			}
		}
	}
}

func TestTooManyValuesAreRefusedUnparsed(t *testing.T) {
	for _, item := range []string{"a,", "- a\n", "-\n", "a: b\n", "? a\n", "[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]],"} {
		text := []byte("parts: [" + strings.Repeat(item, (8<<20)/len(item)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, faults := Decode(text, new(sample))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 || !strings.Contains(faults[0].Problem, "over the limit") {
			t.Errorf("%q: got %v, after allocating %d bytes", item, faults, used)
		}
	}
}
