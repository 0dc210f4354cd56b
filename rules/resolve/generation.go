package resolve

import (
	"cmp"
	"fmt"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Generation is a release that a log holds, with what has become of it.
type Generation struct {
	Release  Release
	Question record.ID // the record that forecasts name
	Recorded time.Time
	Attempts []Attempt // oldest first
	// Settled holds the attempts whose outcomes count, oldest first. The last one stands.
	Settled []Attempt

	numbered int // the highest number that an attempt's key has
}

// Due reports whether the question wants an answer from its source at the given
// time: from its resolution date until it has one, and while it follows revisions.
func (g *Generation) Due(at time.Time) bool {
	r := g.Release
	if len(g.Settled) == 0 {
		return !at.Before(r.on(r.Template.Resolution))
	}
	return r.Template.Revisions != Offset{} && at.Before(r.on(r.Template.Revisions.plus(1)))
}

// settles reports whether an attempt gives the first outcome, or a revised figure that counts.
func (g *Generation) settles(a *Attempt) bool {
	if len(g.Settled) == 0 {
		return a.Status == Resolved || a.Status == NoObservation
	}
	last := g.Settled[len(g.Settled)-1]
	return a.Status == Resolved && g.Due(a.At) && a.At.After(last.At) && (differ(a.Value, last.Value) || differ(a.Baseline, last.Baseline))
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
	if g.settles(a) {
		var outcome record.Record = a.outcome(g.Question)
		if !taken.IsZero() {
			outcome = record.Correct(taken, outcome, g.reason(a))
		}
		a.Outcome = outcome.ID()
		records, references = append(records, outcome), append(references, a.Outcome)
	}
	body, err := record.NewBody(a)
	key := fmt.Sprintf("%s#%d", g.Release.Key(), g.numbered+1)
	return append(records, record.Document{Type: attemptType, Key: key, References: references, Body: body}), err
}

func (g *Generation) reason(a *Attempt) string {
	if len(g.Settled) == 0 {
		return fmt.Sprintf("the outcome from %s replaces one made by hand", a.Source)
	}
	last := g.Settled[len(g.Settled)-1]
	if last.Answer != nil && differ(a.Baseline, last.Baseline) {
		return fmt.Sprintf("%s revised its figures from %s and %s to %s and %s", a.Source, last.Baseline, last.Value, a.Baseline, a.Value)
	}
	return fmt.Sprintf("%s revised its figure from %s to %s", a.Source, cmp.Or(last.Value, "none"), a.Value)
}
