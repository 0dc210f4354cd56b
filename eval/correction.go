package eval

import (
	"time"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/store/record"
)

// A Correction describes a correction for people to read.
type Correction struct {
	ID         record.ID   `json:"id"`
	Position   int64       `json:"position"`
	Recorded   time.Time   `json:"recorded"`
	Kind       record.Kind `json:"kind"`     // of the record corrected
	Question   string      `json:"question"` // its key
	Forecaster string      `json:"forecaster,omitempty"`
	Change     string      `json:"change"` // such as "value 1 → 0"
	Reason     string      `json:"reason"`
	Late       bool        `json:"late,omitzero"` // made with hindsight
}

// Corrections returns the corrections of questions, forecasts and outcomes in
// the report's prefix, in the order of the log.
func (r *Report) Corrections() []Correction { return r.correctionsFrom(0) }

func (r *Report) correctionsFrom(position int64) []Correction {
	corrections := []Correction{}
	for _, c := range r.ledger.Corrections {
		if c.Question == nil || c.Position < position {
			continue
		}
		forecast, _ := c.Before.(record.Forecast)
		corrections = append(corrections, Correction{
			c.ID, c.Position, c.Recorded, c.Before.Kind(), c.Question.Fields.Key, forecast.Forecaster,
			describeChange(c), c.Record.Reason, c.Late,
		})
	}
	return corrections
}

func describeChange(c *ledger.Correction) string {
	switch {
	case c.Record.Replacement == nil:
		return "withdrawn"
	case c.Record.NewMeaning:
		return "new meaning: " + record.Changes(c.Before, c.Record.Replacement)
	}
	if changes := record.Changes(c.Before, c.Record.Replacement); changes != "" {
		return changes
	}
	return "reinstated"
}
