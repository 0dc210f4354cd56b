package ledger

import (
	"iter"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// chain yields the corrections that follow a record.
func (l *Ledger) chain(id record.ID) iter.Seq[*Correction] {
	return func(yield func(*Correction) bool) {
		for c := l.next[id]; c != nil && yield(c); {
			c = l.next[c.ID]
		}
	}
}

func (l *Ledger) ignores(q *Question, id record.ID) bool {
	return l.policy.Ignore != nil && l.policy.Ignore(q.Original, id)
}

// follow gives c its context, and returns the chain's last value after it.
func (c *Correction) follow(q *Question, origin int64, before record.Record) record.Record {
	c.Question, c.Origin, c.Before = q, origin, before
	if c.Record.Replacement == nil {
		return before
	}
	return c.Record.Replacement
}

// findMeanings adds a question for each change of meaning.
func (l *Ledger) findMeanings() {
	for _, c := range l.Corrections {
		if c.Record.NewMeaning {
			fields, _ := c.Record.Replacement.(record.Question)
			l.Questions = append(l.Questions, &Question{ID: c.ID, Fields: fields, Position: c.Position})
		}
	}
	l.meanings = make(map[record.ID]*Question, len(l.Questions))
	for i, q := range l.Questions {
		q.Index, l.meanings[q.ID] = i, q
	}
	for _, q := range l.Questions { // each meaning comes after the one that it replaced
		for c := range l.chain(q.ID) {
			if c.Record.NewMeaning {
				l.meanings[c.ID].Original = q.Original
				break
			}
		}
	}
}

// settleOutcome applies an outcome and its corrections, which are never late.
func (l *Ledger) settleOutcome(q *Question, o *outcome) {
	if !l.ignores(q, o.id) {
		q.answer(&o.Outcome, o.id, o.position, time.UnixMicro(o.recorded))
	}
	if l.next[o.id] == nil {
		return
	}
	var value record.Record = o.Outcome
	for c := range l.chain(o.id) {
		if value = c.follow(q, o.position, value); l.ignores(q, c.ID) {
			continue
		}
		q.Outcome, q.OutcomeID, q.OutcomePosition, q.OutcomeCorrected = nil, c.ID, c.Position, true
		if revised, ok := c.Record.Replacement.(record.Outcome); ok {
			q.answer(&revised, c.ID, c.Position, c.Recorded)
		}
	}
}

func (q *Question) answer(o *record.Outcome, id record.ID, position int64, recorded time.Time) {
	q.Outcome, q.OutcomeID, q.OutcomePosition = o, id, position
	if q.knownAt.IsZero() || (!o.KnownAt.IsZero() && o.KnownAt.Compare(q.knownAt) < 0) {
		q.knownAt = o.KnownAt // so that moving it later cannot excuse hindsight
	}
	if q.answered.IsZero() {
		q.answered = recorded
	}
}

// hindsight reports whether the answer may have been at hand when a record was
// recorded. The same write as the outcome counts, and so does the day of known-at.
func (q *Question) hindsight(recorded time.Time) bool {
	if q.answered.IsZero() {
		return false
	}
	return !recorded.Before(q.answered) || (!q.knownAt.IsZero() && !recorded.Before(q.knownAt.Earliest()))
}

// settleQuestion applies the corrections of one meaning.
func (l *Ledger) settleQuestion(q *Question) {
	if l.next[q.ID] == nil {
		return
	}
	var value record.Record = q.Fields
	origin := q.Position
	for c := range l.chain(q.ID) {
		value, c.Late = c.follow(q, origin, value), q.hindsight(c.Recorded)
		if c.Late {
			q.Late++
		}
		applies := !l.ignores(q, c.ID) && (!c.Late || l.policy.AcceptLate)
		if c.Record.NewMeaning {
			q.Revised = applies
			return
		}
		if applies {
			if q.Closed(c.Recorded) {
				q.reopened = append(q.reopened, closure{q.Fields.Deadline.Latest(), c.Recorded})
			}
			fields, replaced := c.Record.Replacement.(record.Question)
			if q.Position, q.Withdrawn = c.Position, !replaced; replaced {
				q.Fields = fields
			}
		}
	}
}
