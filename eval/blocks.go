package eval

import (
	"encoding/binary"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// The numbers in this file are part of the methods: changing one would change
// the ID of every evaluation.
const maxBlockRows = 4096

// A rowBlock says which rows one saved block holds, and in what order.
type rowBlock struct {
	first int64   // the position from which the first row's is counted
	rows  []int32 // in the set
}

// blocksByPosition gives each range of 4,096 positions its own block. A new
// outcome then changes a block for each forecaster whose rows lie apart.
func blocksByPosition(set *rowset.Set) []rowBlock {
	order := make([]int32, len(set.Rows))
	for i := range order {
		order[i] = int32(i)
	}
	rangeOf := func(row int32) int64 { return int64(set.Rows[row].Position / maxBlockRows) }
	var blocks []rowBlock
	for rows := range table.Runs(order, func(a, b int32) bool { return rangeOf(a) == rangeOf(b) }) {
		blocks = append(blocks, rowBlock{first: rangeOf(rows[0]) * maxBlockRows, rows: rows})
	}
	return blocks
}

// blocksByQuestion keeps a question's rows together, so that a new outcome
// changes few blocks. A row's own ID says whether a block ends after it, so that
// a new row changes only the block that it joins.
func blocksByQuestion(set *rowset.Set) []rowBlock {
	// The rows are many times larger than the processor's caches, so they are read only once.
	span := meanBlockRows(len(set.Rows))
	questions, endsBlock := make([]int32, len(set.Rows)), make([]bool, len(set.Rows))
	for i := range set.Rows {
		questions[i] = set.Rows[i].Question
		endsBlock[i] = binary.BigEndian.Uint16(set.Rows[i].ID[:])%span == 0
	}
	order := orderOf(questions, set.Ledger.Len())
	var blocks []rowBlock
	start := 0
	for i, row := range order {
		if endsBlock[row] || i+1-start == maxBlockRows || i+1 == len(order) {
			blocks = append(blocks, rowBlock{first: int64(set.Rows[order[start]].Position), rows: order[start : i+1]})
			start = i + 1
		}
	}
	return blocks
}

// meanBlockRows weighs the size of the blocks that a save changes against the
// list of all blocks, which every save repeats.
func meanBlockRows(rows int) uint16 {
	span := 64
	for span < 2048 && 4*span*span < rows {
		span *= 2
	}
	return uint16(span)
}

// orderOf sorts the indexes of some questions, which are below a limit. Those of one question keep their order.
func orderOf(questions []int32, limit int) []int32 {
	next := make([]int32, limit+1)
	for _, question := range questions {
		next[question+1]++
	}
	for question := range limit {
		next[question+1] += next[question]
	}
	order := make([]int32, len(questions))
	for i, question := range questions {
		order[next[question]] = int32(i)
		next[question]++
	}
	return order
}

// knownBlocks holds the IDs of the blocks of another report with the same spec.
// The zero value holds none.
type knownBlocks struct {
	unchanged ledger.Unchanged
	ids       map[blockBounds]record.ID
}

// Unchanged rows come in the same order in both reports. So a block that holds
// only those is the same as one with the same first row, last row and length.
type blockBounds struct {
	first, last int32 // positions
	rows        int
}

func (b rowBlock) bounds(set *rowset.Set) blockBounds {
	return blockBounds{set.Rows[b.rows[0]].Position, set.Rows[b.rows[len(b.rows)-1]].Position, len(b.rows)}
}

func (r *Report) knownBlocks(unchanged ledger.Unchanged) knownBlocks {
	known := knownBlocks{unchanged, map[blockBounds]record.ID{}}
	for i, block := range r.blocks {
		known.ids[block.bounds(r.Judged)] = r.result.References[i]
	}
	return known
}

func (k *knownBlocks) idOf(set *rowset.Set, block rowBlock) (id record.ID, isKnown bool) {
	id, isKnown = k.ids[block.bounds(set)]
	hasChanged := func(i int32) bool { return !k.unchanged.Holds(set.Rows[i].Question, set.Rows[i].Position) }
	return id, isKnown && !slices.ContainsFunc(block.rows, hasChanged)
}
