package ranking

import (
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// The methods of saved snapshots. One of either may follow one of the other.
const (
	// Method is that of the first release. Its snapshots still reproduce.
	Method = "ranking-v1"
	// MethodV2 is what [Advance] uses. It picks among an entity's forecasts as an analysis does.
	MethodV2 = "ranking-v2"
)

// A method is all that differs between the versions of a ranking.
type method struct {
	descriptor    rules.Descriptor
	pick          table.Pick
	firstLateness bool
	store         func(figures) (record.Body, error)
}

const formula = "skill = 1 - mean(binary-brier-v1 over the window) / 0.25; percentile = 100 * entities with lower skill / ranked entities"

var methods = map[string]*method{
	Method: {
		descriptor:    rules.Descriptor{Name: Method, Formula: formula},
		pick:          table.Pick{Kind: table.All},
		firstLateness: true,
		store:         saved.As[storedV1, figures],
	},
	MethodV2: {
		descriptor: rules.Descriptor{Name: MethodV2, Formula: formula + "; the latest pick"},
		store:      saved.As[storedV2, figures],
	},
}

var newest = methods[MethodV2]
