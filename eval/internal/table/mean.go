package table

import (
	"iter"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// ByCluster yields each cluster's part of points that are in a table's order.
func ByCluster(clusters rowset.Clusters, points []Point) iter.Seq[[]Point] {
	return Runs(points, func(a, b Point) bool { return clusters[a.Question] == clusters[b.Question] })
}

// WeightsOf returns the weights of points in one mean.
func WeightsOf(rows *rowset.Set, points []Point) rowset.Weights {
	return rows.WeightsOf(len(points), func(i int) int32 { return points[i].Question })
}

// Mean returns the mean of points, weighted as the set is, or NaN if there are none.
func Mean(rows *rowset.Set, points []Point) float64 {
	return WeightedMean(points, WeightsOf(rows, points))
}

// WeightedMean is [Mean] for a caller who has the weights.
func WeightedMean(points []Point, weights rowset.Weights) float64 {
	return MeanOf(points, weights, ValueOf)
}

// MeanOf is [WeightedMean] of another value at each point.
func MeanOf(points []Point, weights rowset.Weights, value func(Point) float64) float64 {
	if weights == nil {
		return exact.Mean(points, value)
	}
	var sum exact.Sum
	for i, p := range points {
		if weights[i] > 0 {
			sum.Add(float64(weights[i] * value(p)))
		}
	}
	return sum.Total() / TotalWeight(len(points), weights)
}

// TotalWeight returns the sum of the weights of n values.
func TotalWeight(n int, weights rowset.Weights) float64 {
	if weights == nil {
		return float64(n)
	}
	var sum exact.Sum
	for _, weight := range weights {
		sum.Add(weight)
	}
	return sum.Total()
}
