// Package block lays out the unit in which the log is stored: consecutive
// records from one write. It is not [record.Block], which is a kind of record.
//
//	header: count (2 bytes), kinds (2), recorded-at (8), seal
//	body:   IDs (32 each), where each record ends (4 each), records, seal
//
// The header has a seal of its own, so that a scan can trust it and skip a
// block without reading the body.
package block

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/scorebook/scorebook/store/internal/seal"
	"github.com/scorebook/scorebook/store/record"
)

const (
	maxRecords = 256
	fewRecords = 16
	fullBytes  = 64 << 10
	headerSize = 2 + 2 + 8 + seal.Size
	idSize     = len(record.ID{})
	endSize    = 4
	overhead   = 128 // of a Block in memory, which is more than that of a stored one
)

var be = binary.BigEndian

// Kinds is a set of record kinds.
type Kinds uint16

// All holds every kind.
const All = ^Kinds(0)

// Unknown holds the kinds that a later release may add. No scan skips them, so
// that they are reported and not overlooked.
const Unknown = ^Kinds(1<<(record.KindBlock+1) - 1)

// KindsOf returns the set of the kinds given. The last bit stands for all later kinds.
func KindsOf(kinds ...record.Kind) (set Kinds) {
	for _, kind := range kinds {
		set |= 1 << min(kind, 15)
	}
	return set
}

// A Block is being built, or has been read. One that was read aliases its bytes.
type Block struct {
	First    int64 // the position of its first record
	Count    int
	Kinds    Kinds
	Recorded int64 // Unix microseconds

	ids, ends, data []byte
}

// Key returns the key of the block that starts at position.
func Key(position int64) []byte { return be.AppendUint64(nil, uint64(position)) }

// End returns the position after the block's last record.
func (b *Block) End() int64 { return b.First + int64(b.Count) }

// Holds reports whether the record at position is in the block.
func (b *Block) Holds(position int64) bool { return b.First <= position && position < b.End() }

// Holding returns the one among consecutive blocks that holds position, or nil if there is none.
func Holding(blocks []Block, position int64) *Block {
	if len(blocks) == 0 || position < blocks[0].First {
		return nil
	}
	i := sort.Search(len(blocks), func(i int) bool { return blocks[i].End() > position })
	if i == len(blocks) {
		return nil
	}
	return &blocks[i]
}

// Footprint returns about how many bytes the block takes, and no fewer than its stored form.
func (b *Block) Footprint() int { return overhead + len(b.ids) + len(b.ends) + len(b.data) }

// Clone returns a copy that has memory of its own, with none to spare.
func (b *Block) Clone() Block {
	clone := *b
	clone.ids, clone.ends, clone.data = slices.Clone(b.ids), slices.Clone(b.ends), slices.Clone(b.data)
	return clone
}

// Full reports whether the next record belongs in a new block.
func (b *Block) Full() bool { return b.Count == maxRecords || len(b.data) >= fullBytes }

// Reset empties b for a new use, keeping its memory.
func (b *Block) Reset(first, recorded int64) {
	*b = Block{First: first, Recorded: recorded, ids: b.ids[:0], ends: b.ends[:0], data: b.data[:0]}
}

// Add appends an encoded record.
func (b *Block) Add(id record.ID, data []byte) {
	if b.Count == fewRecords { // It is likely to be filled, so it grows only once more.
		b.ids = slices.Grow(b.ids, (maxRecords-b.Count)*idSize)
		b.ends = slices.Grow(b.ends, (maxRecords-b.Count)*endSize)
		b.data = slices.Grow(b.data, min(len(b.data)*maxRecords/fewRecords, fullBytes))
	}
	b.Count++
	b.Kinds |= KindsOf(record.KindOf(data))
	b.ids = append(b.ids, id[:]...)
	b.data = append(b.data, data...)
	b.ends = be.AppendUint32(b.ends, uint32(len(b.data)))
}

// ID returns the ID of the record at position.
func (b *Block) ID(position int64) *record.ID {
	return (*record.ID)(b.ids[int(position-b.First)*idSize:])
}

// Data returns the bytes of the record at position, or nil if the block is too
// damaged to say where they are.
func (b *Block) Data(position int64) []byte {
	i := int(position - b.First)
	start, end := uint32(0), be.Uint32(b.ends[i*endSize:])
	if i > 0 {
		start = be.Uint32(b.ends[(i-1)*endSize:])
	}
	if start > end || uint64(end) > uint64(len(b.data)) {
		return nil
	}
	return b.data[start:end:end]
}

// Append appends the block's stored form to dst.
func (b *Block) Append(dst []byte) []byte {
	key, start := Key(b.First), len(dst)
	dst = slices.Grow(dst, headerSize+len(b.ids)+len(b.ends)+len(b.data)+seal.Size)
	dst = be.AppendUint64(be.AppendUint16(be.AppendUint16(dst, uint16(b.Count)), uint16(b.Kinds)), uint64(b.Recorded))
	dst = seal.Append(dst, key, dst[start:])
	dst = append(append(append(dst, b.ids...), b.ends...), b.data...)
	return seal.Append(dst, key, dst[start+headerSize:])
}

// Parse reads a stored block and checks its header. Check the body with
// [Intact] before trusting any record.
func Parse(key, value []byte) (b Block, ok bool) {
	if len(key) != 8 || len(value) < headerSize {
		return b, false
	}
	header, ok := seal.Open(key, value[:headerSize])
	b = Block{
		First:    int64(be.Uint64(key)),
		Count:    int(be.Uint16(header)),
		Kinds:    Kinds(be.Uint16(header[2:])),
		Recorded: int64(be.Uint64(header[4:])),
	}
	body, table := value[headerSize:], b.Count*(idSize+endSize)
	if !ok || b.Count == 0 || len(body) < table+seal.Size {
		return Block{}, false
	}
	b.ids, b.ends, b.data = body[:b.Count*idSize], body[b.Count*idSize:table], body[table:len(body)-seal.Size]
	return b, true
}

// Intact reports whether the body of a block that [Parse] accepted matches its seal.
func Intact(key, value []byte) bool {
	_, ok := seal.Open(key, value[headerSize:])
	return ok
}
