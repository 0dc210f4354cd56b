package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Spec says how to evaluate. The zero value is strict, and scores everyone
// by [rules.BinaryBrierV1]. All of it is pinned in the result.
type Spec struct {
	Rule rules.Rule `json:"-"`
	// Waive holds reasons that are not to exclude a forecast. It may hold any
	// of [rules.Waivable].
	Waive rules.Reasons `json:"waive,omitzero"`
	// AsOf is the time against which grading deadlines are held. The default is
	// when the last pinned record was recorded.
	AsOf record.Time `json:"as_of,omitzero"`
	// AcceptLateCorrections lets a correction of a forecast or a question stand
	// although it was made with hindsight. It is for mending old data.
	AcceptLateCorrections bool   `json:"accept_late_corrections,omitzero"`
	Cohort                Cohort `json:"cohort,omitzero"`
}

// A Cohort chooses forecasts. One must meet every field that is set; an unknown
// time meets none. The others are counted as outside the cohort.
type Cohort struct {
	Forecasters []string    `json:"forecasters,omitempty"`
	Families    []string    `json:"families,omitempty"`
	Run         string      `json:"run,omitempty"`
	Tags        record.Tags `json:"tags,omitempty"` // of the forecast, or else of its question
	// IssuedFrom and IssuedTo bound the issue time, and are both inclusive.
	IssuedFrom record.Time `json:"issued_from,omitzero"`
	IssuedTo   record.Time `json:"issued_to,omitzero"`
	// PeriodEndedBy keeps questions whose target period had ended by then.
	// Without it, questions that resolve early are overrepresented.
	PeriodEndedBy   record.Time `json:"period_ended_by,omitzero"`
	ProspectiveOnly bool        `json:"prospective_only,omitzero"`
}

// normal returns the one form of the spec that is pinned.
func (s Spec) normal() (Spec, error) {
	if s.Rule.Descriptor == (rules.Descriptor{}) && s.Rule.Loss == nil {
		s.Rule = rules.BinaryBrierV1
	}
	if known := s.Waive &^ rules.Waivable; known != 0 {
		return s, fmt.Errorf("cannot waive %v: only these can be: %v", known, rules.Waivable)
	}
	c := &s.Cohort
	c.Forecasters = slices.Compact(slices.Sorted(slices.Values(c.Forecasters)))
	c.Families = slices.Compact(slices.Sorted(slices.Values(c.Families)))
	if c.Tags = maps.Clone(c.Tags); len(c.Tags) == 0 {
		c.Tags = nil
	}
	return s, s.Rule.Validate()
}

// holds applies every field but ProspectiveOnly.
func (c *Cohort) holds(candidate *ledger.Candidate) bool {
	f, q := &candidate.Forecast, &candidate.Question.Fields
	if c.Tags != nil && !hasTags(f, q, c.Tags) {
		return false
	}
	return among(f.Forecaster, c.Forecasters) && among(family(f), c.Families) &&
		(c.Run == "" || f.Run == c.Run) &&
		(c.IssuedFrom.IsZero() || (!f.IssuedAt.IsZero() && !f.IssuedAt.Earliest().Before(c.IssuedFrom.Earliest()))) &&
		by(f.IssuedAt, c.IssuedTo) && by(q.PeriodEnd, c.PeriodEndedBy)
}

func hasTags(f *record.Forecast, q *record.Question, tags record.Tags) bool {
	for name, value := range tags {
		if tag(f, q, name) != value {
			return false
		}
	}
	return true
}

func among(name string, sorted []string) bool {
	if len(sorted) == 0 {
		return true
	}
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func by(t, limit record.Time) bool {
	return limit.IsZero() || (!t.IsZero() && !t.Latest().After(limit.Latest()))
}

func family(f *record.Forecast) string {
	if f.Family == "" {
		return f.Forecaster
	}
	return f.Family
}

func tag(f *record.Forecast, q *record.Question, name string) string {
	if value, ok := f.Tags[name]; ok {
		return value
	}
	return q.Tags[name]
}
