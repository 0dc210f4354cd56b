package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Reason says why a forecast is not scored. doc/rules.md defines each.
type Reason uint8

// The reasons. Their numbers are part of the stored format.
const (
	AwaitingOutcome Reason = iota
	OutcomeOverdue
	NoProbability
	Conditional
	UnsupportedOutput
	Abstained
	Failed
	Withdrawn
	QuestionRevised
	IncompleteQuestion
	MissingTime
	IndeterminateTime
	IssuedAfterDeadline
	IssuedAfterOutcome
	CutoffAfterIssue
	CutoffAfterOutcome
	Annulled
	AmbiguousOutcome
	NonBinaryOutcome
	DistributionSum
	UnknownLabel
	MultipleWinners
	CrossingQuantiles
	DecreasingCDF
	UnpairedLevels
	NegativeValue
	UnorderedLabels
	InexactOutcome
	InvertedInterval
)

var reasonCodes = []string{
	"awaiting_outcome", "outcome_overdue", "no_probability", "conditional", "unsupported_output",
	"abstained", "failed", "withdrawn", "question_revised",
	"incomplete_question", "missing_time", "indeterminate_time",
	"issued_after_deadline", "issued_after_outcome", "cutoff_after_issue", "cutoff_after_outcome",
	"annulled", "ambiguous_outcome", "non_binary_outcome",
	"distribution_sum", "unknown_label", "multiple_winners",
	"crossing_quantiles", "decreasing_cdf", "unpaired_levels", "negative_value", "unordered_labels", "inexact_outcome",
	"inverted_interval",
}

// String returns the reason's code, such as "missing_time".
func (r Reason) String() string {
	if int(r) >= len(reasonCodes) {
		return fmt.Sprintf("reason %d", uint8(r))
	}
	return reasonCodes[r]
}

// MarshalText returns the reason's code.
func (r Reason) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a reason's code.
func (r *Reason) UnmarshalText(code []byte) error {
	i := slices.Index(reasonCodes, string(code))
	if i < 0 {
		return fmt.Errorf("%q is not a reason", code)
	}
	*r = Reason(i)
	return nil
}

// Reasons is a set of reasons: bit r is set if it holds the [Reason] r.
type Reasons uint64

const (
	// Waivable holds the reasons that mean "could not be checked". A known
	// violation cannot be waived.
	Waivable Reasons = 1<<IncompleteQuestion | 1<<MissingTime | 1<<IndeterminateTime

	pending Reasons = 1<<AwaitingOutcome | 1<<OutcomeOverdue
)

// Set returns the set of the reasons given.
func Set(reasons ...Reason) (set Reasons) {
	for _, r := range reasons {
		set |= 1 << r
	}
	return set
}

// Has reports whether the set holds r.
func (s Reasons) Has(r Reason) bool { return s&(1<<r) != 0 }

// List returns the reasons in the order of their numbers.
func (s Reasons) List() []Reason {
	list := []Reason{}
	for r := Reason(0); s>>r != 0; r++ {
		if s.Has(r) {
			list = append(list, r)
		}
	}
	return list
}

// String returns the codes, separated by spaces.
func (s Reasons) String() string {
	var codes []string
	for _, r := range s.List() {
		codes = append(codes, r.String())
	}
	return strings.Join(codes, " ")
}

// MarshalJSON returns a list of the codes.
func (s Reasons) MarshalJSON() ([]byte, error) { return json.Marshal(s.List()) }

// UnmarshalJSON reads a list of codes.
func (s *Reasons) UnmarshalJSON(text []byte) error {
	var list []Reason
	err := json.Unmarshal(text, &list)
	*s = Set(list...)
	return err
}

// Status is how a forecast ends.
type Status uint8

// The statuses. Their numbers are part of the stored format.
const (
	Scored Status = iota + 1
	Unresolved
	Excluded
)

// Status returns how a forecast ends when these are the reasons against it.
func (s Reasons) Status() Status {
	switch {
	case s == 0:
		return Scored
	case s&^pending == 0:
		return Unresolved
	}
	return Excluded
}

// String returns "scored", "unresolved" or "excluded".
func (s Status) String() string {
	if s < Scored || s > Excluded {
		return "absent"
	}
	return [...]string{Scored: "scored", Unresolved: "unresolved", Excluded: "excluded"}[s]
}

// MarshalText returns the status's name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a status's name.
func (s *Status) UnmarshalText(name []byte) error {
	for status := range Excluded + 1 {
		if status.String() == string(name) {
			*s = status
			return nil
		}
	}
	return fmt.Errorf("%q is not a status", name)
}
