package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/stat"
)

const (
	defaultBins = 10
	maxBins     = 1000
)

// Bins say how to divide probabilities. The zero value is ten bins of equal width.
type Bins struct {
	N int `json:"n,omitzero"`
	// EqualCount puts as nearly the same number in each bin as can be. Equal
	// probabilities stay together, so there may be fewer than N.
	EqualCount bool `json:"equal_count,omitzero"`
}

// ParseBins reads a number of bins of equal width, such as "20", or of equal count, such as "equal:20".
func ParseBins(text string) (Bins, error) {
	digits, equalCount := strings.CutPrefix(text, "equal:")
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 || n > maxBins {
		return Bins{}, fmt.Errorf("%q is not N or equal:N, with N from 1 to %d", text, maxBins)
	}
	return Bins{N: n, EqualCount: equalCount}, nil
}

// String returns what [ParseBins] reads.
func (b Bins) String() string {
	if b.EqualCount {
		return fmt.Sprint("equal:", b.count())
	}
	return strconv.Itoa(b.count())
}

func (b Bins) count() int { return cmp.Or(b.N, defaultBins) }

// edges returns where each bin begins, and then 1.
func (b Bins) edges(events []stat.Event) []float64 {
	if !b.EqualCount || len(events) == 0 {
		return evenEdges(b.count())
	}
	sorted := make([]float64, len(events))
	for i, e := range events {
		sorted[i] = e.P
	}
	slices.Sort(sorted)
	edges := []float64{0}
	for k := 1; k < b.count(); k++ {
		if edge := sorted[k*len(sorted)/b.count()]; edge > max(edges[len(edges)-1], sorted[0]) {
			edges = append(edges, edge)
		}
	}
	return append(edges, 1)
}

func evenEdges(bins int) []float64 {
	edges := make([]float64, bins+1)
	for k := range edges {
		edges[k] = float64(k) / float64(bins)
	}
	return edges
}

// binOf compares with the edges, where multiplying would round, to keep 0.3 and
// its neighbours on the sides that people expect.
func binOf(edges []float64, p float64) int32 {
	inner := edges[1 : len(edges)-1]
	return int32(sort.Search(len(inner), func(k int) bool { return p < inner[k] }))
}

// assignBins gives each event its bin, and returns their edges.
func (b Bins) assignBins(events []stat.Event) []float64 {
	edges := b.edges(events)
	for i := range events {
		events[i].Bin = binOf(edges, events[i].P)
	}
	return edges
}
