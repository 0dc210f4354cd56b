package table

import (
	"iter"
	"math"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// An Estimate is a mean with its standard errors by cluster. They mean nothing
// if there are fewer than two clusters, or a value is infinite.
type Estimate struct {
	N        int
	Infinite int     // how many values are not finite
	Mean     float64 // NaN if there are no values
	Largest  float64 // the greatest magnitude of a value

	Clusters  int
	Effective float64 // as many equal clusters would be worth as much
	Jackknife float64
	CR1       float64
}

// ByCluster yields each cluster's part of points that are in a table's order.
func ByCluster(clusters rowset.Clusters, points []Point) iter.Seq[[]Point] {
	return Runs(points, func(a, b Point) bool { return clusters[a.Question] == clusters[b.Question] })
}

// EstimateOf takes points that are in a table's order.
func EstimateOf(clusters rowset.Clusters, points []Point) Estimate {
	e := Estimate{N: len(points), Mean: exact.Mean(points, ValueOf)}
	n := float64(e.N)
	var squares, leftOutSquares, sizeSquares float64
	for cluster := range ByCluster(clusters, points) {
		residual := 0.0
		for _, p := range cluster {
			residual += p.Value - e.Mean
			e.Largest = max(e.Largest, math.Abs(p.Value))
			Count(&e.Infinite, math.IsInf(p.Value, 0) || math.IsNaN(p.Value))
		}
		size := float64(len(cluster))
		shift := residual / (n - size) // The mean moves so far without this cluster.
		squares += residual * residual
		leftOutSquares += shift * shift
		sizeSquares += size * size
		e.Clusters++
	}
	g := float64(e.Clusters)
	e.Effective = n * n / sizeSquares
	e.Jackknife = math.Sqrt((g - 1) / g * leftOutSquares)
	e.CR1 = math.Sqrt(g/(g-1)*squares) / n
	return e
}
