package ingest

import (
	"errors"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// A scalar is any JSON value as text. "N/A" is empty.
type scalar string

func (s *scalar) UnmarshalJSON(value []byte) error {
	*s = scalar(text.Field{Value: value}.Text())
	if *s == "N/A" {
		*s = ""
	}
	return nil
}

// time returns the zero time for a missing value.
func (p place) time(name string, value scalar) (record.Time, error) {
	if value == "" {
		return record.Time{}, nil
	}
	t, err := cell.Time(string(value), cell.AnyOrder, time.UTC)
	if err != nil {
		return t, p.badValue(name, string(value), err)
	}
	return t, nil
}

// probability returns nil for a missing value.
func (p place) probability(name string, value scalar) (record.Output, error) {
	if cell.Missing(string(value)) {
		return nil, nil
	}
	x, err := cell.Fraction(string(value), false)
	if err != nil || x < 0 || x > 1 {
		return nil, p.badValue(name, string(value), errors.New("it is not a number in [0, 1]"))
	}
	return record.Probability(x), nil
}
