package ledger

import (
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// A meaning is the ledger's entry for one meaning of a question.
type meaning struct {
	first, standing         place // versions of the question
	firstOutcome, outcome   place // nowhere if there is none
	knownAt, closes         record.Time
	original                int32 // the meaning that began its chain
	position, outcomeChange int32 // of the last records that took effect
	late                    int32
	Flags
}

// Flags say what has happened to a question.
type Flags struct {
	Withdrawn        bool
	Revised          bool // it has since changed meaning
	Reopened         bool // its deadline was extended after it had passed
	OutcomeCorrected bool
	KnownInFuture    bool // the outcome that stands was recorded before its own known-at
}

// A Question is one meaning of a question, as it stands. It points into itself,
// so it must not be copied.
type Question struct {
	Index   int32
	Fields  record.Question
	Outcome *record.Outcome // nil if there is none, or it was withdrawn
	Flags
	Timing

	outcome record.Outcome
}

// Read fills in q with the question of the given number.
func (l *Ledger) Read(question int32, q *Question) {
	m := &l.meanings[question]
	q.Index = question
	q.Flags = m.Flags
	q.Timing = l.Timing(question)
	l.ranges[m.standing.inRange].question(m.standing.index, &q.Fields)
	l.readOutcome(m.outcome, q)
}

// ReadAsFirstAnswered is [Ledger.Read] as if the outcome had never been corrected.
func (l *Ledger) ReadAsFirstAnswered(question int32, q *Question) {
	l.Read(question, q)
	l.readOutcome(l.meanings[question].firstOutcome, q)
	if q.Outcome != nil {
		q.KnownAt = q.Outcome.KnownAt
	}
}

func (l *Ledger) readOutcome(at place, q *Question) {
	q.Outcome = nil
	if at != nowhere {
		q.Outcome = &q.outcome
		l.ranges[at.inRange].outcome(at.index, l.ID(q.Index), q.Outcome)
	}
}

func (l *Ledger) questionAt(at place) *questionVersion {
	return &l.ranges[at.inRange].questions[at.index]
}

func (l *Ledger) termsAt(at place) *terms {
	return &l.ranges[at.inRange].terms[l.questionAt(at).terms]
}

func (l *Ledger) outcomeAt(at place) *outcomeVersion {
	return &l.ranges[at.inRange].outcomes[at.index]
}

// ID returns the ID of the record that began a question's meaning.
func (l *Ledger) ID(question int32) *record.ID { return &l.questionAt(l.meanings[question].first).id }

// Flags returns what has happened to a question.
func (l *Ledger) Flags(question int32) Flags { return l.meanings[question].Flags }

// LateCorrections returns how many of a question's own corrections are late.
func (l *Ledger) LateCorrections(question int32) int { return int(l.meanings[question].late) }

// Positions returns where the log holds the version of a question that stands,
// and the last version of its outcome. The second is 0 if it never had one.
func (l *Ledger) Positions(question int32) (version, outcome int64) {
	m := &l.meanings[question]
	return int64(m.position), int64(m.outcomeChange)
}

// Key returns a question's key.
func (l *Ledger) Key(question int32) string {
	at := l.meanings[question].standing
	return l.ranges[at.inRange].texts.get(l.questionAt(at).key)
}

// Text returns a question's text.
func (l *Ledger) Text(question int32) string {
	at := l.meanings[question].standing
	return l.ranges[at.inRange].texts.get(l.termsAt(at).wording)
}

// Cluster returns the name of a question's cluster, which may be empty.
func (l *Ledger) Cluster(question int32) string {
	at := l.meanings[question].standing
	return l.ranges[at.inRange].texts.get(l.termsAt(at).cluster)
}

// Deadline returns a question's deadline as it stands.
func (l *Ledger) Deadline(question int32) record.Time {
	return l.termsAt(l.meanings[question].standing).deadline
}

// PeriodEnd returns the end of a question's period as it stands.
func (l *Ledger) PeriodEnd(question int32) record.Time {
	return l.termsAt(l.meanings[question].standing).periodEnd
}

// OutcomeRecorded returns when the outcome that stands was recorded, in Unix microseconds, or zero if there is none.
func (l *Ledger) OutcomeRecorded(question int32) int64 {
	if at := l.meanings[question].outcome; at != nowhere {
		return l.outcomeAt(at).recorded
	}
	return 0
}

var noRest record.Question

func (l *Ledger) rest(question int32) *record.Question {
	at := l.meanings[question].standing
	if rest := l.questionAt(at).rest; rest != none {
		return &l.ranges[at.inRange].questionRests[rest]
	}
	return &noRest
}

// Type returns a question's type.
func (l *Ledger) Type(question int32) record.QuestionType { return l.rest(question).Type }

// Tags returns a question's tags.
func (l *Ledger) Tags(question int32) record.Tags { return l.rest(question).Tags }

// Weight returns a question's weight, or nil if it has none.
func (l *Ledger) Weight(question int32) *float64 { return l.rest(question).Weight }

// HasWeights reports whether any version of any question has a weight.
func (l *Ledger) HasWeights() bool {
	return slices.ContainsFunc(l.ranges, func(r scannedRange) bool {
		return slices.ContainsFunc(r.questionRests, func(q record.Question) bool { return q.Weight != nil })
	})
}

// KnownAt returns the known-at of the outcome that stands, or zero.
func (l *Ledger) KnownAt(question int32) record.Time {
	if at := l.meanings[question].outcome; at != nowhere {
		return l.outcomeAt(at).knownAt
	}
	return record.Time{}
}
