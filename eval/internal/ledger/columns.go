package ledger

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

// A pool holds many strings in one.
type pool struct {
	all  strings.Builder
	ends []int
}

// A text names a string in a pool. The zero value is the empty string.
type text int32

func (p *pool) add(s string) text {
	if s == "" {
		return 0
	}
	if p.ends == nil {
		p.ends = []int{0}
	}
	p.all.Grow(len(s)) // This doubles the room, where writing would add a quarter and copy more often.
	p.all.WriteString(s)
	p.ends = append(p.ends, p.all.Len())
	return text(len(p.ends) - 1)
}

func (p *pool) get(t text) string {
	if t == 0 {
		return ""
	}
	return p.all.String()[p.ends[t-1]:p.ends[t]]
}

// encode takes a record that was read from the log, and so is known to be valid.
func encode(r record.Record) []byte {
	data, _ := record.Encode(nil, r)
	return data
}

func (p *pool) addRecord(r record.Record) text { return p.add(string(encode(r))) }

// record returns what addRecord added, or nil for the empty text.
func (p *pool) record(t text) record.Record {
	if t == 0 {
		return nil
	}
	r, _ := record.Decode([]byte(p.get(t)))
	return r
}

// An idIndex finds the items of a slice by their IDs. It is a hash table that
// holds only their places, which takes a tenth of the room of a map.
type idIndex struct {
	seed  maphash.Seed
	slots []int32 // an item's place plus one, or zero
	idOf  func(item int32) *record.ID
}

func newIDIndex(items int, idOf func(item int32) *record.ID) idIndex {
	x := idIndex{seed: maphash.MakeSeed(), slots: make([]int32, 2<<bits.Len(uint(items))), idOf: idOf}
	for item := range int32(items) {
		*x.slot(idOf(item)) = item + 1
	}
	return x
}

// slot returns the slot that holds the ID, or the empty one where it belongs.
func (x *idIndex) slot(id *record.ID) *int32 {
	for i := maphash.Bytes(x.seed, id[:]); ; i++ {
		slot := &x.slots[i&uint64(len(x.slots)-1)]
		if *slot == 0 || *x.idOf(*slot - 1) == *id {
			return slot
		}
	}
}

// find returns the place of the item with the given ID, or none.
func (x *idIndex) find(id record.ID) int32 { return *x.slot(&id) - 1 }
