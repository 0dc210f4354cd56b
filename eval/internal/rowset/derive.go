package rowset

import (
	"iter"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/store/record"
)

// Derive judges forecasts that are computed from the log, and adds those that
// are in the cohort after the set's other rows, with the marks given. Each must
// name a question of the ledger. The set must not have been shared yet.
func (s *Set) Derive(forecasts iter.Seq2[record.Forecast, Marks]) error {
	index := &authorIndex{list: s.Authors, numbers: map[Author]int32{}}
	authors := newAuthorCache(index)
	position := int32(len(s.stretches) * ledger.Stretch)
	var q ledger.Question
	for f, marks := range forecasts {
		question, _ := s.Ledger.Find(f.Question)
		s.Ledger.Read(question, &q)
		if !s.Holds(&f, &q, marks) {
			continue
		}
		if position%ledger.Stretch == 0 {
			s.stretches = append(s.stretches, stretch{})
		}
		row := Row{Question: question, Author: authors.number(&f), Position: position, Marks: marks | Derived}
		position++
		s.pack(&row, &f)
		if err := s.judge(&row, &f, &q); err != nil {
			return err
		}
		s.Rows = append(s.Rows, row)
	}
	s.Authors = index.list
	return nil
}
