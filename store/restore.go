package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/internal/export"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/record"
)

// MaxExportSize is the most memory that [ReadExport] gives to an export's
// records. It holds over 15 million plain forecasts.
const MaxExportSize = 2 << 30

// ReadExport checks an export as [Book.Restore] does, and returns a read-only
// book that holds it in memory. It uses no file. An export whose records take
// more than [MaxExportSize] is refused, and must be restored to a store.
func ReadExport(ctx context.Context, from io.Reader, opts ...Option) (*Book, error) {
	return readExport(ctx, from, MaxExportSize, newOptions(opts))
}

// IsExport reports whether a file begins as an export does. It only peeks, so the file
// can then be read from its start. Use it to tell a damaged export from some other file.
func IsExport(file *bufio.Reader) bool { return export.Begins(file) }

func readExport(ctx context.Context, from io.Reader, limit int64, o options) (*Book, error) {
	o.readOnly = false
	book, err := bookOn(storage.NewMemory(limit), o)
	if err != nil {
		return nil, err
	}
	err = book.Restore(ctx, from)
	if errors.Is(err, storage.ErrFull) {
		return nil, fmt.Errorf("%w, where the limit is %d MiB: restore the export to a store, and read that", err, limit>>20)
	}
	if err != nil {
		return nil, err
	}
	book.options.readOnly, book.checked = true, true
	return book, nil
}

// Restore fills an empty book from an export, as JSON Lines or compact, with
// the same IDs, times and root. It checks each record, and refuses the whole
// export if any was edited, moved or cut. Unlike other writes, it keeps
// the times at which the records were first recorded.
func (b *Book) Restore(ctx context.Context, from io.Reader) error {
	return b.Write(ctx, func(batch *Batch) error {
		if batch.view.size > 0 {
			return errors.New("restore needs an empty store")
		}
		err := export.Read(ctx, from, restorer{batch})
		if batch.broken != nil { // The fault is the store's, and not the export's.
			return batch.broken
		}
		if fault, ok := errors.AsType[*export.Fault](err); ok {
			return problem(ExportDamaged, batch.view.size, "%v", fault)
		}
		return err
	})
}

// A restorer checks that an export's records obey the rules of a log, by adding them to a batch.
type restorer struct{ batch *Batch }

func (r restorer) Add(d *draft.Draft, recorded int64) error {
	r.batch.staged.recorded = recorded
	receipt, err := r.batch.add(d)
	if err == nil && !receipt.Added {
		return fmt.Errorf("it repeats position %d", receipt.Position)
	}
	return err
}

func (r restorer) Prefix() record.Prefix { return r.batch.staged.grow().Prefix() }

// PrefixOfExport returns the size and root that an export states at its end. It
// checks none of the records.
func PrefixOfExport(from *io.SectionReader) (record.Prefix, error) { return export.StatedPrefix(from) }
