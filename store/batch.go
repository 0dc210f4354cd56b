package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// A Batch collects the records of one write. Its lookups see the log and also the
// records added so far. Use it from one goroutine, and only inside the function that receives it.
type Batch struct {
	ctx       context.Context
	book      *Book
	rehearsal bool
	broken    error // once set, the batch can do nothing more

	view   view
	staged staging
	linker linker
	draft  Draft // reused by each call of Add

	expected  int64 // the position after the last that Lookup found
	corrected correctedSet
}

var errEnded = errors.New("the batch cannot be used after its function has returned")

func (b *Batch) begin() (err error) {
	if err := b.openView(0); err != nil {
		return err
	}
	s := &b.staged
	if s.base, err = b.view.head(); err != nil {
		return err
	}
	b.view.size = s.base.Size
	s.leaves = s.base.Size
	s.index = index.Indexer{Start: s.base.Size, End: s.base.Size}
	if s.tree, err = proof.Nodes(b.view.node).Tree(s.base.Size); err != nil {
		return err
	}
	if s.tree.Prefix() != s.base.Prefix {
		return problem(RootMismatch, 0, "the stored tree does not lead to the stored root")
	}
	now := b.book.options.clock().UTC()
	if now.Year() < 2 || now.Year() > 9999 {
		return fmt.Errorf("the clock says %v, which is outside the years 2 to 9999", now)
	}
	s.recorded = max(now.UnixMicro(), s.base.Recorded+1)
	return nil
}

// The batch reads through one long transaction, and ends it before each write
// of its own, which may need to remap the file.
func (b *Batch) openView(size int64) error {
	reader, err := b.book.log.Read()
	b.view = view{reader: reader, size: size, staged: &b.staged}
	return err
}

func (b *Batch) closeView() {
	if b.view.reader != nil {
		b.view.reader.Close()
		b.view.reader = nil
	}
}

func (b *Batch) end() {
	b.closeView()
	b.staged.hashing.Wait()
	b.broken = errEnded
}

// Recorded returns the time at which this write is recorded.
func (b *Batch) Recorded() time.Time { return time.UnixMicro(b.staged.recorded).UTC() }

// Before returns the log as it stood when the write began. No other write can
// come between that and this one.
func (b *Batch) Before() Snapshot { return Snapshot{b.book, b.staged.base.Size} }

// Current returns the state of a slot.
func (b *Batch) Current(slot record.Slot) (state State, err error) {
	if b.broken != nil {
		return state, b.broken
	}
	err = guard(func() error {
		state, err = b.view.current(slot)
		return err
	})
	return state, err
}

// Add puts a record in the batch, unless the log already has it. The error is
// [record.ErrInvalid] for an invalid record, [ErrNotFound] if it names a record that the
// log lacks, and a [*ConflictError] if its slot is taken. After those the batch can go on.
func (b *Batch) Add(r record.Record) (Receipt, error) {
	b.draft.Set(r)
	return b.AddDraft(&b.draft)
}

// AddDraft is [Batch.Add] for a record that has been drafted.
func (b *Batch) AddDraft(d *Draft) (Receipt, error) {
	if err := cmp.Or(b.broken, d.fault()); err != nil {
		return Receipt{}, err
	}
	return b.add(&d.inner)
}

// add takes a draft that has no error.
func (b *Batch) add(d *draft.Draft) (Receipt, error) {
	receipt := Receipt{ID: d.ID, Position: b.view.size, Added: true}
	err := guard(func() error {
		from, err := b.linker.checkDraft(&b.view, d, b.view.size)
		if err != nil {
			return fmt.Errorf("%v: %w", record.KindOf(d.Data), err)
		}
		earlier, found, err := b.view.existing(d.ID, d.Slot, from)
		if !found {
			return err
		}
		if earlier.ID != d.ID {
			state, err := b.view.current(d.Slot)
			if err != nil {
				return err
			}
			return &ConflictError{record.KindOf(d.Data), earlier.ID, state.Newest}
		}
		receipt, err = b.receiptFor(earlier)
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	if receipt.Added {
		b.staged.add(d.ID, d.Slot, d.Data)
		b.view.size++
		b.corrected.note(d.Linked)
		if record.KindOf(d.Data) == record.KindQuestion {
			b.linker = linker{d.ID, receipt.Position}
		}
		b.broken = b.spill()
	}
	return receipt, b.broken
}

// Lookup returns the receipt for a drafted record, if the log or the batch has
// it. It adds nothing, and is quickest on records in the order of the log.
func (b *Batch) Lookup(d *Draft) (receipt Receipt, found bool, err error) {
	if b.broken != nil || d.fault() != nil {
		return Receipt{}, false, b.broken
	}
	err = guard(func() error {
		var entry Entry
		entry, found, err = b.view.getNear(d.ID(), b.expected)
		if !found {
			return err
		}
		b.expected = entry.Position + 1
		receipt, err = b.receiptFor(entry)
		return err
	})
	return receipt, found && err == nil, err
}

// receiptFor returns the receipt for a record that was there already.
func (b *Batch) receiptFor(entry Entry) (Receipt, error) {
	superseded, err := b.isCorrected(entry)
	return Receipt{ID: entry.ID, Position: entry.Position, Superseded: superseded}, err
}

// spill moves staged blocks to the file once there are enough of them.
func (b *Batch) spill() error {
	if b.staged.bytes < spillBytes || b.rehearsal {
		return nil
	}
	if err := b.ctx.Err(); err != nil {
		return err
	}
	b.closeView()
	if err := b.staged.spill(b.book.keep); err != nil {
		return err
	}
	return b.openView(b.view.size)
}

// publish ends the batch with the one transaction that makes it part of the log.
func (b *Batch) publish() error {
	s := &b.staged
	s.hashBehind()
	var runs []index.Run
	err := guard(func() error {
		stored, err := b.view.storedRuns(s.base.Size)
		if err != nil {
			return err
		}
		if runs, err = index.Absorb(stored, s.index.Finish()); err != nil {
			return indexProblem(0, err.Error())
		}
		return nil
	})
	b.end()
	if err != nil {
		return err
	}
	head := storage.Head{Prefix: s.tree.Prefix(), Recorded: s.recorded}
	return b.book.keep(&storage.Segment{Blocks: s.blocks, Runs: runs, Nodes: s.nodes, Head: &head})
}
