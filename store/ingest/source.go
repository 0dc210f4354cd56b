package ingest

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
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
)

// A Source is something to import.
type Source struct {
	name   string
	reader io.Reader
}

// File returns the source at path: a file, or the folder of a hub or of Metaculus's export.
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
	isHub     bool // whether it is a hub's folder
	encoding  encoding.Encoding
	oldMac    bool   // whether its lines end in a bare carriage return
	start     []byte // of its text
}

// open adds a source to the import's files, or else what it unpacks to.
func (im *importer) open(s Source) error {
	f := &file{name: s.name, encoding: im.encoding}
	if s.reader == nil {
		content, err := os.Open(s.name)
		if err != nil {
			return err
		}
		info, err := content.Stat()
		if err == nil && info.IsDir() {
			f.content = content
			return im.openFolder(f)
		}
		if err == nil && info.Mode().IsRegular() {
			f.content, f.size = content, info.Size()
			return im.unpack(f, 0, new(expansionOf(f.size)))
		}
		defer content.Close()
		s.reader = content // It is a pipe or a device.
	}
	err := f.spool(im.ctx, s.reader, maxCopy)
	if errors.Is(err, errTooLarge) {
		err = place{file: f}.fault("the input is over the limit of %d GiB for a pipe: save it to a file", maxCopy>>30)
	}
	if err != nil {
		return im.conclude(f, fmt.Errorf("read %s: %w", s.name, err))
	}
	return im.unpack(f, 0, new(expansionOf(f.size)))
}

func (f *file) close() {
	_ = f.content.Close() // It was only read, or is about to be removed.
	if f.temporary {
		_ = os.Remove(f.content.Name())
	}
}

func (f *file) bytes() *io.SectionReader { return io.NewSectionReader(f.content, 0, f.size) }

// stem returns the file's name less its folder and its extension.
func (f *file) stem() string {
	base := filepath.Base(f.name)
	for _, packed := range []string{".gz", ".zst"} {
		base = strings.TrimSuffix(base, packed)
	}
	return strings.TrimSuffix(base, filepath.Ext(base))
}

// digest returns the BLAKE3 hash of the file's bytes, in hexadecimal.
func (f *file) digest() (string, error) {
	hash := blake3.New(32, nil)
	_, err := io.CopyBuffer(hash, f.bytes(), make([]byte, 1<<20))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// text returns the file as UTF-8, from its start. It stops when ctx ends.
func (f *file) text(ctx context.Context) io.Reader {
	metered := &meter{ctx: ctx, file: f, source: bufio.NewReaderSize(f.bytes(), 64<<10)}
	decoded := transform.NewReader(metered, unicode.BOMOverride(f.encoding.NewDecoder()))
	if !f.oldMac {
		return decoded
	}
	isReturn := runes.Predicate(func(r rune) bool { return r == '\r' })
	return transform.NewReader(decoded, runes.If(isReturn, runes.Map(func(rune) rune { return '\n' }), nil))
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
	before := m.done
	m.done += int64(n)
	if m.done/step != before/step || (m.done == m.file.size && m.done > step) {
		store.Progress{Task: "reading " + m.file.name, Done: m.done, Total: m.file.size}.Report(m.ctx)
		if m.ctx.Err() != nil {
			return n, m.ctx.Err()
		}
	}
	return n, err
}
