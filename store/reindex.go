package store

import (
	"context"

	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/record"
)

func indexProblem(position int64, detail string) error {
	return problem(IndexDamaged, position, "%s; no record is lost, and the index can be rebuilt", detail)
}

// Reindex rebuilds the index from the log. It mends [IndexDamaged], and
// changes no record.
func (b *Book) Reindex(ctx context.Context) error {
	return b.exclusively(ctx, func() error {
		var indexer index.Indexer
		err := b.Snapshot().Each(ctx, Query{}, func(entry Entry, r record.Record) error {
			indexer.Add(entry.ID, record.SlotOf(r))
			return nil
		})
		if err != nil {
			return err
		}
		return b.keep(&storage.Segment{Runs: indexer.Finish()})
	})
}
