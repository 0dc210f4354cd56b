package resolve

import (
	"fmt"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Release is a valid template on one date of its schedule.
type Release struct {
	Template Template
	Date     record.Time
	// Parser names the version that resolves the question, which stays the one
	// that it was generated with. Empty is the source's first version.
	Parser string
}

// parser returns the release's parser, or a zero one if there is no such version.
func (r Release) parser() parser {
	p, _ := r.Template.Source.parser(r.Parser)
	return p
}

func (r Release) on(o Offset) time.Time { return o.from(r.Date.Earliest()) }

func (r Release) day(o Offset) record.Time { return record.Day(r.on(o).Date()) }

func (r Release) date(o Offset) string { return r.on(o).Format(time.DateOnly) }

// Key returns the key of the release's question, like us-cpi/2031-01-01.
func (r Release) Key() string { return r.Template.Name + "/" + r.Date.String() }

// Question returns the release's question, which depends only on its template and date.
func (r Release) Question() record.Question {
	t := r.Template
	return record.Question{
		Key:              r.Key(),
		Text:             r.text(),
		ResolutionRule:   r.rule(),
		ResolutionSource: string(t.Source) + ":" + t.Series,
		PeriodStart:      r.Date,
		PeriodEnd:        r.day(t.Observation),
		Deadline:         r.day(t.Deadline),
		GradingDeadline:  r.day(t.Resolution),
		Tags:             record.Tags{"template": t.Name, "category": t.Category},
	}
}

func (r Release) text() string {
	t := r.Template
	return strings.NewReplacer(
		"{release}", r.date(Offset{}),
		"{deadline}", r.date(t.Deadline),
		"{observation}", r.date(t.Observation),
		"{month}", r.on(t.Observation).Format("January 2006"),
		"{series}", t.Series,
		"{above}", r.above(),
	).Replace(t.Text)
}

func (r Release) above() string {
	switch {
	case r.Template.Above != AtRelease:
		return r.Template.Above
	case r.Template.Source == CoinGecko:
		return "its price at the start of " + r.date(Offset{})
	}
	return "its last value before " + r.date(Offset{})
}

// rule words the resolution rule. It is part of the question's ID, so it never changes.
func (r Release) rule() string {
	t := r.Template
	which := "as first retrieved"
	switch {
	case t.followsRevisions():
		which = "as revised until " + r.date(t.Revisions)
	case t.namesVintage():
		which = "in the vintage of " + r.date(t.Vintage)
	case t.Source == FRED:
		which = "as first released"
	}
	return fmt.Sprintf("Yes if the value of %s at %s for %s, %s, is strictly above %s. Annulled if the source has none for that date.",
		t.Series, t.Source, r.date(t.Observation), which, r.above())
}

// Requests returns what to ask the source: paths with queries, to follow its base URL. They hold no key.
func (r Release) Requests() []string {
	if p, ok := r.Template.Source.parser(r.Parser); ok {
		return p.requests(r)
	}
	return nil
}

// Generate returns the records that put the release in a log: its template, its
// question and its entry in the generation log. If another question has taken
// the key, give the newest record of its chain as taken: the release's question
// then replaces it with a new meaning.
func (r Release) Generate(taken record.ID) ([]record.Record, error) {
	template, err := r.Template.Document()
	if err != nil {
		return nil, err
	}
	var question record.Record = r.Question()
	if !taken.IsZero() {
		question = record.Correction{Corrects: taken, Replacement: question, NewMeaning: true, Reason: "the key belongs to template " + r.Template.Name}
	}
	entry := record.Document{Type: generationV1, Key: r.Key(), References: []record.ID{template.ID(), question.ID()}}
	body := generationBody{Date: r.Date}
	if first, _ := r.Template.Source.parser(""); r.Parser != "" && r.Parser != first.name {
		entry.Type = generationV2
		body.Parser = r.Parser
	}
	entry.Body, err = record.NewBody(body)
	return []record.Record{template, question, entry}, err
}

type generationBody struct {
	Date   record.Time `json:"date"`
	Parser string      `json:"parser,omitempty"` // only in generation-v2
}

// Document returns the template as a record, or its first fault.
func (t Template) Document() (record.Document, error) {
	if err := t.validate(); err != nil {
		return record.Document{}, err
	}
	body, err := record.NewBody(t)
	return record.Document{Type: templateType, Key: t.Name, Body: body}, err
}
