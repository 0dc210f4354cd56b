package analysis

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A total is the sum and the number of one cluster's values.
type total struct{ sum, n float64 }

// bootstrap returns the percentile interval of the mean when whole clusters are
// resampled. Each resample has its own generator, so the number of cores does
// not matter, and the clusters are sorted, so their order does not.
func bootstrap(ctx context.Context, clusters []total, resamples int, seed uint32) (Interval, error) {
	slices.SortFunc(clusters, func(a, b total) int { return cmp.Or(cmp.Compare(a.sum, b.sum), cmp.Compare(a.n, b.n)) })
	master, generators := rand.NewPCG(uint64(seed), 0), make([]rand.PCG, resamples)
	for i := range generators {
		generators[i].Seed(master.Uint64(), master.Uint64())
	}
	means := make([]float64, resamples)
	if err := parallel(ctx, resamples, func(i int) { means[i] = resample(clusters, generators[i]) }); err != nil {
		return Interval{}, err
	}
	slices.Sort(means)
	return interval(stat.Quantile(alpha/2, stat.LinInterp, means, nil), stat.Quantile(1-alpha/2, stat.LinInterp, means, nil)), nil
}

// resample draws two clusters from each random word. Scaling 32 bits favours
// some clusters by one part in 2³²/g, far below the noise of resampling.
func resample(clusters []total, random rand.PCG) float64 {
	g := uint64(len(clusters))
	var sum, n float64
	for range g / 2 {
		word := random.Uint64()
		a, b := clusters[word>>32*g>>32], clusters[word&(1<<32-1)*g>>32]
		sum, n = sum+(a.sum+b.sum), n+(a.n+b.n)
	}
	if g%2 == 1 {
		last := clusters[random.Uint64()>>32*g>>32]
		sum, n = sum+last.sum, n+last.n
	}
	return sum / n
}
