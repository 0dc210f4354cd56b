package ranking

import (
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
)

// An Event is a sort of change of certification.
type Event string

// The events.
const (
	Awarded  Event = "awarded"
	Promoted Event = "promoted"
	Demoted  Event = "demoted"
	Revoked  Event = "revoked"
)

// A Reason says why a certification changed.
type Reason string

// The reasons.
const (
	PercentileReached Reason = "percentile_reached"
	PercentileFell    Reason = "percentile_fell"
	BelowMinimum      Reason = "below_minimum"     // its window no longer holds enough resolved predictions
	ThresholdChanged  Reason = "threshold_changed" // the earlier thresholds would have left it as it was
)

// A Change is an award, a change of tier or a revocation.
type Change struct {
	Entity
	At     time.Time `json:"at"` // when the snapshot's day ended
	Event  Event     `json:"event"`
	From   Tier      `json:"from,omitempty"`
	To     Tier      `json:"to,omitempty"`
	Reason Reason    `json:"reason"`
	// Skill is the entity's on that day. A tier says only that others were worse.
	Skill eval.Figure `json:"skill"`
}

func (t Tier) level() int { return slices.Index([]Tier{Certified, Advanced, Elite}, t) }

// certify returns the changes from one snapshot, which may be nil, to the next.
func certify(previous, next *Snapshot) []Change {
	if previous == nil {
		previous = &Snapshot{Spec: next.Spec}
	}
	held := map[Entity]Tier{}
	for _, s := range previous.Standings {
		if s.Tier != "" {
			held[s.Entity] = s.Tier
		}
	}
	changes := []Change{}
	note := func(s Standing) {
		from := held[s.Entity]
		delete(held, s.Entity)
		if from == s.Tier {
			return
		}
		c := Change{Entity: s.Entity, At: endOf(next.Date), From: from, To: s.Tier, Skill: s.Skill}
		switch {
		case from == "":
			c.Event, c.Reason = Awarded, PercentileReached
		case s.Tier == "":
			c.Event, c.Reason = Revoked, PercentileFell
		case s.Tier.level() > from.level():
			c.Event, c.Reason = Promoted, PercentileReached
		default:
			c.Event, c.Reason = Demoted, PercentileFell
		}
		if s.Rank == 0 {
			c.Reason = BelowMinimum
		} else if previous.Spec.tier(s.Percentile.Value) == from {
			c.Reason = ThresholdChanged
		}
		changes = append(changes, c)
	}
	for _, s := range next.Standings {
		note(s)
	}
	for _, s := range previous.Standings { // whoever still holds a tier here is no longer listed
		note(Standing{Entity: s.Entity})
	}
	return changes
}
