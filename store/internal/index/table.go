package index

import (
	"math/bits"
	"slices"
)

// A Table collects the entries of a list that is still being written, and
// finds them meanwhile. The zero value is empty.
//
// It is a hash table with open addressing, in which a key's top bits choose its cell.
// That takes a quarter of the memory of a map, and leaves the cells nearly sorted.
type Table struct {
	cells []uint64 // entry + 1, or 0 where empty
	n     int
	queue []uint64 // cells that are waiting; placing many at once lets their cache misses overlap
}

func (t *Table) home(entry uint64) int {
	cell, _ := bits.Mul64(entry&^offsetMask, uint64(len(t.cells)))
	return int(cell)
}

func (t *Table) next(cell int) int { return (cell + 1) & (len(t.cells) - 1) }

// Add enters key at an offset below [MaxSpan].
func (t *Table) Add(key Key, offset int64) {
	if len(t.queue) == cap(t.queue) {
		t.queue = slices.Grow(t.queue, len(t.queue)) // Doubling leaves far less garbage than append's own growth.
	}
	t.queue = append(t.queue, uint64(key)+uint64(offset)+1)
}

func (t *Table) insertQueued() {
	t.n += len(t.queue)
	if 4*t.n > 3*len(t.cells) {
		old := t.cells
		t.cells = make([]uint64, 1<<bits.Len(uint(t.n*4/3+16)))
		for _, cell := range old {
			if cell != 0 {
				t.place(cell)
			}
		}
	}
	for _, cell := range t.queue {
		t.place(cell)
	}
	t.queue = t.queue[:0]
}

func (t *Table) place(cell uint64) {
	i := t.home(cell)
	for t.cells[i] != 0 {
		i = t.next(i)
	}
	t.cells[i] = cell
}

// Find appends to positions those with the key, given the position at which
// the table starts. It may leave out those before from.
func (t *Table) Find(positions []int64, start int64, key Key, from int64) []int64 {
	const shortQueue = 256 // quicker to walk than one cache miss
	if recent := t.queue[max(len(t.queue)-shortQueue, 0):]; len(recent) > 0 && start+int64(recent[0]&offsetMask)-1 <= from {
		for i := len(recent) - 1; i >= 0 && start+int64(recent[i]&offsetMask) > from; i-- {
			if Key(recent[i]&^offsetMask) == key {
				positions = append(positions, start+int64(recent[i]&offsetMask)-1)
			}
		}
		return positions
	}
	t.insertQueued()
	if t.n == 0 {
		return positions
	}
	for i := t.home(uint64(key)); t.cells[i] != 0; i = t.next(i) {
		if Key(t.cells[i]&^offsetMask) == key {
			positions = append(positions, start+int64(t.cells[i]&offsetMask)-1)
		}
	}
	return positions
}

// Drain returns the entries as a list, and leaves the table empty.
func (t *Table) Drain() List {
	t.insertQueued()
	cells := slices.DeleteFunc(t.cells, func(cell uint64) bool { return cell == 0 })
	*t = Table{}
	for i := 1; i < len(cells); i++ { // insertion sort: each cell is within a few of its place
		for j := i; j > 0 && cells[j] < cells[j-1]; j-- {
			cells[j], cells[j-1] = cells[j-1], cells[j]
		}
	}
	list := newBuilder(len(cells))
	for _, cell := range cells {
		list.add(cell - 1)
	}
	return list.finish()
}
