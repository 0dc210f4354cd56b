package store

import (
	"fmt"

	"github.com/scorebook/scorebook/store/record"
)

// A State is where a slot's chain of corrections stands. Whoever brings new
// data compares it with Value, not with the original.
type State struct {
	// Value is the newest value, even if it has been withdrawn since. It is nil
	// if the slot is empty.
	Value     record.Record
	Withdrawn bool
	// Newest is the record that the next correction must name, and Position is its place.
	Newest   record.ID
	Position int64
	// Meaning is the record that forecasts and outcomes on a question must
	// name: the original, or the last correction that changed its meaning.
	Meaning record.ID
}

// Standing reports whether the slot holds a value that is not withdrawn.
func (s State) Standing() bool { return s.Value != nil && !s.Withdrawn }

// forward calls visit with a record and each later one of its chain.
func (v *view) forward(entry Entry, visit func(Entry, record.Record)) error {
	for more := true; more; {
		r, err := entry.Record()
		if err != nil {
			return err
		}
		visit(entry, r)
		next := record.SlotOf(record.Correction{Corrects: entry.ID})
		if entry, more, err = v.occupant(next, entry.Position, record.ID{}); err != nil {
			return err
		}
	}
	return nil
}

// backward returns the first record of entry's chain, or with stopAtValue the
// nearest one that is not a withdrawal.
func (v *view) backward(entry Entry, stopAtValue bool) (Entry, record.Record, error) {
	for {
		r, err := entry.Record()
		correction, ok := r.(record.Correction)
		if !ok {
			return entry, r, err
		}
		if stopAtValue && correction.Replacement != nil {
			return entry, correction.Replacement, nil
		}
		if entry, err = v.earlier(correction.Corrects, entry.Position); err != nil {
			return entry, nil, err
		}
	}
}

// earlier returns a record that the one at position names.
func (v *view) earlier(id record.ID, position int64) (Entry, error) {
	entry, found, err := v.get(id)
	if err == nil && (!found || entry.Position >= position) {
		err = fmt.Errorf("it names %s: %w", id.Short(), ErrNotFound)
	}
	return entry, err
}

// stateFrom returns the state of the chain that first begins.
func (v *view) stateFrom(first Entry) (State, error) {
	s := State{Meaning: first.ID}
	err := v.forward(first, func(entry Entry, r record.Record) {
		s.Newest, s.Position = entry.ID, entry.Position
		if correction, ok := r.(record.Correction); ok {
			if r = correction.Replacement; correction.NewMeaning {
				s.Meaning = entry.ID
			}
		}
		if s.Withdrawn = r == nil; !s.Withdrawn {
			s.Value = r
		}
	})
	return s, err
}

func (v *view) current(slot record.Slot) (State, error) {
	first, found, err := v.occupant(slot, 0, record.ID{})
	if !found {
		return State{}, err
	}
	return v.stateFrom(first)
}

// Current returns the state of a slot.
func (s Snapshot) Current(slot record.Slot) (state State, err error) {
	err = s.read(func(v *view) error {
		state, err = v.current(slot)
		return err
	})
	return state, err
}

// StateOf returns the state of the chain that a record is part of.
func (s Snapshot) StateOf(id record.ID) (state State, err error) {
	err = s.fromFirst(id, func(v *view, first Entry) error {
		state, err = v.stateFrom(first)
		return err
	})
	return state, err
}

// Chain returns the whole chain that a record is part of: the original, then
// each correction in turn.
func (s Snapshot) Chain(id record.ID) (chain []Entry, err error) {
	err = s.fromFirst(id, func(v *view, first Entry) error {
		return v.forward(first, func(entry Entry, _ record.Record) { chain = append(chain, entry.detach()) })
	})
	return chain, err
}

func (s Snapshot) fromFirst(id record.ID, f func(v *view, first Entry) error) error {
	member, err := s.Get(id)
	if err != nil {
		return err
	}
	return s.read(func(v *view) error {
		first, _, err := v.backward(member, false)
		if err != nil {
			return err
		}
		return f(v, first)
	})
}
