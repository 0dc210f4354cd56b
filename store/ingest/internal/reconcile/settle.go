package reconcile

import (
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// settleQuestion appends a described question, or compares it with the stored one.
func (s *Sink) settleQuestion(q *Question) error {
	state, err := s.storedQuestion(q.key)
	if q.rare != nil && q.rare.chain != nil && err == nil {
		state, err = s.followQuestion(q)
	}
	if err != nil {
		return err
	}
	if stored, isStored := state.Value.(record.Question); isStored && stored.Key != q.key {
		q.key = stored.Key
		s.questions[q.key] = q
	}
	return s.compareQuestion(q, state)
}

// storedQuestion returns the state of a key that this import has not written.
func (s *Sink) storedQuestion(key string) (state store.State, err error) {
	if s.Before().Size() == 0 {
		return state, nil
	}
	for spelling := range spellingsOf(key) {
		state, err = s.batch.Current(record.SlotOf(record.Question{Key: spelling}))
		if state.Value != nil || err != nil {
			break
		}
	}
	return state, err
}

func (s *Sink) compareQuestion(q *Question, state store.State) (err error) {
	said := q.said()
	stored, isStored := state.Value.(record.Question)
	if isStored && q.described {
		if state, err = s.redefine(q, said, state); err != nil {
			return err
		}
		stored, _ = state.Value.(record.Question)
	}
	if isStored && stored.ID() != state.Meaning && s.isOld(state) {
		if err := s.findFormerMeanings(q, said, state); err != nil {
			return err
		}
	}
	if isStored {
		s.completeFrom(q, &said, stored)
		// Naming a question does not reinstate it. Changing it does, and says so.
		state.Withdrawn = state.Withdrawn && record.Changes(stored, said) != ""
	} else if q.rare != nil && q.rare.optional != nil {
		FillQuestion(&said, q.rare.optional)
	}
	if q.described || said.Type != record.Binary {
		q.fields = new(said)
	}
	if said.Type == record.Categorical {
		own := NewLabels(said.Labels)
		if q.labels != nil {
			own.inFiles = len(q.labels.list)
		}
		q.labels = own
	}
	q.id = state.Meaning
	if !q.described {
		return nil
	}
	id, err := s.put(said, state, q, q.at)
	if !id.IsZero() && (!isStored || s.policy.NewMeaning) {
		q.id, q.fresh = id, true
	}
	return err
}

// said returns the question as the files alone have it.
func (q *Question) said() (said record.Question) {
	if q.fields != nil {
		said = *q.fields
	}
	said.Key = q.key
	switch {
	case q.labels != nil && q.labels.declared != nil:
		said.Type, said.Labels = record.Categorical, q.labels.declared.list
	case q.labels != nil:
		said.Type, said.Labels = record.Categorical, q.labels.list
	case q.probabilities:
		said.Type = record.Binary
	}
	return said
}

func (s *Sink) findFormerMeanings(q *Question, said record.Question, state store.State) error {
	history, err := s.Before().History(state.Newest)
	if err != nil {
		return err
	}
	meanings, d := history.Meanings(), q.details()
	d.formerly = meanings[:len(meanings)-1]
	d.worded = said.Text != "" && !slices.ContainsFunc(d.formerly, func(former store.State) bool {
		asked, _ := former.Value.(record.Question)
		return asked.Text == said.Text
	})
	return nil
}

// completeFrom fills in from the stored question what the files leave open.
func (s *Sink) completeFrom(q *Question, said *record.Question, stored record.Question) {
	s.completeType(q, said, stored)
	whole := *said
	fillFromStored(said, stored)
	if q.rare == nil || q.rare.optional == nil {
		return
	}
	FillQuestion(&whole, q.rare.optional)
	fillFromStored(&whole, stored)
	contradicts := FillQuestion(new(stored), q.rare.optional) != ""
	switch {
	case contradicts || record.Changes(stored, *said) != "":
		*said = whole
	case record.Changes(stored, whole) != "":
		s.report.Skipped["fields that the stored question lacks ('correct' can add them)"]++
	}
}

func fillFromStored(said *record.Question, stored record.Question) {
	FillQuestion(said, &stored)
	said.Deadline = sameDeadline(said.Deadline, stored.Deadline)
	said.GradingDeadline = sameDeadline(said.GradingDeadline, stored.GradingDeadline)
}

// sameDeadline returns stored if it is the last moment of the day that was said, in UTC, and otherwise what was said.
func sameDeadline(said, stored record.Time) record.Time {
	if said.IsDay() && cell.EndOfDay(said, time.UTC) == stored {
		return stored
	}
	return said
}

func (s *Sink) completeType(q *Question, said *record.Question, stored record.Question) {
	switch {
	case q.labels == nil && q.typed:
	case q.labels == nil:
		said.Type, said.Labels = stored.Type, stored.Labels
	case stored.Type != record.Categorical:
	case q.labels.declared == nil: // A table's labels are only those that its rows happen to use.
		unknown := NewLabels(stored.Labels).Unknown(said.Labels)
		said.Labels = stored.Labels
		if s.policy.Correct != "" {
			said.Labels = slices.Concat(stored.Labels, unknown)
		} else if unknown != nil {
			s.lackingLabels = append(s.lackingLabels, q.key)
		}
	case q.labels.declared.Same(stored.Labels):
		said.Labels = stored.Labels
	}
}
