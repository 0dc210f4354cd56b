package analysis

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A PITBin is a bar of the histogram of where observations fell in their
// forecasts. Every density of a calibrated forecaster is near 1.
type PITBin struct {
	Low     float64     `json:"low"`
	High    float64     `json:"high"`
	Density eval.Figure `json:"density"`
}

// calibrateNumbers returns the calibration of quantiles, draws or central intervals.
func (s CalibrationSpec) calibrateNumbers(t *table.Table, g *table.Group) Calibration {
	c := Calibration{Group: describeGroup(t, g), Bins: []Bin{}}
	w := pickWarnings(t, g)
	covered := coverage{wantsQuantiles: true}
	edges := evenEdges(s.Bins.count())
	ofDraws := make([]stat.Total, len(edges)-1)
	eachPicked(t, g, func(q *ledger.Question, output record.Output, weight float64) {
		covered.add(output, q.Outcome.Answer, weight)
		if draws, areDraws := output.(record.Draws); areDraws {
			y, _ := q.Outcome.Answer.(record.Number)
			addPIT(ofDraws, edges, draws, float64(y), weight)
		}
	})
	c.IntervalCoverage = covered.intervals.figures(100)
	c.QuantileCoverage = covered.quantiles.figures(1)
	switch {
	case c.N == 0:
		w.add(NoRows, "no forecast is scored, so there are no figures")
	case ofDraws[0].Weight > 0:
		for k, share := range ofDraws {
			c.PIT = append(c.PIT, PITBin{edges[k], edges[k+1], ratio(share.Mean(), edges[k+1]-edges[k])})
		}
	default:
		c.PIT = covered.quantiles.histogram()
	}
	c.Warnings = w
	return c
}

// addPIT spreads one forecast evenly from the share of its draws below y to the share at most y.
func addPIT(bins []stat.Total, edges []float64, draws record.Draws, y, weight float64) {
	var low, high float64
	for _, x := range draws {
		low += stat.Indicator(x < y)
		high += stat.Indicator(x <= y)
	}
	low /= float64(len(draws))
	high /= float64(len(draws))
	for k := range bins {
		share := stat.Indicator(int(binOf(edges, low)) == k)
		if high > low {
			share = max(min(high, edges[k+1])-max(low, edges[k]), 0) / (high - low)
		}
		bins[k].Add(share, weight)
	}
}

// histogram has a bin between each two neighbours of the levels that every forecast gives.
func (b *byLevel) histogram() (bins []PITBin) {
	if b.levels == nil {
		return nil
	}
	all := slices.MaxFunc(b.means, func(x, y stat.Total) int { return cmp.Compare(x.Weight, y.Weight) }).Weight
	var low, below float64
	add := func(level, covered float64) {
		bins = append(bins, PITBin{low, level, ratio(covered-below, level-low)})
		low, below = level, covered
	}
	for i, level := range b.levels {
		if 0 < level && level < billion && b.means[i].Weight == all {
			add(float64(level)/billion, b.means[i].Mean())
		}
	}
	add(1, 1)
	return bins
}
