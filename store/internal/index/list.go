// Package index finds log positions by digest, in immutable sorted lists.
// Random keys in a B+tree would make each write slower than the last; a list
// is written once, and merged with its neighbour now and then.
//
// An entry keeps only 40 bits of the digest, so a hit is a candidate that the
// caller must confirm against the record.
package index

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/scorebook/scorebook/store/internal/seal"
)

// MaxSpan is the most log positions that one list covers.
const MaxSpan = 1 << 22

// An entry is 40 bits of digest, then 24 of offset from the list's first position.
const (
	offsetBits = 24
	offsetMask = 1<<offsetBits - 1
	entrySize  = 8
	groupLen   = 32 // entries under one seal
	groupSize  = groupLen*entrySize + seal.Size
)

// ErrDamaged means that a list fails its checksums.
var ErrDamaged = errors.New("a checksum does not match")

// A Key is the part of a digest that an index keeps.
type Key uint64

// Values that no digest has as its key, for [List.Check].
const (
	None    Key = 1 // the record is not in the list
	Unknown Key = 2 // the record could not be read
)

// KeyOf returns the key of a digest.
func KeyOf(digest [32]byte) Key { return Key(binary.BigEndian.Uint64(digest[:]) &^ offsetMask) }

// A List is sorted entries as they are stored: in groups, each with a checksum.
// A search checks only the groups that its answer depends on.
type List []byte

// Len returns the number of entries.
func (l List) Len() int {
	return len(l)/groupSize*groupLen + max(len(l)%groupSize-seal.Size, 0)/entrySize
}

func (l List) at(i int) uint64 {
	return binary.BigEndian.Uint64(l[i/groupLen*groupSize+i%groupLen*entrySize:])
}

// check verifies the groups that hold entries first to last.
func (l List) check(first, last int) error {
	for group := first / groupLen; group <= last/groupLen; group++ {
		if _, ok := seal.Open(nil, l[group*groupSize:min((group+1)*groupSize, len(l))]); !ok {
			return ErrDamaged
		}
	}
	return nil
}

// Find appends to positions those whose keys are from low to high, given the
// position at which the list starts.
func (l List) Find(positions []int64, start int64, low, high Key) ([]int64, error) {
	n := l.Len()
	if n == 0 {
		return positions, nil
	}
	first := l.search(uint64(low), n)
	last := first
	for ; last < n && l.at(last) <= uint64(high)|offsetMask; last++ {
		positions = append(positions, start+int64(l.at(last)&offsetMask))
	}
	// If the hits and the entry on each side of them are undamaged, no hit was missed.
	return positions, l.check(max(first-1, 0), min(last, n-1))
}

// search returns the place of the first entry that is not below target. Digests
// are uniform, so it leaps to where the target should be, and walks the rest.
func (l List) search(target uint64, n int) int {
	expected := func(entry uint64) int {
		place, _ := bits.Mul64(entry, uint64(n))
		return int(place)
	}
	i := expected(target)
	for range 3 {
		i = min(max(i+expected(target)-expected(l.at(i)), 0), n-1)
	}
	for i < n && l.at(i) < target {
		i++
	}
	for i > 0 && l.at(i-1) >= target {
		i--
	}
	return i
}

// Check verifies the whole list against keys, which holds the key of each offset
// or [None]. It calls shared with each offset whose key an earlier one has too.
func (l List) Check(keys []Key, shared func(offset int64)) error {
	n, wanted := l.Len(), 0
	for _, key := range keys {
		if key != None {
			wanted++
		}
	}
	if n > 0 && l.check(0, n-1) != nil {
		return ErrDamaged
	}
	for i, before := 0, uint64(0); i < n; i++ {
		entry := l.at(i)
		key, offset := Key(entry&^offsetMask), int64(entry&offsetMask)
		if offset >= int64(len(keys)) || (keys[offset] != key && keys[offset] != Unknown) || (i > 0 && entry <= before) {
			return errors.New("an entry is wrong or out of order")
		}
		if i > 0 && key == Key(before&^offsetMask) {
			shared(offset)
		}
		before = entry
	}
	if n != wanted && !slices.Contains(keys, Unknown) {
		return errors.New("entries are missing")
	}
	return nil
}

// Shared calls visit with each offset of later whose key earlier has too.
func Shared(earlier, later List, visit func(offset int64)) {
	m := earlier.Len()
	for i, j := 0, 0; i < m && j < later.Len(); j++ {
		key := later.at(j) &^ offsetMask
		for i < m && earlier.at(i) < key {
			i++
		}
		if i < m && earlier.at(i)&^offsetMask == key {
			visit(int64(later.at(j) & offsetMask))
		}
	}
}

type builder struct {
	list List
}

func newBuilder(n int) builder { return builder{make(List, 0, (n/groupLen+1)*groupSize)} }

func (b *builder) add(entry uint64) {
	b.list = binary.BigEndian.AppendUint64(b.list, entry)
	if len(b.list)%groupSize == groupLen*entrySize {
		b.finish()
	}
}

// finish seals the open group, if there is one.
func (b *builder) finish() List {
	if open := len(b.list) % groupSize; open > 0 {
		b.list = seal.Append(b.list, nil, b.list[len(b.list)-open:])
	}
	return b.list
}

// Merge returns one list with the entries of both, where later starts shift
// positions after earlier.
func Merge(earlier, later List, shift int64) (List, error) {
	m, n := earlier.Len(), later.Len()
	for _, l := range []List{earlier, later} {
		if l.Len() > 0 && l.check(0, l.Len()-1) != nil {
			return nil, ErrDamaged
		}
	}
	merged := newBuilder(m + n)
	for i, j := 0, 0; i < m || j < n; {
		if j == n || (i < m && earlier.at(i) < later.at(j)+uint64(shift)) {
			merged.add(earlier.at(i))
			i++
		} else {
			merged.add(later.at(j) + uint64(shift))
			j++
		}
	}
	return merged.finish(), nil
}
