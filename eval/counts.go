package eval

import (
	"fmt"
	"strings"
)

// Counts account for every forecast. A chain of corrections counts once.
type Counts struct {
	Candidates           int `json:"candidates"` // Scored + Unresolved + Excluded
	Forecasts            int `json:"forecasts"`  // candidates with a numeric output
	Eligible             int `json:"eligible"`   // Scored + Unresolved
	Scored               int `json:"scored"`
	Unresolved           int `json:"unresolved"`
	Excluded             int `json:"excluded"`
	IndependentQuestions int `json:"independent_questions"` // distinct questions among the candidates
	ForecastFamilies     int `json:"forecast_families"`     // distinct families among them

	// Clusters counts the clusters of the candidates' questions, in which one that
	// names none is a cluster by itself. It is zero if no question names any.
	Clusters          int `json:"clusters,omitzero"`
	OutsideCohort     int `json:"outside_cohort,omitzero"`     // forecasts that are not candidates
	LateCorrections   int `json:"late_corrections,omitzero"`   // late corrections of the candidates and of their questions
	OutcomesCorrected int `json:"outcomes_corrected,omitzero"` // questions whose outcome was corrected
	Fallbacks         int `json:"fallbacks,omitzero"`          // candidates that are fallbacks, which are scored like any other
	KnownAtMissing    int `json:"known_at_missing,omitzero"`   // scored rows whose outcome has no known-at
	Prospective       int `json:"prospective,omitzero"`        // scored rows that are prospective, as [Row] defines it
	Witnessed         int `json:"witnessed,omitzero"`          // prospective rows that a time-stamp covers
	Historical        int `json:"historical,omitzero"`         // scored rows that are not prospective
}

// String returns the three counts that add up to the candidates on one line,
// and the rest on a second.
func (c Counts) String() string {
	rest := []string{fmt.Sprintf("forecasts %d, eligible %d, independent questions %d, forecast families %d",
		c.Forecasts, c.Eligible, c.IndependentQuestions, c.ForecastFamilies)}
	for _, count := range []struct {
		name string
		n    int
	}{
		{"clusters", c.Clusters}, {"outside cohort", c.OutsideCohort}, {"late corrections", c.LateCorrections},
		{"outcomes corrected", c.OutcomesCorrected}, {"fallbacks", c.Fallbacks}, {"known-at missing", c.KnownAtMissing},
		{"prospective", c.Prospective}, {"witnessed", c.Witnessed}, {"historical", c.Historical},
	} {
		if count.n != 0 {
			rest = append(rest, fmt.Sprintf("%s %d", count.name, count.n))
		}
	}
	return fmt.Sprintf("candidates %d = scored %d + unresolved %d + excluded %d\n%s",
		c.Candidates, c.Scored, c.Unresolved, c.Excluded, strings.Join(rest, ", "))
}
