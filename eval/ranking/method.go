package ranking

import (
	"github.com/scorebook/scorebook/rules"
)

// The methods of saved snapshots. A log may hold snapshots of both.
const (
	// MethodV1 is that of the first release. Its snapshots still reproduce.
	MethodV1 = "ranking-v1"
	// MethodV2 is what [CatchUp] uses. It picks among an entity's forecasts as an analysis does.
	MethodV2 = "ranking-v2"
)

// A method is one version of the ranking.
type method struct {
	descriptor rules.Descriptor
	// isV1 marks the first version. It does not average samples, it tells late corrections
	// as the first release did, and it stores neither families nor the count of outcomes from files.
	isV1 bool
}

const formula = "skill = 1 - mean(binary-brier-v1 over the window) / 0.25; percentile = 100 * entities with lower skill / ranked entities"

var methods = map[string]*method{
	MethodV1: {descriptor: rules.Descriptor{Name: MethodV1, Formula: formula}, isV1: true},
	MethodV2: {descriptor: rules.Descriptor{Name: MethodV2, Formula: formula + "; the latest pick"}},
}

var newest = methods[MethodV2]
