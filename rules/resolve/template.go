// Package resolve turns templates into questions, and a data source's bytes
// into outcomes. It does no I/O.
//
// A [Template] has a [Release] on each date of its schedule. A release gives
// its question, says what to ask the source, and makes an [Attempt] of the
// responses. A [Docket] reads those records back from a log, and accepts an
// outcome only if the parser derives it again from the retained bytes.
//
// Decimals are compared exactly. A parser never changes: one that behaves
// differently has a new version. doc/benchmark.md describes the file format.
package resolve

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/scorebook/scorebook/store/record"
)

// A Frequency says how often a template releases a question.
type Frequency string

// The frequencies.
const (
	Daily    Frequency = "day"
	Weekdays Frequency = "weekday" // Monday to Friday
	Weekly   Frequency = "week"
	Monthly  Frequency = "month"
)

// AtRelease is the [Template.Above] that compares with the series' own value at release.
const AtRelease = "release"

const (
	brierRule   = "binary-brier-v1"
	maxTextSize = 4096
)

// A Template describes a series of yes-or-no questions about one series of
// data. Its JSON keys are the fields of its file.
type Template struct {
	Name string `json:"name"`
	// Text may hold {release}, {deadline}, {observation}, {month}, {series} and {above}.
	Text     string `json:"text"`
	Category string `json:"category"`

	Every Frequency   `json:"every"`
	Start record.Time `json:"start"`        // the date of the first release
	End   record.Time `json:"end,omitzero"` // no release is later

	Deadline    Offset `json:"deadline"`    // forecasts are taken until this day ends, UTC
	Observation Offset `json:"observation"` // the date, in the source, of the value that decides
	Resolution  Offset `json:"resolution"`  // the first day on which the source is asked

	Source Source `json:"source"`
	Series string `json:"series"`
	// Vintage takes FRED's figure as it stood on that day. Zero takes the first release.
	Vintage Offset `json:"vintage,omitzero"`
	// Revisions follows revised figures until that day ends. Zero follows none.
	Revisions Offset `json:"revisions,omitzero"`
	// Above is a decimal number, or [AtRelease]. An equal value is a "no".
	Above string `json:"above"`

	Rule string `json:"rule"` // the scoring rule, with its version
	// MinPredictions is how many entities must forecast a question for it to count in rankings.
	MinPredictions int `json:"min_predictions"`
}

// A TemplateError is one fault in a template. File and Line are set if it was read from one.
type TemplateError struct {
	File    string
	Line    int
	Field   string
	Problem string
}

// Error gives the file, the line, the field and the problem.
func (e *TemplateError) Error() string {
	place := e.File
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, e.Line)
	}
	return strings.Join(slices.DeleteFunc([]string{place, e.Field, e.Problem}, func(s string) bool { return s == "" }), ": ")
}

var (
	namePattern   = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)
	seriesPattern = regexp.MustCompile(`^[A-Za-z0-9^][\w.^:=-]{0,63}$`)
	placeholder   = regexp.MustCompile(`\{\w*\}`)
)

// Faults returns what is wrong with the template, if anything is.
func (t Template) Faults() []*TemplateError { return t.faults() }

func (t Template) validate() error {
	if faults := t.faults(); len(faults) > 0 {
		return faults[0]
	}
	return nil
}

type faults []*TemplateError

func (f *faults) unless(ok bool, field, format string, args ...any) {
	if !ok {
		*f = append(*f, &TemplateError{Field: field, Problem: fmt.Sprintf(format, args...)})
	}
}

func (t Template) faults() (f faults) {
	prose := func(s string, limit int) bool {
		return strings.TrimSpace(s) != "" && len(s) <= limit && utf8.ValidString(s)
	}
	f.unless(namePattern.MatchString(t.Name), "name", "want up to 64 lower-case letters, digits, dots, dashes or underscores, not %.80q", t.Name)
	f.unless(prose(t.Text, maxTextSize), "text", "want 1 to %d bytes of text", maxTextSize)
	stray := placeholder.FindString(Release{Template: t}.text())
	f.unless(stray == "", "text", "%.80s is not one of {release}, {deadline}, {observation}, {month}, {series} and {above}", stray)
	f.unless(prose(t.Category, 64), "category", "want 1 to 64 bytes of text")
	f.unless(slices.Contains([]Frequency{Daily, Weekdays, Weekly, Monthly}, t.Every), "every", "want day, weekday, week or month, not %.80q", t.Every)
	start := t.Start.Earliest()
	f.unless(t.Start.IsDay() && start.Year() >= 1900 && start.Year() < 3000, "start", "want a date from 1900 to 2999, like 2031-01-31")
	f.unless(t.Every != Monthly || start.Day() <= 28, "start", "a monthly schedule starts on day 1 to 28, which every month has")
	f.unless(t.End.IsZero() || (t.End.IsDay() && t.End.Compare(t.Start) >= 0), "end", "want a date that is not before start")
	f.unless(t.Source.Parser() != "", "source", "want fred, coingecko, alphavantage or stooq, not %.80q", t.Source)
	f.unless(seriesPattern.MatchString(t.Series), "series", "%.80q is not the name of a series", t.Series)
	f.unless(t.Vintage == Offset{} || t.Source == FRED, "vintage", "only fred has vintages")
	f.unless(t.Vintage == Offset{} || t.Revisions == Offset{}, "revisions", "a named vintage is never revised: drop one of the two")
	_, isNumber := decimal(t.Above)
	f.unless(isNumber || t.Above == AtRelease, "above", "want a number like 1234.5, or the word release, not %.80q", t.Above)
	f.unless(t.Rule == brierRule, "rule", "rankings score with %s, not %.80q", brierRule, t.Rule)
	f.unless(t.MinPredictions >= 1, "min_predictions", "want 1 or more")
	mixed := false
	for i, o := range []Offset{t.Deadline, t.Observation, t.Resolution, t.Vintage, t.Revisions} {
		f.unless(o.valid(), []string{"deadline", "observation", "resolution", "vintage", "revisions"}[i], "want 0 to %d months and 0 to %d days", maxMonths, maxDays)
		mixed = mixed || o.Months > 0
	}
	if len(f) > 0 {
		return f
	}
	// Months differ in length, so offsets that use them are tried over a leap cycle.
	for r := range t.Releases(start.AddDate(4, 1, 0)) {
		if f = r.dateFaults(); len(f) > 0 || !mixed {
			break
		}
	}
	return f
}

func (r Release) dateFaults() (f faults) {
	t := &r.Template
	after := func(field string, later Offset, other string, earlier Offset) {
		if !r.on(later).After(r.on(earlier)) {
			f.unless(false, field, "must fall after %s, but the release of %v has %s and %s", other, r.Date, r.date(later), r.date(earlier))
		}
	}
	if t.Source != FRED { // FRED dates a period by its first day, long before its figure is known
		after("observation", t.Observation, "deadline", t.Deadline)
	}
	after("resolution", t.Resolution, "deadline", t.Deadline)
	after("resolution", t.Resolution, "observation", t.Observation)
	if t.Vintage != (Offset{}) {
		after("vintage", t.Vintage, "deadline", t.Deadline)
		after("vintage", t.Vintage, "observation", t.Observation)
		after("resolution", t.Resolution, "vintage", t.Vintage)
	}
	if t.Revisions != (Offset{}) {
		after("revisions", t.Revisions, "resolution", t.Resolution)
	}
	return f
}

// Releases yields the releases that are due by the given time, oldest first. A
// release is due from the start of its date, UTC.
func (t Template) Releases(by time.Time) iter.Seq[Release] {
	return func(yield func(Release) bool) {
		for day := t.Start.Earliest(); !day.After(by) && !t.ended(day); day = day.Add(24 * time.Hour) {
			if t.releasesOn(day) && !yield(Release{t, record.Day(day.Date())}) {
				return
			}
		}
	}
}

func (t *Template) ended(day time.Time) bool { return !t.End.IsZero() && day.After(t.End.Latest()) }

func (t *Template) releasesOn(day time.Time) bool {
	start := t.Start.Earliest()
	switch {
	case day.Before(start) || t.ended(day):
		return false
	case t.Every == Weekdays:
		return day.Weekday() != time.Saturday && day.Weekday() != time.Sunday
	case t.Every == Weekly:
		return day.Weekday() == start.Weekday()
	case t.Every == Monthly:
		return day.Day() == start.Day()
	}
	return t.Every == Daily
}
