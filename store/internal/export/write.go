// Package export writes and reads a log as one stream, as JSON Lines or in
// the compact form. doc/format.md specifies both.
//
// An export has a header, then the records with their times, and then a
// checkpoint. The costly work on records is done in pieces, on all cores.
package export

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store/internal/pipeline"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// pieceBytes is about how much of an export one core writes or reads at a time.
const pieceBytes = 256 << 10

// A Spelling is one of the ways to write an export's three parts.
type Spelling interface {
	writeHeader(w io.Writer, format int) error
	spellRecords(*outgoing) ([]byte, error) // on any core; the bytes may be the piece's own
	writeCheckpoint(w io.Writer, checkpoint string) error
}

// The two forms of export.
var (
	JSONLines Spelling = jsonLines{}
	Compact   Spelling = compact{}
)

// An Entry is a record as the log holds it.
type Entry struct {
	Position int64
	ID       record.ID
	Recorded time.Time
	Data     []byte
}

// An UnsoundError says that an entry's bytes are not a valid record with its ID.
type UnsoundError struct{ Entry Entry }

func (e UnsoundError) Error() string {
	return fmt.Sprintf("the record at position %d is invalid, or does not match its ID", e.Entry.Position)
}

// A Writer writes one export. Its first error is sticky.
type Writer struct {
	to   io.Writer
	as   Spelling
	line *pipeline.Line[outgoing]
	size int        // of the records in the piece that is being filled
	tree proof.Tree // of the records that have been written
}

// An outgoing piece is consecutive entries on their way to an export.
type outgoing struct {
	entries []Entry
	before  time.Time // when the entry before the first was recorded

	leaves  []record.Hash
	spelled []byte
	err     error

	room   []byte
	packer packer
}

// NewWriter writes the header of an export whose records need the given format.
func NewWriter(to io.Writer, as Spelling, format int) (*Writer, error) {
	w := &Writer{to: to, as: as}
	w.line = pipeline.New(w.spell, w.write)
	return w, as.writeHeader(to, format)
}

// Add takes the next entry, and holds on to its Data. [Writer.Flush] must follow the last.
func (w *Writer) Add(entry Entry) error {
	p := w.line.Job()
	p.entries = append(p.entries, entry)
	w.size += len(entry.Data)
	if w.size < pieceBytes {
		return nil
	}
	if err := w.line.Send(w.size); err != nil {
		return err
	}
	w.line.Job().before, w.size = entry.Recorded, 0
	return nil
}

// Flush writes the entries that are under way, and returns the size and root of all that were added.
func (w *Writer) Flush() (record.Prefix, error) {
	if len(w.line.Job().entries) > 0 {
		if err := w.line.Send(w.size); err != nil {
			return record.Prefix{}, err
		}
	}
	err := w.line.Flush()
	return w.tree.Prefix(), err
}

// End writes the checkpoint, without which no reader accepts the export.
func (w *Writer) End() error {
	return w.as.writeCheckpoint(w.to, proof.Checkpoint{Prefix: w.tree.Prefix()}.String())
}

func (w *Writer) spell(p *outgoing) {
	p.leaves = p.leaves[:0]
	for _, entry := range p.entries {
		p.leaves = append(p.leaves, proof.Leaf(entry.ID, entry.Recorded))
	}
	p.spelled, p.err = w.as.spellRecords(p)
}

func (w *Writer) write(p *outgoing) error {
	if p.err != nil {
		return p.err
	}
	for _, leaf := range p.leaves {
		w.tree.Append(0, leaf, nil)
	}
	p.entries = slices.Delete(p.entries, 0, len(p.entries))
	_, err := w.to.Write(p.spelled)
	return err
}
