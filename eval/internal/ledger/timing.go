package ledger

import (
	"cmp"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// Timing holds the times against which a record about a question is judged.
type Timing struct {
	// Closes is the deadline, or the end of the period if there is no deadline.
	// It takes no account of an extension that was recorded after it had passed.
	Closes record.Time
	// KnownAt is the earliest that any version of the outcome gave, so that
	// moving it later cannot excuse hindsight.
	KnownAt record.Time
	// Answered is when the first outcome was recorded, or zero if none was.
	Answered time.Time

	answeredAt int64 // the first outcome's position
}

// Timing returns a question's times.
func (l *Ledger) Timing(question int32) Timing {
	m := &l.meanings[question]
	t := Timing{Closes: m.closes, KnownAt: m.knownAt}
	if m.firstOutcome != nowhere {
		first := l.outcomeAt(m.firstOutcome)
		t.Answered = time.UnixMicro(first.recorded)
		t.answeredAt = int64(first.position)
	}
	return t
}

// whenMade returns when a correction was made, and its question's times. One that
// was merged from another log is as late as it was there, and so has that log's times.
func (l *Ledger) whenMade(c *correction) (time.Time, Timing) {
	timing := l.Timing(c.question)
	date, isMerged := l.dates[c.id]
	if !isMerged {
		return c.time(), timing
	}
	if date.Answered != 0 {
		timing.Answered = time.UnixMicro(date.Answered)
	}
	return time.UnixMicro(date.Made).UTC(), timing
}

func (t *terms) closes() record.Time { return cmp.Or(t.deadline, t.periodEnd) }

// knownInFuture reports whether an outcome was recorded before its own known-at.
// A date may be a local one, which begins up to 14 hours before it does in UTC.
func (v *outcomeVersion) knownInFuture() bool {
	earliest := v.knownAt.Earliest()
	if v.knownAt.IsDay() {
		earliest = earliest.Add(-14 * time.Hour)
	}
	return !v.knownAt.IsZero() && earliest.UnixMicro() > v.recorded
}

// passed reports whether a moment is after a deadline. It goes by
// [record.Question.Closed], so that there is one definition.
func passed(deadline record.Time, at time.Time) bool {
	return record.Question{Deadline: deadline}.Closed(at)
}

// hindsight reports whether the answer may have been at hand at a moment. That is so
// from the write that holds the outcome, or from the start of known-at if that is earlier.
func (t *Timing) hindsight(at time.Time) bool {
	if t.Answered.IsZero() {
		return false
	}
	return !at.Before(t.Answered) || (!t.KnownAt.IsZero() && !at.Before(t.KnownAt.Earliest()))
}

// BeforeOutcome reports whether a moment was before the answer could be known.
// It is false if the outcome has no known-at, since then nobody can tell.
func (t *Timing) BeforeOutcome(at time.Time) bool {
	return t.Answered.IsZero() || (!t.KnownAt.IsZero() && !t.hindsight(at))
}

// Prospective reports whether a moment was before the answer could be known,
// and no later than the question closed. It is false for a question that never closes.
func (t *Timing) Prospective(at time.Time) bool {
	return !t.Closes.IsZero() && !passed(t.Closes, at) && t.BeforeOutcome(at)
}

// AfterOutcome reports whether a moment was in a later write than the first outcome.
func (t *Timing) AfterOutcome(at time.Time) bool {
	return !t.Answered.IsZero() && at.After(t.Answered)
}

// Known returns when the answer was known: at known-at, or when the first
// outcome was recorded if that is sooner or there is no known-at.
func (t *Timing) Known() time.Time {
	if t.KnownAt.IsZero() || t.Answered.Before(t.KnownAt.Earliest()) {
		return t.Answered
	}
	return t.KnownAt.Earliest()
}

// CompareKnown orders resolved questions by when their answers were known, and then by key.
func (l *Ledger) CompareKnown(a, b int32) int {
	x, y := l.Timing(a), l.Timing(b)
	return cmp.Or(x.Known().Compare(y.Known()), cmp.Compare(l.Key(a), l.Key(b)), cmp.Compare(a, b))
}
