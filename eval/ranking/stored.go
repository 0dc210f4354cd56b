package ranking

import "time"

// These types are the stored form of each method's figures. None may change once it is released.

type storedV1 struct {
	Historical bool                     `json:"historical"`
	Counts     storedCounts             `json:"counts"`
	Cohorts    map[string]storedColumns `json:"cohorts"`
	Changes    []storedChange           `json:"changes"`
}

type storedV2 struct {
	Historical bool `json:"historical"`
	Counts     struct {
		storedCounts
		ByHand int `json:"by_hand,omitzero"`
	} `json:"counts"`
	Cohorts map[string]struct {
		storedColumns
		Families map[string]string `json:"families,omitempty"`
	} `json:"cohorts"`
	Changes []storedChange `json:"changes"`
}

type storedCounts struct {
	Questions      int `json:"questions"`
	ThinQuestions  int `json:"thin_questions"`
	OtherQuestions int `json:"other_questions"`
	LateForecasts  int `json:"late_forecasts"`
	Overrides      int `json:"overrides"`
}

// storedColumns hold a cohort's standings without repeating their keys. Each column
// ends where its values do: the ranked come first, and the certified first of all.
type storedColumns struct {
	Entity     []string  `json:"entity"`
	Resolved   []int     `json:"resolved"`
	MeanBrier  []float64 `json:"mean_brier"` // 0 where nothing is resolved
	Rank       []int     `json:"rank,omitempty"`
	Percentile []float64 `json:"percentile,omitempty"`
	Tier       []Tier    `json:"tier,omitempty"`
}

type storedChange struct {
	Type   string    `json:"entity_type"`
	ID     string    `json:"entity_id"`
	At     time.Time `json:"at"`
	Event  string    `json:"event"`
	From   string    `json:"from,omitempty"`
	To     string    `json:"to,omitempty"`
	Reason string    `json:"reason"`
}
