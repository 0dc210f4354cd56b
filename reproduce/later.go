package reproduce

import (
	"context"
	"errors"
	"slices"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// laterRecords counts the records that were appended after a prefix. It serves every
// prefix that has at least from records.
type laterRecords struct {
	from, size           int64
	corrections, derived []int64 // positions
}

func readLater(ctx context.Context, log store.Snapshot, from int64) (*laterRecords, error) {
	l := &laterRecords{from: from, size: log.Size()}
	kinds := []record.Kind{record.KindResult, record.KindBlock, record.KindCorrection}
	for entry, err := range log.Scan(ctx, store.Query{From: from, Kinds: kinds, ReuseData: true}) {
		switch {
		case errors.Is(err, store.ErrDamaged): // That is for Verify to report.
		case err != nil:
			return nil, err
		case entry.Kind() == record.KindCorrection:
			l.corrections = append(l.corrections, entry.Position)
		case entry.Kind().Derived():
			l.derived = append(l.derived, entry.Position)
		}
	}
	return l, nil
}

func (l *laterRecords) after(prefix record.Prefix) (inputs, corrections int) {
	count := func(positions []int64) int {
		before, _ := slices.BinarySearch(positions, prefix.Size)
		return len(positions) - before
	}
	return int(max(l.size-prefix.Size, 0)) - count(l.derived), count(l.corrections)
}
