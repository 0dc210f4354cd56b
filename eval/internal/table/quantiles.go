package table

import (
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// drawLevels are those at which draws are read as quantiles.
var drawLevels = []float64{0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975}

// QuantilesOf returns an output's quantiles, if it has any. Those of draws are
// interpolated as R and NumPy do by default.
func QuantilesOf(output record.Output) record.Quantiles {
	draws, areDraws := output.(record.Draws)
	if !areDraws {
		quantiles, _ := output.(record.Quantiles)
		return quantiles
	}
	sorted := slices.Clone(draws)
	slices.Sort(sorted)
	q := record.Quantiles{Levels: drawLevels, Values: make([]float64, len(drawLevels))}
	for i, level := range drawLevels {
		place := float64(level * float64(len(sorted)-1))
		low := int(place)
		high := min(low+1, len(sorted)-1)
		q.Values[i] = sorted[low] + float64((place-float64(low))*(sorted[high]-sorted[low]))
	}
	return q
}
