package analysis

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// totals returns each cluster's.
func (a *analyser) totals(points []table.Point) (totals []stat.Total) {
	weights := table.WeightsOf(a.rows, points)
	for cluster := range table.ByCluster(a.clusters, points) {
		var own rowset.Weights
		if weights != nil {
			own, weights = weights[:len(cluster)], weights[len(cluster):]
		}
		n := table.TotalWeight(len(cluster), own)
		totals = append(totals, stat.Total{Sum: table.WeightedMean(cluster, own) * n, Weight: n})
	}
	return totals
}

// expandedBootstrap is Hesterberg's expanded percentile interval. Resampled means
// vary less than the true one, so it takes percentiles as far out as the
// estimate's own interval would lie among them. Where that is beyond what resampling can show,
// as with few clusters or rare events, it is withheld.
func (a *analyser) expandedBootstrap(ctx context.Context, points []table.Point, e estimate, resamples int, seed uint32) (Interval, error) {
	const mostDeviations = 3
	clusters := float64(e.Clusters)
	spread := e.CR1 * math.Sqrt((clusters-1)/clusters)
	deviations := max(e.below, e.above) / spread
	if deviations > mostDeviations {
		return Interval{}, nil
	}
	low, high, err := stat.Bootstrap(ctx, stat.Bundle(a.totals(points), seed), distuv.UnitNormal.Survival(deviations), resamples, seed)
	return interval(low, high), err
}
