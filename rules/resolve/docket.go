package resolve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// The types of document. Their bodies never change.
const (
	templateType   = "template-v1"
	generationType = "generation-v1"
	attemptType    = "attempt-v1"
)

// A Docket is a log's generated questions and their resolutions. The zero value is empty.
type Docket struct {
	Generations []*Generation // in the order of the log
	Attempts    []Attempt     // likewise

	templates map[record.ID]Template
	byKey     map[string]*Generation
}

// Types returns the types of document that a docket reads.
func (*Docket) Types() []string { return []string{templateType, generationType, attemptType} }

// Find returns the generation of the question with the given key, or nil.
func (d *Docket) Find(key string) *Generation { return d.byKey[key] }

// Read takes in the log's next document, as it was first appended; load must
// give any record that it refers to. A document that this package would not
// have written has no effect. The error is load's, or [record.ErrNewerVersion].
func (d *Docket) Read(document record.Document, recorded time.Time, load func(record.ID) (record.Record, error)) error {
	if d.byKey == nil {
		d.templates, d.byKey = map[record.ID]Template{}, map[string]*Generation{}
	}
	switch document.Type {
	case templateType:
		if t, err := record.ReadBody[Template](document.Body); err == nil && t.Name == document.Key && t.validate() == nil {
			d.templates[document.ID()] = t
		}
	case generationType:
		return d.readGeneration(document, recorded, load)
	case attemptType:
		return d.readAttempt(document, recorded, load)
	}
	return nil
}

type loader = func(record.ID) (record.Record, error)

// holds reports whether the record with the given ID is want, or a correction that brings it.
func holds(id record.ID, want record.Record, load loader) (bool, error) {
	wanted := want.ID()
	if id == wanted {
		return true, nil
	}
	r, err := load(id)
	c, _ := r.(record.Correction)
	return c.Replacement != nil && c.Replacement.ID() == wanted && c.NewMeaning == (want.Kind() == record.KindQuestion), err
}

func (d *Docket) readGeneration(document record.Document, recorded time.Time, load loader) error {
	body, err := record.ReadBody[generationBody](document.Body)
	if readable := err == nil && body.Date.IsDay() && len(document.References) == 2; !readable {
		return nil
	}
	t, known := d.templates[document.References[0]]
	g := &Generation{Release: Release{t, body.Date}, Question: document.References[1], Recorded: recorded}
	if !known || !t.releasesOn(body.Date.Earliest()) || document.Key != g.Release.Key() {
		return nil
	}
	genuine, err := holds(g.Question, g.Release.Question(), load)
	if genuine {
		d.Generations, d.byKey[document.Key] = append(d.Generations, g), g
	}
	return err
}

func (d *Docket) readAttempt(document record.Document, recorded time.Time, load loader) error {
	key, digits, _ := strings.Cut(document.Key, "#")
	g := d.byKey[key]
	number, err := strconv.ParseInt(digits, 10, 31)
	if ours := g != nil && err == nil; !ours {
		return nil
	}
	g.numbered = max(g.numbered, int(number))
	a, err := record.ReadBody[Attempt](document.Body)
	if ours := err == nil && a.Question == key && a.Source == g.Release.Template.Source && !a.At.After(recorded); !ours {
		return nil
	}
	if a.Parser != a.Source.Parser() {
		return fmt.Errorf("attempt %s used the parser %.80q: %w", document.Key, a.Parser, record.ErrNewerVersion)
	}
	if !a.Outcome.IsZero() {
		if derived, err := g.derive(a, document.References, load); err != nil || !derived {
			return err
		}
		g.Settled = append(g.Settled, a)
	}
	g.Attempts, d.Attempts = append(g.Attempts, a), append(d.Attempts, a)
	return nil
}

// derive reports whether the retained responses give the outcome that an attempt claims.
func (g *Generation) derive(claimed Attempt, references []record.ID, load loader) (bool, error) {
	var responses []Response
	for _, e := range claimed.Exchanges {
		if !slices.Contains(references, e.Evidence) {
			return false, nil
		}
		r, err := load(e.Evidence)
		evidence, ok := r.(record.Evidence)
		if !ok {
			return false, err
		}
		responses = append(responses, Response{Evidence: evidence, HTTPStatus: e.HTTPStatus})
	}
	a := g.Release.Attempt(responses...)
	same := a.Status == claimed.Status && a.Value == claimed.Value && a.Baseline == claimed.Baseline && a.ByHand == claimed.ByHand &&
		a.At.Equal(claimed.At) && slices.Equal(a.Exchanges, claimed.Exchanges) && a.outcome(g.Question).ID() == claimed.outcome(g.Question).ID()
	if !same || !g.settles(&a) || !slices.Contains(references, claimed.Outcome) {
		return false, nil
	}
	return holds(claimed.Outcome, a.outcome(g.Question), load)
}
