package store

import (
	"fmt"

	"github.com/scorebook/scorebook/store/record"
)

// A State is a record as it stands after its corrections, however late those came.
// A record and its corrections are called a chain. To learn whether new data differs
// from what the log holds, compare it with Value and not with the original record.
type State struct {
	// Value is the newest value, even if it has been withdrawn since. It is nil
	// if the slot is empty.
	Value     record.Record
	Withdrawn bool
	// Newest is the record that the next correction must name, and Position is its place.
	Newest   record.ID
	Position int64
	// Meaning is the ID that forecasts and outcomes on a question must name. It is
	// the original's, or that of the last correction that changed what the question asks.
	Meaning record.ID
}

// Standing reports whether the slot holds a value that is not withdrawn.
func (s State) Standing() bool { return s.Value != nil && !s.Withdrawn }

// A History is the state of a chain after each of its records, oldest first.
// The chain's first record is therefore history[0].Newest, at history[0].Position.
type History []State

// Meanings returns the last state of each of a question's meanings, oldest first.
// A question gains a meaning when a correction changes what it asks. Every other
// kind of record has just one.
func (h History) Meanings() []State {
	var meanings []State
	for i, state := range h {
		if i == len(h)-1 || h[i+1].Meaning != state.Meaning {
			meanings = append(meanings, state)
		}
	}
	return meanings
}

// Current returns the state of a slot.
func (s Snapshot) Current(slot record.Slot) (State, error) {
	return viewing(s, func(v *view) (State, error) { return v.current(slot) })
}

// StateOf returns the state of the chain that a record is part of. For the
// question that a forecast or an outcome is about, use [Snapshot.StateUnder]:
// the chain may have taken another meaning since.
func (s Snapshot) StateOf(id record.ID) (State, error) {
	history, err := s.History(id)
	if err != nil {
		return State{}, err
	}
	return history[len(history)-1], nil
}

// StateUnder returns a question as it last stood under one meaning, which may
// since have been replaced. The meaning is an ID such as a forecast's or an
// outcome's Question. If it began no meaning of a question, the error is
// [ErrNotFound]; otherwise the state's Value is a [record.Question].
func (s Snapshot) StateUnder(meaning record.ID) (State, error) {
	history, err := s.History(meaning)
	if err != nil {
		return State{}, err
	}
	for _, state := range history.Meanings() {
		if state.Meaning == meaning && state.Value.Kind() == record.KindQuestion {
			return state, nil
		}
	}
	return State{}, fmt.Errorf("%s is neither a question nor a correction that changed one's meaning: %w", meaning.Short(), ErrNotFound)
}

// OutcomeOf returns the state of the outcome of the question with the given
// key, as that question is now meant. The state's Value is nil if there has never
// been such an outcome. If no question has the key, the error is [ErrNotFound].
func (s Snapshot) OutcomeOf(key string) (State, error) {
	question, err := s.Current(record.SlotOf(record.Question{Key: key}))
	if err != nil {
		return State{}, err
	}
	if question.Value == nil {
		return State{}, fmt.Errorf("question %q: %w", key, ErrNotFound)
	}
	return s.Current(record.SlotOf(record.Outcome{Question: question.Meaning}))
}

// History returns every state of the chain that a record is part of. Unless it
// fails, there is at least one.
func (s Snapshot) History(id record.ID) (History, error) {
	var history History
	err := s.walkChain(id, func(_ Entry, state State) { history = append(history, state) })
	return history, err
}

// Chain returns the records of the chain that a record is part of: the
// original, then each correction in turn. [Snapshot.History] says what they add up to.
func (s Snapshot) Chain(id record.ID) ([]Entry, error) {
	var chain []Entry
	err := s.walkChain(id, func(entry Entry, _ State) { chain = append(chain, entry.detach()) })
	return chain, err
}

// walkChain is [view.walkFrom] for the whole chain that a record is part of.
func (s Snapshot) walkChain(id record.ID, visit func(Entry, State)) error {
	member, err := s.Get(id)
	if err != nil {
		return err
	}
	return s.read(func(v *view) error {
		first, r, err := v.walkBack(member, func(record.Correction) bool { return true })
		if err != nil {
			return err
		}
		return v.walkFrom(first, r, visit)
	})
}

// walkFrom calls visit with a record and each later one of its chain, and with
// the state that each leaves.
func (v *view) walkFrom(entry Entry, r record.Record, visit func(Entry, State)) error {
	var version record.Version
	for {
		version = version.Next(entry.ID, r)
		visit(entry, State{
			Value:     version.Value,
			Withdrawn: version.Withdrawn,
			Newest:    version.ID,
			Position:  entry.Position,
			Meaning:   version.Meaning,
		})
		correctionSlot := record.SlotOf(record.Correction{Corrects: entry.ID})
		var err error
		if entry, r, err = v.occupant(correctionSlot, entry.Position); r == nil {
			return err
		}
	}
}

// walkBack goes from entry towards the start of its chain. It stops at the original,
// or at the first correction for which passes is false, and returns that record.
func (v *view) walkBack(entry Entry, passes func(record.Correction) bool) (Entry, record.Record, error) {
	for {
		r, err := entry.Record()
		correction, isCorrection := r.(record.Correction)
		if !isCorrection || !passes(correction) {
			return entry, r, err
		}
		entry, err = v.earlier(correction.Corrects, entry.Position)
		if err != nil {
			return Entry{}, nil, err
		}
	}
}

// earlier returns a record that the one at position names.
func (v *view) earlier(id record.ID, position int64) (Entry, error) {
	return v.earlierNear(id, position, v.size)
}

// earlierNear is [view.earlier] for a record that is likely to be at a position, or just after it.
func (v *view) earlierNear(id record.ID, position, likely int64) (Entry, error) {
	entry, found, err := v.getNear(id, likely)
	if err == nil && (!found || entry.Position >= position) {
		err = fmt.Errorf("it names %s: %w", id.Short(), ErrNotFound)
	}
	return entry, err
}

func (v *view) current(slot record.Slot) (State, error) {
	var last State
	first, r, err := v.occupant(slot, 0)
	if r != nil {
		err = v.walkFrom(first, r, func(_ Entry, state State) { last = state })
	}
	return last, err
}
