// Package source opens files, unpacks them, and gives their rows. It knows how
// text, JSON, Parquet, Arrow and workbooks are written, and nothing about forecasts.
package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"lukechampine.com/blake3"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// A Syntax is the way that a file is written.
type Syntax string

// The syntaxes.
const (
	Folder   Syntax = "a folder"
	CSV      Syntax = "csv" // with commas, semicolons, tabs, bars or spaces
	TSV      Syntax = "tsv" // which is read as CSV unless the user says so
	JSON     Syntax = "json"
	Parquet  Syntax = "parquet"
	Arrow    Syntax = "arrow"
	Workbook Syntax = "xlsx"
	Binary   Syntax = "binary" // of some other kind
)

// A File is open, and can be read any number of times, by any number of goroutines.
type File struct {
	Name   string
	Syntax Syntax

	ctx       context.Context // that ends any reading of it
	content   *os.File
	size      int64
	temporary bool
	encoding  encoding.Encoding
	oldMac    bool   // whether its lines end in a bare carriage return
	start     []byte // of its text
}

// Close lets go of the file, and removes it if it is a temporary copy.
func (f *File) Close() {
	_ = f.content.Close() // It was only read, or is about to be removed.
	if f.temporary {
		_ = os.Remove(f.content.Name())
	}
}

// At returns the place of a row.
func (f *File) At(position report.Position) report.Place {
	return report.Place{File: f.Name, Position: position}
}

// Line returns the place of a line. Line 0 is the file as a whole.
func (f *File) Line(n int) report.Place { return f.At(report.Position{Line: n}) }

// Faultf returns a fault of the file as a whole.
func (f *File) Faultf(format string, args ...any) report.Fault {
	return f.Line(0).Faultf(format, args...)
}

// blame adds the file's name to a fault that has none.
func (f *File) blame(err error) error {
	if fault, ok := errors.AsType[report.Fault](err); ok && fault.At.File == "" {
		fault.At.File = f.Name
		return fault
	}
	return err
}

// Holds reports whether the file is a folder with something of that name in it.
func (f *File) Holds(name string) bool {
	if f.Syntax != Folder {
		return false
	}
	_, err := os.Lstat(filepath.Join(f.Name, name))
	return err == nil
}

// Stem returns the file's name less its folder and its extension.
func (f *File) Stem() string {
	base := filepath.Base(f.Name)
	for _, packed := range []string{".gz", ".zst"} {
		base = strings.TrimSuffix(base, packed)
	}
	return strings.TrimSuffix(base, filepath.Ext(base))
}

// Digest returns the BLAKE3 hash of the file's bytes, in hexadecimal.
func (f *File) Digest() (string, error) {
	hash := blake3.New(32, nil)
	_, err := io.CopyBuffer(hash, f.Bytes(), make([]byte, 1<<20))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Bytes returns the file from its start.
func (f *File) Bytes() *io.SectionReader { return io.NewSectionReader(f.content, 0, f.size) }

// BeginsWith reports whether the file's text, or else its bytes, begin with prefix.
func (f *File) BeginsWith(prefix string) bool {
	return bytes.HasPrefix(f.start, []byte(prefix)) || bytes.HasPrefix(f.signature(), []byte(prefix))
}

// Text returns the file as UTF-8, from its start.
func (f *File) Text() io.Reader {
	metered := &meter{file: f, source: bufio.NewReaderSize(f.Bytes(), 32<<10)}
	decoded := transform.NewReader(metered, unicode.BOMOverride(f.encoding.NewDecoder()))
	if !f.oldMac {
		return decoded
	}
	isReturn := runes.Predicate(func(r rune) bool { return r == '\r' })
	return transform.NewReader(decoded, runes.If(isReturn, runes.Map(func(rune) rune { return '\n' }), nil))
}

// progress says how much of the file has been read, and returns the error of a context that has ended.
func (f *File) progress(done, total int64) error {
	store.Progress{Task: "reading " + f.Name, Done: done, Total: total}.Report(f.ctx)
	return f.ctx.Err()
}

// A meter reports progress as a file's bytes are read.
type meter struct {
	file   *File
	source io.Reader
	done   int64
}

func (m *meter) Read(p []byte) (int, error) {
	const step = 1 << 20
	n, err := m.source.Read(p)
	before := m.done
	m.done += int64(n)
	if m.done/step != before/step || (m.done == m.file.size && m.done > step) {
		err = cmp.Or(m.file.progress(m.done, m.file.size), err)
	}
	return n, err
}
