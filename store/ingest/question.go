package ingest

import (
	"strings"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A question is one key that the files name.
type question struct {
	key     string
	at      place            // where it was first named
	fields  *record.Question // what the files say, and once settled what stands; nil if only the key
	labels  *labelSet        // if it is categorical
	outcome *outcome         // what the files say

	id            record.ID   // that forecasts and outcomes name; zero until it is settled
	formerly      []record.ID // the meanings that it had before
	fresh         bool        // whether this import began its meaning
	probabilities bool        // whether a row gives it a plain probability
	blank         bool        // whether a row leaves its outcome blank
}

func (q *question) questionType() record.QuestionType {
	if q.fields == nil {
		return record.Binary
	}
	return q.fields.Type
}

func (im *importer) question(key string, at place) *question {
	q := im.questions[key]
	if q == nil {
		q = &question{key: strings.Clone(key), at: at}
		im.questions[q.key], im.order = q, append(im.order, q)
	}
	return q
}

// describe takes what one row says about a question.
func (im *importer) describe(said record.Question, at place) (*question, error) {
	q := im.question(said.Key, at)
	if q.fields == nil {
		q.fields = &record.Question{Key: q.key}
	}
	if clash := fillQuestion(q.fields, &said); clash != "" {
		return q, at.fault("question %q has another %s on an earlier row (it is first named at %v)", q.key, clash, q.at)
	}
	for _, label := range said.Labels {
		if q.labels == nil {
			q.labels = new(labelSet)
		}
		if q.labels.add(label); len(q.labels.list) > record.MaxLabels {
			return q, at.fault("question %q has over the limit of %d labels", q.key, record.MaxLabels)
		}
	}
	if said.Type == record.Numeric {
		q.fields.Type = record.Numeric
	}
	return q, nil
}

// resolve returns the question with a key, ready for forecasts and outcomes.
// Unless create is set, it returns nil for one that is nowhere described.
func (im *importer) resolve(key string, at place, create bool) (*question, error) {
	if q := im.questions[key]; q != nil {
		return q, nil
	}
	if !create {
		if state, err := im.batch.Current(record.SlotOf(record.Question{Key: key})); state.Value == nil {
			return nil, err
		}
	}
	q := im.question(key, at)
	return q, im.settleQuestion(q)
}

// settleQuestion appends the question, or compares it with the stored one.
func (im *importer) settleQuestion(q *question) (err error) {
	said, keyOnly := record.Question{Key: q.key}, q.fields == nil
	if !keyOnly {
		said = *q.fields
	}
	if q.labels != nil {
		if said.Type, said.Labels = record.Categorical, q.labels.list; q.labels.declared != nil {
			said.Labels = q.labels.declared.list
		}
	} else if q.probabilities {
		said.Type = record.Binary
	}
	var state store.State
	if im.batch.Before().Size() > 0 { // this import adds each key once
		if state, err = im.batch.Current(record.SlotOf(said)); err != nil {
			return err
		}
	}
	if stored, ok := state.Value.(record.Question); ok {
		fillQuestion(&said, &stored)
		// A table's labels are only those that its rows happen to use.
		if q.labels == nil || (stored.Type == record.Categorical && (q.labels.declared == nil || q.labels.declared.same(stored.Labels))) {
			said.Type, said.Labels = stored.Type, stored.Labels
		}
		// Naming a question does not reinstate it. Changing it does, and says so.
		state.Withdrawn = state.Withdrawn && record.Changes(stored, said) != ""
		if stored.ID() != state.Meaning {
			if q.formerly, err = formerMeanings(im.batch.Before(), state.Meaning); err != nil {
				return err
			}
		}
	}
	if !keyOnly || said.Type != record.Binary {
		q.fields = new(said)
	}
	if said.Type == record.Categorical {
		q.labels = q.labels.respelled(said.Labels)
	}
	if state.Value != nil && keyOnly {
		q.id = state.Meaning // the files only name it
		return nil
	}
	id, err := im.put(said, state, q, q.at)
	if q.id = state.Meaning; !id.IsZero() && (state.Value == nil || im.opts.NewMeaning) {
		q.id, q.fresh = id, true
	}
	return err
}

// formerMeanings returns the records that began a question's meanings before the current one.
func formerMeanings(log store.Snapshot, current record.ID) (ids []record.ID, err error) {
	chain, err := log.Chain(current)
	for _, entry := range chain {
		r, err := entry.Record()
		if err != nil || entry.ID == current {
			return ids, err
		}
		if correction, ok := r.(record.Correction); !ok || correction.NewMeaning {
			ids = append(ids, entry.ID)
		}
	}
	return ids, err
}
