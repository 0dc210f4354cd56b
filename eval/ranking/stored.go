package ranking

import "time"

// The types in this file are what a saved snapshot holds. A change to one of them
// changes the IDs of new snapshots, and so needs a new method.

type storedFigures struct {
	Historical bool                        `json:"historical"`
	Counts     storedCounts                `json:"counts"`
	Cohorts    map[EntityType]storedCohort `json:"cohorts"`
	Changes    []storedChange              `json:"changes"`
}

type storedCounts struct {
	Questions      int `json:"questions"`
	ThinQuestions  int `json:"thin_questions"`
	OtherQuestions int `json:"other_questions"`
	LateForecasts  int `json:"late_forecasts"`
	Overrides      int `json:"overrides"`
	ByHand         int `json:"by_hand,omitzero"` // absent from ranking-v1
}

// A storedCohort holds standings as columns, so that their keys are not repeated. The ranked
// entities come first, and the certified first of all. The last three columns can therefore end early.
type storedCohort struct {
	Entity     []string  `json:"entity"`
	Resolved   []int     `json:"resolved"`
	MeanBrier  []float64 `json:"mean_brier"` // 0 where nothing is resolved
	Rank       []int     `json:"rank,omitempty"`
	Percentile []float64 `json:"percentile,omitempty"`
	Tier       []Tier    `json:"tier,omitempty"`

	// Families holds each entity's family, unless that is its own name. It is absent from ranking-v1.
	Families map[string]string `json:"families,omitempty"`
}

type storedChange struct {
	Type   EntityType `json:"entity_type"`
	ID     string     `json:"entity_id"`
	At     time.Time  `json:"at"`
	Event  Event      `json:"event"`
	From   Tier       `json:"from,omitempty"`
	To     Tier       `json:"to,omitempty"`
	Reason Reason     `json:"reason"`
}
