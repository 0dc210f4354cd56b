package format

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// A Scalar holds any JSON value as text. The value "N/A" is read as empty.
type Scalar string

// UnmarshalJSON never fails.
func (s *Scalar) UnmarshalJSON(value []byte) error {
	*s = Scalar(text.Field{Value: value}.Text())
	if *s == "N/A" {
		*s = ""
	}
	return nil
}

// Time reads the field of that name, and returns the zero time if it is empty.
func (s Scalar) Time(name string, at report.Place) (record.Time, error) {
	if s == "" {
		return record.Time{}, nil
	}
	t, err := cell.Time(string(s), cell.AnyOrder, time.UTC)
	if err != nil {
		return t, at.BadValue(name, string(s), errors.New("it is not a date or time like 2025-01-15 or 2025-01-15T09:30:00Z"))
	}
	return t, nil
}

// Probability reads the field of that name, and returns nil if it is missing.
func (s Scalar) Probability(name string, at report.Place) (record.Output, error) {
	if cell.Missing(string(s)) {
		return nil, nil
	}
	x, err := cell.Fraction(string(s), false)
	if err != nil || x < 0 || x > 1 {
		return nil, at.BadValue(name, string(s), errors.New("it is not a number in [0, 1]"))
	}
	return record.Probability(x), nil
}

// IsPending reports whether an outcome's text says that there is none yet.
func IsPending(s string) bool {
	return cell.Missing(s) || strings.EqualFold(s, "pending") || strings.EqualFold(s, "unresolved")
}

// BinaryAnswer reads yes, no or a fraction.
func BinaryAnswer(s string) (answer record.Number, ok bool) {
	switch yes, isTruth := cell.Truth(s); {
	case yes:
		return record.Yes, true
	case isTruth:
		return record.No, true
	}
	x, err := cell.Fraction(s, false)
	return record.Number(x), err == nil && 0 <= x && x <= 1
}

// Latency returns a number of milliseconds as a forecast's latency.
func Latency(milliseconds float64) *time.Duration {
	return new(time.Duration(math.Round(milliseconds * float64(time.Millisecond))))
}
