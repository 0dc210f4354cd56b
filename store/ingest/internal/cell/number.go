// Package cell reads numbers and times as people and spreadsheets write them.
// Where a spelling has two meanings it says so, and never picks one.
package cell

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
)

// Missing reports whether s is blank, or one of the usual words for no value.
func Missing(s string) bool {
	return s == "" || (s[0]-'0' > 9 && missingWord(s))
}

func missingWord(s string) bool {
	return slices.Contains([]string{"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "–", "—"}, strings.ToLower(s))
}

// Truth reads yes and no, in the usual words or as 1 and 0.
func Truth(s string) (value, ok bool) {
	switch strings.ToLower(s) {
	case "yes", "y", "true", "t", "1", "1.0":
		return true, true
	case "no", "n", "false", "f", "0", "0.0":
		return false, true
	}
	return false, false
}

// Format writes x so that it reads back exactly, with an exponent only if it is very large or small.
func Format(x float64, bits int) string {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(x, 'e', -1, bits)
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

// Marks is a set of decimal marks.
type Marks uint8

// The decimal marks.
const (
	Point Marks = 1 << iota
	Comma
)

var (
	// ErrMarks means that a number such as 1,234 has two readings.
	ErrMarks = fmt.Errorf("it may have a decimal mark or a thousands separator: give %w or %w", option.Decimal.To("point"), option.Decimal.To("comma"))

	errNumber = errors.New("it is not a number")

	// Digits, in groups of three or not, with the mark.
	withPoint = regexp.MustCompile(`^[+-]?([1-9]\d{0,2}([, ']\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?$`)
	withComma = regexp.MustCompile(`^[+-]?([1-9]\d{0,2}([. ']\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?$`)

	typography  = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	pointDigits = strings.NewReplacer(",", "", " ", "", "'", "")
	commaDigits = strings.NewReplacer(".", "", " ", "", "'", "", ",", ".")
)

// MarksOf returns the marks with which s is a number.
func MarksOf(s string) (marks Marks) {
	s = typography.Replace(strings.Trim(s, "%$ \u00a0\u202f"))
	if withPoint.MatchString(s) {
		marks |= Point
	}
	if withComma.MatchString(s) {
		marks |= Comma
	}
	return marks
}

// MarksFor returns the decimal mark to prefer for a number. That is the mark that the user gave,
// if there is one. Otherwise it is a point, unless the number has a comma in it or the file is
// separated by semicolons. In such a file, 1.234 may mean 1234.
func MarksFor(s string, given Marks, delimiter rune) Marks {
	if given == 0 && delimiter != ';' && !strings.Contains(s, ",") {
		return Point
	}
	return given
}

// Number reads s. If it has two readings, the one mark in preferred settles it.
func Number(s string, preferred Marks) (float64, error) {
	digits, err := normal(s, preferred)
	if err != nil {
		return 0, err
	}
	return parse(digits, 0)
}

// Fraction reads a number that is at most about 1 or 100%, and so has no
// thousands. With percent, it is a percentage even without the sign.
func Fraction(s string, percent bool) (float64, error) {
	if !percent && plain(s, Point) {
		return parse(s, 0)
	}
	if bare, ok := strings.CutSuffix(s, "%"); ok {
		s = strings.TrimSpace(bare)
		percent = true
	}
	digits, err := normal(strings.Replace(s, ",", ".", 1), Point)
	if err != nil || strings.Count(s, ",") > 1 {
		return 0, errNumber
	}
	if percent {
		return parse(digits, -2)
	}
	return parse(digits, 0)
}

// plain reports whether s is only digits, and a point if that is the preferred mark.
func plain(s string, preferred Marks) bool {
	for i := range len(s) {
		if s[i] == '.' && preferred == Point {
			preferred = 0
		} else if s[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// normal returns s as Go would write it.
func normal(s string, preferred Marks) (string, error) {
	if plain(s, preferred) {
		return s, nil
	}
	s = typography.Replace(s)
	marks := MarksOf(s)
	point := pointDigits.Replace(s)
	comma := commaDigits.Replace(s)
	if marks == Point|Comma && point != comma {
		if preferred != Point && preferred != Comma {
			return "", ErrMarks
		}
		marks = preferred
	}
	switch {
	case marks&Point != 0:
		return point, nil
	case marks == Comma:
		return comma, nil
	}
	return "", errNumber
}

// parse reads digits, times 10 to the power of shift. It changes the exponent, because
// dividing would round twice, and then 7% would not equal 0.07.
func parse(digits string, shift int) (float64, error) {
	if shift != 0 {
		mantissa, exponent, given := strings.Cut(strings.ToLower(digits), "e")
		e, err := strconv.Atoi(exponent)
		if given && err != nil {
			return 0, errNumber
		}
		digits = mantissa + "e" + strconv.Itoa(e+shift)
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return 0, errNumber
	}
	return x, nil
}
