package ranking

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// maxArrears is the most missed days that are ranked. More than that means that the clock is wrong.
const maxArrears = 3660

// CatchUp saves a snapshot for each day that has ended by the book's clock and has
// none yet, and yields it. It borrows the book for one day at a time, and stops at
// the first error.
//
// The first snapshot is of the day on which the first question was generated.
// In a log with no generated questions it is of yesterday, and pins the whole log.
func CatchUp(ctx context.Context, lender store.Lender, spec Spec) iter.Seq2[*Snapshot, error] {
	return func(yield func(*Snapshot, error) bool) {
		var read reading
		for {
			var s *Snapshot
			err := lender.Borrow(func(book *store.Book) (err error) {
				s, err = advance(ctx, book, spec, &read)
				return err
			})
			if s != nil && !yield(s, nil) {
				return
			}
			if err != nil {
				yield(nil, err)
			}
			if err != nil || s == nil {
				return
			}
		}
	}
}

// advance saves the next snapshot, or returns nil if none is due.
func advance(ctx context.Context, book *store.Book, spec Spec, read *reading) (s *Snapshot, err error) {
	err = book.Write(ctx, func(b *store.Batch) error {
		log := b.Before()
		previous, err := last(ctx, log)
		if err != nil {
			return err
		}
		var result record.Result
		s, result, err = newest.next(ctx, log, b.Recorded(), spec, previous, read)
		if s == nil {
			return err
		}
		receipt, err := b.Add(result)
		s.ID = receipt.ID
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Check returns [ErrSpec] if the next snapshot of the log could not have this spec.
func (s Spec) Check(ctx context.Context, log store.Snapshot) error {
	if s == (Spec{}) {
		return nil
	}
	previous, err := last(ctx, log)
	if err == nil {
		_, err = s.following(previous)
	}
	return err
}

// next computes the snapshot that is due at the time now. It returns nil if none is due.
func (m *method) next(ctx context.Context, log store.Snapshot, now time.Time, spec Spec, previous *Snapshot, read *reading) (*Snapshot, record.Result, error) {
	date, whole, err := nextDate(ctx, log, now, previous)
	if err != nil || now.Before(endOf(date)) {
		return nil, record.Result{}, err
	}
	if now.After(endOf(date).AddDate(0, 0, maxArrears)) {
		return nil, record.Result{}, fmt.Errorf("the ranking of %v is over %d days behind the clock, which says %v", date, maxArrears, dayOf(now))
	}
	if !whole {
		if log, err = log.Before(endOf(date)); err != nil {
			return nil, record.Result{}, err
		}
	}
	s, err := m.compute(ctx, log, date, spec, previous, read)
	if err != nil || (whole && len(s.Standings) == 0) {
		return nil, record.Result{}, err
	}
	result, err := m.result(s, previous)
	if err != nil {
		return nil, result, err
	}
	return s, result, nil
}

// nextDate returns the date of the next snapshot, and whether it pins the whole log.
func nextDate(ctx context.Context, log store.Snapshot, now time.Time, previous *Snapshot) (_ record.Time, whole bool, _ error) {
	if previous != nil {
		return dayOf(endOf(previous.Date)), false, nil
	}
	docket, err := Docket(ctx, log)
	if err != nil || len(docket.Generations) == 0 {
		return dayOf(now.AddDate(0, 0, -1)), true, err
	}
	return dayOf(docket.Generations[0].Recorded), false, nil
}

// A Recomputer computes saved snapshots again. It is quickest if they come in the order of
// the log, since each day then builds on the day before. The zero value is ready, for one goroutine.
type Recomputer struct{ read reading }

// Recompute returns the result that [CatchUp] would have saved in place of the one with
// the given ID. It takes only the spec from the saved result. The date, the pinned prefix
// and the previous snapshot all follow from the log.
func (c *Recomputer) Recompute(ctx context.Context, log store.Snapshot, id record.ID) (record.Result, error) {
	entry, err := log.Get(id)
	if err != nil {
		return record.Result{}, err
	}
	r, err := entry.Record()
	if err != nil {
		return record.Result{}, err
	}
	saved, _ := r.(record.Result)
	p, err := parametersOf(saved)
	if err != nil {
		return record.Result{}, err
	}
	log = log.First(entry.Position)
	previous, err := last(ctx, log)
	if err != nil {
		return record.Result{}, err
	}
	s, result, err := methods[saved.Method].next(ctx, log, entry.Recorded, p.Spec, previous, &c.read)
	if s == nil && err == nil {
		err = fmt.Errorf("no ranking was due on %v", dayOf(entry.Recorded))
	}
	return result, err
}

// Preview ranks a date without saving, and whether or not it has ended. It uses
// what was recorded by the date's end; a log with no generated questions is used
// whole, with the outcomes that were known by then.
func Preview(ctx context.Context, log store.Snapshot, date record.Time, spec Spec) (*Snapshot, error) {
	docket, err := Docket(ctx, log)
	if err != nil {
		return nil, err
	}
	ids, err := between(ctx, log, record.Time{}, dayOf(date.Earliest().AddDate(0, 0, -1)))
	if err != nil {
		return nil, err
	}
	previous, err := loadLast(log, ids)
	if err == nil && len(docket.Generations) > 0 {
		log, err = log.Before(endOf(date))
	}
	if err != nil {
		return nil, err
	}
	return newest.compute(ctx, log, date, spec, previous, new(reading))
}
