package reconcile

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// An Outcome is what files say of one.
type Outcome struct {
	Answer   record.Answer // nil if they give only a known-at
	KnownAt  record.Time
	ClosedAt record.Time
	Evidence []record.ID
	At       report.Place
	// Text is the answer as the file spells it.
	Text string
	// Repeats is set where a source repeats an outcome for each later date, so that the earliest is when it was known.
	Repeats bool
}

// The answers of most questions, which share these so that a million take no memory.
var (
	plainYes = &Outcome{Answer: record.Yes}
	plainNo  = &Outcome{Answer: record.No}
)

// IsAnswered reports whether the files give the question's answer.
func (q *Question) IsAnswered() bool { return q.outcome != nil && q.outcome.Answer != nil }

// LeaveBlank says that a file which should have the question's outcome has none.
func (q *Question) LeaveBlank() { q.blank = true }

// Answer takes what one row says about the question's outcome.
func (q *Question) Answer(said Outcome) error {
	if q.outcome == nil {
		q.outcome = q.firstOutcome(said)
		return nil
	}
	o := *q.outcome
	o.At = q.outcomeAt()
	if o.Answer == nil && said.Answer != nil {
		o.Answer, o.Text, o.At = said.Answer, strings.Clone(said.Text), said.At
	}
	if said.Answer != nil && !reflect.DeepEqual(said.Answer, o.Answer) {
		advice := "give it one"
		if q.Type() == record.Categorical {
			advice = "with labels, the outcome column holds the winning label on every row, or else only 1 and 0"
		}
		return said.At.Faultf("question %q has two outcomes: %v here, and %v at %v: %s", q.key, said.Answer, o.Answer, o.At, advice)
	}
	switch {
	case said.KnownAt.IsZero() || said.KnownAt == o.KnownAt:
	case o.KnownAt.IsZero():
		o.KnownAt = said.KnownAt
	case !said.Repeats || !o.Repeats:
		return said.At.Faultf("question %q has two times for known_at: %v here, and %v on an earlier row", q.key, said.KnownAt, o.KnownAt)
	case said.KnownAt.Earliest().Before(o.KnownAt.Earliest()):
		o.KnownAt = said.KnownAt
	}
	if !q.IsAnswered() || o.KnownAt != q.outcome.KnownAt {
		q.outcome = new(o)
	}
	return nil
}

func (q *Question) firstOutcome(said Outcome) *Outcome {
	isPlain := said.At == q.at && said.KnownAt.IsZero() && said.ClosedAt.IsZero() && said.Evidence == nil && q.labels == nil
	switch number, isNumber := said.Answer.(record.Number); {
	case isPlain && isNumber && number == record.Yes:
		return plainYes
	case isPlain && isNumber && number == record.No:
		return plainNo
	}
	said.Text = strings.Clone(said.Text)
	return new(said)
}

// outcomeAt returns where the files give the question's outcome.
func (q *Question) outcomeAt() report.Place { return cmp.Or(q.outcome.At, q.at) }

// saidOutcome returns the question's outcome as the files alone have it.
func (q *Question) saidOutcome() record.Outcome {
	o := q.outcome
	return record.Outcome{Question: q.id, Answer: o.Answer, KnownAt: o.KnownAt, ClosedAt: o.ClosedAt, Evidence: o.Evidence}
}

// settleOutcomes runs once every question has been written.
func (s *Sink) settleOutcomes() error {
	for _, q := range s.order {
		if q.outcome == nil || q.id.IsZero() {
			continue
		}
		s.nextEntry(record.KindOutcome, q, q.outcomeAt())
		if err := s.sendIfFull(); err != nil {
			return err
		}
	}
	return s.Flush()
}

// settleOutcome brings a question's outcome up to date. If the files answer it, draft is the outcome's.
func (s *Sink) settleOutcome(q *Question, draft *store.Draft) error {
	if q.IsAnswered() {
		if _, done, err := s.putQuickly(q, draft); done || err != nil {
			return err
		}
	}
	said := q.saidOutcome()
	state, err := s.batch.Current(record.SlotOf(said))
	if err != nil {
		return err
	}
	stored, _ := state.Value.(record.Outcome)
	if said.Answer == nil {
		if !state.Standing() || (q.blank && s.policy.WithdrawMissing) {
			s.report.Skipped["known_at of a question with no outcome"]++
			return nil
		}
		said.Answer = stored.Answer
	}
	if state.Value == nil {
		if isOld, err := s.answeredFormerly(q, said); isOld || err != nil {
			return err
		}
	}
	// The first release stored such words as "void" and "2.0" as labels, and the same file must change nothing.
	if reflect.DeepEqual(stored.Answer, record.Labels{q.outcome.Text}) {
		said.Answer = stored.Answer
	}
	said.KnownAt = cmp.Or(said.KnownAt, stored.KnownAt)
	said.ClosedAt = cmp.Or(said.ClosedAt, stored.ClosedAt)
	if reflect.DeepEqual(said.Answer, stored.Answer) {
		said.Evidence = stored.Evidence
	}
	_, err = s.put(said, state, q, q.outcomeAt())
	return err
}

// answeredFormerly reports whether an outcome is stored under an earlier meaning
// of its question, so that an old file cannot answer the new one with it.
func (s *Sink) answeredFormerly(q *Question, said record.Outcome) (bool, error) {
	if q.formerMeanings() == nil || q.rare.worded || s.policy.NewMeaning {
		return false, nil
	}
	isSame := func(version store.State) bool {
		stored, _ := version.Value.(record.Outcome)
		return reflect.DeepEqual(said.Answer, stored.Answer) && (said.KnownAt.IsZero() || said.KnownAt == stored.KnownAt)
	}
	for _, former := range q.formerMeanings() {
		state, err := s.Before().Current(record.SlotOf(record.Outcome{Question: former.Meaning}))
		if err != nil {
			return false, err
		}
		if state.Value == nil {
			continue
		}
		history, err := s.Before().History(state.Newest)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(history, isSame) {
			s.report.Present++
			s.formerOutcomes = append(s.formerOutcomes, q.key)
			return true, nil
		}
	}
	return false, nil
}
