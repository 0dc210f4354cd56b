package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/pipeline"
	"github.com/scorebook/scorebook/store/record"
)

// A Receipt says where a record is in the log.
type Receipt struct {
	ID       record.ID `json:"id"`
	Position int64     `json:"position"`
	Added    bool      `json:"added"` // false if it was already there
	// Superseded says that the record was already there, and that a correction
	// has since replaced or withdrawn it. Appending it again has not brought it
	// back: that takes another correction, such as [Book.Resolve] makes.
	Superseded bool `json:"superseded,omitempty"`
}

// Append adds records to the log, all or none, and returns once they are
// durable. Each may name those before it. See [Batch.Add] for the errors.
func (b *Book) Append(ctx context.Context, records ...record.Record) (receipts []Receipt, err error) {
	err = b.Write(ctx, func(batch *Batch) error {
		receipts, err = batch.addAll(records)
		return err
	})
	if err != nil {
		return nil, err
	}
	return receipts, nil
}

// addAll drafts the records on all cores.
func (b *Batch) addAll(records []record.Record) ([]Receipt, error) {
	receipts := make([]Receipt, 0, len(records))
	line := pipeline.New((*drafting).work, func(job *drafting) error {
		for i := range job.drafts {
			receipt, err := b.AddDraft(&job.drafts[i])
			if err != nil {
				return fmt.Errorf("append record %d of %d: %w", len(receipts)+1, len(records), err)
			}
			receipts = append(receipts, receipt)
		}
		return nil
	})
	for some := range slices.Chunk(records, min(len(records)/64+1, 512)) {
		line.Job().records = some
		if err := line.Send(0); err != nil {
			return nil, err
		}
	}
	err := line.Flush()
	return receipts, err
}

// A drafting is some records that one core makes into drafts.
type drafting struct {
	records []record.Record
	drafts  []Draft
}

func (job *drafting) work() {
	job.drafts = slices.Grow(job.drafts[:0], len(job.records))[:len(job.records)]
	for i, r := range job.records {
		job.drafts[i].Set(r)
	}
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

// Rehearse is a dry run of [Book.Write]. The batch stays in memory, and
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
	batch := &Batch{ctx: ctx, book: b, rehearsal: rehearsal, corrected: correctedSet{keys: map[index.Key]bool{}}}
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
	if err := batch.publish(); err != nil {
		return err
	}
	b.size.Store(batch.view.size)
	return nil
}
