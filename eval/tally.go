package eval

import (
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
)

// tally works out the counts, the reasons and the mean, before any row is derived.
func (r *Report) tally() {
	c := &r.Counts
	c.Candidates = len(r.Judged.Rows)
	c.OutsideCohort = len(r.Judged.Outside)
	r.Reasons, r.Waived = map[rules.Reason]int{}, map[rules.Reason]int{}
	asked := make([]bool, r.Judged.Ledger.Len())
	authors := make([]bool, len(r.Judged.Authors))
	var losses exact.Sum
	alike := 0 // how many rows in a run have had the same reasons
	for i := range r.Judged.Rows {
		row := &r.Judged.Rows[i]
		alike++
		if i+1 == len(r.Judged.Rows) || r.Judged.Rows[i+1].Reasons != row.Reasons {
			r.tallyReasons(row.Reasons, alike)
			alike = 0
		}
		asked[row.Question] = true
		authors[row.Author] = true
		r.tallyRow(row, &losses)
	}
	families := map[string]bool{}
	for i, isCandidate := range authors {
		if isCandidate {
			families[r.Judged.Authors[i].Family()] = true
		}
	}
	r.tallyQuestions(asked)
	r.tallyCorrectedOutsideCohort(asked)
	c.ForecastFamilies = len(families)
	c.Eligible = c.Scored + c.Unresolved
	c.Historical = c.Scored - c.Prospective
	r.Weighting = r.Judged.Weighting()
	switch {
	case r.Judged.MixesTargets:
	case r.Judged.Weighted():
		r.Mean = FigureOf(table.Mean(r.Judged, r.scoredPoints()))
	default:
		r.Mean = FigureOf(losses.Mean())
	}
}

func (r *Report) scoredPoints() []table.Point {
	points := make([]table.Point, 0, r.Counts.Scored)
	for i := range r.Judged.Rows {
		if row := &r.Judged.Rows[i]; r.Judged.Status(row) == rules.Scored {
			points = append(points, table.Point{Question: row.Question, Value: row.Loss})
		}
	}
	return points
}

func (r *Report) tallyReasons(reasons rules.Reasons, rows int) {
	standing := reasons &^ r.Spec.Waive
	for _, reason := range standing.List() {
		r.Reasons[reason] += rows
	}
	switch standing.Status() {
	case rules.Scored:
		r.Counts.Scored += rows
		for _, reason := range reasons.List() {
			r.Waived[reason] += rows
		}
	case rules.Unresolved:
		r.Counts.Unresolved += rows
	case rules.Excluded:
		r.Counts.Excluded += rows
	}
}

func (r *Report) tallyRow(row *rowset.Row, losses *exact.Sum) {
	c := &r.Counts
	extra := r.Judged.Extra(row)
	table.Count(&c.Forecasts, row.Marks.Has(rowset.Scorable))
	table.Count(&c.Fallbacks, extra != nil && extra.Fallback)
	c.LateCorrections += int(r.Judged.Version(row).Late)
	if r.Judged.Status(row) != rules.Scored {
		return
	}
	losses.Add(row.Loss)
	table.Count(&c.Prospective, row.Marks.Has(r.method.prospective))
	table.Count(&c.Witnessed, row.Marks.Has(r.method.witnessed))
	table.Count(&c.KnownAtMissing, r.Judged.Ledger.KnownAt(row.Question).IsZero())
}

func (r *Report) tallyQuestions(asked []bool) {
	c := &r.Counts
	clusters := r.Judged.Clusters()
	counted := make([]bool, len(clusters))
	anyNamed := false
	for question := range int32(len(asked)) {
		if !asked[question] {
			continue
		}
		c.IndependentQuestions++
		c.LateCorrections += r.Judged.Ledger.LateCorrections(question)
		table.Count(&c.OutcomesCorrected, r.Judged.Ledger.Flags(question).OutcomeCorrected)
		table.Count(&c.Clusters, !counted[clusters[question]])
		counted[clusters[question]] = true
		anyNamed = anyNamed || r.Judged.ClusterName(question) != ""
	}
	if !anyNamed {
		c.Clusters = 0
	}
}

// tallyCorrectedOutsideCohort counts the corrected outcomes that may be what
// put a forecast outside the cohort, although no candidate names their question.
func (r *Report) tallyCorrectedOutsideCohort(counted []bool) {
	for i := range r.Judged.Outside {
		row := &r.Judged.Outside[i]
		if counted[row.Question] || !row.Marks.Has(rowset.OutcomeCorrected) {
			continue
		}
		f, q := r.Judged.Forecast(row), r.question(row.Question)
		if r.Spec.Cohort.holdsAsAsked(r.Judged.Ledger, &f, &q.Fields) {
			counted[row.Question] = true
			r.Counts.OutcomesCorrected++
		}
	}
}
