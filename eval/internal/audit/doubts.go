// Package audit finds what in a log's rows may flatter a score, and which
// choices a request has made.
package audit

import (
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/internal/words"
)

// A Finding is a code from doc/audit.md, with the details in words.
type Finding struct{ Code, Message string }

// A Member is a group of a table, under the name by which it is reported.
type Member struct {
	Name  string
	Table *table.Table
	Group *table.Group
}

// doubtfulMarks lists the findings that a mark on a row is enough to raise. Each
// message is given the number of rows, a question's key, and a group's name.
var doubtfulMarks = []struct {
	mark          rowset.Marks
	code          string
	noun, message string
}{
	{rowset.KnownInFuture, "known_at_in_future", "forecast",
		"the outcomes of %s are dated later than the log received them, for example on %[2]s; the time of receipt is used in place of that date"},
	{rowset.Reopened, "deadline_reopened", "forecast",
		"the deadlines of %s were extended after they had passed, for example on %[2]s; a forecast that was recorded after the old deadline counts as late"},
	{rowset.AfterOutcome, "added_after_outcome", "forecast",
		"the log received %s after their outcomes, although others came before; one is by %[3]s on %[2]s"},
	{rowset.Foreign, "foreign_rows", "forecast",
		"the name of a study is on %s that the study did not make; one is by %[3]s on %[2]s"},
	{rowset.NotAttempted, "not_attempted", "cell",
		"a study has %s with no forecast, such as that of %[3]s on %[2]s; they count as unanswered"},
}

// Doubts returns the findings that the rows of some groups give by themselves.
// OriginalOf is what [FindDuplicates] gives.
func Doubts(members []Member, originalOf map[int32]int32) []Finding {
	var findings []Finding
	for _, d := range doubtfulMarks {
		rows, question, name := 0, int32(0), ""
		for _, m := range members {
			if doubt := m.Group.Doubt(d.mark); doubt.Rows > 0 {
				rows += doubt.Rows
				question, name = doubt.Question, m.Name
			}
		}
		if rows > 0 && (d.mark != rowset.AfterOutcome || joinsEarlierRows(members)) {
			findings = append(findings, Finding{d.code, fmt.Sprintf(d.message, words.Plural(rows, d.noun), members[0].Table.Ledger.Key(question), name)})
		}
	}
	return append(findings, duplicateFinding(members, originalOf)...)
}

// joinsEarlierRows tells rows that were slipped in after the outcome from old
// data that merely had its outcomes imported first. The former stand beside
// prospective rows, or beside an earlier row of their own forecaster and question.
func joinsEarlierRows(members []Member) bool {
	if slices.ContainsFunc(members, func(m Member) bool { return m.Group.Prospective > 0 }) {
		return true
	}
	searched := map[*table.Table]bool{}
	for _, m := range members {
		if !searched[m.Table] && m.Group.Doubt(rowset.AfterOutcome).Rows > 0 {
			searched[m.Table] = true
			if followsOwnRow(m.Table.Set) {
				return true
			}
		}
	}
	return false
}

func followsOwnRow(rows *rowset.Set) bool {
	added := make([]bool, rows.Ledger.Len())
	for i := range rows.Rows {
		if row := &rows.Rows[i]; row.Marks.Has(rowset.AfterOutcome) {
			added[row.Question] = true
		}
	}
	type attempt struct {
		forecaster string
		question   int32
	}
	earlier := map[attempt]bool{}
	for i := range rows.Rows {
		row := &rows.Rows[i]
		if !added[row.Question] || row.Marks.Has(rowset.Derived) {
			continue
		}
		own := attempt{rows.Authors[row.Author].Forecaster, row.Question}
		if !row.Marks.Has(rowset.AfterOutcome) {
			earlier[own] = true
		} else if earlier[own] {
			return true
		}
	}
	return false
}
