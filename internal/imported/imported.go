// Package imported names what an import leaves in a log for evaluations to read:
// a few tags, and the documents that say where records came from. doc/format.md
// describes them for other programs.
package imported

import (
	"github.com/scorebook/scorebook/store/record"
)

// The tags that bear on a tournament's scores.
const (
	// PeerTag is [NoPeer] on a forecast that others are not scored against.
	PeerTag = "peer"
	NoPeer  = "no"
	// CatchAllTag gives the label that stands for those which a forecast was not offered.
	CatchAllTag = "catch_all"
	// OpenBoundsTag is "lower", "upper" or "lower upper".
	OpenBoundsTag = "open_bounds"
)

// The tags of a question that say which others were set beside it, and so may move with it.
const (
	RoundTag  = "round"
	SourceTag = "source"
)

// The types of document.
const (
	FilterType     = "import-filter-v1"  // its body is a [Filter]
	SiteScoresType = "site-scores-v1"    // its body is [SiteScores]
	LogType        = "import-log-v1"     // its body is a [Log]
	SourcesType    = "import-sources-v1" // its body is [Sources]
	DatesType      = "import-dates-v1"   // its body is [Dates]
)

// A Filter is the record of the options that chose, derived or rearranged a file's rows.
type Filter struct {
	File   string   `json:"file"`
	Sheet  string   `json:"sheet,omitempty"`
	Digest string   `json:"digest"`
	Where  []string `json:"where,omitempty"`
	Derive []string `json:"derive,omitempty"`
	// Layout holds the other options, each as its name and its value, such as "melt q{quantile_level}".
	Layout  []string `json:"layout,omitempty"`
	Rows    int      `json:"rows"`
	LeftOut int      `json:"left_out"`
	Skipped string   `json:"skipped,omitempty"` // why the whole file was left out
}

// SiteScores are the scores that a tournament's own site gave on one question.
type SiteScores struct {
	Question string                        `json:"question"`
	Scores   map[string]map[string]float64 `json:"scores"` // by score, then forecaster
}

// A Log says from which checkpoint of another log records came.
type Log struct {
	File        string        `json:"file"`
	Checkpoint  record.Prefix `json:"checkpoint"`
	Corrections int           `json:"corrections"` // that the other log has
}
