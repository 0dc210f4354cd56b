package store

import (
	"errors"
	"slices"

	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/record"
)

// storedRuns returns runs that cover the first size records.
func (v *view) storedRuns(size int64) ([]index.Run, error) {
	runs, err := v.reader.Runs(size)
	if damage, ok := errors.AsType[storage.Damage](err); ok {
		return nil, indexProblem(damage.Position, damage.Detail)
	}
	return runs, err
}

// candidates appends, in order, the visible positions whose keys are from low
// to high. It may leave out those before from.
func (v *view) candidates(positions []int64, which index.By, low, high index.Key, from int64) (_ []int64, err error) {
	published, unpublished := v.size, []index.Run(nil)
	if s := v.staged; s != nil {
		published, unpublished = s.base.Size, s.index.Runs
		positions = s.index.Tables[which].Find(positions, s.index.Start, low, from)
	}
	if v.runs == nil {
		if v.runs, err = v.storedRuns(published); err != nil {
			return nil, err
		}
	}
	for _, runs := range [...][]index.Run{v.runs, unpublished} {
		for i := len(runs) - 1; i >= 0 && runs[i].End() > from; i-- {
			if positions, err = runs[i].Lists[which].Find(positions, runs[i].Start, low, high); err != nil {
				return nil, indexProblem(runs[i].Start, err.Error())
			}
		}
	}
	slices.Sort(positions)
	visible, _ := slices.BinarySearch(positions, v.size)
	return positions[:visible], nil
}

// first returns the earliest entry indexed under digest that confirm accepts.
func (v *view) first(which index.By, digest [32]byte, from int64, confirm func(Entry) (bool, error)) (Entry, bool, error) {
	var room [4]int64
	positions, err := v.candidates(room[:0], which, index.KeyOf(digest), index.KeyOf(digest), from)
	for _, position := range positions {
		entry, err := v.entry(position)
		if err != nil {
			return Entry{}, false, err
		}
		if ok, err := confirm(entry); ok || err != nil {
			return entry, ok, err
		}
	}
	return Entry{}, false, err
}

// get returns the record with the given ID.
func (v *view) get(id record.ID) (Entry, bool, error) {
	return v.first(index.ByID, id, 0, func(e Entry) (bool, error) { return e.ID == id, nil })
}

// getNear is [view.get] for a record that is likely to be at a position, or just after it.
func (v *view) getNear(id record.ID, likely int64) (Entry, bool, error) {
	for position := likely; position < min(likely+3, v.size); position++ {
		if entry, err := v.entry(position); err == nil && entry.ID == id {
			return entry, true, nil
		}
	}
	return v.get(id)
}

// occupant returns the entry in a slot, which is known not to be before from,
// with its record. The record is nil if the slot is empty.
func (v *view) occupant(slot record.Slot, from int64) (Entry, record.Record, error) {
	var r record.Record
	entry, found, err := v.first(index.BySlot, slot, from, func(e Entry) (_ bool, err error) {
		r, err = e.Record()
		return err == nil && record.SlotOf(r) == slot, err
	})
	if !found {
		return Entry{}, nil, err
	}
	return entry, r, nil
}

// existing returns the first entry that is in the slot, or has the ID if there is no slot.
func (v *view) existing(id record.ID, slot record.Slot, from int64) (Entry, bool, error) {
	if slot == (record.Slot{}) {
		return v.get(id)
	}
	return v.first(index.BySlot, slot, from, func(e Entry) (bool, error) {
		if e.ID == id {
			return true, nil
		}
		r, err := e.Record()
		return err == nil && record.SlotOf(r) == slot, err
	})
}
