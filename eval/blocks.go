package eval

import (
	"encoding/binary"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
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
	order := orderByQuestion(set)
	span := meanBlockRows(len(order))
	var blocks []rowBlock
	start := 0
	for i, row := range order {
		endsBlock := binary.BigEndian.Uint16(set.Rows[row].ID[:])%span == 0
		if endsBlock || i+1-start == maxBlockRows || i+1 == len(order) {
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

func orderByQuestion(set *rowset.Set) []int32 {
	next := make([]int32, set.Ledger.Len()+1)
	for i := range set.Rows {
		next[set.Rows[i].Question+1]++
	}
	for question := range set.Ledger.Len() {
		next[question+1] += next[question]
	}
	order := make([]int32, len(set.Rows))
	for i := range set.Rows {
		question := set.Rows[i].Question
		order[next[question]] = int32(i)
		next[question]++
	}
	return order
}
