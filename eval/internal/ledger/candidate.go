package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Candidate is a forecast's chain, with the version that stands.
type Candidate struct {
	Origin    int64 // the position of the chain's first record
	Position  int64
	ID        record.ID
	Recorded  time.Time
	Forecast  record.Forecast
	Question  *Question
	Withdrawn bool
	Late      int // how many of its corrections are
}

// Candidates calls visit with each chain that begins from position from up to
// to. The candidate is reused. Separate stretches may be read at the same time.
func (l *Ledger) Candidates(ctx context.Context, from, to int64, visit func(*Candidate) error) error {
	var c Candidate
	for entry, err := range l.snapshot.First(to).Scan(ctx, store.Query{From: from, Kinds: []record.Kind{record.KindForecast}}) {
		if err != nil {
			return err
		}
		if record.DecodeForecast(entry.Data, &c.Forecast) != nil {
			_, err := entry.Record() // which says where and why
			return err
		}
		if c.Question, err = l.meaning(c.Forecast.Question, entry.Position, c.Question); err != nil {
			return err
		}
		c.Origin, c.Position, c.ID, c.Recorded, c.Withdrawn, c.Late = entry.Position, entry.Position, entry.ID, entry.Recorded, false, 0
		if len(l.next) > 0 && l.next[c.ID] != nil {
			l.settleForecast(&c)
		}
		if err := visit(&c); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) settleForecast(f *Candidate) {
	q := f.Question
	var value record.Record = f.Forecast
	for c := range l.chain(f.ID) {
		value, c.Late = c.follow(q, f.Origin, value), q.hindsight(c.Recorded) || q.Closed(c.Recorded) || q.wasClosed(c.Recorded)
		if c.Late {
			f.Late++
		}
		if l.ignores(q, c.ID) || (c.Late && !l.policy.AcceptLate) {
			continue
		}
		forecast, replaced := c.Record.Replacement.(record.Forecast)
		if f.Position, f.ID, f.Withdrawn = c.Position, c.ID, !replaced; replaced {
			f.Forecast, f.Recorded = forecast, c.Recorded
		}
	}
}

// Closed reports whether t is past the question's forecast deadline.
func (q *Question) Closed(t time.Time) bool {
	return !q.Fields.Deadline.IsZero() && t.After(q.Fields.Deadline.Latest())
}

// wasClosed reports whether t was past the deadline as it then stood, so that
// extending a deadline afterwards cannot excuse a late correction.
func (q *Question) wasClosed(t time.Time) bool {
	return slices.ContainsFunc(q.reopened, func(c closure) bool { return t.After(c.from) && t.Before(c.to) })
}

// Case returns what a rule needs to judge the candidate.
func (c *Candidate) Case(asOf time.Time) rules.Case {
	q := c.Question
	return rules.Case{Forecast: &c.Forecast, Question: &q.Fields, Outcome: q.Outcome,
		Withdrawn: c.Withdrawn || q.Withdrawn, Revised: q.Revised, AsOf: asOf}
}

// Prospective reports whether the log shows that the forecast was recorded
// before its answer could be known. Without a known-at, an outcome shows no such thing.
func (c *Candidate) Prospective() bool {
	q := c.Question
	return q.answered.IsZero() || (!q.knownAt.IsZero() && !q.hindsight(c.Recorded))
}
