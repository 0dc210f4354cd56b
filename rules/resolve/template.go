// Package resolve turns templates into questions, and a data source's bytes
// into outcomes. It does no I/O.
//
// A [Template] has a [Release] on each date of its schedule. A release gives
// its question, says what to ask the source, and makes an [Attempt] of the
// responses. A [Docket] reads those records back from a log, and accepts an
// outcome only if the parser derives it again from the retained bytes.
//
// Decimals are compared exactly. A parser never changes: one that behaves
// differently has a new version, and a question keeps the version that it was
// generated with. doc/benchmark.md describes the file format.
package resolve

import (
	"iter"
	"time"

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

func (t Template) namesVintage() bool { return t.Vintage != Offset{} }

func (t Template) followsRevisions() bool { return t.Revisions != Offset{} }

// Releases yields the releases that are due by the given time, oldest first. A
// release is due from the start of its date, UTC, and has the source's newest parser.
func (t Template) Releases(by time.Time) iter.Seq[Release] {
	return func(yield func(Release) bool) {
		for day := t.Start.Earliest(); !day.After(by) && !t.ended(day); day = day.Add(24 * time.Hour) {
			if !t.releasesOn(day) {
				continue
			}
			if !yield(Release{Template: t, Date: record.Day(day.Date()), Parser: t.Source.Parser()}) {
				return
			}
		}
	}
}

func (t Template) ended(day time.Time) bool { return !t.End.IsZero() && day.After(t.End.Latest()) }

func (t Template) releasesOn(day time.Time) bool {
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
