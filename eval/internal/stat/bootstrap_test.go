package stat_test

import (
	"slices"
	"testing"

	"github.com/scorebook/scorebook/eval/internal/stat"
)

// alternating returns clusters of one value each, which is 0 and 1 by turns.
func alternating(n int) []stat.Total {
	clusters := make([]stat.Total, n)
	for i := range clusters {
		clusters[i].Add(float64(i%2), 1)
	}
	return clusters
}

func bootstrap(t *testing.T, clusters []stat.Total, seed uint32) [2]float64 {
	t.Helper()
	low, high, err := stat.Bootstrap(t.Context(), clusters, 0.025, 2000, seed)
	if err != nil {
		t.Fatal(err)
	}
	return [2]float64{low, high}
}

// The mean of n fair coins has a standard error of 0.5/√n, and is nearly normal.
func TestTheBootstrapOfCoins(t *testing.T) {
	ends := bootstrap(t, alternating(400), 1)
	want(t, "the low end", ends[0], 0.5-1.96*0.025, 0.005)
	want(t, "the high end", ends[1], 0.5+1.96*0.025, 0.005)

	bundles := stat.Bundle(alternating(40_000), 1)
	if len(bundles) != 10_000 {
		t.Fatalf("there are %d bundles", len(bundles))
	}
	ends = bootstrap(t, bundles, 1)
	want(t, "the low end from bundles", ends[0], 0.5-1.96*0.0025, 0.0005)
	want(t, "the high end from bundles", ends[1], 0.5+1.96*0.0025, 0.0005)
}

// Each of three clusters is drawn three times over in 1 resample of 27, which is more than the tail.
func TestTheBootstrapDrawsWholeClusters(t *testing.T) {
	ends := bootstrap(t, []stat.Total{{Sum: 10, Weight: 10}, {Sum: 4, Weight: 2}, {Sum: 7, Weight: 1}}, 1)
	if ends != [2]float64{1, 7} {
		t.Errorf("the interval is %v", ends)
	}
}

func TestTheBootstrapDependsOnItsSeedAndNotOnOrder(t *testing.T) {
	var clusters []stat.Total
	for i := range 31 {
		clusters = append(clusters, stat.Total{Sum: float64(i * i), Weight: float64(1 + i%3)})
	}
	first := bootstrap(t, clusters, 7)
	slices.Reverse(clusters)
	if again := bootstrap(t, clusters, 7); again != first {
		t.Errorf("the interval is %v in one order, and %v in the other", first, again)
	}
	if bootstrap(t, clusters, 8) == first {
		t.Error("another seed gives the same interval")
	}
}

// Only three draws can give a mean of 1/3. That mean covers the resamples from 8/27 to 20/27.
func TestTheBootstrapDrawsAsManyClustersAsThereAre(t *testing.T) {
	low, high, err := stat.Bootstrap(t.Context(), alternating(3), 0.4, 2000, 1)
	if err != nil {
		t.Fatal(err)
	}
	want(t, "the 40th percentile", low, 1.0/3, 1e-12)
	want(t, "the 60th percentile", high, 1.0/3, 1e-12)
}
