package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/scorebook/scorebook/store/record"
)

const (
	// shortLine is longer than any line of an export that holds no record.
	shortLine = 64 << 10
	// maxExportLine is the longest line of all: the largest record, with every character escaped.
	maxExportLine = 8 * record.MaxSize
	// maxUnescaped limits the parts of a line that have no quote, comma or escape. Those are
	// longest when they hold the largest record in base64.
	maxUnescaped = record.MaxSize/3*4 + shortLine
)

var errLongLine = errors.New("the line is too long")

// A lineReader reads the lines of an export. It refuses a line as soon as that is
// too long to be a record, so that a wrong file does not fill the memory.
type lineReader struct {
	from *bufio.Reader
}

// next returns a line, which is good until the next call.
func (r *lineReader) next() ([]byte, error) {
	piece, err := r.from.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return r.rest(piece)
	}
	if errors.Is(err, io.EOF) && len(piece) > 0 {
		err = nil
	}
	return piece, err
}

// rest returns the whole of a line that has filled the buffer.
func (r *lineReader) rest(piece []byte) ([]byte, error) {
	if !bytes.Contains(piece[:1024], []byte(`"record"`)) {
		return nil, fmt.Errorf("%w, and holds no record", errLongLine)
	}
	var pieces [][]byte
	length, unescaped := 0, 0
	for err := bufio.ErrBufferFull; ; piece, err = r.from.ReadSlice('\n') {
		pieces = append(pieces, bytes.Clone(piece))
		length += len(piece)
		if !bytes.ContainsAny(piece, `"\,`) {
			unescaped += len(piece)
		}
		switch {
		case length > maxExportLine || unescaped > maxUnescaped:
			return nil, fmt.Errorf("%w for a record of at most %d MiB", errLongLine, record.MaxSize>>20)
		case err == nil || errors.Is(err, io.EOF):
			return bytes.Join(pieces, nil), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}
