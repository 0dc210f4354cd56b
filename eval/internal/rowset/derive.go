package rowset

import (
	"iter"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/store/record"
)

// A Derivation is a forecast that is computed from the log.
type Derivation struct {
	Forecast record.Forecast
	Question int32
	Marks    Marks
	Members  int32 // how many forecasters stand behind it, if it is an aggregate
}

// Derive judges forecasts that are computed from the log, and adds them after
// the set's other rows. Aggregates are made from the cohort, and any other must
// be in it. The set must not have been shared yet.
func (s *Set) Derive(derivations iter.Seq[*Derivation]) error {
	index := &authorIndex{list: s.Authors, numbers: map[Author]int32{}}
	authors := newAuthorCache(index)
	position := int32(len(s.stretches) * ledger.Stretch)
	var q ledger.Question
	for d := range derivations {
		s.Read(d.Question, &q)
		if !d.Marks.Has(Aggregated) && !s.Holds(&d.Forecast, &q, d.Marks) {
			continue
		}
		if position%ledger.Stretch == 0 {
			s.stretches = append(s.stretches, stretch{})
		}
		row := Row{Question: d.Question, Author: authors.number(&d.Forecast), Position: position, Marks: d.Marks | Derived}
		position++
		s.pack(&row, &d.Forecast)
		own := s.stretchOf(&row)
		own.members = append(own.members, d.Members)
		if err := s.judge(&row, &d.Forecast, &q); err != nil {
			return err
		}
		s.Rows = append(s.Rows, row)
	}
	s.Authors = index.list
	return nil
}

// Fork returns a copy of the set in which so many more rows can be derived.
func (s *Set) Fork(more int) *Set {
	own := *s.source
	own.stretches = slices.Clip(own.stretches)
	own.Authors = slices.Clip(own.Authors)
	rows := make([]Row, len(s.Rows), len(s.Rows)+more)
	copy(rows, s.Rows)
	return &Set{Rows: rows, Outside: s.Outside, source: &own, asFirst: s.asFirst}
}

// Members returns how many forecasters stand behind an aggregate's row, and zero for any other.
func (s *source) Members(row *Row) int {
	if !row.Marks.Has(Aggregated) {
		return 0
	}
	return int(s.stretchOf(row).members[row.Position%ledger.Stretch])
}
