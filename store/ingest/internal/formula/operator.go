package formula

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/expr-lang/expr/vm/runtime"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// remainder is % for numbers that come from cells. The library's takes only integers.
func remainder(left, right any) (any, error) {
	const greatestExact = 1 << 53
	a, aIsInt := left.(int)
	b, bIsInt := right.(int)
	x, y := runtime.ToFloat64(left), runtime.ToFloat64(right)
	if !bIsInt && y == math.Trunc(y) && math.Abs(y) < greatestExact {
		b, bIsInt = int(y), true
	}
	switch {
	case y == 0:
		return nil, errors.New("it divides by zero")
	case aIsInt && bIsInt:
		return a % b, nil
	case math.Abs(x) >= greatestExact:
		return nil, fmt.Errorf("%g has too many digits for its remainder to be exact", x)
	}
	return math.Mod(x, y), nil
}

var comparisons = map[string]func(left, right any) bool{
	"<": runtime.Less, "<=": runtime.LessOrEqual, ">": runtime.More, ">=": runtime.MoreOrEqual,
	"==": runtime.Equal, "!=": func(left, right any) bool { return !runtime.Equal(left, right) },
}

// comparison returns an operator that compares two times as times, and anything else as the library does.
func (f *Formula) comparison(operator string) func(left, right any) (any, error) {
	holds, isOrder := comparisons[operator], operator != "==" && operator != "!="
	return func(left, right any) (any, error) {
		a, aIsDate, errA := f.timeOf(left)
		b, bIsDate, errB := f.timeOf(right)
		switch err := cmp.Or(errA, errB); {
		case !aIsDate && !bIsDate, !isOrder && (left == right || !aIsDate || !bIsDate):
			return holds(left, right), nil
		case isBlank(left) || isBlank(right):
			return false, nil
		case err != nil && (isOrder || errors.Is(err, cell.ErrOrder)):
			return nil, err
		case err != nil:
			return holds(left, right), nil
		case aIsDate && bIsDate:
			return holds(compareTimes(a, b, f.table.Zone), 0), nil
		case startsWithYear.MatchString(fmt.Sprint(left)) && startsWithYear.MatchString(fmt.Sprint(right)):
			return holds(left, right), nil // A year or a month, such as "2025-01", sorts among dates that begin with theirs.
		}
		return nil, fmt.Errorf("only one of %.80q and %.80q is a date", fmt.Sprint(left), fmt.Sprint(right))
	}
}

var (
	startsWithYear = regexp.MustCompile(`^\d{4}(-|$)`)
	// datePattern matches the start of a date in numbers, or of one with a month's name.
	datePattern = regexp.MustCompile(`(?i)^(\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d\d|` +
		`([a-z]+,? )?(\d\d?[a-z]*[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d\d?([a-z]*,? \d\d|\d\d))`)
)

func looksLikeDate(s string) bool {
	return strings.ContainsAny(s, "0123456789") && datePattern.MatchString(s)
}

// timeOf reads a value that looks like a date.
func (f *Formula) timeOf(value any) (t record.Time, isDate bool, err error) {
	s, _ := value.(string)
	if !looksLikeDate(s) {
		return t, false, nil
	}
	if t, err = f.table.Time(s); err != nil {
		err = fmt.Errorf("in %.80q, %w", s, err)
	}
	return t, true, err
}

func isBlank(value any) bool {
	s, isText := value.(string)
	x, _ := value.(float64)
	return value == nil || math.IsNaN(x) || (isText && cell.Missing(s))
}

// compareTimes takes a date as equal to every moment of that day.
func compareTimes(a, b record.Time, zone *time.Location) int {
	dayOf := func(t record.Time) record.Time { return record.Day(t.Earliest().In(zone).Date()) }
	switch {
	case a.IsDay() && !b.IsDay():
		b = dayOf(b)
	case b.IsDay() && !a.IsDay():
		a = dayOf(a)
	}
	return a.Compare(b)
}
