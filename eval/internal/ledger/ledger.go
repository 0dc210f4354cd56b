// Package ledger works out what a log says once its corrections are applied:
// which version of each question, outcome and forecast stands, and what the log
// shows about when each was recorded.
//
// A ledger is held in slices of plain numbers, with no pointer for each question
// or correction. So even a million of them give the garbage collector no work.
// [Ledger.Read] rebuilds one question when it is needed. A ledger does not change
// once it is loaded.
//
// A question gains a new meaning when a correction changes what it asks. Each meaning
// has its own forecasts and outcome, so the ledger counts each as a question.
package ledger

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Stretch is how many log positions one core reads at a time.
const Stretch = 4096

// maxRecords is the size of the largest log that can be evaluated. A position is an int32,
// and half of its range is kept for derived rows.
const maxRecords = math.MaxInt32 / 2

// none stands in place of an index.
const none = -1

// A Policy says which corrections and outcomes take effect.
type Policy struct {
	// AcceptLate lets corrections made with hindsight stand.
	AcceptLate bool
	// FirstRelease judges lateness as the first release did. A forecast's correction
	// is timely again once a deadline that had passed is extended, the end of a
	// question's period is no deadline, and a label cannot come with the outcome.
	FirstRelease bool
	// Ignore, if set, says whether an outcome or a correction is to have no
	// effect, given the original record of the question that it concerns.
	Ignore func(question, id record.ID) bool
}

// A Ledger holds a snapshot's questions, outcomes and corrections. Forecasts
// are many, and are streamed.
type Ledger struct {
	AsOf time.Time // when the last record was recorded
	Documents

	snapshot store.Snapshot
	policy   Policy
	ranges   []scannedRange // one for each stretch of the log
	// whole keeps a copy of each complete stretch as it was read, for the next [Reload]
	// to start from. That takes memory, so it is kept only once a ledger has been reloaded.
	whole []scannedRange

	meanings    []meaning
	byID        idIndex      // of meanings
	corrections []correction // in the order of the log
	byCorrected idIndex      // of corrections, by the record that each corrects
	before      pool         // what each correction replaced, encoded
	closedSpans map[int32][]span

	correctsForecasts bool // If it does not, no forecast need be looked up among the corrections.
}

// Load reads a snapshot.
func Load(ctx context.Context, snapshot store.Snapshot, policy Policy) (*Ledger, error) {
	return Reload(ctx, nil, snapshot, policy)
}

// Reload is [Load], but it reuses the stretches that another ledger of the same log has read. Other may be nil.
func Reload(ctx context.Context, other *Ledger, snapshot store.Snapshot, policy Policy) (*Ledger, error) {
	if snapshot.Size() > maxRecords {
		return nil, fmt.Errorf("the log has %d records, over the limit of %d that can be evaluated", snapshot.Size(), maxRecords)
	}
	l := &Ledger{
		snapshot:    snapshot,
		policy:      policy,
		ranges:      make([]scannedRange, snapshot.Size()/Stretch+1),
		closedSpans: map[int32][]span{},
	}
	full, known := l.ranges[:snapshot.Size()/Stretch], 0
	if other != nil && l.SameLog(other) {
		known = copy(full, other.whole)
	}
	err := parallel.Stretches(ctx, "reading questions", snapshot.Size(), Stretch, func(from, to int64) error {
		if from/Stretch < int64(known) {
			return nil
		}
		return l.ranges[from/Stretch].read(ctx, snapshot.First(to), from)
	})
	if err != nil {
		return nil, err
	}
	if other != nil {
		l.whole = slices.Clone(full)
	}
	for last, err := range snapshot.Scan(ctx, store.Query{From: snapshot.Size() - 1}) {
		if err != nil {
			return nil, err
		}
		l.AsOf = last.Recorded
	}
	var documents []store.Filed
	for i := range l.ranges {
		documents = append(documents, l.ranges[i].documents...)
	}
	if l.Documents, err = documentsOf(snapshot, documents); err != nil {
		return nil, err
	}
	l.indexCorrections()
	l.indexMeanings()
	// Outcomes come first, since they decide which other corrections are late.
	if err := l.applyOutcomes(); err != nil {
		return nil, err
	}
	for i := range l.meanings {
		l.applyQuestionCorrections(int32(i))
	}
	if err := l.applyForecastCorrections(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

// Size returns the number of records in the log.
func (l *Ledger) Size() int64 { return l.snapshot.Size() }

// Len returns the number of questions. Each meaning of a key is one. They are
// numbered from 0: the originals in the order of the log, then the later meanings.
func (l *Ledger) Len() int { return len(l.meanings) }

// Find returns the number of the question whose meaning the given record began.
func (l *Ledger) Find(id record.ID) (question int32, found bool) {
	question = l.byID.find(id)
	return question, question != none
}

// named returns the question that the record at a position names. Records mostly
// come in the order of their questions, so it first tries last and the one after.
func (l *Ledger) named(id record.ID, position int64, last int32) (int32, error) {
	for question := max(last, 0); question <= last+1 && int(question) < len(l.meanings); question++ {
		if *l.ID(question) == id {
			return question, nil
		}
	}
	if question, found := l.Find(id); found {
		return question, nil
	}
	return none, store.Problem{Code: store.BadReference, Position: position, Detail: fmt.Sprintf("%s is not a question", id.Short())}
}
