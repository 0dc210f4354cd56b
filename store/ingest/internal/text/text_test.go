package text

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// FuzzCSV checks that whatever encoding/csv reads comes out with the same cells and lines.
func FuzzCSV(f *testing.F) {
	f.Add("a,b\r\n\n\"c\nd\", e\n,\nf")
	f.Add("a, \"b,c\" ,5\" nail\n\"open")
	f.Fuzz(func(t *testing.T, content string) {
		ours, theirs := NewCSV(iotest.HalfReader(strings.NewReader(content)), ','), csv.NewReader(strings.NewReader(content))
		theirs.FieldsPerRecord = -1
		for utf8.ValidString(content) {
			want, err := theirs.Read()
			for i := range want {
				want[i] = Tidy(want[i])
			}
			if err == nil && strings.Join(want, "") == "" {
				continue
			}
			got, ourErr := ours.Next()
			if err != nil {
				if errors.Is(err, io.EOF) && !errors.Is(ourErr, io.EOF) {
					t.Fatalf("after the end: %v, %v", got, ourErr)
				}
				return
			}
			if line, _ := theirs.FieldPos(0); ourErr != nil || got.Line != line || !slices.Equal(got.Cells, want) {
				t.Fatalf("got %v, %v; want %q at line %d", got, ourErr, want, line)
			}
		}
	})
}

// FuzzJSON checks that an array has the elements that encoding/json finds, and that all else is an error.
func FuzzJSON(f *testing.F) {
	f.Add("[\n{\"a\": \"NaN \\\" [\"},\n [1], 2]")
	f.Add(`[{"p": NaN}]`)
	f.Fuzz(func(t *testing.T, content string) {
		var got, want []json.RawMessage
		err := NewJSON("", iotest.OneByteReader(strings.NewReader(content))).Rows(func(element json.RawMessage, _ report.Place) error {
			Fields(element)
			got = append(got, element)
			return nil
		})
		if _, located := errors.AsType[report.Fault](err); err != nil && !located {
			t.Fatalf("an error with no line: %v", err)
		}
		if !strings.HasPrefix(content, "[") || strings.Count(content, "[")+strings.Count(content, "{") > MaxDepth || !utf8.ValidString(content) {
			return
		}
		switch valid := json.Unmarshal([]byte(content), &want) == nil; {
		case valid && (err != nil || !slices.EqualFunc(got, want, slices.Equal)):
			t.Fatalf("got %s, %v; want %s", got, err, want)
		case !valid && err == nil && !strings.Contains(content, "NaN"):
			t.Fatalf("read %s from what is not JSON", got)
		}
	})
}

func TestAPathIsFollowedLiterally(t *testing.T) {
	const value = `{"a": {"list": [1.50, {"b": " x "}], "*": 2, "#": 3, "@this": 4, "0": null}, "a": 5, "text": "[7]"}`
	for path, want := range map[string]string{
		"a list 0": "1.50", "a list 1 b": "x", "a *": "2", "a #": "3", "a @this": "4", "a 0": "",
		"a list 2": "none", "a list -1": "none", "a list #": "none", "a l*": "none", "text 0": "none", "a list 0 0": "none",
	} {
		got, found := Lookup(value, strings.Fields(path))
		if !found {
			got = "none"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if got, found := Lookup(`{"a": 1, "b"`, []string{"a"}); found {
		t.Errorf("found %q in JSON that is cut short", got)
	}
}
