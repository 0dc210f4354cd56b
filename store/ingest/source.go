package ingest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A Source is something to import.
type Source struct {
	name   string
	reader io.Reader
}

// File returns the source at path.
func File(path string) Source { return Source{name: path} }

// Reader returns a source that goes by name in messages. It is copied to a
// temporary file, because some things take two passes to read.
func Reader(name string, r io.Reader) Source { return Source{name, r} }

// A file is a source that is open, and can be read any number of times.
type file struct {
	name      string
	content   *os.File
	size      int64
	temporary bool
	encoding  encoding.Encoding
	oldMac    bool   // whether its lines end in a bare carriage return
	start     []byte // of its text
}

const sampleSize = 256 << 10

func (s Source) open(enc encoding.Encoding) (*file, error) {
	f := &file{name: s.name, encoding: enc}
	if s.reader == nil {
		content, err := os.Open(s.name)
		if err != nil {
			return nil, err
		}
		if info, err := content.Stat(); err == nil && info.Mode().IsRegular() {
			f.content, f.size = content, info.Size()
			return f, nil
		}
		defer content.Close()
		s.reader = content // a pipe, say
	}
	var err error
	if f.content, err = os.CreateTemp("", "scorebook-import-"); err != nil {
		return nil, err
	}
	f.temporary = true
	if f.size, err = io.Copy(f.content, s.reader); err != nil {
		f.close()
		return nil, fmt.Errorf("read %s: %w", s.name, err)
	}
	return f, nil
}

func (f *file) close() {
	_ = f.content.Close() // only read, or about to be removed
	if f.temporary {
		_ = os.Remove(f.content.Name())
	}
}

func (f *file) bytes() *io.SectionReader { return io.NewSectionReader(f.content, 0, f.size) }

// text returns the file as UTF-8, from its start. It stops when ctx ends.
func (f *file) text(ctx context.Context) io.Reader {
	var r io.Reader = transform.NewReader(&meter{ctx: ctx, file: f, source: bufio.NewReaderSize(f.bytes(), 64<<10)}, unicode.BOMOverride(f.encoding.NewDecoder()))
	if f.oldMac {
		r = transform.NewReader(r, runes.If(runes.Predicate(func(r rune) bool { return r == '\r' }),
			runes.Map(func(rune) rune { return '\n' }), nil))
	}
	return r
}

// A meter reports how much of a file has been read.
type meter struct {
	ctx    context.Context
	file   *file
	source io.Reader
	done   int64
}

func (m *meter) Read(p []byte) (int, error) {
	const step = 1 << 20
	n, err := m.source.Read(p)
	if m.done += int64(n); m.done/step != (m.done-int64(n))/step || (m.done == m.file.size && m.done > step) {
		store.Progress{Task: "reading " + m.file.name, Done: m.done, Total: m.file.size}.Report(m.ctx)
		if m.ctx.Err() != nil {
			return n, m.ctx.Err()
		}
	}
	return n, err
}

var (
	startsJSON    = regexp.MustCompile(`^\s*(\[\s*[\[{\]]|\{)`)
	startsWrapped = regexp.MustCompile("^\\s*(```|//|#).*\\s+(\\[\\s*)?\\{\\s*\"")
	// Zip (a workbook), gzip, Parquet and PDF.
	startsBinary = regexp.MustCompile(`^(PK\x03\x04|\x1f|PAR1|%PDF)`)
)

// sniff looks at the start of the file, and returns its format.
func (f *file) sniff(ctx context.Context) (_ Format, err error) {
	if f.start, err = io.ReadAll(io.LimitReader(f.text(ctx), sampleSize)); err != nil {
		return "", err
	}
	f.oldMac = bytes.ContainsRune(f.start, '\r') && !bytes.ContainsRune(f.start, '\n')
	whole := place{file: f}
	switch {
	case bytes.ContainsRune(f.start, 0) || startsBinary.Match(f.start):
		return "", whole.fault("this is a workbook or another binary file, not text: save it as CSV " +
			"(if it is UTF-16 with no byte-order mark, give --encoding utf-16le)")
	case len(bytes.TrimSpace(f.start)) == 0:
		return "", whole.fault("the file is empty")
	case bytes.HasPrefix(f.start, []byte(`{"scorebook_export"`)):
		return "", whole.fault("this is the export of a store: restore it")
	case startsWrapped.Match(f.start):
		return "", place{f, 1}.fault("JSON cannot have a comment or a code fence around it: remove that")
	case !startsJSON.Match(f.start):
		return CSV, nil
	}
	return f.sniffJSON(ctx), nil
}

// sniffJSON goes by the first object's fields. If it is malformed, the reader
// of the format that it most resembles says how.
func (f *file) sniffJSON(ctx context.Context) Format {
	format, names := JSONLines, map[string]bool{}
	_, _ = text.NewJSON(f.text(ctx)).First().Document(func(name string) text.Visitor {
		if names[name] = true; !isForecastBenchList(name) {
			return nil
		}
		return func(json.RawMessage, int) error {
			format = ForecastBench
			return errors.ErrUnsupported // that is enough to tell
		}
	})
	switch {
	case names["task_id"] && names["outcomes"]:
		return ProphetArena
	case names["forecast_due_date"] && (names["questions"] || names["resolutions"] || names["forecasts"]):
		return ForecastBench // with an empty list
	}
	return format
}
