package eval

import (
	"cmp"
	"time"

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
	// SourceDate is when the source published the change, if the import said. It has no bearing on Late.
	SourceDate record.Time `json:"source_date,omitzero"`
	// Observation is set if the correction is part of a [Revision].
	Observation string `json:"observation,omitempty"`
}

// Corrections returns the corrections of questions, forecasts and outcomes in
// the report's prefix, in the order of the log.
func (r *Report) Corrections() []Correction { return r.correctionsFrom(0) }

func (r *Report) correctionsFrom(position int64) []Correction {
	corrections := []Correction{}
	for c := range r.Judged.Ledger.Corrections(position) {
		before, correction := c.Before(), c.Record()
		forecast, _ := before.(record.Forecast)
		observation := ""
		if c.Kind == record.KindOutcome {
			observation = r.observationOf(c.Question)
		}
		corrections = append(corrections, Correction{
			ID:          c.ID,
			Position:    c.Position,
			Recorded:    c.Recorded,
			Kind:        c.Kind,
			Question:    r.Judged.Ledger.Key(c.Question),
			Forecaster:  forecast.Forecaster,
			Change:      describeChange(before, correction),
			Reason:      correction.Reason,
			Late:        c.Late,
			SourceDate:  r.Judged.Ledger.Sources.Of(c.ID, c.Recorded).Date,
			Observation: observation,
		})
	}
	return corrections
}

func describeChange(before record.Record, c record.Correction) string {
	switch {
	case c.Replacement == nil:
		return "withdrawn"
	case c.NewMeaning:
		return "new meaning: " + record.Changes(before, c.Replacement)
	}
	return cmp.Or(record.Changes(before, c.Replacement), "reinstated")
}
