package store

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/record"
)

// checkIndex compares every entry of one index with the records. It then looks up
// the records that share a key, since those may be in conflict, and a sample of the rest.
func (c *verifier) checkIndex(v *view, which index.By) error {
	const samples = 16
	h, err := v.head()
	if err != nil {
		return err
	}
	runs, err := v.storedRuns(h.Size)
	if err != nil {
		return err
	}
	keys := c.keys[which]
	keys = append(keys, slices.Repeat([]index.Key{index.Unknown}, int(h.Size-v.size))...) // appended meanwhile
	var suspects []int64
	lists := make([]index.List, len(runs))
	for i, r := range runs {
		if r.End() > h.Size {
			return indexProblem(r.Start, "the index is longer than the log")
		}
		lists[i] = r.Lists[which]
		if err := lists[i].Check(keys[r.Start:r.End()], func(offset int64) { suspects = append(suspects, r.Start+offset) }); err != nil {
			return indexProblem(r.Start, err.Error())
		}
		for _, earlier := range lists[:i] {
			index.Shared(earlier, lists[i], func(offset int64) { suspects = append(suspects, r.Start+offset) })
		}
	}
	for position := int64(0); position < v.size; position += v.size/samples + 1 {
		suspects = append(suspects, position)
	}
	for _, position := range suspects {
		if keys[position] != index.Unknown && keys[position] != index.None {
			c.note(position, checkLookup(v, which, position))
		}
	}
	return nil
}

func checkLookup(v *view, which index.By, position int64) error {
	entry, err := v.entry(position)
	if err != nil {
		return err
	}
	var slot record.Slot
	if which == index.BySlot {
		r, err := entry.Record()
		if err != nil {
			return err
		}
		slot = record.SlotOf(r)
	}
	first, found, err := v.existing(entry.ID, slot, 0)
	if err != nil || !found {
		return cmp.Or(err, indexProblem(position, "a lookup does not find the record"))
	}
	if first.Position != position {
		return problem(SlotConflict, position, "record %s at position %d has the same slot or ID", first.ID.Short(), first.Position)
	}
	return nil
}
