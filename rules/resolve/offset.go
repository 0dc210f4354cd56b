package resolve

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// An Offset names a date by its distance from a release: months first, then
// days. It is written like 10d, 2w, 1m or 1m15d. A month after 31 January is
// the last day of February.
type Offset struct{ Months, Days int }

const (
	maxMonths = 120
	maxDays   = 3660
)

var offsetPattern = regexp.MustCompile(`^(?:(\d{1,4})m)?(?:(\d{1,4})w)?(?:(\d{1,4})d)?$`)

func (o Offset) valid() bool {
	return o.Months >= 0 && o.Months <= maxMonths && o.Days >= 0 && o.Days <= maxDays
}

// MarshalText writes the offset in months and days.
func (o Offset) MarshalText() (text []byte, _ error) {
	if o.Months != 0 {
		text = fmt.Appendf(text, "%dm", o.Months)
	}
	if o.Days != 0 || o.Months == 0 {
		text = fmt.Appendf(text, "%dd", o.Days)
	}
	return text, nil
}

// UnmarshalText reads an offset.
func (o *Offset) UnmarshalText(text []byte) error {
	parts := offsetPattern.FindStringSubmatch(string(text))
	if len(text) == 0 || parts == nil {
		return fmt.Errorf("want days, weeks or months after the release, like 10d, 2w or 1m15d, not %.80q", text)
	}
	count := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "0")) // the pattern lets only small numbers through
		return n
	}
	*o = Offset{Months: count(parts[1]), Days: 7*count(parts[2]) + count(parts[3])}
	return nil
}

func (o Offset) from(day time.Time) time.Time {
	year, month, date := day.Date()
	month += time.Month(o.Months)
	last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return time.Date(year, month, min(date, last)+o.Days, 0, 0, 0, 0, time.UTC)
}

func (o Offset) plus(days int) Offset { return Offset{Months: o.Months, Days: o.Days + days} }
