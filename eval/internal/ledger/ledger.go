// Package ledger works out what a log says once its corrections are applied:
// which version of each question, outcome and forecast stands.
package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Stretch is how many log positions one core reads at a time.
const Stretch = 4096

// A Policy says which corrections and outcomes take effect.
type Policy struct {
	// AcceptLate lets corrections made with hindsight stand.
	AcceptLate bool
	// Ignore, if set, says whether an outcome or a correction is to have no
	// effect, given the original record of the question that it concerns.
	Ignore func(question, id record.ID) bool
}

// A Ledger holds a snapshot's questions, outcomes and corrections. Forecasts
// are many, and are streamed.
type Ledger struct {
	Questions   []*Question   // one for each meaning
	Corrections []*Correction // in the order of the log
	AsOf        time.Time     // when the last record was recorded

	snapshot store.Snapshot
	policy   Policy
	meanings map[record.ID]*Question
	next     map[record.ID]*Correction // by the record corrected
}

// A Question is one meaning of a question, as it stands.
type Question struct {
	Index     int       // in Ledger.Questions
	ID        record.ID // of the record that began the meaning
	Original  record.ID // of the first record of its chain
	Fields    record.Question
	Position  int64 // of the version that stands
	Withdrawn bool
	Revised   bool
	Late      int // how many of its corrections are

	Outcome          *record.Outcome // nil if there is none, or it was withdrawn
	OutcomeID        record.ID
	OutcomePosition  int64
	OutcomeCorrected bool

	answered time.Time   // when its first outcome was recorded; zero if none was
	knownAt  record.Time // the earliest that any version of its outcome gave
	reopened []closure   // when it was past a deadline that was then changed
}

type closure struct{ from, to time.Time }

// A Correction is a correction in its context. That of a forecast has its
// context only once the forecast has been streamed.
type Correction struct {
	ID       record.ID
	Position int64
	Recorded time.Time
	Record   record.Correction

	Question *Question     // that it concerns; nil for that of a document
	Origin   int64         // the position of its chain's first record
	Before   record.Record // the last value before it, withdrawn or not
	Late     bool
}

type outcome struct {
	record.Outcome
	id       record.ID
	position int64
	recorded int64 // in Unix microseconds
}

// A haul is what one stretch of the log holds.
type haul struct {
	questions   []*Question
	outcomes    []*outcome
	corrections []*Correction
}

// Load reads a snapshot.
func Load(ctx context.Context, snapshot store.Snapshot, policy Policy) (*Ledger, error) {
	hauls := make([]haul, snapshot.Size()/Stretch+1)
	err := snapshot.Parallel(ctx, "reading questions", Stretch, func(from, to int64) error {
		return hauls[from/Stretch].read(ctx, snapshot.First(to), from)
	})
	if err != nil {
		return nil, err
	}
	l := &Ledger{snapshot: snapshot, policy: policy, next: map[record.ID]*Correction{}}
	for last, err := range snapshot.Scan(ctx, store.Query{From: snapshot.Size() - 1}) {
		if err != nil {
			return nil, err
		}
		l.AsOf = last.Recorded
	}
	for _, h := range hauls {
		l.Questions = append(l.Questions, h.questions...)
		for _, c := range h.corrections {
			l.Corrections, l.next[c.Record.Corrects] = append(l.Corrections, c), c
		}
	}
	l.findMeanings()
	var answered *Question
	for _, h := range hauls {
		for _, o := range h.outcomes {
			if answered, err = l.meaning(o.Question, o.position, answered); err != nil {
				return nil, err
			}
			l.settleOutcome(answered, o)
		}
	}
	for _, q := range l.Questions {
		l.settleQuestion(q)
	}
	return l, nil
}

func (h *haul) read(ctx context.Context, snapshot store.Snapshot, from int64) error {
	kinds := []record.Kind{record.KindQuestion, record.KindOutcome, record.KindCorrection}
	for entry, err := range snapshot.Scan(ctx, store.Query{From: from, Kinds: kinds}) {
		if err != nil {
			return err
		}
		r, err := entry.Record()
		if err != nil {
			return err
		}
		switch r := r.(type) {
		case record.Question:
			h.questions = append(h.questions, &Question{ID: entry.ID, Original: entry.ID, Fields: r, Position: entry.Position})
		case record.Outcome:
			h.outcomes = append(h.outcomes, &outcome{r, entry.ID, entry.Position, entry.Recorded.UnixMicro()})
		case record.Correction:
			h.corrections = append(h.corrections, &Correction{ID: entry.ID, Position: entry.Position, Recorded: entry.Recorded, Record: r})
		}
	}
	return nil
}

// meaning returns the question that the record at namedAt names. Records mostly
// come in the order of their questions, so it tries last and the next one first.
func (l *Ledger) meaning(id record.ID, namedAt int64, last *Question) (*Question, error) {
	if last != nil {
		for _, q := range l.Questions[last.Index:min(last.Index+2, len(l.Questions))] {
			if q.ID == id {
				return q, nil
			}
		}
	}
	if q := l.meanings[id]; q != nil {
		return q, nil
	}
	return nil, store.Problem{Code: store.BadReference, Position: namedAt, Detail: fmt.Sprintf("%s is not a question", id.Short())}
}
