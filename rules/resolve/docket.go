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
	templateType = "template-v1"
	generationV1 = "generation-v1" // its question has the source's first parser
	generationV2 = "generation-v2" // it names the parser
	attemptType  = "attempt-v1"
)

// A Docket holds the questions that templates have generated in a log, and the attempts to resolve them.
// The zero value is empty.
type Docket struct {
	Generations []*Generation // in the order of the log
	Attempts    []Attempt     // likewise

	templates map[record.ID]Template
	byKey     map[string]*Generation
}

// Types returns the types of document that a docket reads.
func (*Docket) Types() []string {
	return []string{templateType, generationV1, generationV2, attemptType}
}

// Find returns the generation of the question with the given key, or nil.
func (d *Docket) Find(key string) *Generation { return d.byKey[key] }

// Read takes in the log's next document, as it was first appended; load must
// give any record that it refers to. A document that this package would not
// have written has no effect. The error is load's, or [record.ErrNewerVersion].
func (d *Docket) Read(document record.Document, recorded time.Time, load func(record.ID) (record.Record, error)) error {
	if d.byKey == nil {
		d.templates = map[record.ID]Template{}
		d.byKey = map[string]*Generation{}
	}
	switch document.Type {
	case templateType:
		t, ok := readBody[Template](document)
		if ok && t.Name == document.Key && t.validate() == nil {
			d.templates[document.ID()] = t
		}
	case generationV1, generationV2:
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

// readBody returns a document's body, and whether it has the right form.
func readBody[T any](document record.Document) (T, bool) {
	body, err := record.ReadBody[T](document.Body)
	return body, err == nil
}

func unknownParser(document record.Document, name string) error {
	return fmt.Errorf("%s has the parser %.80q: %w", document.Key, name, record.ErrNewerVersion)
}

func (d *Docket) readGeneration(document record.Document, recorded time.Time, load loader) error {
	body, ok := readBody[generationBody](document)
	namesParser := body.Parser != ""
	if !ok || !body.Date.IsDay() || len(document.References) != 2 || namesParser != (document.Type == generationV2) {
		return nil
	}
	t, known := d.templates[document.References[0]]
	release := Release{Template: t, Date: body.Date}
	if !known || !t.releasesOn(body.Date.Earliest()) || document.Key != release.Key() || d.byKey[document.Key] != nil {
		return nil
	}
	p, known := t.Source.parser(body.Parser)
	if !known {
		return unknownParser(document, body.Parser)
	}
	release.Parser = p.name
	g := &Generation{Release: release, Question: document.References[1], Recorded: recorded}
	genuine, err := holds(g.Question, release.Question(), load)
	if genuine {
		d.Generations = append(d.Generations, g)
		d.byKey[document.Key] = g
	}
	return err
}

func (d *Docket) readAttempt(document record.Document, recorded time.Time, load loader) error {
	key, number, ok := splitAttemptKey(document.Key)
	g := d.byKey[key]
	if !ok || g == nil {
		return nil
	}
	g.lastNumber = max(g.lastNumber, number)
	a, ok := readBody[Attempt](document)
	if !ok || a.Question != key || a.Source != g.Release.Template.Source || a.At.After(recorded) {
		return nil
	}
	if _, known := a.Source.parser(a.Parser); !known {
		return unknownParser(document, a.Parser)
	}
	if a.Parser != g.Release.Parser {
		return nil
	}
	if !a.Outcome.IsZero() {
		derived, err := g.derive(a, document.References, load)
		if !derived {
			return err
		}
		g.Settled = append(g.Settled, a)
	}
	g.Attempts = append(g.Attempts, a)
	d.Attempts = append(d.Attempts, a)
	return nil
}

// splitAttemptKey takes apart a key like us-cpi/2031-01-01#3.
func splitAttemptKey(key string) (question string, number int, ok bool) {
	question, digits, _ := strings.Cut(key, "#")
	n, err := strconv.ParseInt(digits, 10, 31)
	return question, int(n), err == nil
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
	a := g.Attempt(responses...)
	outcome := a.outcome(g.Question)
	same := a.Status == claimed.Status &&
		a.Value == claimed.Value &&
		a.Baseline == claimed.Baseline &&
		a.ByHand == claimed.ByHand &&
		a.At.Equal(claimed.At) &&
		slices.Equal(a.Exchanges, claimed.Exchanges) &&
		outcome.ID() == claimed.outcome(g.Question).ID()
	if !same || !g.givesOutcome(&a) || !slices.Contains(references, claimed.Outcome) {
		return false, nil
	}
	return holds(claimed.Outcome, outcome, load)
}
