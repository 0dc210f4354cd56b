package rowset

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/rules"
)

// Subset returns the rows for which keep is true, inside the cohort and outside it.
func (s *Set) Subset(keep func(*Row) bool) *Set {
	return &Set{Rows: filter(s.Rows, keep), Outside: filter(s.Outside, keep), source: s.source, asFirst: s.asFirst}
}

func filter(rows []Row, keep func(*Row) bool) []Row {
	isKept, n := make([]bool, len(rows)), 0
	for i := range rows {
		if isKept[i] = keep(&rows[i]); isKept[i] {
			n++
		}
	}
	if n == len(rows) {
		return rows[:n:n]
	}
	kept := make([]Row, 0, n)
	for i := range rows {
		if isKept[i] {
			kept = append(kept, rows[i])
		}
	}
	return kept
}

// Narrow moves some rows outside the cohort. The set must not have been shared yet.
func (s *Set) Narrow(dropped func(Row) bool) {
	s.isNarrowed = true
	for _, row := range s.Rows {
		if dropped(row) {
			row.Marks |= outsideAsFirstAnswered | narrowed
			s.Outside = append(s.Outside, row)
		}
	}
	s.Rows = slices.DeleteFunc(s.Rows, dropped)
}

// Widened returns the set with the rows that [Set.Narrow] took from it.
func (s *Set) Widened() (*Set, error) {
	if !s.isNarrowed {
		return s, nil
	}
	isNarrowed := func(row *Row) bool { return row.Marks.Has(narrowed) }
	wide := &Set{Rows: slices.Concat(s.Rows, filter(s.Outside, isNarrowed)), source: s.source}
	wide.Outside = filter(s.Outside, func(row *Row) bool { return !isNarrowed(row) })
	slices.SortFunc(wide.Rows, func(a, b Row) int { return cmp.Compare(a.Position, b.Position) })
	// The set may have changed its rule since it was narrowed.
	return wide, s.judgeAgain(wide.Rows, s.Ledger.Read, isNarrowed)
}

// Resolved returns the questions of the set's rows that have ever had an outcome.
func (s *Set) Resolved() []int32 {
	var resolved []int32
	seen := make([]bool, s.Ledger.Len())
	for i := range s.Rows {
		question := s.Rows[i].Question
		if !seen[question] && s.WasAnswered(question) {
			resolved = append(resolved, question)
		}
		seen[question] = true
	}
	return resolved
}

// WasAnswered reports whether a question has ever had an outcome, even one that is now withdrawn.
func (s *source) WasAnswered(question int32) bool {
	return !s.Ledger.Timing(question).Answered.IsZero()
}

// AlsoScoredIn drops each scored row that another set of the same log does not score. It keeps all other rows.
func (s *Set) AlsoScoredIn(other *Set) *Set {
	return s.alsoIn(other, func(row *Row) bool { return other.Status(row) == rules.Scored })
}

// AlsoAnsweredIn drops each scored row that is new to another set, which lacks the row or never had its outcome.
// If the other set has a row and does not score it, only a correction can have let that row in.
func (s *Set) AlsoAnsweredIn(other *Set) *Set {
	return s.alsoIn(other, func(row *Row) bool { return other.Status(row) == rules.Scored || other.WasAnswered(row.Question) })
}

func (s *Set) alsoIn(other *Set, counts func(*Row) bool) *Set {
	isInOther := make([]bool, max(s.Ledger.Size(), other.Ledger.Size()))
	for i := range other.Rows {
		if row := &other.Rows[i]; !row.Marks.Has(Derived) && counts(row) {
			isInOther[row.Position] = true
		}
	}
	return s.Subset(func(row *Row) bool {
		return s.Status(row) != rules.Scored || row.Marks.Has(Derived) || isInOther[row.Position]
	})
}

// Partition divides the set by a key of each row. A key that only rows outside the cohort have gets no part.
func (s *Set) Partition(key func(*Row) string) map[string]*Set {
	parts, sizes := map[string]*Set{}, map[string]int{}
	for i := range s.Rows {
		sizes[key(&s.Rows[i])]++
	}
	for own, n := range sizes {
		parts[own] = &Set{Rows: make([]Row, 0, n), source: s.source, asFirst: s.asFirst}
	}
	for i := range s.Rows {
		part := parts[key(&s.Rows[i])]
		part.Rows = append(part.Rows, s.Rows[i])
	}
	for i := range s.Outside {
		if part := parts[key(&s.Outside[i])]; part != nil {
			part.Outside = append(part.Outside, s.Outside[i])
		}
	}
	return parts
}

// ScoredQuestions returns the questions that have a scored row, in the order of their first.
func (s *Set) ScoredQuestions() []int32 {
	var questions []int32
	seen := make([]bool, s.Ledger.Len())
	for i := range s.Rows {
		if row := &s.Rows[i]; !seen[row.Question] && s.Status(row) == rules.Scored {
			seen[row.Question] = true
			questions = append(questions, row.Question)
		}
	}
	return questions
}
