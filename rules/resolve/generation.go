package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Generation is a release whose question is in a log, with the attempts to resolve it.
type Generation struct {
	Release  Release
	Question record.ID // the record that forecasts name
	Recorded time.Time
	Attempts []Attempt // oldest first
	// Settled holds the attempts whose outcomes count, oldest first. The last one stands.
	Settled []Attempt

	lastNumber int // the highest number that an attempt's key has
}

// Official returns the attempt whose outcome stands, if there is one. It is the
// last of Settled, so a revision takes the place of the first answer.
func (g *Generation) Official() (Attempt, bool) {
	if len(g.Settled) == 0 {
		return Attempt{}, false
	}
	return g.Settled[len(g.Settled)-1], true
}

// Due reports whether the question wants an answer from its source at the given
// time: from its resolution date until it has one, and while it follows revisions.
func (g *Generation) Due(at time.Time) bool {
	r := g.Release
	official, settled := g.Official()
	switch {
	case !settled:
		return !at.Before(r.on(r.Template.Resolution))
	case official.Status == Retired || !r.Template.followsRevisions():
		return false
	case !r.parser().looksBack:
		return at.Before(r.on(r.Template.Revisions.plus(1)))
	}
	// The last day of revisions has ended in every time zone a day after it has in UTC.
	ended := r.on(r.Template.Revisions.plus(2))
	lookedBack := slices.ContainsFunc(g.Attempts, func(a Attempt) bool { return a.Status.givesOutcome() && !a.At.Before(ended) })
	return !lookedBack && at.Before(ended.Add(aYear))
}

// Attempt is [Release.Attempt], but it retires a question that its source can
// never answer: one whose date has left the source's range, or whose series or
// value the source has long said that it lacks. A file retires nothing, since a
// fuller one may follow.
func (g *Generation) Attempt(responses ...Response) Attempt {
	a, o := g.Release.attempt(responses)
	if o == nil || !o.lasting || a.ByHand || len(g.Settled) > 0 {
		return a
	}
	if o.patience == atOnce {
		a.Status = Retired
		return a
	}
	first := slices.IndexFunc(g.Attempts, func(earlier Attempt) bool { return !earlier.ByHand && earlier.Detail == a.Detail })
	if first >= 0 && a.At.Sub(g.Attempts[first].At) >= o.patience {
		a.Status = Retired
		a.Detail += "; the source first said so on " + g.Attempts[first].At.Format(time.DateOnly)
	}
	return a
}

// givesOutcome reports whether an attempt gives the first outcome, or a revised figure that counts.
func (g *Generation) givesOutcome(a *Attempt) bool {
	last, settled := g.Official()
	if !settled {
		return a.Status.givesOutcome()
	}
	revised := differ(a.Value, last.Value) || differ(a.Baseline, last.Baseline)
	return a.Status == Resolved && revised && g.Due(a.At) && a.At.After(last.At)
}

func differ(a, b string) bool {
	x, okX := decimal(a)
	y, okY := decimal(b)
	return !okX || !okY || x.Cmp(y) != 0
}

// File returns the records that log an attempt, to follow its evidence: the
// outcome if it brings one, then the attempt itself. It sets a.Outcome. If the
// question's outcome slot is taken, give the newest record of that chain as
// taken: the outcome then comes as a correction.
//
// Attempts are numbered, so of two made from one state of the log the second is a conflict.
func (g *Generation) File(a *Attempt, taken record.ID) ([]record.Record, error) {
	var records []record.Record
	references := []record.ID{g.Question}
	for _, e := range a.Exchanges {
		if !e.Evidence.IsZero() {
			references = append(references, e.Evidence)
		}
	}
	if g.givesOutcome(a) {
		var outcome record.Record = a.outcome(g.Question)
		if !taken.IsZero() {
			outcome = record.Correct(taken, outcome, g.reason(a))
		}
		a.Outcome = outcome.ID()
		records = append(records, outcome)
		references = append(references, a.Outcome)
	}
	body, err := record.NewBody(a)
	key := fmt.Sprintf("%s#%d", g.Release.Key(), g.lastNumber+1)
	return append(records, record.Document{Type: attemptType, Key: key, References: references, Body: body}), err
}

func (g *Generation) reason(a *Attempt) string {
	last, settled := g.Official()
	if !settled {
		return fmt.Sprintf("the outcome from %s replaces one made by hand", a.Source)
	}
	if last.Answer != nil && differ(a.Baseline, last.Baseline) {
		return fmt.Sprintf("%s revised its figures from %s and %s to %s and %s", a.Source, last.Baseline, last.Value, a.Baseline, a.Value)
	}
	return fmt.Sprintf("%s revised its figure from %s to %s", a.Source, cmp.Or(last.Value, "none"), a.Value)
}
