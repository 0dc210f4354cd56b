package resolve

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	brierRule   = "binary-brier-v1"
	maxTextSize = 4096
)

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

type faults []*TemplateError

func (f *faults) require(ok bool, field, format string, args ...any) {
	if !ok {
		*f = append(*f, &TemplateError{Field: field, Problem: fmt.Sprintf(format, args...)})
	}
}

// Faults returns what is wrong with the template, if anything is.
func (t Template) Faults() []*TemplateError {
	var f faults
	t.checkWording(&f)
	t.checkSchedule(&f)
	t.checkResolution(&f)
	t.checkOffsets(&f)
	if len(f) > 0 {
		return f
	}
	// Months differ in length, so offsets that use them are tried over a leap cycle.
	usesMonths := max(t.Deadline.Months, t.Observation.Months, t.Resolution.Months, t.Vintage.Months, t.Revisions.Months) > 0
	for r := range t.Releases(t.Start.Earliest().AddDate(4, 1, 0)) {
		r.checkOrderOfDates(&f)
		if len(f) > 0 || !usesMonths {
			break
		}
	}
	return f
}

func (t Template) validate() error {
	if faults := t.Faults(); len(faults) > 0 {
		return faults[0]
	}
	return nil
}

func isText(s string, limit int) bool {
	return strings.TrimSpace(s) != "" && len(s) <= limit && utf8.ValidString(s)
}

func (t Template) checkWording(f *faults) {
	f.require(namePattern.MatchString(t.Name), "name", "want up to 64 lower-case letters, digits, dots, dashes or underscores, not %.80q", t.Name)
	f.require(isText(t.Text, maxTextSize), "text", "want 1 to %d bytes of text", maxTextSize)
	stray := placeholder.FindString(Release{Template: t}.text())
	f.require(stray == "", "text", "%.80s is not one of {release}, {deadline}, {observation}, {month}, {series} and {above}", stray)
	f.require(isText(t.Category, 64), "category", "want 1 to 64 bytes of text")
}

func (t Template) checkSchedule(f *faults) {
	f.require(slices.Contains([]Frequency{Daily, Weekdays, Weekly, Monthly}, t.Every), "every", "want day, weekday, week or month, not %.80q", t.Every)
	start := t.Start.Earliest()
	f.require(t.Start.IsDay() && start.Year() >= 1900 && start.Year() < 3000, "start", "want a date from 1900 to 2999, like 2031-01-31")
	f.require(t.Every != Monthly || start.Day() <= 28, "start", "a monthly schedule starts on day 1 to 28, which every month has")
	f.require(t.End.IsZero() || (t.End.IsDay() && t.End.Compare(t.Start) >= 0), "end", "want a date that is not before start")
}

func (t Template) checkResolution(f *faults) {
	f.require(t.Source.Parser() != "", "source", "want fred, coingecko, alphavantage or stooq, not %.80q", t.Source)
	f.require(seriesPattern.MatchString(t.Series), "series", "%.80q is not the name of a series", t.Series)
	f.require(!t.namesVintage() || t.Source == FRED, "vintage", "only fred has vintages")
	f.require(!t.namesVintage() || !t.followsRevisions(), "revisions", "a named vintage is never revised: drop one of the two")
	_, isNumber := decimal(t.Above)
	f.require(isNumber || t.Above == AtRelease, "above", "want a number like 1234.5, or the word release, not %.80q", t.Above)
	f.require(t.Rule == brierRule, "rule", "rankings score with %s, not %.80q", brierRule, t.Rule)
	f.require(t.MinPredictions >= 1, "min_predictions", "want 1 or more")
}

func (t Template) checkOffsets(f *faults) {
	check := func(field string, o Offset) {
		f.require(o.valid(), field, "want 0 to %d months and 0 to %d days", maxMonths, maxDays)
	}
	check("deadline", t.Deadline)
	check("observation", t.Observation)
	check("resolution", t.Resolution)
	check("vintage", t.Vintage)
	check("revisions", t.Revisions)
}

func (r Release) checkOrderOfDates(f *faults) {
	t := r.Template
	after := func(field string, later Offset, other string, earlier Offset) {
		if !r.on(later).After(r.on(earlier)) {
			f.require(false, field, "must fall after %s, but the release of %v has %s and %s", other, r.Date, r.date(later), r.date(earlier))
		}
	}
	if t.Source != FRED { // FRED dates a period by its first day, long before its figure is known.
		after("observation", t.Observation, "deadline", t.Deadline)
	}
	after("resolution", t.Resolution, "deadline", t.Deadline)
	after("resolution", t.Resolution, "observation", t.Observation)
	if t.namesVintage() {
		after("vintage", t.Vintage, "deadline", t.Deadline)
		after("vintage", t.Vintage, "observation", t.Observation)
		after("resolution", t.Resolution, "vintage", t.Vintage)
	}
	if t.followsRevisions() {
		after("revisions", t.Revisions, "resolution", t.Resolution)
	}
}
