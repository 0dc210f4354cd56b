package eval

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/rules"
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

	Clusters          int `json:"clusters,omitzero"`           // among the candidates, if any question names one
	OutsideCohort     int `json:"outside_cohort,omitzero"`     // forecasts that are not candidates
	LateCorrections   int `json:"late_corrections,omitzero"`   // of the candidates and their questions
	OutcomesCorrected int `json:"outcomes_corrected,omitzero"` // those questions whose outcome was
	Fallbacks         int `json:"fallbacks,omitzero"`          // candidates that are; they are scored like any other
	KnownAtMissing    int `json:"known_at_missing,omitzero"`   // scored rows whose outcome has no known-at
	Prospective       int `json:"prospective,omitzero"`        // scored rows that are; see [Row]
	Historical        int `json:"historical,omitzero"`         // all other scored rows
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
		{"prospective", c.Prospective}, {"historical", c.Historical},
	} {
		if count.n != 0 {
			rest = append(rest, fmt.Sprintf("%s %d", count.name, count.n))
		}
	}
	return fmt.Sprintf("candidates %d = scored %d + unresolved %d + excluded %d\n%s",
		c.Candidates, c.Scored, c.Unresolved, c.Excluded, strings.Join(rest, ", "))
}

func count(n *int, condition bool) {
	if condition {
		*n++
	}
}

// tally works out the counts, the reasons and the mean from the sheets.
func (r *Report) tally() {
	c := &r.Counts
	var losses exact.Sum
	asked := make([]bool, len(r.ledger.Questions))
	doubted, families := map[int]bool{}, map[string]bool{}
	r.Reasons, r.Waived = map[rules.Reason]int{}, map[rules.Reason]int{}
	for i := range r.sheets {
		s := &r.sheets[i]
		s.start = c.Candidates
		c.Candidates += len(s.rows)
		c.Forecasts += len(s.rows) - len(s.extras)
		c.OutsideCohort += s.outside
		for _, question := range s.doubted {
			doubted[question] = true
		}
		losses.Merge(&s.losses)
		r.tallyRows(s.rows, asked)
		for j := range s.extras {
			f := &s.extras[j].Forecast
			families[family(f)] = true
			c.LateCorrections += s.extras[j].Late
			count(&c.Forecasts, rules.FormOf(f.Output) != "")
			count(&c.Fallbacks, f.Fallback)
		}
	}
	for _, a := range r.authors.list {
		families[cmp.Or(a.family, a.forecaster)] = true
	}
	r.tallyQuestions(asked)
	for question := range doubted {
		count(&c.OutcomesCorrected, !asked[question])
	}
	c.ForecastFamilies, c.Eligible, c.Historical = len(families), c.Scored+c.Unresolved, c.Scored-c.Prospective
	r.Mean = FigureOf(losses.Mean())
}

func (r *Report) tallyRows(rows []packedRow, asked []bool) {
	c := &r.Counts
	for len(rows) > 0 {
		alike := 0 // neighbours mostly end the same way, and are counted together
		standing, waived := r.reasonsOf(&rows[0])
		for ; alike < len(rows) && rows[alike].reasons == rows[0].reasons; alike++ {
			row := &rows[alike]
			asked[row.question] = true
			if standing == 0 {
				count(&c.Prospective, row.prospective)
				count(&c.KnownAtMissing, r.ledger.Questions[row.question].Outcome.KnownAt.IsZero())
			}
		}
		rows = rows[alike:]
		tallied, reasons := r.Reasons, standing
		switch standing.Status() {
		case rules.Scored:
			c.Scored += alike
			tallied, reasons = r.Waived, waived
		case rules.Unresolved:
			c.Unresolved += alike
		case rules.Excluded:
			c.Excluded += alike
		}
		for _, reason := range reasons.List() {
			tallied[reason] += alike
		}
	}
}

func (r *Report) tallyQuestions(asked []bool) {
	c := &r.Counts
	named, alone := map[string]bool{}, 0
	for i, q := range r.ledger.Questions {
		if !asked[i] {
			continue
		}
		c.IndependentQuestions++
		c.LateCorrections += q.Late
		count(&c.OutcomesCorrected, q.OutcomeCorrected)
		if count(&alone, q.Fields.Cluster == ""); q.Fields.Cluster != "" {
			named[q.Fields.Cluster] = true
		}
	}
	if len(named) > 0 {
		c.Clusters = len(named) + alone
	}
}
