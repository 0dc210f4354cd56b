package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// A series gathers the rows of one forecast that has a row for each level, draw or threshold.
type series struct {
	by      field // colQuantileLevel, colDraw or colThreshold
	entries []entry
}

// An entry is one row of a series. A draw has a name, and the others a number.
type entry struct {
	name      string
	at, value float64
}

// levelOf rounds a level to nine decimals, so that 0.15000000000000002 is 0.15.
func levelOf(x float64) (float64, error) {
	if x < 0 || x > 1 {
		return 0, errors.New("a quantile's level is from 0 to 1")
	}
	return math.Round(x*1e9) / 1e9, nil
}

func (s *series) add(e entry) error {
	limit := record.MaxLevels
	if s.by == colDraw {
		limit = record.MaxDraws
	}
	if len(s.entries) == limit {
		return fmt.Errorf("the forecast has over the limit of %d rows", limit)
	}
	s.entries = append(s.entries, e)
	return nil
}

// sort puts the entries in order, so that the order of rows does not matter, and drops those that are repeated.
func (s *series) sort() error {
	// Shorter names go first, which puts numbers in their own order.
	compare := func(a, b entry) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Or(len(a.name)-len(b.name), cmp.Compare(a.name, b.name))
	}
	slices.SortFunc(s.entries, compare)
	s.entries = slices.Compact(s.entries)
	for i := 1; i < len(s.entries); i++ {
		if before, e := s.entries[i-1], s.entries[i]; before.at == e.at && before.name == e.name {
			return fmt.Errorf("the forecast has two values for %s: %v and %v", cmp.Or(e.name, fmt.Sprint(e.at)), before.value, e.value)
		}
	}
	return nil
}

func (s *series) output() (record.Output, error) {
	if err := s.sort(); err != nil {
		return nil, err
	}
	numbers := make([]float64, 2*len(s.entries))
	ats, values := numbers[:len(s.entries):len(s.entries)], numbers[len(s.entries):]
	for i, e := range s.entries {
		ats[i], values[i] = e.at, e.value
	}
	switch s.by {
	case colQuantileLevel:
		return record.Quantiles{Levels: ats, Values: values}, nil
	case colThreshold:
		return record.CDF{Thresholds: ats, Probabilities: values}, nil
	}
	return record.Draws(values), nil
}
