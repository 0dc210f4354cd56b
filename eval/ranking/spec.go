package ranking

import (
	"cmp"
	"errors"
	"fmt"
)

// ErrSpec means that a [Spec] makes no sense. The message says why.
var ErrSpec = errors.New("invalid ranking spec")

// A Spec says how to rank. A field left zero keeps the value that it has in the
// snapshot before, or else its default.
type Spec struct {
	// Window is how many of an entity's last resolved questions count. The default is 100.
	Window int `json:"window,omitzero"`
	// WindowDays replaces Window. It counts the questions that were answered in the last so many days.
	WindowDays int `json:"window_days,omitzero"`

	// The resolved predictions that an entity needs in its window. The defaults are 25 and 50.
	// One of unknown type needs as many as an agent.
	MinHuman int `json:"min_human"`
	MinAgent int `json:"min_agent"`

	// The percentiles at which the tiers begin. The defaults are 90, 95 and 99.
	Certified float64 `json:"certified"`
	Advanced  float64 `json:"advanced"`
	Elite     float64 `json:"elite"`
}

const maxSetting = 1_000_000

// following fills in the spec for the day after previous, which may be nil.
func (s Spec) following(previous *Snapshot) (Spec, error) {
	base := Spec{Window: 100, MinHuman: 25, MinAgent: 50, Certified: 90, Advanced: 95, Elite: 99}
	if previous != nil {
		base = previous.Spec
	}
	if s.Window == 0 && s.WindowDays == 0 {
		s.Window, s.WindowDays = base.Window, base.WindowDays
	}
	s.MinHuman, s.MinAgent = cmp.Or(s.MinHuman, base.MinHuman), cmp.Or(s.MinAgent, base.MinAgent)
	s.Certified, s.Advanced, s.Elite = cmp.Or(s.Certified, base.Certified), cmp.Or(s.Advanced, base.Advanced), cmp.Or(s.Elite, base.Elite)
	switch rising := 0 < s.Certified && s.Certified <= s.Advanced && s.Advanced <= s.Elite && s.Elite < 100; {
	case min(s.Window, s.WindowDays, s.MinHuman, s.MinAgent) < 0 || max(s.Window, s.WindowDays, s.MinHuman, s.MinAgent) > maxSetting:
		return s, fmt.Errorf("%w: windows and minimums are from 1 to %d", ErrSpec, maxSetting)
	case s.Window > 0 && s.WindowDays > 0:
		return s, fmt.Errorf("%w: the window is a number of questions or of days, not both", ErrSpec)
	case s.Window > 0 && s.Window < max(s.MinHuman, s.MinAgent):
		return s, fmt.Errorf("%w: a window of %d questions is too small, since a human needs %d in it to be ranked, and an agent %d", ErrSpec, s.Window, s.MinHuman, s.MinAgent)
	case !rising:
		return s, fmt.Errorf("%w: the tiers' percentiles must rise, between 0 and 100, but are %v, %v and %v", ErrSpec, s.Certified, s.Advanced, s.Elite)
	}
	return s, nil
}

func (s Spec) minimum(t EntityType) int {
	if t == Human {
		return s.MinHuman
	}
	return s.MinAgent
}

func (s Spec) tier(percentile float64) Tier {
	switch {
	case percentile >= s.Elite:
		return Elite
	case percentile >= s.Advanced:
		return Advanced
	case percentile >= s.Certified:
		return Certified
	}
	return ""
}
