package resolve_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

const sample = `name: acme
text: Will {series} close above {above} on {observation}?
category: equities
every: week
start: 2031-01-06
deadline: 1d
observation: 4d
resolution: 1w
source: stooq
series: acme.us
above: 100.10
rule: binary-brier-v1
min_predictions: 2
`

// edit returns the sample with the given lines in place of its own, or after them.
func edit(changes ...string) []byte {
	lines := strings.Split(strings.TrimSpace(sample), "\n")
	for _, change := range changes {
		field, _, _ := strings.Cut(change, ":")
		if i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, field+":") }); i >= 0 {
			lines[i] = change
		} else {
			lines = append(lines, change)
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

func firstRelease(t testing.TB, changes ...string) resolve.Release {
	t.Helper()
	template, err := benchmark.ParseTemplate("t.yaml", edit(changes...))
	if err != nil {
		t.Fatal(err)
	}
	return resolve.Release{Template: template, Date: template.Start}
}

func Example() {
	template, err := benchmark.ParseTemplate("acme.yaml", []byte(sample))
	if err != nil {
		fmt.Println(err)
		return
	}
	now := time.Date(2031, time.January, 13, 6, 0, 0, 0, time.UTC)
	for release := range template.Releases(now) {
		attempt := release.Attempt(resolve.Response{HTTPStatus: 200, Evidence: record.Evidence{
			Source:      "https://stooq.example" + release.Requests()[0],
			Content:     []byte("Date,Close\n2031-01-10,100.11\n"),
			RetrievedAt: record.At(now),
		}})
		fmt.Println(release.Question().Text, attempt.Status, attempt.Answer != nil && *attempt.Answer)
	}
	// Output:
	// Will acme.us close above 100.10 on 2031-01-10? resolved true
	// Will acme.us close above 100.10 on 2031-01-17? not_published false
}

func TestFaultsNameFileLineAndField(t *testing.T) {
	for want, content := range map[string][]byte{
		"t.yaml:14: colour: unknown field":                  edit("colour: red"),
		"t.yaml:14: name: is already given on line 1":       []byte(sample + "name: b"),
		"t.yaml:1: category: is required":                   []byte(strings.Replace(sample, "category", "#", 1)),
		"t.yaml:1: name: want up to 64":                     edit("name: a/b"),
		"t.yaml:2: text: {when} is not one of":              edit("text: Up by {when}?"),
		"t.yaml:2: text: must be one value":                 edit("text: {series}"),
		"t.yaml:4: every: want day":                         edit("every: fortnight"),
		"t.yaml:5: start: must be a date like":              edit("start: 01/06/2031"),
		"t.yaml:5: start: a monthly schedule":               edit("start: 2031-01-31", "every: month"),
		"t.yaml:14: end: want a date that is not before":    edit("end: 2030-01-01"),
		"t.yaml:6: deadline: want days, weeks or months":    edit("deadline: 1"),
		"t.yaml:7: observation: must fall after deadline":   edit("observation: 1d"),
		"t.yaml:8: resolution: want 0 to 120 months":        edit("resolution: 121m"),
		"release of 2031-02-03 has 2031-03-03 and 2031-03-": edit("observation: 29d", "resolution: 1m"),
		"t.yaml:9: source: want fred":                       edit("source: yahoo"),
		"t.yaml:10: series:":                                edit("series: a&b"),
		"t.yaml:11: above: want a number":                   edit("above: 1,234"),
		"t.yaml:12: rule: rankings score with":              edit("rule: binary-brier-v2"),
		"t.yaml:13: min_predictions: want 1 or more":        edit("min_predictions: 0"),
		"t.yaml:14: vintage: only fred":                     edit("vintage: 5d"),
		"t.yaml:14: revisions: must fall after resolution":  edit("revisions: 5d"),
		"t.yaml:15: revisions: a named vintage":             edit("source: fred", "vintage: 5d", "revisions: 9d"),
		"t.yaml:2: is not YAML":                             edit("text: a: b"),
		"t.yaml:14: a second document begins":               []byte(sample + "---\n" + sample),
		"t.yaml:1: is empty":                                nil,
		"t.yaml: is over the limit of 64 KiB":               make([]byte, 1<<17),
	} {
		_, err := benchmark.ParseTemplate("t.yaml", content)
		if _, ok := errors.AsType[*resolve.TemplateError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSchedules(t *testing.T) {
	for want, changes := range map[string][]string{
		"01-06 01-13 01-20 01-27 02-03": {"every: week"},
		"01-06 02-06":                   {"every: month"},
		"01-31 02-03 02-04 02-05 02-06": {"every: weekday", "start: 2031-01-31"},
		"01-06 01-07 01-08":             {"every: day", "end: 2031-01-08"},
	} {
		var dates []string
		for r := range firstRelease(t, changes...).Template.Releases(time.Date(2031, 2, 6, 0, 0, 0, 0, time.UTC)) {
			dates = append(dates, r.Date.String()[5:])
		}
		if got := strings.Join(dates, " "); got != want {
			t.Errorf("%v: got %s, want %s", changes, got, want)
		}
	}
}

// A generated question is recognised by its ID, so its every word is part of the format.
func TestQuestionIsFrozen(t *testing.T) {
	got := firstRelease(t, "start: 2032-01-31", "observation: 1m", "resolution: 1m2d", "above: release").Question()
	want := record.Question{
		Key: "acme/2032-01-31", Text: "Will acme.us close above its last value before 2032-01-31 on 2032-02-29?",
		ResolutionRule: "Yes if the value of acme.us at stooq for 2032-02-29, as first retrieved, is strictly above " +
			"its last value before 2032-01-31. Annulled if the source has none for that date.",
		ResolutionSource: "stooq:acme.us", PeriodStart: record.Day(2032, 1, 31), PeriodEnd: record.Day(2032, 2, 29),
		Deadline: record.Day(2032, 2, 1), GradingDeadline: record.Day(2032, 3, 2), Tags: record.Tags{"template": "acme", "category": "equities"},
	}
	if got.ID() != want.ID() {
		t.Error(record.Changes(want, got))
	}
}

func FuzzParseTemplate(f *testing.F) {
	f.Add([]byte(sample))
	f.Add(edit("source: fred", "vintage: 1m", "resolution: 1m1d", "end: 2032-01-01"))
	f.Fuzz(func(t *testing.T, content []byte) {
		template, err := benchmark.ParseTemplate("t.yaml", content)
		if err != nil {
			return
		}
		document, err := template.Document()
		if err != nil || document.ID().IsZero() {
			t.Fatalf("a template that parsed is no record: %v", err)
		}
		if back, err := record.ReadBody[resolve.Template](document.Body); err != nil || back != template {
			t.Fatalf("read back %+v (%v), want %+v", back, err, template)
		}
		if q := (resolve.Release{Template: template, Date: template.Start}).Question(); q.ID().IsZero() {
			t.Fatalf("its question is not valid: %+v", q)
		}
	})
}
