package rowset

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Window is the time over which the forecasts on a question are averaged, in
// Unix microseconds. It runs from Opens to Ends, and nothing stands from Closes on.
type Window struct{ Opens, Closes, Ends int64 }

// Start returns the first microsecond that a time may mean.
func Start(t record.Time) int64 { return t.Earliest().UnixMicro() }

// End returns the microsecond at which a time is over: an instant at once, and a day at its very end.
func End(t record.Time) int64 {
	if t.IsDay() {
		return t.Latest().UnixMicro() + 1
	}
	return Start(t)
}

// Window returns a question's window. It has none without a deadline, and an opening before it.
func (s *source) Window(q *ledger.Question) (Window, bool) {
	opens := q.Fields.OpensAt
	if opens.IsZero() {
		opens = s.firstIssues()[q.Index]
	}
	w := Window{Opens: Start(opens), Ends: End(q.Fields.Deadline)}
	w.Closes = w.Ends
	if q.Outcome != nil {
		if stops := cmp.Or(q.Outcome.ClosedAt, q.Outcome.KnownAt); !stops.IsZero() {
			w.Closes = min(w.Closes, Start(stops))
		}
	}
	return w, !opens.IsZero() && !q.Fields.Deadline.IsZero() && w.Opens < w.Ends
}

// FirstIssue returns when a question was first forecast, or zero if that is not known.
func (s *source) FirstIssue(question int32) record.Time { return s.firstIssues()[question] }

// findFirstIssues looks at the whole log, so that no choice of cohort moves a window.
func (s *Set) findFirstIssues() []record.Time {
	firsts := make([]record.Time, s.Ledger.Len())
	for _, rows := range [][]Row{s.Rows, s.Outside} {
		for i := range rows {
			row := &rows[i]
			first := &firsts[row.Question]
			counts := !row.Issued.IsZero() && row.Marks.Has(Scorable) && !row.Marks.Has(withdrawn)
			if counts && (first.IsZero() || row.Issued.Compare(*first) < 0) {
				*first = row.Issued
			}
		}
	}
	return firsts
}

// Share returns how much of the window a stand takes.
func (w Window) Share(s Stand) float64 { return float64(s.To-s.From) / float64(w.Ends-w.Opens) }

// Abstains reports whether a row is an abstention, and has no other reason to be excluded.
func (s *source) Abstains(row *Row) bool {
	return row.Reasons&^s.Waive&^Pending == rules.Set(rules.Abstained)
}

// Pending holds the reasons that mean only that there is no outcome yet.
const Pending rules.Reasons = 1<<rules.AwaitingOutcome | 1<<rules.OutcomeOverdue

// A Stand is the time during which a forecast was its forecaster's current one. It has
// several rows if several forecasts were issued at the same moment.
type Stand struct {
	Rows     []int32
	From, To int64
}

// Stands yields the stands of a series that last for some time in a window. The
// series is one forecaster's rows on a question, abstentions too, in order of issue.
func (s *Set) Stands(series []int32, w Window) iter.Seq[Stand] {
	abstains := func(i int32) bool { return s.Rows[i].Reasons.Has(rules.Abstained) }
	return func(yield func(Stand) bool) {
		for rest := series; len(rest) > 0; {
			issued := s.Rows[rest[0]].Issued
			n := 1
			for n < len(rest) && s.Rows[rest[n]].Issued == issued {
				n++
			}
			stand := Stand{Rows: rest[:n], From: max(Start(issued), w.Opens)}
			rest = rest[n:]
			if slices.ContainsFunc(stand.Rows, abstains) {
				stand.Rows = slices.DeleteFunc(slices.Clone(stand.Rows), abstains)
			}
			stand.To = min(s.expiry(stand.Rows), w.Closes)
			if len(rest) > 0 {
				stand.To = min(stand.To, Start(s.Rows[rest[0]].Issued))
			}
			stood := !issued.IsZero() && len(stand.Rows) > 0 && stand.From < stand.To
			if stood && !yield(stand) {
				return
			}
		}
	}
}

func (s *Set) expiry(rows []int32) int64 {
	earliest := int64(math.MaxInt64)
	for _, i := range rows {
		if f := s.Extra(&s.Rows[i]); f != nil && !f.ExpiresAt.IsZero() {
			earliest = min(earliest, End(f.ExpiresAt))
		}
	}
	return earliest
}
