package store

import (
	"bytes"
	"errors"
	"time"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/record"
)

// An Entry is a record as the log holds it.
type Entry struct {
	Position int64 // counted from 0
	ID       record.ID
	// Recorded is when its write began. It is the same throughout one write,
	// and later for each write than for the one before.
	Recorded time.Time
	Data     []byte // the record's canonical CBOR
}

// Kind returns the record's kind without decoding it.
func (e Entry) Kind() record.Kind { return record.KindOf(e.Data) }

// Record decodes the record.
func (e Entry) Record() (record.Record, error) {
	r, err := record.Decode(e.Data)
	return r, e.decodeProblem(err)
}

func (e Entry) decodeProblem(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, record.ErrNewerVersion):
		return problem(UnsupportedVersion, e.Position, "%v", err)
	}
	return problem(InvalidRecord, e.Position, "%v", err)
}

func (e Entry) checkID() error {
	if record.Sum(e.Data) != e.ID {
		return problem(IDMismatch, e.Position, "the bytes of record %s have changed", e.ID.Short())
	}
	return nil
}

// check says what is wrong, unless the record is valid and has the entry's ID.
func (e Entry) check() error {
	var d draft.Draft
	if d.SetEncoded(e.Data); d.ID != e.ID {
		return e.checkID()
	}
	return e.decodeProblem(d.Err)
}

// detach copies the bytes, which are otherwise valid only until their transaction ends.
func (e Entry) detach() Entry {
	e.Data = bytes.Clone(e.Data)
	return e
}

func entryOf(b *block.Block, position int64) Entry {
	return Entry{position, *b.ID(position), time.UnixMicro(b.Recorded).UTC(), b.Data(position)}
}

// A view reads the log inside one transaction. Its entries alias the storage.
type view struct {
	reader storage.Reader
	size   int64    // how many records it sees
	staged *staging // what a write has added, if this is that write's view

	runs   []index.Run    // loaded at the first lookup
	recent [2]block.Block // the blocks last used, newest first
}

func (v *view) head() (storage.Head, error) {
	head, err := v.reader.Head()
	return head, asProblem(FileDamaged, err)
}

// seek returns the block that holds position, and the position of the next block, even
// after damage. The block's records have been checked only if it has one of the given kinds.
func (v *view) seek(position int64, kinds block.Kinds) (b block.Block, next int64, err error) {
	b, next, err = v.reader.Block(position, kinds)
	next = min(next, v.size)
	if err == nil {
		return b, next, nil
	}
	if !b.Holds(position) {
		return b, next, problem(BlockDamaged, position, "records %d to %d are missing or unreadable", position, next-1)
	}
	for position := b.First; position < b.End(); position++ { // Name the record at fault, if one is.
		if err := entryOf(&b, position).checkID(); err != nil {
			return b, next, err
		}
	}
	return b, next, asProblem(BlockDamaged, err)
}

// entry returns the record at a position below v.size.
func (v *view) entry(position int64) (Entry, error) {
	if b := v.staged.holding(position); b != nil {
		return entryOf(b, position), nil
	}
	if !v.recent[0].Holds(position) {
		v.recent[0], v.recent[1] = v.recent[1], v.recent[0]
	}
	if !v.recent[0].Holds(position) {
		b, _, err := v.seek(position, block.All)
		if err != nil {
			return Entry{}, err
		}
		v.recent[0] = b
	}
	return entryOf(&v.recent[0], position), nil
}
