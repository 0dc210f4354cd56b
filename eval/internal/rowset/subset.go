package rowset

import (
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
)

// Subset returns the rows for which keep is true, inside the cohort and outside it.
func (s *Set) Subset(keep func(*Row) bool) *Set {
	return &Set{Rows: filter(s.Rows, keep), Outside: filter(s.Outside, keep), source: s.source, asFirst: s.asFirst}
}

func filter(rows []Row, keep func(*Row) bool) []Row {
	n := 0
	for i := range rows {
		if keep(&rows[i]) {
			n++
		}
	}
	if n == len(rows) {
		return rows[:n:n]
	}
	kept := make([]Row, 0, n)
	for i := range rows {
		if keep(&rows[i]) {
			kept = append(kept, rows[i])
		}
	}
	return kept
}

// Narrow moves the rows on some questions outside the cohort. The set must not
// have been shared yet.
func (s *Set) Narrow(drops func(question int32) bool) {
	dropped := func(row Row) bool { return drops(row.Question) }
	for _, row := range s.Rows {
		if dropped(row) {
			row.Marks |= outsideAsFirstAnswered
			s.Outside = append(s.Outside, row)
		}
	}
	s.Rows = slices.DeleteFunc(s.Rows, dropped)
}

// WholeLog returns the set as it would be if the cohort held every forecast.
func (s *Set) WholeLog() (*Set, error) {
	whole := &Set{Rows: slices.Concat(s.Rows, s.Outside), source: s.source}
	return whole, s.judgeAgain(whole.Rows[len(s.Rows):], s.Ledger.Read, func(*Row) bool { return true })
}

// AsFirstAnswered returns the set as it would be if no outcome had been corrected.
func (s *Set) AsFirstAnswered() (*Set, error) {
	rows := slices.DeleteFunc(slices.Concat(s.Rows, s.Outside), func(row Row) bool { return row.Marks.Has(outsideAsFirstAnswered) })
	isCorrected := func(row *Row) bool { return row.Marks.Has(OutcomeCorrected) }
	return &Set{Rows: rows, source: s.source, asFirst: true}, s.judgeAgain(rows, s.Ledger.ReadAsFirstAnswered, isCorrected)
}

func (s *source) judgeAgain(rows []Row, read func(int32, *ledger.Question), needsIt func(*Row) bool) error {
	q := ledger.Question{Index: -1}
	for i := range rows {
		row := &rows[i]
		if !needsIt(row) {
			continue
		}
		if q.Index != row.Question {
			read(row.Question, &q)
		}
		f := s.Forecast(row)
		if err := s.judge(row, &f, &q); err != nil {
			return err
		}
	}
	return nil
}

// Resolved returns the questions of the set's rows that have ever had an outcome.
func (s *Set) Resolved() []int32 {
	var resolved []int32
	seen := make([]bool, s.Ledger.Len())
	for i := range s.Rows {
		question := s.Rows[i].Question
		if !seen[question] && !s.Ledger.Timing(question).Answered.IsZero() {
			resolved = append(resolved, question)
		}
		seen[question] = true
	}
	return resolved
}
