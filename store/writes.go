package store

import (
	"context"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Write describes the records that went into the log together.
type Write struct {
	Number   int                 `json:"write"`    // counted from 1
	Position int64               `json:"position"` // of its first record
	Recorded time.Time           `json:"recorded"`
	Records  int64               `json:"records"`
	Kinds    map[record.Kind]int `json:"kinds"`
}

// Writes returns the snapshot's writes, oldest first.
func (s Snapshot) Writes(ctx context.Context) ([]Write, error) {
	writes := []Write{}
	for entry, err := range s.Scan(ctx, Query{}) {
		if err != nil {
			return nil, err
		}
		if len(writes) == 0 || !entry.Recorded.Equal(writes[len(writes)-1].Recorded) {
			writes = append(writes, Write{Number: len(writes) + 1, Position: entry.Position, Recorded: entry.Recorded, Kinds: map[record.Kind]int{}})
		}
		last := &writes[len(writes)-1]
		last.Records++
		last.Kinds[entry.Kind()]++
	}
	return writes, nil
}

// AheadOfClock returns how far the last write's time is ahead of the book's clock, or
// zero if it is not. The log's time never goes back, so until the clock catches
// up every write is dated that late, and a timely one may count as hindsight.
func (b *Book) AheadOfClock() (time.Duration, error) {
	s := b.Snapshot()
	if s.size == 0 {
		return 0, nil
	}
	return viewing(s, func(v *view) (time.Duration, error) {
		last, _, err := v.seek(s.size-1, 0)
		return max(time.UnixMicro(last.Recorded).Sub(b.options.clock()), 0), err
	})
}
