package stat

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	gonum "gonum.org/v1/gonum/stat"

	"github.com/scorebook/scorebook/eval/internal/parallel"
)

// A Total is the weighted sum of some values, and the sum of their weights.
type Total struct{ Sum, Weight float64 }

// Add adds one value.
func (t *Total) Add(value, weight float64) {
	t.Sum += value * weight
	t.Weight += weight
}

// Mean returns the weighted mean, or NaN if there is no weight.
func (t Total) Mean() float64 { return t.Sum / t.Weight }

// maxBundles bounds what a resample draws from. A draw from many more would miss
// the processor's cache, and each resample would take as many draws as there are clusters.
const maxBundles = 10_000

// Bundle deals the clusters at random into [maxBundles] sums, if there are more. The
// sums are as independent as the clusters, and give the mean's spread to about one part in 140.
func Bundle(clusters []Total, seed uint32) []Total {
	if len(clusters) <= maxBundles {
		return clusters
	}
	slices.SortFunc(clusters, compareTotals)
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	bundles := make([]Total, maxBundles)
	for i, drawn := range random.Perm(len(clusters)) {
		bundles[i%maxBundles].Sum += clusters[drawn].Sum
		bundles[i%maxBundles].Weight += clusters[drawn].Weight
	}
	return bundles
}

func compareTotals(a, b Total) int {
	return cmp.Or(cmp.Compare(a.Sum, b.Sum), cmp.Compare(a.Weight, b.Weight))
}

// Bootstrap resamples whole clusters, and returns the interval that leaves a tail of
// the means on each side. Each resample has its own generator, so the number of cores does
// not matter, and the clusters are sorted, so their order does not.
func Bootstrap(ctx context.Context, clusters []Total, tail float64, resamples int, seed uint32) (low, high float64, err error) {
	slices.SortFunc(clusters, compareTotals)
	master := rand.NewPCG(uint64(seed), 0)
	generators := make([]rand.PCG, resamples)
	for i := range generators {
		generators[i].Seed(master.Uint64(), master.Uint64())
	}
	means := make([]float64, resamples)
	const perTurn = 50
	err = parallel.Each(ctx, (resamples+perTurn-1)/perTurn, func(turn int) {
		for i := turn * perTurn; i < min((turn+1)*perTurn, resamples); i++ {
			means[i] = resample(clusters, generators[i])
		}
	})
	if err != nil {
		return 0, 0, err
	}
	slices.Sort(means)
	return gonum.Quantile(tail, gonum.LinInterp, means, nil), gonum.Quantile(1-tail, gonum.LinInterp, means, nil), nil
}

// resample draws two clusters from each random word. Scaling 32 bits favours
// some clusters by one part in 2³²/g, far below the noise of resampling.
func resample(clusters []Total, random rand.PCG) float64 {
	g := uint64(len(clusters))
	var sum, n float64
	for range g / 2 {
		word := random.Uint64()
		a, b := clusters[word>>32*g>>32], clusters[word&(1<<32-1)*g>>32]
		sum += a.Sum + b.Sum
		n += a.Weight + b.Weight
	}
	if g%2 == 1 {
		last := clusters[random.Uint64()>>32*g>>32]
		sum += last.Sum
		n += last.Weight
	}
	return sum / n
}
