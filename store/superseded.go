package store

import (
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/record"
)

// A correctedSet remembers which records have a correction, by their keys in the index.
// At first it knows only the batch's own corrections. Once isWhole is set, it knows the log's too.
type correctedSet struct {
	keys    map[index.Key]bool
	isWhole bool
	asked   int64 // how often the batch has needed to know
}

func (c *correctedSet) note(r record.Record) {
	if correction, ok := r.(record.Correction); ok {
		c.keys[index.KeyOf(correction.Corrects)] = true
	}
}

// isCorrected reports whether a correction names the entry. For the first few
// entries it asks the index. After that it reads every correction once, which is quicker for many.
func (b *Batch) isCorrected(e Entry) (bool, error) {
	const recordsPerLookup = 64 // A scan skims this many records in the time of one lookup.
	c := &b.corrected
	c.asked++
	if !c.isWhole && c.asked > b.view.size/recordsPerLookup {
		err := b.Before().Each(b.ctx, Query{Kinds: []record.Kind{record.KindCorrection}}, func(_ Entry, r record.Record) error {
			c.note(r)
			return nil
		})
		if err != nil {
			return false, err
		}
		c.isWhole = true
	}
	if c.isWhole && !c.keys[index.KeyOf(e.ID)] {
		return false, nil
	}
	_, correction, err := b.view.occupant(record.SlotOf(record.Correction{Corrects: e.ID}), e.Position)
	return correction != nil, err
}
