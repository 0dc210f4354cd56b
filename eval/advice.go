package eval

import (
	"maps"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
)

// Advice says what in a spec would change a report that is empty or surprising.
type Advice struct {
	// Waive holds the reasons that kept rows out, and that can be waived.
	Waive rules.Reasons
	// Rule names a built-in rule that takes an output which the report's does not.
	Rule string
	// LateCorrections counts the corrections that were ignored as hindsight.
	LateCorrections int
	// Unmatched lists the names and the tags in the cohort that no forecast in the log has, such as
	// "the forecaster hom" or "the tag location=us". Each is probably mistyped.
	Unmatched []string
	// Baseline names a forecaster with "baseline" in its name, if the cohort leaves out all of its forecasts.
	Baseline string
	// EmptyCohort says that the log has forecasts, and that the cohort holds none.
	EmptyCohort bool
	// EmptyLog says that the log has no forecasts.
	EmptyLog bool
}

// Advice returns what a reader of the report may want to try.
func (r *Report) Advice() Advice {
	advice := Advice{
		EmptyCohort: r.Counts.Candidates == 0 && r.Counts.OutsideCohort > 0,
		EmptyLog:    r.Counts.Candidates == 0 && r.Counts.OutsideCohort == 0,
	}
	if !advice.EmptyLog && r.Spec.Plan.IsZero() { // A plan may name forecasters who have yet to start.
		advice.Unmatched = r.unmatched()
	}
	for _, author := range r.Judged.Authors {
		if table.IsBaseline(author.Forecaster) && r.LeavesOut(author.Forecaster) {
			advice.Baseline = author.Forecaster
		}
	}
	for reason := range r.Reasons {
		advice.Waive |= rules.Set(reason) & rules.Waivable
	}
	if r.Reasons[rules.UnsupportedOutput] > 0 {
		advice.Rule = r.otherRule().rule.Descriptor.Name
	}
	if !r.Spec.AcceptLateCorrections {
		advice.LateCorrections = r.Counts.LateCorrections
	}
	return advice
}

// LeavesOut reports whether a forecaster or a family has forecasts in the log, and none in the cohort.
func (r *Report) LeavesOut(name string) bool {
	isOwn := func(row rowset.Row) bool {
		author := &r.Judged.Authors[row.Author]
		return author.Forecaster == name || author.Family() == name
	}
	return slices.ContainsFunc(r.Judged.Outside, isOwn) && !slices.ContainsFunc(r.Judged.Rows, isOwn)
}

func (r *Report) unmatched() (unmatched []string) {
	rows, cohort := r.Judged, r.Spec.Cohort
	look := func(what string, values []string, valueOf func(*rowset.Row) string) {
		for _, value := range values {
			hasIt := func(row rowset.Row) bool { return valueOf(&row) == value }
			if !slices.ContainsFunc(rows.Rows, hasIt) && !slices.ContainsFunc(rows.Outside, hasIt) {
				unmatched = append(unmatched, what+value)
			}
		}
	}
	look("the forecaster ", slices.Concat(cohort.Forecasters, cohort.NotForecasters), func(row *rowset.Row) string { return rows.Authors[row.Author].Forecaster })
	look("the family ", cohort.Families, func(row *rowset.Row) string { return rows.Authors[row.Author].Family() })
	tags := map[string][]string{}
	for name, value := range cohort.Tags {
		tags[name] = []string{value}
	}
	for _, sets := range []map[string][]string{cohort.AnyTags, cohort.NotTags} {
		for name, values := range sets {
			tags[name] = append(tags[name], values...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		look("the tag "+name+"=", tags[name], func(row *rowset.Row) string { return rows.Tag(row, name) })
	}
	return unmatched
}
