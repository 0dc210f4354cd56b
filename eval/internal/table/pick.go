package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Pick says what to do with a forecaster's rows on one question. Package
// analysis describes each.
type Pick string

// The picks, besides those by lead time. Latest is the zero value.
const (
	Latest      Pick = ""
	First       Pick = "first"
	All         Pick = "all"
	TimeAverage Pick = "time-average"
	Window      Pick = "window"
)

// LeadPrefix begins the name of a pick by lead time, such as "lead=7d".
const LeadPrefix = "lead="

// String returns the pick as [Pick.UnmarshalText] reads it.
func (p Pick) String() string { return cmp.Or(string(p), "latest") }

// MarshalText returns the pick's name.
func (p Pick) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads latest, first, all, time-average, window, or a lead time such as
// lead=7d or lead=36h.
func (p *Pick) UnmarshalText(text []byte) error {
	pick := Pick(text)
	if pick == "latest" {
		pick = Latest
	}
	if err := pick.Check(); err != nil {
		return err
	}
	*p = pick
	return nil
}

// Check refuses a text that names no pick.
func (p Pick) Check() error {
	if _, isLead := p.Lead(); isLead || slices.Contains([]Pick{Latest, First, All, TimeAverage, Window}, p) {
		return nil
	}
	return fmt.Errorf("%q is not latest, first, all, time-average, window or a lead time like lead=7d", string(p))
}

// Lead returns the lead time, if the pick is by one.
func (p Pick) Lead() (time.Duration, bool) {
	text, isLead := strings.CutPrefix(string(p), LeadPrefix)
	if !isLead {
		return 0, false
	}
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(digits, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	lead, err := time.ParseDuration(text)
	return lead, err == nil && lead >= 0
}

// NeedsTimes reports whether the pick leaves out rows that lack an issue time or a deadline.
func (p Pick) NeedsTimes() bool { return p != Latest && p != First && p != All }

// ChoosesOneTime reports whether the pick takes the rows of a single issue time.
func (p Pick) ChoosesOneTime() bool { return p != All && p != TimeAverage && p != Window }

// Choose returns the part of a series, which is in order of issue, that a pick uses.
func Choose[T any](p Pick, series []T, issued func(T) record.Time, deadline record.Time) []T {
	series = eligible(p, series, issued, deadline)
	if len(series) < 2 || !p.ChoosesOneTime() {
		return series
	}
	var tied []T
	for tied = range Runs(series, func(a, b T) bool { return issued(a) == issued(b) }) {
		if p == First {
			break
		}
	}
	return tied
}

// eligible returns the part of a series that has the times which the pick needs.
func eligible[T any](p Pick, series []T, issued func(T) record.Time, deadline record.Time) []T {
	if !p.NeedsTimes() {
		return series
	}
	if deadline.IsZero() {
		return nil
	}
	for len(series) > 0 && issued(series[0]).IsZero() {
		series = series[1:]
	}
	if lead, isLead := p.Lead(); isLead {
		limit := deadline.Latest().Add(-lead)
		for len(series) > 0 && issued(series[len(series)-1]).Latest().After(limit) {
			series = series[:len(series)-1]
		}
	}
	return series
}
