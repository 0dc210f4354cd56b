package ranking

import (
	"context"
	"slices"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Docket reads a log's generated questions. It derives each of their outcomes
// again from the source's responses, which the log keeps.
func Docket(ctx context.Context, log store.Snapshot) (*resolve.Docket, error) {
	docket := new(resolve.Docket)
	if err := ExtendDocket(ctx, docket, log, 0); err != nil {
		return nil, err
	}
	return docket, nil
}

// ExtendDocket adds the rest of a log to a docket that has read the records before a position.
// After an error, the docket must not be used.
func ExtendDocket(ctx context.Context, docket *resolve.Docket, log store.Snapshot, from int64) error {
	load := func(id record.ID) (record.Record, error) { return store.Load[record.Record](log, id) }
	for entry, err := range log.Scan(ctx, store.Query{From: from, Kinds: []record.Kind{record.KindDocument}}) {
		if err != nil {
			return err
		}
		if entry.Kind() == record.KindDocument && !slices.Contains(docket.Types(), record.TypeOf(entry.Data)) {
			continue
		}
		r, err := entry.Record()
		if document, ok := r.(record.Document); ok {
			err = docket.Read(document, entry.Recorded, load)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
