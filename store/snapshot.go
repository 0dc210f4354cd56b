package store

import (
	"cmp"
	"errors"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/record"
)

// A Snapshot is the log as it stood at one moment. The log only grows, so a
// snapshot is just a size: it costs nothing, holds no lock, and stays good
// until its book is closed. It is safe for concurrent use.
type Snapshot struct {
	book *Book
	size int64
}

// Snapshot returns the log as it stands.
func (b *Book) Snapshot() Snapshot { return Snapshot{b, b.size.Load()} }

func (s Snapshot) read(f func(*view) error) error {
	if s.book == nil {
		return errors.New("the snapshot is the zero value: get one from Book.Snapshot")
	}
	return s.book.read(s.size, f)
}

// viewing is [Snapshot.read] for a function that returns a value.
func viewing[T any](s Snapshot, f func(*view) (T, error)) (T, error) {
	var value T
	err := s.read(func(v *view) (err error) {
		value, err = f(v)
		return err
	})
	return value, err
}

// Size returns the number of records.
func (s Snapshot) Size() int64 { return s.size }

// First returns the snapshot of the first n records, or of all if there are fewer.
func (s Snapshot) First(n int64) Snapshot { return Snapshot{s.book, max(min(n, s.size), 0)} }

// Before returns the snapshot of what was recorded before t.
func (s Snapshot) Before(t time.Time) (Snapshot, error) {
	err := s.read(func(v *view) (failure error) {
		s.size = int64(sort.Search(int(s.size), func(position int) bool {
			found, _, err := v.seek(int64(position), 0)
			if err != nil {
				failure = err
			}
			return !time.UnixMicro(found.Recorded).Before(t)
		}))
		return failure
	})
	return s, err
}

// Inputs returns the snapshot without the results and blocks at its end. A result
// is computed from that part of the log, so saving one result does not change the next.
func (s Snapshot) Inputs() (Snapshot, error) {
	derived := block.KindsOf(record.KindResult, record.KindBlock)
	err := s.read(func(v *view) error {
		for s.size > 0 {
			found, _, err := v.seek(s.size-1, 0)
			if err != nil {
				return err
			}
			if found.Kinds&^derived == 0 {
				s.size = found.First
				continue
			}
			last, err := v.entry(s.size - 1)
			if err != nil || !last.Kind().Derived() {
				return err
			}
			s.size--
		}
		return nil
	})
	return s, err
}

// Get returns the record with the given ID, checked against it, or [ErrNotFound].
func (s Snapshot) Get(id record.ID) (Entry, error) {
	return viewing(s, func(v *view) (Entry, error) {
		entry, found, err := v.get(id)
		if !found {
			return Entry{}, cmp.Or(err, fmt.Errorf("%s: %w", id.Short(), ErrNotFound))
		}
		return entry.detach(), entry.checkID()
	})
}

// Load returns the record with the given ID, which must be an R.
func Load[R record.Record](s Snapshot, id record.ID) (typed R, err error) {
	entry, err := s.Get(id)
	if err != nil {
		return typed, err
	}
	r, err := entry.Record()
	typed, ok := r.(R)
	if err == nil && !ok {
		err = fmt.Errorf("%s is a %v, not a %v: %w", id.Short(), r.Kind(), typed.Kind(), ErrNotFound)
	}
	return typed, err
}

// Find returns the one ID that begins with the given hexadecimal digits, of
// which there must be at least four, or else that of the result with the given name.
func (s Snapshot) Find(nameOrDigits string) (record.ID, error) {
	if CheckName(nameOrDigits) == nil {
		return s.findName(nameOrDigits)
	}
	digits := strings.ToLower(nameOrDigits)
	var low, high record.ID
	missing := 2*len(low) - len(digits)
	if len(digits) < 4 || missing < 0 ||
		low.UnmarshalText([]byte(digits+strings.Repeat("0", missing))) != nil ||
		high.UnmarshalText([]byte(digits+strings.Repeat("f", missing))) != nil {
		return record.ID{}, fmt.Errorf("%.80q is not 4 to 64 hexadecimal digits: %w", digits, ErrNotFound)
	}
	var matches []record.ID
	err := s.read(func(v *view) error {
		positions, err := v.candidates(nil, index.ByID, index.KeyOf(low), index.KeyOf(high), 0)
		for _, position := range positions {
			entry, err := v.entry(position)
			if err != nil {
				return err
			}
			if strings.HasPrefix(entry.ID.String(), digits) {
				matches = append(matches, entry.ID)
			}
		}
		return err
	})
	switch {
	case err != nil:
		return record.ID{}, err
	case len(matches) == 0:
		return record.ID{}, fmt.Errorf("%s: %w", digits, ErrNotFound)
	case len(matches) > 1:
		return record.ID{}, fmt.Errorf("%d IDs begin with %s, such as %s and %s: give more digits",
			len(matches), digits, matches[0].Short(), matches[1].Short())
	}
	return matches[0], nil
}
