package text

import (
	"bytes"
	"io"
)

// A window feeds the JSON decoder, and keeps what it has been fed and not yet used. It
// gives the line of each value, and stops one that never ends.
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

// take uses up the text before offset. It returns the line on which that begins,
// once any of the characters in lead are passed over.
func (w *window) take(offset int64, lead string) (line int) {
	used := w.unused[:offset-w.offset]
	w.unused, w.offset = w.unused[len(used):], offset
	leading := used[:len(used)-len(bytes.TrimLeft(used, lead))]
	line = w.lines + bytes.Count(leading, newline) + 1
	w.lines += bytes.Count(used, newline)
	return line
}

var newline = []byte("\n")
