// Package text cuts CSV and JSON into rows, with their line numbers, without
// holding more than one row. It knows nothing of what the rows mean.
package text

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// Limits on what is read.
const (
	MaxRow     = 4 << 20 // bytes in a line, a row or a JSON object
	MaxColumns = 10_000
	MaxDepth   = 64 // of JSON
)

// A Position is where a row begins.
type Position struct {
	Line int
	// Object counts the elements of a JSON list from 1. It is zero where the
	// line is enough to find the element.
	Object int
}

// An Error is a fault at a line, after which the file cannot be read.
type Error struct {
	Position
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Errorf returns the error for a fault of a file as a whole.
func Errorf(format string, args ...any) *Error { return &Error{Message: fmt.Sprintf(format, args...)} }

// Recover turns a library's panic over a damaged file into an error. It must be deferred.
func Recover(what string, err *error) {
	if cause := recover(); cause != nil {
		*err = Errorf("%s is damaged: %v", what, cause)
	}
}

func errorAt(line int, format string, args ...any) error {
	return &Error{Position{Line: line}, fmt.Sprintf(format, args...)}
}

// A window feeds a parser, and keeps what it has been fed and not yet used. It
// gives the raw text and the line of each row, and stops one that never ends.
type window struct {
	source io.Reader
	buffer []byte
	unused []byte // the end of buffer
	offset int64  // of unused in the stream
	lines  int    // how many ended before it
}

func (w *window) Read(p []byte) (int, error) {
	if len(w.unused) > MaxRow {
		return 0, TooLong(w.lines + 1)
	}
	n, err := w.source.Read(p)
	if len(w.unused) < len(w.buffer) {
		w.buffer = append(w.buffer[:0], w.unused...)
	}
	w.buffer = append(w.buffer, p[:n]...)
	w.unused = w.buffer
	return n, err
}

// TooLong returns the error for a line that is over [MaxRow].
func TooLong(line int) error {
	return errorAt(line, "a line or row is longer than the limit of %d MiB, or a quote is never closed", MaxRow>>20)
}

// take returns the text up to offset, less any of the characters in lead at its
// start, and the line on which that begins. The text is good until the next Read.
func (w *window) take(offset int64, lead string) (text []byte, line int) {
	used := w.unused[:offset-w.offset]
	w.unused = w.unused[len(used):]
	w.offset = offset
	text = used
	if len(used) > 0 && strings.IndexByte(lead, used[0]) >= 0 {
		text = bytes.TrimLeft(used, lead)
		w.lines += bytes.Count(used[:len(used)-len(text)], newline)
	}
	line = w.lines + 1
	w.lines += bytes.Count(text, newline)
	return text, line
}

var newline = []byte("\n")
