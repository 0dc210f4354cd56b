// Package ranking ranks forecasters by their recent skill, day by day, and
// certifies the best.
//
// One day's ranking is a [Snapshot]. It depends on three things only: the log as it
// stood when the day ended in UTC, a [Spec], and the previous snapshot. [CatchUp] saves
// the snapshots that are due. [On] and [History] read them, and package reproduce checks them.
//
// If the log has questions that were generated from templates, only those count. A forecast
// counts if the log received it by the deadline. An outcome counts if its parser derives it
// again from the source's response. In a log with no generated questions, the times and the
// outcomes are taken on trust, and the ranking is labelled historical.
// doc/benchmark.md is the manual.
package ranking

import (
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store/record"
)

// An EntityType is a type of forecaster. The entities of one type form a cohort, which is ranked separately.
type EntityType string

// The types of entity.
const (
	Human   EntityType = "human"
	Agent   EntityType = "agent"
	Unknown EntityType = "unknown" // the forecasts do not say
)

// UnmarshalText reads a type's name, and refuses any other.
func (t *EntityType) UnmarshalText(text []byte) error {
	if !slices.Contains(cohorts, EntityType(text)) {
		return fmt.Errorf("the type of entity is human, agent or unknown, not %.40q", text)
	}
	*t = EntityType(text)
	return nil
}

// An Entity is a forecaster. One name under two types is two entities.
type Entity struct {
	Type EntityType `json:"entity_type"`
	ID   string     `json:"entity_id"`
}

// A Tier is a level of certification. The zero value is none.
type Tier string

// The tiers, from the lowest.
const (
	Certified Tier = "certified"
	Advanced  Tier = "advanced"
	Elite     Tier = "elite"
)

// A Standing is where an entity stands on one day.
type Standing struct {
	Entity
	Resolved   int         `json:"resolved"` // the questions in its window
	Lacks      int         `json:"lacks"`    // how many more it needs to be ranked
	MeanBrier  eval.Figure `json:"mean_brier"`
	Skill      eval.Figure `json:"skill"`         // 1 − MeanBrier / 0.25
	Rank       int         `json:"rank,omitzero"` // from 1, shared by equals; zero if unranked
	Percentile eval.Figure `json:"percentile"`    // the share of its cohort's ranked entities with lower skill
	Tier       Tier        `json:"tier,omitempty"`
	// Family is the one that the entity's last forecast names, and FamilySize
	// counts the entities in it. Both are zero for an entity that is alone in its own.
	Family     string `json:"family,omitempty"`
	FamilySize int    `json:"family_size,omitzero"`
}

// Counts says what a snapshot rests on, and what it left out.
type Counts struct {
	Questions int `json:"questions"` // resolved, and counted
	// ThinQuestions are resolved, but have fewer predictions than their template asks for.
	ThinQuestions int `json:"thin_questions"`
	// OtherQuestions come from no template, in a log where others do.
	OtherQuestions int `json:"other_questions"`
	// LateForecasts were recorded after the deadline, or after the answer was known.
	LateForecasts int `json:"late_forecasts"`
	// Overrides are outcomes, corrections and withdrawals on generated questions that were ignored.
	Overrides int `json:"overrides"`
	// ByHand counts the Questions whose outcome comes from a file that the operator
	// saved by hand. Nothing shows that the source really sent such a file.
	ByHand int `json:"by_hand,omitzero"`
}

// A Snapshot is one day's ranking.
type Snapshot struct {
	ID         record.ID     `json:"id,omitzero"` // zero if it is not saved
	Date       record.Time   `json:"date"`
	Prefix     record.Prefix `json:"prefix"`
	Spec       Spec          `json:"spec"` // with its defaults filled in
	Historical bool          `json:"historical"`
	Counts     Counts        `json:"counts"`
	// Standings are grouped by cohort. In each, the ranked entities come first, from the best down.
	// The unranked follow, in order of name.
	Standings []Standing `json:"standings"`
	Changes   []Change   `json:"changes"` // of certification, since the snapshot before
}

// endOf returns the first moment after a date.
func endOf(date record.Time) time.Time { return date.Earliest().AddDate(0, 0, 1) }

func dayOf(t time.Time) record.Time { return record.Day(t.UTC().Date()) }
