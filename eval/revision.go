package eval

import (
	"time"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store/record"
)

// A Revision is one change of an observation. A hub has several questions that
// one observation resolves, and each of them has a correction.
type Revision struct {
	Observation string      `json:"observation"` // the resolution source of its questions
	Change      string      `json:"change"`
	Reason      string      `json:"reason"`
	Recorded    time.Time   `json:"recorded"`
	SourceDate  record.Time `json:"source_date,omitzero"`
	Corrections []record.ID `json:"corrections"`
}

// observationOf names what resolves a question on a target, and is empty for any other.
func (r *Report) observationOf(question int32) string {
	if r.Judged.Ledger.Tags(question)[rowset.TargetTag] == "" {
		return ""
	}
	return r.question(question).Fields.ResolutionSource
}

func revisionsAmong(corrections []Correction) (revisions []Revision) {
	type key struct {
		observation, change, reason string
		recorded                    time.Time
	}
	places := map[key]int{}
	for _, c := range corrections {
		if c.Observation == "" {
			continue
		}
		k := key{c.Observation, c.Change, c.Reason, c.Recorded}
		if _, known := places[k]; !known {
			places[k] = len(revisions)
			revisions = append(revisions, Revision{Observation: c.Observation, Change: c.Change, Reason: c.Reason, Recorded: c.Recorded, SourceDate: c.SourceDate})
		}
		own := &revisions[places[k]]
		own.Corrections = append(own.Corrections, c.ID)
	}
	return revisions
}
