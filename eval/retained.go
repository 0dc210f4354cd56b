package eval

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// blockSpan is the range of log positions that one block covers. It is part of
// the method: changing it would change every evaluation's ID.
const blockSpan = 4096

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

// A packed row is seven signed varints, then the loss if the row is scored.
// Positions are differences, mostly from the row before, and so mostly one byte.
func (r *Report) block(s *sheet) record.Block {
	packed := make([]byte, 0, 18*len(s.rows))
	before := RetainedRow{Position: s.first}
	for i := range s.rows {
		p := &s.rows[i]
		q := r.ledger.Questions[p.question]
		row := RetainedRow{Position: s.first + int64(p.offset), Question: q.Position, Outcome: q.OutcomePosition}
		if row.Forecast = row.Position; p.extra {
			row.Forecast = s.extras[p.rest].Position
		}
		reasons, waived := r.reasonsOf(p)
		for _, n := range [...]int64{
			row.Position - before.Position, row.Forecast - row.Position, row.Question - before.Question,
			row.Outcome - before.Outcome, int64(reasons.Status()), int64(reasons), int64(waived),
		} {
			packed = binary.AppendVarint(packed, n)
		}
		if before = row; reasons == 0 {
			packed = binary.BigEndian.AppendUint64(packed, math.Float64bits(p.loss))
		}
	}
	return record.Block{First: s.first, Rows: packed}
}

// ReadBlock returns the rows in one of a saved evaluation's blocks. It needs no rule.
func ReadBlock(block record.Block) ([]RetainedRow, error) {
	malformed := errors.New("the block does not hold an evaluation's rows")
	var rows []RetainedRow
	row := RetainedRow{Position: block.First}
	for packed := block.Rows; len(packed) > 0; rows = append(rows, row) {
		var n [7]int64
		for i := range n {
			value, size := binary.Varint(packed)
			if size <= 0 {
				return nil, malformed
			}
			n[i], packed = value, packed[size:]
		}
		row = RetainedRow{
			Position: row.Position + n[0], Forecast: row.Position + n[0] + n[1], Question: row.Question + n[2],
			Outcome: row.Outcome + n[3], Status: rules.Status(n[4]), Reasons: rules.Reasons(n[5]), Waived: rules.Reasons(n[6]),
		}
		if len(rows) == blockSpan || (row.Status == rules.Scored && len(packed) < 8) {
			return nil, malformed
		}
		if row.Status == rules.Scored {
			row.Loss, packed = FigureOf(math.Float64frombits(binary.BigEndian.Uint64(packed))), packed[8:]
		}
	}
	return rows, nil
}
