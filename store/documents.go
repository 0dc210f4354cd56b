package store

import (
	"context"
	"iter"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// Filed is a document together with its entry in the log.
type Filed struct {
	Entry    Entry
	Document record.Document
}

// Documents yields the documents of the given types as they were first
// appended, in the order of the log. It stops at the first error.
func (s Snapshot) Documents(ctx context.Context, types ...string) iter.Seq2[Filed, error] {
	return func(yield func(Filed, error) bool) {
		for entry, err := range s.Scan(ctx, Query{Kinds: []record.Kind{record.KindDocument}}) {
			if err == nil && entry.Kind() == record.KindDocument && !slices.Contains(types, record.TypeOf(entry.Data)) {
				continue
			}
			var r record.Record
			if err == nil {
				r, err = entry.Record()
			}
			if err != nil {
				yield(Filed{}, err)
				return
			}
			if d, _ := r.(record.Document); !yield(Filed{entry, d}, nil) {
				return
			}
		}
	}
}
