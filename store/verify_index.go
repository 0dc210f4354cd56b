package store

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/record"
)

// checkIndex holds every entry of one index against the records. It then looks
// up those that share a key, which may be in conflict, and a sample of the rest.
func (c *verifier) checkIndex(v *view, which indexed) error {
	const samples = 16
	h, err := readHead(v.tx)
	if err != nil {
		return err
	}
	runs, err := loadRuns(v.tx, h.Size)
	if err != nil {
		return err
	}
	keys := c.keys[which]
	keys = append(keys, slices.Repeat([]index.Key{index.Unknown}, int(h.Size-v.size))...) // appended meanwhile
	var suspects []int64
	lists := make([]index.List, len(runs))
	for i, r := range runs {
		if r.end() > h.Size {
			return indexProblem(r.start, "the index is longer than the log")
		}
		lists[i] = r.lists[which]
		if err := lists[i].Check(keys[r.start:r.end()], func(offset int64) { suspects = append(suspects, r.start+offset) }); err != nil {
			return indexProblem(r.start, err.Error())
		}
		for _, earlier := range lists[:i] {
			index.Shared(earlier, lists[i], func(offset int64) { suspects = append(suspects, r.start+offset) })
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

func checkLookup(v *view, which indexed, position int64) error {
	entry, err := v.entry(position)
	if err != nil {
		return err
	}
	var slot record.Slot
	if which == bySlot {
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
