package reconcile

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

const maxChanges = 10_000

var withReason = option.Correct.To("REASON")

// put brings a slot up to date with r. It returns the ID of what it appended, if anything.
func (s *Sink) put(r record.Record, state store.State, q *Question, at report.Place) (record.ID, error) {
	if state.Value == nil {
		return s.add(r)
	}
	encoded, err := record.Encode(nil, r)
	if err != nil {
		return record.ID{}, err
	}
	change := ""
	if record.Sum(encoded) != state.Newest && !reflect.DeepEqual(r, state.Value) {
		change = record.Changes(state.Value, r)
	}
	if state.Withdrawn {
		change = strings.TrimSuffix("withdrawn → reinstated, "+change, ", ")
	}
	if change == "" {
		s.report.Present++
		return record.ID{}, nil
	}
	if !s.accepts(state, s.listChange(r, change, q, at), at) {
		return record.ID{}, nil
	}
	if err := s.checkNotOlder(state, q, at); err != nil {
		return record.ID{}, err
	}
	correction := record.Correct(state.Newest, r, s.policy.Correct)
	correction.NewMeaning = s.policy.NewMeaning && r.Kind() == record.KindQuestion
	receipt, err := s.batch.Add(correction)
	if err != nil {
		return record.ID{}, err
	}
	s.report.Corrected++
	s.correcting[at.File] = true
	return receipt.ID, s.noteIfUndone(r, state, q)
}

// listChange enters in the report how a record differs from the stored one.
func (s *Sink) listChange(r record.Record, how string, q *Question, at report.Place) report.Change {
	change := report.Change{File: at.File, Line: at.Line, Kind: r.Kind(), Question: q.key, Change: how}
	if f, ok := r.(record.Forecast); ok {
		change.Forecaster = f.Forecaster
	}
	if len(s.report.Changes) < maxChanges {
		s.report.Changes = append(s.report.Changes, change)
	}
	return change
}

// accepts reports whether the policy lets a stored record change, and otherwise keeps a fault.
func (s *Sink) accepts(stored store.State, change report.Change, at report.Place) bool {
	if s.policy.Correct != "" {
		return true
	}
	// Reading goes on past the limit on faults, so that a dry run lists every change.
	_ = s.report.Keep(at, at.Faultf("conflict with the stored record %s: %v; to accept the change, give %w", stored.Newest.Short(), change, withReason))
	return false
}

// noteIfUndone keeps the key of an outcome that goes back to an earlier answer, as it would from an old file.
func (s *Sink) noteIfUndone(r record.Record, state store.State, q *Question) error {
	outcome, isOutcome := r.(record.Outcome)
	if !isOutcome || state.Newest == state.Meaning || !s.isOld(state) {
		return nil
	}
	if date, err := s.storedSourceDate(state); !date.IsZero() || err != nil {
		return err // The dates of the two files show that this one is not the older.
	}
	history, err := s.Before().History(state.Newest)
	hasAnswer := func(version store.State) bool {
		earlier, _ := version.Value.(record.Outcome)
		return reflect.DeepEqual(earlier.Answer, outcome.Answer)
	}
	if !hasAnswer(state) && slices.ContainsFunc(history, hasAnswer) {
		s.undone = append(s.undone, q.key)
	}
	return err
}

// isOld reports whether this import has left a chain as it found it.
func (s *Sink) isOld(state store.State) bool { return state.Position < s.Before().Size() }

// putQuickly deals with the two commonest cases, with no need to decode a record:
// one that is new with its question, and one that stands just as it was drafted.
func (s *Sink) putQuickly(q *Question, draft *store.Draft) (position int64, done bool, err error) {
	var receipt store.Receipt
	if q.fresh {
		receipt, err = s.batch.AddDraft(draft)
		done = err == nil
	} else {
		receipt, done, err = s.batch.Lookup(draft)
	}
	if _, isConflict := errors.AsType[*store.ConflictError](err); isConflict || receipt.Superseded {
		return 0, false, nil
	}
	switch {
	case receipt.Added:
		s.report.Appended++
	case done:
		s.report.Present++
	}
	return receipt.Position, done, err
}
