package rules

import (
	"slices"
	"sort"

	"github.com/scorebook/scorebook/store/record"
)

func ofDraws(of func(sorted []float64, y float64) float64) lossFunc {
	return func(o record.Output, a record.Answer) float64 {
		sorted := slices.Clone(o.(record.Draws))
		slices.Sort(sorted)
		return of(sorted, observed(a))
	}
}

func median(sorted []float64) float64 {
	n := len(sorted)
	return sorted[(n-1)/2]/2 + sorted[n/2]/2
}

func countAtMost(sorted []float64, y float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > y })
}

// crps takes the form that needs one pass, and whose terms are never negative.
func crps(sorted []float64, y float64) float64 {
	n, sum := float64(len(sorted)), 0.0
	for i, x := range sorted {
		sum += float64((x - y) * (float64(n*indicator(y < x)) - float64(i) - 0.5))
	}
	return 2 * sum / (n * n)
}

// crpsBeyond returns the part of the score that is not dispersion.
func crpsBeyond(sorted []float64, y float64) float64 {
	return crps(sorted, y) - crps(sorted, median(sorted))
}

func drawBias(sorted []float64, y float64) float64 {
	below, _ := slices.BinarySearch(sorted, y)
	return 1 - float64(countAtMost(sorted, y)+below)/float64(len(sorted))
}

func drawMeanError(sorted []float64, y float64) float64 {
	sum := 0.0
	for _, x := range sorted {
		sum += x
	}
	return square(sum/float64(len(sorted)) - y)
}
