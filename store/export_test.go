package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// noonExport returns a log that was recorded on the stroke of noon, and its JSON Lines.
func noonExport(t *testing.T) (Snapshot, string) {
	book := newBook(t, WithClock(func() time.Time { return time.Date(2025, 6, 1, 12, 0, 0, 0, time.UTC) }))
	must(book.Append(t.Context(), rain, seventy, dry))
	return book.Snapshot(), exported(t, book.Snapshot())
}

func TestAnExportSurvivesBeingWrittenAgainByAnotherProgram(t *testing.T) {
	log, text := noonExport(t)
	var sorted strings.Builder
	for line := range strings.Lines(text) {
		var fields map[string]any
		check(t, json.Unmarshal([]byte(line), &fields))
		check(t, json.NewEncoder(&sorted).Encode(fields))
	}
	for name, rewritten := range map[string]string{
		"with sorted keys and escapes": sorted.String(),
		"with spaces":                  strings.ReplaceAll(text, `":`, `": `),
		"with blank lines":             "\n" + strings.ReplaceAll(text, "}\n", "}\n\n"),
		"with no last line feed":       strings.TrimSuffix(text, "\n"),
		"in another time zone":         strings.ReplaceAll(text, "12:00:00Z", "14:00:00+02:00"),
		"with 0.0 for 0":               strings.Replace(text, `"value":0`, `"value":0.0`, 1),
	} {
		book, err := ReadExport(t.Context(), strings.NewReader(rewritten))
		if err != nil || rewritten == text || must(book.Snapshot().Prefix()) != must(log.Prefix()) {
			t.Errorf("%s: %v\n%s", name, err, rewritten)
		}
	}
}

func TestAnExportCanSayNothingThatIsNotHashed(t *testing.T) {
	_, text := noonExport(t)
	for name, edited := range map[string]string{
		"a fraction of a microsecond": strings.Replace(text, "12:00:00Z", "12:00:00.0000001Z", 1),
		"a key beside the record":     strings.Replace(text, `{"position":1,`, `{"position":1,"checked":true,`, 1),
		"a key in the record":         strings.Replace(text, `"probability"`, `"checked":true,"probability"`, 1),
		"a second value on a line":    strings.Replace(text, "0.7}}}", "0.7}}} {}", 1),
	} {
		if _, err := ReadExport(t.Context(), strings.NewReader(edited)); codeOf(err) != ExportDamaged {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyAWholeExportStatesAPrefix(t *testing.T) {
	log, text := noonExport(t)
	stated := func(export string) (record.Prefix, error) {
		return PrefixOfExport(io.NewSectionReader(strings.NewReader(export), 0, int64(len(export))))
	}
	if got := must(stated(text)); got != must(log.Prefix()) {
		t.Errorf("got %v", got)
	}
	compact := gunzipped(compacted(t, log))
	for name, c := range map[string]struct{ export, want string }{
		"cut between lines": {strings.Split(text, `{"checkpoint"`)[0], "cut short"},
		"cut in a line":     {text[:len(text)-10], "cut short"},
		"compact, and cut":  {string(gzipped(compact[:len(compact)-10])), "cut short"},
		"a table":           {"question,probability\nrain,0.7\n", "not a Scorebook export"},
	} {
		if _, err := stated(c.export); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAnExportIsKnownByItsStart(t *testing.T) {
	log, text := noonExport(t)
	for content, want := range map[string]bool{
		text: true, "\ufeff" + text: true, text[:40]: true, string(compacted(t, log)): true,
		"": false, `{"question":"rain"}`: false, "scorebook_export,probability\n": false,
	} {
		file := bufio.NewReader(strings.NewReader(content))
		if IsExport(file) != want || string(must(io.ReadAll(file))) != content {
			t.Errorf("%.40q: want %v, and nothing consumed", content, want)
		}
	}
}

func TestAnExportStatesTheLowestFormatThatHoldsIt(t *testing.T) {
	book := newBook(t)
	must(book.Append(t.Context(), append([]record.Record{rain}, forecasts(0, stretch)...)...))
	older := book.Snapshot()
	must(book.Append(t.Context(), record.Question{Key: "weighted", Weight: new(2.0)}, dry))
	for log, want := range map[Snapshot]string{older: `{"scorebook_export":1}`, book.Snapshot(): `{"scorebook_export":2}`} {
		if header, _, _ := strings.Cut(exported(t, log), "\n"); header != want {
			t.Errorf("%d records: got %s, want %s", log.Size(), header, want)
		}
	}
	newer := bytes.NewBufferString(`{"scorebook_export":99,"a key of that format":1}`)
	if _, err := ReadExport(t.Context(), newer); !errors.Is(err, record.ErrNewerVersion) {
		t.Errorf("a later format: %v", err)
	}
}
