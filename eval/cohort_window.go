package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// This file holds the two parts of a cohort that depend on the other forecasts, and so are applied last.

// Last chooses the forecasts that have one of the N greatest values of a tag, among
// the values of those with an outcome. It therefore moves forward as the log grows.
// A longer value is the greater, so dates, whole numbers and "round-10" all come in order.
type Last struct {
	Tag string `json:"tag"`
	N   int    `json:"n"`
}

func (l Last) keep(rows *rowset.Set) error {
	if l == (Last{}) {
		return nil
	}
	if l.N < 1 {
		return fmt.Errorf("a cohort cannot be the last %d values of %q", l.N, l.Tag)
	}
	isResolved := map[string]bool{} // by value
	for i := range rows.Rows {
		row := &rows.Rows[i]
		if value := rows.Tag(row, l.Tag); value != "" && !isResolved[value] {
			isResolved[value] = rows.WasAnswered(row.Question)
		}
	}
	if len(isResolved) == 0 && len(rows.Rows) > 0 {
		return fmt.Errorf("cannot take the last values of the tag %q, which no forecast or question has", l.Tag)
	}
	values := slices.DeleteFunc(slices.Collect(maps.Keys(isResolved)), func(value string) bool { return !isResolved[value] })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(b, a)) })
	kept := sortedSet(values[:min(l.N, len(values))])
	rows.Narrow(func(row rowset.Row) bool { return !contains(kept, rows.Tag(&row, l.Tag)) })
	return nil
}

// keepFirstResolved applies FirstResolved. A question goes by the earliest
// known-at that it was ever given, and stays if its outcome is annulled or
// withdrawn, so that no correction makes room for a later question.
func (c *Cohort) keepFirstResolved(rows *rowset.Set) {
	if c.FirstResolved == 0 {
		return
	}
	resolved := rows.Resolved()
	if len(resolved) < c.FirstResolved {
		return
	}
	slices.SortFunc(resolved, rows.Ledger.CompareKnown)
	if c.AsRecorded {
		sortAsRecorded(resolved, rows)
	}
	kept := make([]bool, rows.Ledger.Len())
	for _, question := range resolved[:c.FirstResolved] {
		kept[question] = true
	}
	rows.Narrow(func(row rowset.Row) bool { return !kept[row.Question] })
}

// sortAsRecorded orders questions by the write that brought their first outcome, and keeps the order
// within a write. One that was only forecast after that write comes last, so that it cannot push another out.
func sortAsRecorded(questions []int32, rows *rowset.Set) {
	isLate := slices.Repeat([]int8{1}, rows.Ledger.Len())
	for i := range rows.Rows {
		if row := &rows.Rows[i]; !row.Marks.Has(rowset.AfterOutcome) {
			isLate[row.Question] = 0
		}
	}
	slices.SortStableFunc(questions, func(a, b int32) int {
		return cmp.Or(cmp.Compare(isLate[a], isLate[b]), rows.Ledger.Timing(a).Answered.Compare(rows.Ledger.Timing(b).Answered))
	})
}
