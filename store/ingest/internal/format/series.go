package format

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// A Series gathers a forecast that has a value for each level, draw or threshold.
type Series struct {
	Of      SeriesKind
	Entries []Entry
}

// A SeriesKind says what tells the entries of a series apart.
type SeriesKind int

// The kinds of series.
const (
	Quantiles SeriesKind = iota + 1
	Draws
	Thresholds
)

// An Entry is one value of a series. A draw has a Name. A quantile's level, or a threshold, is in At.
type Entry struct {
	Name      string
	At, Value float64
}

// Level reads the level of a quantile. It rounds to nine decimals, so that 0.15000000000000002 is 0.15.
func Level(s string) (float64, error) {
	x, err := cell.Fraction(s, false)
	if err == nil && (x < 0 || x > 1) {
		err = errors.New("a quantile's level is from 0 to 1")
	}
	return math.Round(x*1e9) / 1e9, err
}

// Add adds an entry, unless the series is as long as a record allows.
func (s *Series) Add(e Entry) error {
	limit := record.MaxLevels
	if s.Of == Draws {
		limit = record.MaxDraws
	}
	if len(s.Entries) == limit {
		return fmt.Errorf("the forecast has over the limit of %d values", limit)
	}
	s.Entries = append(s.Entries, e)
	return nil
}

// Compare orders entries. Shorter names go first, which puts numbers in their own order.
func (e Entry) Compare(other Entry) int {
	if e.At != other.At {
		return cmp.Compare(e.At, other.At)
	}
	return cmp.Or(len(e.Name)-len(other.Name), cmp.Compare(e.Name, other.Name))
}

// Sort puts the entries in order, so that the order of rows does not matter, and drops those that are repeated.
func (s *Series) Sort() error {
	slices.SortFunc(s.Entries, Entry.Compare)
	s.Entries = slices.Compact(s.Entries)
	for i := 1; i < len(s.Entries); i++ {
		if before, e := s.Entries[i-1], s.Entries[i]; before.At == e.At && before.Name == e.Name {
			return fmt.Errorf("the forecast has two values for %s: %v and %v", cmp.Or(e.Name, fmt.Sprint(e.At)), before.Value, e.Value)
		}
	}
	return nil
}

// Output returns the series as a forecast's output.
func (s *Series) Output() (record.Output, error) {
	if err := s.Sort(); err != nil {
		return nil, err
	}
	n := len(s.Entries)
	numbers := make([]float64, 2*n)
	ats, values := numbers[:n:n], numbers[n:]
	for i, e := range s.Entries {
		ats[i], values[i] = e.At, e.Value
	}
	switch s.Of {
	case Quantiles:
		return record.Quantiles{Levels: ats, Values: values}, nil
	case Thresholds:
		return record.CDF{Thresholds: ats, Probabilities: values}, nil
	}
	return record.Draws(values), nil
}
