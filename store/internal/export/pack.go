package export

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/scorebook/scorebook/store/internal/expansion"
)

var errExpansion = fmt.Errorf("it expands to over the limit of %d times its size", expansion.MaxRatio)

// A packer makes gzip members, which can be joined into one file.
type packer struct {
	writer *gzip.Writer
	member bytes.Buffer
}

// pack returns a member that holds content, and is good until the next call.
func (p *packer) pack(content []byte) ([]byte, error) {
	if p.writer == nil {
		p.writer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	}
	err := p.packWith(p.writer, content)
	if len(content) > p.member.Len()*expansion.MaxRatio/2 { // That is close to the limit at which a reader refuses a file.
		gentle, _ := gzip.NewWriterLevel(nil, gzip.HuffmanOnly)
		err = p.packWith(gentle, content)
	}
	return p.member.Bytes(), err
}

func (p *packer) packWith(w *gzip.Writer, content []byte) error {
	p.member.Reset()
	w.Reset(&p.member)
	_, err := w.Write(content)
	return cmp.Or(err, w.Close())
}

func beginsWith(r *bufio.Reader, signature string) bool {
	start, _ := r.Peek(len(signature)) // An error comes up again at the first read.
	return string(start) == signature
}

func isPacked(r *bufio.Reader) bool { return beginsWith(r, "\x1f\x8b") }

// unpack returns an export's content, through gzip if it begins as gzip does.
// An error from the returned reader means a damaged export, unless it is a [readError].
func unpack(export io.Reader) *bufio.Reader {
	source := &source{from: export}
	content := bufio.NewReaderSize(source, shortLine)
	if !isPacked(content) {
		return content
	}
	return bufio.NewReaderSize(&unpacker{source: source, packed: content}, shortLine)
}

// A readError is a failure to get an export's bytes, which says nothing about the export.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// A source counts the bytes of an export as it is stored. After an error, it keeps returning that error.
type source struct {
	from io.Reader
	size int64
	err  error
}

func (s *source) Read(p []byte) (n int, _ error) {
	if s.err != nil {
		return 0, s.err
	}
	n, s.err = s.from.Read(p)
	s.size += int64(n)
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		s.err = readError{s.err}
	}
	return n, s.err
}

// An unpacker reads gzip, up to the limit on expansion. After an error, it keeps returning that error.
type unpacker struct {
	source *source
	packed io.Reader
	reader *gzip.Reader
	size   int64
	err    error
}

func (u *unpacker) Read(p []byte) (n int, _ error) {
	if u.err == nil && u.reader == nil {
		u.reader, u.err = gzip.NewReader(u.packed)
	}
	if u.err == nil {
		n, u.err = u.reader.Read(p)
	}
	u.size += int64(n)
	if u.size > expansion.Limit(u.source.size) {
		u.err = errExpansion
	}
	if u.err == nil || errors.Is(u.err, io.EOF) {
		return n, u.err
	}
	return n, fmt.Errorf("it cannot be unpacked: %w", u.err)
}
