package ranking

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// savedSince returns the IDs of the snapshots from a position on.
func savedSince(ctx context.Context, log store.Snapshot, position int64) (ids []record.ID, _ error) {
	for entry, err := range log.Scan(ctx, store.Query{From: position, Kinds: []record.Kind{record.KindResult}}) {
		if err != nil {
			return nil, err
		}
		if methods[record.TypeOf(entry.Data)] != nil {
			ids = append(ids, entry.ID)
		}
	}
	return ids, nil
}

// between returns the IDs of the snapshots from one date to another, either of
// which may be zero. Snapshots are large, so it decodes few of them.
func between(ctx context.Context, log store.Snapshot, from, to record.Time) ([]record.ID, error) {
	ids, failure := savedSince(ctx, log, 0)
	if failure != nil {
		return nil, failure
	}
	firstAfter := func(date record.Time) int {
		return sort.Search(len(ids), func(i int) bool {
			var p parameters
			r, err := store.Load[record.Result](log, ids[i])
			if err == nil {
				p, err = parametersOf(r)
			}
			if err != nil {
				failure = err
			}
			return p.Date.Earliest().After(date.Earliest())
		})
	}
	if !to.IsZero() {
		ids = ids[:firstAfter(to)]
	}
	if !from.IsZero() {
		ids = ids[firstAfter(dayOf(from.Earliest().AddDate(0, 0, -1))):]
	}
	return ids, failure
}

func loadLast(log store.Snapshot, ids []record.ID) (*Snapshot, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return load(log, ids[len(ids)-1])
}

// last returns the last snapshot, or nil. It searches from the end of the log, in
// doubling steps, so that ranking a day does not read all the days before it.
func last(ctx context.Context, log store.Snapshot) (*Snapshot, error) {
	for reach := int64(1); log.Size() > 0; reach *= 2 {
		ids, err := savedSince(ctx, log, log.Size()-reach)
		if err != nil {
			return nil, err
		}
		if len(ids) > 0 {
			return loadLast(log, ids)
		}
		log = log.First(log.Size() - reach)
	}
	return nil, nil
}

// On returns the ranking as of a date: the last saved snapshot that is not
// later, or the last of all if the date is zero. Without one it is [store.ErrNotFound].
func On(ctx context.Context, log store.Snapshot, date record.Time) (*Snapshot, error) {
	ids, err := between(ctx, log, record.Time{}, date)
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 0 && date.IsZero():
		return nil, fmt.Errorf("no ranking has been saved: %w", store.ErrNotFound)
	case len(ids) == 0:
		return nil, fmt.Errorf("no ranking is saved for %v or before: %w", date, store.ErrNotFound)
	}
	return loadLast(log, ids)
}

// Snapshots yields the saved snapshots from one date to another, inclusive. A
// zero date is no bound. It stops at the first error.
func Snapshots(ctx context.Context, log store.Snapshot, from, to record.Time) iter.Seq2[*Snapshot, error] {
	return func(yield func(*Snapshot, error) bool) {
		ids, err := between(ctx, log, from, to)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, id := range ids {
			s, err := load(log, id)
			err = cmp.Or(err, ctx.Err())
			if !yield(s, err) || err != nil {
				return
			}
		}
	}
}

// A Day is one entity's part in one snapshot.
type Day struct {
	Date       record.Time `json:"date"`
	Snapshot   record.ID   `json:"snapshot"`
	Historical bool        `json:"historical"`
	Standing
	Change *Change `json:"change,omitempty"` // of its certification, on that day
}

// History returns an entity's ranks and certifications from one date to another,
// inclusive. A zero date is no bound. It is [store.ErrNotFound] if the entity is
// neither in those snapshots nor in the last.
func History(ctx context.Context, log store.Snapshot, e Entity, from, to record.Time) ([]Day, error) {
	days := []Day{}
	for s, err := range Snapshots(ctx, log, from, to) {
		if err != nil {
			return nil, err
		}
		if day, ok := s.dayOf(e); ok {
			days = append(days, day)
		}
	}
	if len(days) > 0 {
		return days, nil
	}
	s, err := On(ctx, log, record.Time{})
	if err != nil {
		return nil, err
	}
	if _, ok := s.dayOf(e); !ok {
		return nil, fmt.Errorf("no ranking lists the %.20s %.80q: %w", e.Type, e.ID, store.ErrNotFound)
	}
	return days, nil
}

func (s *Snapshot) dayOf(e Entity) (Day, bool) {
	day := Day{Date: s.Date, Snapshot: s.ID, Historical: s.Historical, Standing: s.Spec.standing(e, 0, eval.Figure{})}
	i := slices.IndexFunc(s.Standings, func(s Standing) bool { return s.Entity == e })
	if i >= 0 {
		day.Standing = s.Standings[i]
	}
	if i := slices.IndexFunc(s.Changes, func(c Change) bool { return c.Entity == e }); i >= 0 {
		day.Change = new(s.Changes[i])
	}
	return day, i >= 0 || day.Change != nil
}
