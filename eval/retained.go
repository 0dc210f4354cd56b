package eval

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A RetainedRow is what a saved evaluation keeps of a [Row].
type RetainedRow struct {
	Position int64 `json:"position"` // of the chain's first record
	// The positions of the versions that stood. Outcome is 0 if there never was one.
	Forecast int64 `json:"forecast"`
	Question int64 `json:"question"`
	Outcome  int64 `json:"outcome"`

	Status  rules.Status  `json:"status"`
	Reasons rules.Reasons `json:"reasons"`
	Waived  rules.Reasons `json:"waived"`
	Loss    Figure        `json:"loss"`
}

// pack writes each row as seven signed varints, then its loss if it is scored.
// Positions are differences, mostly from the row before, and so mostly short.
// It uses room, if that is enough.
func (r *Report) pack(block rowBlock, room []byte) record.Block {
	packed := slices.Grow(room[:0], 16*len(block.rows))
	before := RetainedRow{Position: block.first}
	for _, i := range block.rows {
		source := &r.Judged.Rows[i]
		row := RetainedRow{Position: int64(source.Position), Forecast: int64(r.Judged.Version(source).Position)}
		row.Question, row.Outcome = r.Judged.Ledger.Positions(source.Question)
		reasons := source.Reasons &^ r.Spec.Waive
		for _, n := range [...]int64{
			row.Position - before.Position,
			row.Forecast - row.Position,
			row.Question - before.Question,
			row.Outcome - before.Outcome,
			int64(reasons.Status()),
			int64(reasons),
			int64(source.Reasons & r.Spec.Waive),
		} {
			packed = binary.AppendVarint(packed, n)
		}
		if reasons == 0 {
			packed = binary.BigEndian.AppendUint64(packed, math.Float64bits(source.Loss))
		}
		before = row
	}
	return record.Block{First: block.first, Rows: packed}
}

// A blockRoom is reused to work out the IDs of blocks, which are not kept.
type blockRoom struct{ rows, encoded []byte }

var blockRooms = sync.Pool{New: func() any { return new(blockRoom) }}

func (r *Report) blockID(block rowBlock, known *knownBlocks) record.ID {
	if id, isKnown := known.idOf(r.Judged, block); isKnown {
		return id
	}
	room, _ := blockRooms.Get().(*blockRoom)
	defer blockRooms.Put(room)
	packed := r.pack(block, room.rows)
	room.rows = packed.Rows
	room.encoded, _ = record.Encode(room.encoded[:0], packed) // A block of rows is valid.
	return record.Sum(room.encoded)
}

// ReadBlock returns the rows in one of a saved evaluation's blocks. It needs no rule.
func ReadBlock(block record.Block) ([]RetainedRow, error) {
	malformed := errors.New("the block does not hold an evaluation's rows")
	var rows []RetainedRow
	row := RetainedRow{Position: block.First}
	for packed := block.Rows; len(packed) > 0; {
		var n [7]int64
		for i := range n {
			value, size := binary.Varint(packed)
			if size <= 0 {
				return nil, malformed
			}
			n[i] = value
			packed = packed[size:]
		}
		row = RetainedRow{
			Position: row.Position + n[0],
			Forecast: row.Position + n[0] + n[1],
			Question: row.Question + n[2],
			Outcome:  row.Outcome + n[3],
			Status:   rules.Status(n[4]),
			Reasons:  rules.Reasons(n[5]),
			Waived:   rules.Reasons(n[6]),
		}
		if len(rows) == maxBlockRows || (row.Status == rules.Scored && len(packed) < 8) {
			return nil, malformed
		}
		if row.Status == rules.Scored {
			row.Loss = FigureOf(math.Float64frombits(binary.BigEndian.Uint64(packed)))
			packed = packed[8:]
		}
		rows = append(rows, row)
	}
	return rows, nil
}
