package export

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/record"
)

// compact writes an export as a sequence of CBOR items, in gzip: the header, each
// write's time as an integer, each record as bytes, and the checkpoint as text.
type compact struct{}

// compactSignature is the header up to the format: a map with one key.
const compactSignature = "\xa1\x70scorebook_export"

func isCompact(r *bufio.Reader) bool { return beginsWith(r, compactSignature) }

func (compact) writeHeader(w io.Writer, format int) error {
	return writeMember(w, map[string]int{"scorebook_export": format})
}

func (compact) writeCheckpoint(w io.Writer, checkpoint string) error {
	return writeMember(w, checkpoint)
}

func writeMember[T any](w io.Writer, item T) error {
	content, err := cbor.Marshal(item)
	if err != nil {
		return err
	}
	member, err := new(packer).pack(content)
	if err != nil {
		return err
	}
	_, err = w.Write(member)
	return err
}

func (compact) spellRecords(p *outgoing) ([]byte, error) {
	content, recorded := bytes.NewBuffer(p.room[:0]), p.before
	encoder := cbor.NewEncoder(content)
	for i := range p.entries {
		entry := &p.entries[i]
		var d draft.Draft
		if d.SetEncoded(entry.Data); d.Err != nil || d.ID != entry.ID {
			return nil, UnsoundError{*entry}
		}
		var err error
		if !entry.Recorded.Equal(recorded) {
			recorded = entry.Recorded
			err = encoder.Encode(recorded.UnixMicro())
		}
		if err := cmp.Or(err, encoder.Encode(&entry.Data)); err != nil {
			return nil, err
		}
	}
	p.room = content.Bytes()
	return p.packer.pack(p.room)
}

// The major types of CBOR that a compact export has.
const (
	unsignedItem = iota
	negativeItem
	bytesItem
	textItem
)

// A compactDecoder reads a compact export. It does not use the CBOR library, which
// would hold an item of any length in memory before the length could be refused.
type compactDecoder struct {
	receiver
	from       *bufio.Reader
	writeTime  int64 // the last time that was read
	checkpoint string
}

// newCompactDecoder reads the header, whose signature the caller has seen.
func newCompactDecoder(from *bufio.Reader, log Log) (*compactDecoder, error) {
	d := &compactDecoder{receiver: receiver{log: log}, from: from, writeTime: math.MinInt64}
	_, _ = from.Discard(len(compactSignature)) // These bytes are in the buffer already.
	major, format, err := d.head()
	if err == nil && major != unsignedItem {
		return nil, errNoExport
	}
	return d, cmp.Or(err, checkFormat(format))
}

// head reads an item's major type, and its value or length.
func (d *compactDecoder) head() (major byte, n int64, err error) {
	const direct = 24 // Smaller numbers are in the first byte, and the rest in 1, 2, 4 or 8 more.
	first, err := d.from.ReadByte()
	if err != nil {
		return 0, 0, ended(err)
	}
	major, n = first>>5, int64(first&31)
	if major > textItem || n > direct+3 {
		return 0, 0, fmt.Errorf("no time, record or checkpoint begins with the byte %#02x", first)
	}
	if n < direct {
		return major, n, nil
	}
	width, value := 1<<(n-direct), uint64(0)
	for range width {
		next, err := d.from.ReadByte()
		if err != nil {
			return 0, 0, ended(err)
		}
		value = value<<8 | uint64(next)
	}
	return major, int64(min(value, math.MaxInt64)), nil
}

// next reads a record, and the time before it if there is one. At the checkpoint it returns io.EOF.
func (d *compactDecoder) next(p *piece, it *item) error {
	major, n, err := d.head()
	if err == nil && major <= negativeItem {
		d.writeTime = n
		if major == negativeItem {
			d.writeTime = -1 - n
		}
		if major, n, err = d.head(); err == nil && major != bytesItem {
			err = errors.New("a time has no record after it")
		}
	}
	switch {
	case err != nil:
		return err
	case major == bytesItem && n > record.MaxSize:
		return fmt.Errorf("a record of %d bytes is over the limit of %d MiB", n, record.MaxSize>>20)
	case major == textItem && n > shortLine:
		return errors.New("the checkpoint is too long")
	}
	it.recorded = d.writeTime
	p.text = slices.Grow(p.text, int(n))[:it.start+int(n)]
	if _, err := io.ReadFull(d.from, p.text[it.start:]); err != nil || major == bytesItem {
		return ended(err)
	}
	d.checkpoint = string(p.text[it.start:])
	_, err = d.from.ReadByte()
	return cmp.Or(err, errAfterEnd)
}

func (*compactDecoder) prepare(p *piece, it *item) { it.draft.SetEncoded(p.textOf(it)) }

func (d *compactDecoder) take(_ *piece, it *item) error {
	err := d.add(&it.draft, it.recorded)
	if errors.Is(err, record.ErrNewerVersion) {
		err = errors.New("a record is not of the format that the header states")
	}
	return d.refuse(err)
}

func (d *compactDecoder) finish(stop error) error {
	if errors.Is(stop, io.EOF) {
		return d.refuse(d.end(d.checkpoint))
	}
	return d.refuse(stop)
}

// refuse cannot name a record, since damage to compressed bytes may show only some records later.
func (d *compactDecoder) refuse(err error) error {
	if err == nil {
		return nil
	}
	return blame(fmt.Sprintf("after %d records", d.added), err)
}

// lastItem returns the checkpoint of a compact export.
func lastItem(content *bufio.Reader) (string, error) {
	d, err := newCompactDecoder(content, nil)
	for p := new(piece); err == nil; {
		err = p.fill(d)
	}
	if !errors.Is(err, io.EOF) {
		return "", err
	}
	return d.checkpoint, nil
}
