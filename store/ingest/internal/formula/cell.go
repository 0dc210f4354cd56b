package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
)

// A reading is a way to read a cell. Beside text in quotes a cell is text, so
// that id == "007" means what it says. In arithmetic it is a number, and in a
// condition it is yes or no. Where two operands call for different readings,
// the greater wins.
type reading int

const (
	asFound reading = iota // a number if it is spelled as one, and else text
	asEqual                // like asFound, but beside a number, so that a long ID is a number too
	asExact                // a number, with all its digits if it is whole
	asNumber
	asTruth
	asText
)

// blankTests holds the missing values for which an expression tests one header.
type blankTests struct {
	all       bool // by comparing it with nil, or with ??
	spellings []string
}

// A cellReader reads one mention of a header.
type cellReader struct {
	formula  *Formula
	header   string
	text     func(row []string) string
	as       reading
	optional bool // whether a missing value is nil
	tests    *blankTests
}

func (r *cellReader) call(...any) (any, error) {
	s := r.text(r.formula.row)
	if cell.Missing(s) {
		return r.missing(s), nil
	}
	if isCode(s) && (r.as == asEqual || r.as == asExact) {
		if whole, err := strconv.Atoi(s); err == nil {
			return whole, nil
		}
	}
	switch {
	case r.as == asText, r.as <= asEqual && isCode(s):
		return s, nil
	case r.as == asTruth:
		value, ok := cell.Truth(s)
		if !ok {
			return nil, fmt.Errorf("%s is %.80q, which is not true or false", r.header, s)
		}
		return value, nil
	}
	x, err := r.number(s)
	switch {
	case err == nil:
		return x, nil
	case r.as <= asEqual && !errors.Is(err, cell.ErrMarks):
		return s, nil
	}
	return nil, fmt.Errorf("%s is %.80q: %w", r.header, s, err)
}

func (r *cellReader) missing(s string) any {
	if !r.tests.all && !slices.Contains(r.tests.spellings, s) {
		r.formula.readBlank = true
	}
	switch {
	case r.optional:
		return nil
	case r.as == asText:
		return s
	case r.as == asTruth:
		return false
	}
	return math.NaN()
}

func (r *cellReader) number(s string) (float64, error) {
	if strings.HasSuffix(s, "%") {
		return cell.Fraction(s, false)
	}
	return r.formula.table.Number(s)
}

// isCode reports whether s has too many digits for a number to keep them all.
func isCode(s string) bool {
	const exactDigits = 15
	return len(s) > exactDigits && strings.Trim(s, "0123456789") == ""
}
