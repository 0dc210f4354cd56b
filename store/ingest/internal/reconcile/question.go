package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// A Question is one key that the files name.
type Question struct {
	key     string
	at      report.Place     // where it was first named
	fields  *record.Question // what the files say, and once settled what stands; nil if only the key
	labels  *Labels          // if it is categorical
	outcome *Outcome         // what the files say
	rare    *details

	id record.ID // that forecasts and outcomes name; zero until it is written, or if it was refused

	described     bool // whether a file gives more than its key
	typed         bool // whether a file states its type; a table's rows only suggest one
	probabilities bool // whether a row gives it a plain probability
	fresh         bool // whether this import created it, or gave it a new meaning
	forecast      bool // whether the files have a forecast on it
	blank         bool // whether a file leaves its outcome blank
}

// details holds what few questions have, so that the others take less memory.
type details struct {
	optional *record.Question // see [Question.MayHave]
	chain    []record.Record  // see [Question.Follows]
	formerly []store.State    // the meanings that it had before
	worded   bool             // whether the files give a text that none of those had
}

func (q *Question) details() *details {
	if q.rare == nil {
		q.rare = new(details)
	}
	return q.rare
}

func (q *Question) formerMeanings() []store.State {
	if q.rare == nil || q.fresh {
		return nil // If this import gave the new meaning, its rows are about that.
	}
	return q.rare.formerly
}

// Stored returns a question as the log has it, for reading answers to it.
func Stored(fields record.Question) *Question {
	q := &Question{key: fields.Key, fields: &fields}
	if fields.Type == record.Categorical {
		q.labels = NewLabels(fields.Labels)
	}
	return q
}

// Key returns the question's key, as the store spells it.
func (q *Question) Key() string { return q.key }

// ID returns the ID that the question's forecasts name. It may be zero for a new question.
func (q *Question) ID() record.ID { return q.id }

// Labels returns the labels of a categorical question, and nil for any other.
func (q *Question) Labels() *Labels { return q.labels }

// Type returns the question's type.
func (q *Question) Type() record.QuestionType {
	if q.fields == nil {
		return record.Binary
	}
	return q.fields.Type
}

// HasWeight reports whether the files or the store give the question a weight.
func (q *Question) HasWeight() bool { return q.fields != nil && q.fields.Weight != nil }

// HasPeriod reports whether the files or the store say when the question's period ends.
func (q *Question) HasPeriod() bool { return q.fields != nil && !q.fields.PeriodEnd.IsZero() }

// IsNew reports whether the store lacked the question.
func (q *Question) IsNew() bool { return q.fresh }

// IsStray reports whether nothing is known of the question but its key and its outcome.
func (q *Question) IsStray() bool { return q.fresh && !q.described && !q.forecast }

// TakesProbability says that a row gives the question a plain probability. That
// makes it binary, though other rows give it points or intervals.
func (q *Question) TakesProbability() { q.probabilities = true }

// DeclareLabels says that these are all of the question's labels, and not only those that some rows use.
func (q *Question) DeclareLabels(labels []string) {
	q.labels.declared = new(Labels)
	for _, label := range labels {
		q.labels.declared.add(label)
	}
}

// MayHave gives the question fields that an earlier release did not read from the
// same file. They are left out where they alone would change a stored question.
func (q *Question) MayHave(fields record.Question) { q.details().optional = &fields }

// Winners returns the labels as the question spells them, or nil for none.
func (q *Question) Winners(labels []string) record.Answer {
	if len(labels) == 0 {
		return nil
	}
	var own record.Labels
	for _, label := range labels {
		if q.labels != nil {
			label, _ = q.labels.matchWinner(label)
		}
		own = append(own, strings.Clone(label))
	}
	slices.Sort(own)
	return slices.Compact(own)
}

// A Clash says that two rows give a question different values of a field.
type Clash struct {
	Field    string
	question *Question
}

func (c Clash) Error() string {
	return fmt.Sprintf("question %q has another %s on an earlier row (it is first named at %v)", c.question.key, c.Field, c.question.at)
}

// Describe takes what one row says about a question. Its labels are added to those
// of other rows, and its type is only a suggestion. It is for the first phase.
func (s *Sink) Describe(said record.Question, at report.Place) (*Question, error) {
	q := s.Named(said.Key)
	if q == nil {
		q = s.name(said.Key, at)
	}
	if q.fields == nil {
		q.fields, q.described = new(record.Question), true
	}
	if clash := FillQuestion(q.fields, &said); clash != "" {
		return q, at.Faultf("%w", Clash{clash, q})
	}
	for _, label := range said.Labels {
		if q.labels == nil {
			q.labels = new(Labels)
		}
		q.labels.add(label)
		if len(q.labels.list) > record.MaxLabels {
			return q, at.Faultf("question %q has over the limit of %d labels", q.key, record.MaxLabels)
		}
	}
	if said.Type == record.Numeric {
		q.fields.Type = record.Numeric
	}
	return q, nil
}

// Declare is [Sink.Describe] for a whole question, whose type and labels are as given.
func (s *Sink) Declare(said record.Question, at report.Place) (*Question, error) {
	q, err := s.Describe(said, at)
	q.typed = true
	if err == nil && said.Type == record.Categorical {
		q.labels.declared = NewLabels(said.Labels)
	}
	return q, err
}

// Ask is [Sink.Declare] for the second phase, when [Sink.Find] has found nothing.
func (s *Sink) Ask(said record.Question, at report.Place) (*Question, error) {
	if err := s.Flush(); err != nil {
		return nil, err
	}
	q, err := s.Declare(said, at)
	if err != nil {
		return nil, err
	}
	return q, s.settleQuestion(q)
}

// Named returns the question with a key, if a file of this import has named it, and otherwise nil.
func (s *Sink) Named(key string) *Question {
	if q := s.questions[key]; q != nil {
		return q
	}
	return s.questions[toggleMidnight(key)]
}

func (s *Sink) name(key string, at report.Place) *Question {
	q := &Question{key: strings.Clone(key), at: at}
	s.questions[q.key] = q
	s.order = append(s.order, q)
	return q
}

// Find returns the question with a key, ready for forecasts and outcomes, or nil
// if neither the files nor the store have it. It is for the second phase.
func (s *Sink) Find(key string, at report.Place) (*Question, error) {
	if q := s.Named(key); q != nil {
		return q, nil
	}
	state, err := s.storedQuestion(key)
	stored, isStored := state.Value.(record.Question)
	if !isStored {
		return nil, err
	}
	q := s.questions[stored.Key]
	if q == nil {
		q = s.name(stored.Key, at)
		err = s.compareQuestion(q, state)
	}
	s.questions[strings.Clone(key)] = q
	return q, err
}

// FindOrAdd is [Sink.Find] that makes a question of a key that is unknown.
func (s *Sink) FindOrAdd(key string, kind record.QuestionType, at report.Place) (*Question, error) {
	q, err := s.Find(key, at)
	if q != nil || err != nil {
		return q, err
	}
	q = s.name(key, at)
	q.fresh = true
	if kind != record.Binary {
		q.fields = &record.Question{Type: kind}
	}
	s.nextEntry(record.KindQuestion, q, at)
	return q, s.sendIfFull()
}
