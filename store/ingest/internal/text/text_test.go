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
			if err == nil && !trim(want, false) {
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
		err := NewJSON(iotest.OneByteReader(strings.NewReader(content))).Rows(func(element json.RawMessage, _ Position) error {
			Fields(element)
			got = append(got, element)
			return nil
		})
		if _, located := errors.AsType[*Error](err); err != nil && !located {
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
