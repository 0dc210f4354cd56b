package analysis

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// doubtfulMarks lists the findings that a mark on a row is enough to raise. Each
// message is given the number of rows, a question's key, and a group's name.
var doubtfulMarks = []struct {
	mark          rowset.Marks
	code          FindingCode
	noun, message string
}{
	{rowset.KnownInFuture, KnownAtInFuture, "forecast",
		"the outcomes of %s have a known-at that is later than the time at which they were recorded, as on %[2]s; that time counts in its place"},
	{rowset.Reopened, DeadlineReopened, "forecast",
		"the deadlines of %s were extended after they had passed, as on %[2]s; what was recorded after the old deadline is late, and not prospective"},
	{rowset.AfterOutcome, AddedAfterOutcome, "forecast",
		"the log got %s after their outcomes, beside others that came before, as from %[3]s on %[2]s"},
	{rowset.Foreign, ForeignRows, "forecast",
		"a study's run and arm are on %s that it did not issue, as from %[3]s on %[2]s"},
	{rowset.NotAttempted, NotAttempted, "cell",
		"a study has %s with no forecast, as for %[3]s on %[2]s; they count in the coverage and the bounds"},
}

// doubts returns the findings that the rows of some groups give by themselves.
func (a *analyser) doubts(members []member) []Finding {
	var findings []Finding
	for _, d := range doubtfulMarks {
		rows, question, name := 0, int32(0), ""
		for _, m := range members {
			if doubt := m.group.Doubt(d.mark); doubt.Rows > 0 {
				rows += doubt.Rows
				question, name = doubt.Question, m.name
			}
		}
		if rows > 0 && (d.mark != rowset.AfterOutcome || joinsEarlierRows(members)) {
			findings = append(findings, Finding{d.code, fmt.Sprintf(d.message, plural(rows, d.noun), a.rows.Ledger.Key(question), name)})
		}
	}
	return append(findings, a.duplicateFinding(members)...)
}

// joinsEarlierRows tells rows that were slipped in after the outcome from old
// data that merely had its outcomes imported first. The former stand beside
// prospective rows, or beside an earlier row of their own forecaster and question.
func joinsEarlierRows(members []member) bool {
	if slices.ContainsFunc(members, func(m member) bool { return m.group.Prospective > 0 }) {
		return true
	}
	searched := map[*table.Table]bool{}
	for _, m := range members {
		if !searched[m.table] && m.group.Doubt(rowset.AfterOutcome).Rows > 0 {
			searched[m.table] = true
			if followsOwnRow(m.table.Set) {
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

func (a *analyser) duplicateFinding(members []member) []Finding {
	originalOf := a.duplicates()
	if len(originalOf) == 0 {
		return nil
	}
	copies := map[int32]bool{}
	var example [2]int32
	for _, m := range members {
		firstSeen := map[int32]int32{} // by the original, the first of its kind that the group has
		for _, p := range m.group.Points {
			original, hasTwin := originalOf[p.Question]
			if !hasTwin {
				continue
			}
			if first, seen := firstSeen[original]; !seen {
				firstSeen[original] = p.Question
			} else if first != p.Question {
				copies[p.Question] = true
				example = [2]int32{first, p.Question}
			}
		}
	}
	if len(copies) == 0 {
		return nil
	}
	return []Finding{{DuplicateQuestions, fmt.Sprintf("the wording, dates and outcome of other questions are repeated under %s, as %s repeats %s",
		plural(len(copies), "new key"), a.rows.Ledger.Key(example[1]), a.rows.Ledger.Key(example[0]))}}
}

// findDuplicates returns, for each scored question that has a twin, the first of
// its kind. Twins differ in nothing but key and cluster. A text that is empty, or
// that most of the questions share, does not say what is asked, and makes no twins.
func (a *analyser) findDuplicates() map[int32]int32 {
	l := a.rows.Ledger
	seed := maphash.MakeSeed()
	worded := slices.DeleteFunc(a.scoredQuestions(), func(question int32) bool { return l.Text(question) == "" })
	texts := make([]uint64, len(worded))
	uses := make(map[uint64]int32, len(worded))
	for i, question := range worded {
		texts[i] = maphash.String(seed, l.Text(question))
		uses[texts[i]]++
	}
	originalOf := map[int32]int32{}
	firsts := map[record.ID]int32{}
	for i, question := range worded {
		if n := int(uses[texts[i]]); n == 1 || (n > 2 && 2*n > len(worded)) {
			continue
		}
		content := a.contentOf(question)
		first, seen := firsts[content]
		switch {
		case !seen:
			firsts[content] = question
		case l.Key(first) != l.Key(question) && a.sameAnswer(first, question):
			originalOf[first], originalOf[question] = first, first
		}
	}
	return originalOf
}

func (a *analyser) scoredQuestions() []int32 {
	var questions []int32
	seen := make([]bool, a.rows.Ledger.Len())
	for i := range a.rows.Rows {
		row := &a.rows.Rows[i]
		if !seen[row.Question] && a.rows.Status(row) == rules.Scored {
			seen[row.Question] = true
			questions = append(questions, row.Question)
		}
	}
	return questions
}

// contentOf returns the ID that a question would have under one key, and in no cluster.
func (a *analyser) contentOf(question int32) record.ID {
	var q ledger.Question
	a.rows.Ledger.Read(question, &q)
	q.Fields.Key, q.Fields.Cluster = "-", ""
	return q.Fields.ID()
}

func (a *analyser) sameAnswer(first, second int32) bool {
	var x, y ledger.Question
	a.rows.Ledger.Read(first, &x)
	a.rows.Ledger.Read(second, &y)
	return reflect.DeepEqual(x.Outcome.Answer, y.Outcome.Answer) && x.Outcome.KnownAt == y.Outcome.KnownAt
}
