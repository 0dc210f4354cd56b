package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// A Receipt says where a record is in the log.
type Receipt struct {
	ID       record.ID `json:"id"`
	Position int64     `json:"position"`
	Added    bool      `json:"added"` // false if it was already there
}

// Append adds records to the log, all or none, and returns once they are
// durable. Each may name those before it. See [Batch.Add] for the errors.
func (b *Book) Append(ctx context.Context, records ...record.Record) ([]Receipt, error) {
	receipts := make([]Receipt, len(records))
	err := b.Write(ctx, func(batch *Batch) (err error) {
		for i, r := range records {
			if receipts[i], err = batch.Add(r); err != nil {
				return fmt.Errorf("append record %d of %d: %w", i+1, len(records), err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return receipts, nil
}

// Write makes one write, of any size, out of what fill adds to the batch. If
// fill fails, ctx ends or the process dies first, the log stays as it was.
// Writes take turns, so fill must not start another on the same book.
func (b *Book) Write(ctx context.Context, fill func(*Batch) error) error {
	return b.exclusively(ctx, func() error {
		err := b.stage(ctx, false, fill)
		b.refused = b.refused || err != nil
		return err
	})
}

// Rehearse is [Book.Write] that keeps nothing: the batch stays in memory, and
// is dropped at the end. It works on a read-only book.
func (b *Book) Rehearse(ctx context.Context, fill func(*Batch) error) error {
	return b.inTurn(ctx, func() error { return b.stage(ctx, true, fill) })
}

func (b *Book) exclusively(ctx context.Context, f func() error) error {
	if b.options.readOnly {
		return errors.New("the book was opened read-only")
	}
	return b.inTurn(ctx, f)
}

// inTurn keeps batches apart. A rehearsal takes its turn too: a write that
// remaps the file would deadlock with the rehearsal's long transaction.
func (b *Book) inTurn(ctx context.Context, f func() error) error {
	select {
	case b.writing <- struct{}{}:
		defer func() { <-b.writing }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *Book) stage(ctx context.Context, rehearsal bool, fill func(*Batch) error) error {
	batch := &Batch{ctx: ctx, book: b, rehearsal: rehearsal}
	defer batch.end()
	if err := guard(batch.begin); err != nil {
		return err
	}
	if err := fill(batch); err != nil {
		return err
	}
	if batch.broken != nil {
		return batch.broken
	}
	if err := ctx.Err(); err != nil || rehearsal || batch.view.size == batch.staged.base.Size {
		return err
	}
	batch.end()
	if err := b.update(batch.staged.publish); err != nil {
		return err
	}
	b.size.Store(batch.view.size)
	return nil
}

// A Batch is a write in the making. Its lookups see what it has staged. It is
// for one goroutine, and only until the function that was given it returns.
type Batch struct {
	ctx       context.Context
	book      *Book
	rehearsal bool
	broken    error // once set, the batch can do nothing more

	view    view
	staged  staging
	linker  linker
	encoded []byte
}

var errEnded = errors.New("the batch has ended")

func (b *Batch) begin() (err error) {
	if err := b.openView(0); err != nil {
		return err
	}
	s := &b.staged
	if s.base, err = readHead(b.view.tx); err != nil {
		return err
	}
	b.view.size = s.base.Size
	s.leaves = s.base.Size
	s.index = indexer{start: s.base.Size, end: s.base.Size}
	if s.tree, err = proof.Nodes(b.view.node).Tree(s.base.Size); err != nil {
		return err
	}
	if s.tree.Prefix() != s.base.Prefix {
		return problem(RootMismatch, 0, "the stored tree does not lead to the stored root")
	}
	now := b.book.options.clock().UTC()
	if now.Year() < 2 || now.Year() > 9999 {
		return fmt.Errorf("the clock says %v", now)
	}
	s.recorded = max(now.UnixMicro(), s.base.Recorded+1)
	return nil
}

// The batch reads through one long transaction, and ends it before each write
// of its own, which may need to remap the file.
func (b *Batch) openView(size int64) error {
	tx, err := b.book.db.Begin(false)
	b.view = view{tx: tx, size: size, staged: &b.staged}
	return err
}

func (b *Batch) closeView() {
	if b.view.tx != nil {
		b.book.release(&b.view)
		_ = b.view.tx.Rollback() // a read-only transaction has nothing to lose
		b.view.tx = nil
	}
}

func (b *Batch) end() {
	b.closeView()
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

// Add stages a record, unless the log already has it. It refuses one that is
// [record.ErrInvalid], that names something which is [ErrNotFound], or that is
// in conflict ([*ConflictError]); after those the batch can go on.
func (b *Batch) Add(r record.Record) (receipt Receipt, err error) {
	if b.broken != nil {
		return receipt, b.broken
	}
	if b.encoded, err = record.Encode(b.encoded[:0], r); err != nil {
		return receipt, err
	}
	receipt = Receipt{record.Sum(b.encoded), b.view.size, true}
	slot := record.SlotOf(r)
	err = guard(func() error {
		from, err := b.linker.check(&b.view, r, b.view.size)
		if err != nil {
			return fmt.Errorf("%v: %w", r.Kind(), err)
		}
		earlier, found, err := b.view.existing(receipt.ID, slot, from)
		if !found {
			return err
		}
		if earlier.ID != receipt.ID {
			state, err := b.view.stateFrom(earlier)
			if err != nil {
				return err
			}
			return &ConflictError{r.Kind(), earlier.ID, state.Newest}
		}
		receipt.Position, receipt.Added = earlier.Position, false
		return nil
	})
	if err != nil {
		return Receipt{}, err
	}
	if receipt.Added {
		b.staged.add(receipt.ID, slot, b.encoded)
		b.view.size++
		if r.Kind() == record.KindQuestion {
			b.linker = linker{receipt.ID, receipt.Position}
		}
		b.broken = b.spill()
	}
	return receipt, b.broken
}

// existing returns the first record that is in the slot, or has the ID if there is no slot.
func (v *view) existing(id record.ID, slot record.Slot, from int64) (Entry, bool, error) {
	if slot == (record.Slot{}) {
		return v.get(id)
	}
	return v.occupant(slot, from, id)
}

// spill moves staged blocks to the file once there are enough of them.
func (b *Batch) spill() error {
	if b.staged.bytes < spillBytes || b.rehearsal {
		return nil
	}
	if err := b.ctx.Err(); err != nil {
		return err
	}
	b.view.touched += spillBytes // bbolt reads back what it wrote last
	b.closeView()
	if err := b.staged.spill(b.book.update); err != nil {
		return err
	}
	return b.openView(b.view.size)
}
