package cell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/record"
)

// Orders is a set of the orders in which a date's parts may come.
type Orders uint8

// The orders of day, month and year.
const (
	DMY Orders = 1 << iota
	MDY
	YMD

	AnyOrder = DMY | MDY | YMD
)

var (
	// ErrOrder means that a date such as 03/04/2025 has two readings.
	ErrOrder = fmt.Errorf("the order of day, month and year is ambiguous: give %w, %w or %w",
		option.DateOrder.To("dmy"), option.DateOrder.To("mdy"), option.DateOrder.To("ymd"))

	errTime = errors.New("it is not a date or time that can be read without guessing: " +
		"write it like 2025-01-15 or 2025-01-15 09:30:00 -0500")

	clockPattern = regexp.MustCompile(`(?i)(?:T|,? +(?:at +)?)(\d{1,2}):(\d\d)(?::(\d\d?)(?:[.,](\d+))?)? *(?:([ap])\.?m\.?)?` +
		` *(Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?(?: [A-Z]{3,5})?)?$`)
	ordinalPattern = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th)$`)
)

// Time reads a date, or a date and time. One that names no zone is in zone. If
// the date has two readings, only those in orders count.
func Time(s string, orders Orders, zone *time.Location) (record.Time, error) {
	var t record.Time
	if t.UnmarshalText([]byte(s)) == nil {
		return t, nil
	}
	if zone == time.UTC {
		if at, err := time.Parse(time.DateTime, s); err == nil {
			return record.At(at), nil
		}
	}
	date, clock := splitClock(s)
	readings := readDate(date)
	if len(readings) > 1 || (len(readings) == 1 && readings[0].ordered) {
		readings = slices.DeleteFunc(readings, func(r reading) bool { return r.ordered && r.order&orders == 0 })
	}
	if len(readings) == 0 {
		return t, errTime
	}
	day := readings[0].day
	if slices.ContainsFunc(readings, func(r reading) bool { return !r.day.Equal(day) }) {
		return t, ErrOrder
	}
	if clock == nil {
		return record.Day(day.Date()), nil
	}
	return atClock(day, clock, zone)
}

// EndOfDay returns the last moment of a day in a zone.
func EndOfDay(day record.Time, zone *time.Location) record.Time {
	year, month, date := day.Earliest().Date()
	return record.At(time.Date(year, month, date+1, 0, 0, 0, 0, zone).Add(-time.Microsecond))
}

// OrdersOf returns the orders in which s is a valid date. It returns all of them if s shows nothing about the order.
func OrdersOf(s string) (orders Orders) {
	date, _ := splitClock(s)
	for _, r := range readDate(date) {
		if r.ordered {
			orders |= r.order
		}
	}
	if orders == 0 {
		return AnyOrder
	}
	return orders
}

func splitClock(s string) (date string, clock []string) {
	s = strings.Join(strings.Fields(s), " ")
	clock = clockPattern.FindStringSubmatch(s)
	if clock != nil {
		s = strings.TrimSuffix(s, clock[0])
	}
	return strings.ToLower(s), clock
}

type reading struct {
	day     time.Time
	order   Orders
	ordered bool // whether it rests on a convention of order
}

// readDate returns every date that s may be.
func readDate(s string) (readings []reading) {
	parts := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" ,./-", r) })
	if len(parts) == 4 && named(parts[0], 7, func(i int) string { return time.Weekday(i - 1).String() }) > 0 {
		parts = parts[1:]
	}
	if len(parts) == 1 && len(s) == len("20060102") {
		parts = []string{s[:4], s[4:6], s[6:]}
	}
	if len(parts) != 3 {
		return nil
	}
	for _, layout := range dateLayouts {
		if r, ok := layout.read(parts); ok {
			readings = append(readings, r)
		}
	}
	return readings
}

// A dateLayout says which of a date's three parts is which.
type dateLayout struct {
	order            Orders
	day, month, year int
}

var dateLayouts = [...]dateLayout{{DMY, 0, 1, 2}, {MDY, 1, 0, 2}, {YMD, 2, 1, 0}}

func (l dateLayout) read(parts []string) (reading, bool) {
	day := digits(ordinalPattern.ReplaceAllString(parts[l.day], "$1"), 2)
	month := digits(parts[l.month], 2)
	year := digits(parts[l.year], 4)
	spelled := month < 0
	if spelled {
		month = named(parts[l.month], 12, func(i int) string { return time.Month(i).String() })
	}
	fullYear := len(parts[l.year]) == 4
	shortYear := len(parts[l.year]) == 2 && (!spelled || l.order != YMD)
	if year < 0 || (!fullYear && !shortYear) {
		return reading{}, false
	}
	if shortYear {
		year = 1969 + (year+31)%100 // as POSIX has it: 69 to 99, then 00 to 68
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	exists := date.Day() == day && int(date.Month()) == month
	return reading{day: date, order: l.order, ordered: !spelled && (shortYear || l.order != YMD)}, exists
}

// digits returns the value of s, or −1 if it is not a number or has too many digits.
func digits(s string, most int) int {
	n, err := strconv.ParseUint(s, 10, 16)
	if err != nil || len(s) > most {
		return -1
	}
	return int(n)
}

// named returns which of the names from 1 to n begins with word, or 0.
func named(word string, n int, name func(int) string) int {
	for i := 1; i <= n && len(word) >= 3; i++ {
		if strings.HasPrefix(strings.ToLower(name(i)), word) {
			return i
		}
	}
	return 0
}

func atClock(day time.Time, clock []string, zone *time.Location) (record.Time, error) {
	number := func(s string) int { return max(digits(s, 2), 0) }
	hour, minute, second := number(clock[1]), number(clock[2]), number(clock[3])
	nanos, _ := strconv.Atoi((clock[4] + "000000000")[:9])
	half := strings.ToLower(clock[5]) // "a" or "p", on a clock of twelve hours
	offsetHours, offsetMinutes := number(clock[8]), number(clock[9])
	if hour > 23 || minute > 59 || second > 59 || (half != "" && (hour < 1 || hour > 12)) || offsetHours > 14 || offsetMinutes > 59 {
		return record.Time{}, errTime
	}
	if half != "" {
		hour %= 12
	}
	if half == "p" {
		hour += 12
	}
	if clock[6] != "" || clock[7] != "" {
		offset := (offsetHours*60 + offsetMinutes) * 60
		if clock[7] == "-" {
			offset = -offset
		}
		zone = time.FixedZone("", offset)
	}
	at := time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, nanos, zone)
	if at.Hour() != hour || at.Add(time.Hour).Hour() == hour || at.Add(-time.Hour).Hour() == hour {
		return record.Time{}, errors.New("the clocks changed then, so this local time happened twice or never: add its offset, like -0500")
	}
	return record.At(at), nil
}
