package table

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Pick says what to do with a forecaster's rows on one question. Package
// analysis defines each. The zero value is the latest.
type Pick struct {
	Kind PickKind
	Lead time.Duration
}

// A PickKind is a sort of pick.
type PickKind int

// The sorts of pick.
const (
	Latest PickKind = iota
	First
	All
	TimeAverage
	Lead
	Window
)

// NeedsTimes reports whether the pick leaves out rows that lack an issue time or a deadline.
func (p Pick) NeedsTimes() bool { return p.Kind == TimeAverage || p.Kind == Lead || p.Kind == Window }

// ChoosesOneTime reports whether the pick takes the rows of a single issue time.
func (p Pick) ChoosesOneTime() bool { return p.Kind == Latest || p.Kind == First || p.Kind == Lead }

// Choose returns the part of a series, which is in order of issue, that a pick uses.
func Choose[T any](p Pick, series []T, issued func(T) record.Time, deadline record.Time) []T {
	series = eligible(p, series, issued, deadline)
	if len(series) < 2 || !p.ChoosesOneTime() {
		return series
	}
	var tied []T
	for tied = range Runs(series, func(a, b T) bool { return issued(a) == issued(b) }) {
		if p.Kind == First {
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
	if p.Kind == Lead {
		limit := deadline.Latest().Add(-p.Lead)
		for len(series) > 0 && issued(series[len(series)-1]).Latest().After(limit) {
			series = series[:len(series)-1]
		}
	}
	return series
}

// LeadPrefix begins the name of a pick by lead time.
const LeadPrefix = "lead="

var pickKinds = map[string]PickKind{"": Latest, "latest": Latest, "first": First, "all": All, "time-average": TimeAverage, "window": Window}

// ParsePick reads a pick's name.
func ParsePick(name string) (Pick, error) {
	if kind, isKnown := pickKinds[name]; isKnown {
		return Pick{Kind: kind}, nil
	}
	text, isLead := strings.CutPrefix(name, LeadPrefix)
	lead, err := parseLead(text)
	if !isLead || err != nil || lead < 0 {
		return Pick{}, fmt.Errorf("%q is not latest, first, all, time-average, window or a lead time like lead=7d", name)
	}
	return Pick{Kind: Lead, Lead: lead}, nil
}

func parseLead(text string) (time.Duration, error) {
	digits, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	days, err := strconv.ParseUint(digits, 10, 16)
	return time.Duration(days) * 24 * time.Hour, err
}
