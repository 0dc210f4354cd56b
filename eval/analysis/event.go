package analysis

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// An event is a probability, with 1 if the thing happened and 0 if not.
type event struct {
	p, y     float64
	below    float64 // the probability of the labels before its own
	question int32
	bin      int32
}

func (e event) probability() float64 { return e.p }
func (e event) outcome() float64     { return e.y }

func indicator(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

// eventsOf returns a group's picked probabilities, in the order of its points.
func eventsOf(t *table.Table, g *table.Group, w *warnings) []event {
	events := make([]event, 0, len(g.Points))
	pooled := false
	var q ledger.Question
	for _, p := range g.Points {
		t.Ledger.Read(p.Question, &q)
		add := func(probability, below float64, happened bool) {
			events = append(events, event{p: probability, y: indicator(happened), below: below, question: p.Question})
		}
		for part := range g.Parts(p) {
			switch output := t.Output(&t.Rows[part.Row]).(type) {
			case record.Probability:
				add(float64(output), 0, q.Outcome.Answer == record.Yes)
			case record.Distribution:
				pooled = true
				winners, _ := q.Outcome.Answer.(record.Labels)
				below := 0.0
				for _, label := range q.Fields.Labels {
					add(output[label], below, slices.Contains(winners, label))
					below += output[label]
				}
			}
		}
	}
	if pooled {
		w.add(PooledLabels, "each label of a distribution counts as one event")
	}
	return events
}

// effectiveCounts returns (Σ c)² / Σ c² for each bin, where c is a cluster's count in it.
func effectiveCounts(events []event, clusters rowset.Clusters, bins int) []float64 {
	sums, squares, counts := make([]float64, bins), make([]float64, bins), make([]float64, bins)
	for cluster := range table.Runs(events, func(a, b event) bool { return clusters[a.question] == clusters[b.question] }) {
		for _, e := range cluster {
			counts[e.bin]++
		}
		for _, e := range cluster {
			sums[e.bin] += counts[e.bin]
			squares[e.bin] += counts[e.bin] * counts[e.bin]
			counts[e.bin] = 0
		}
	}
	effective := make([]float64, bins)
	for k := range effective {
		effective[k] = sums[k] * sums[k] / squares[k]
	}
	return effective
}

func sortIntoBins(events []event, count int) [][]event {
	bins := make([][]event, count)
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.p, b.p), cmp.Compare(a.y, b.y)) })
	for own := range table.Runs(events, func(a, b event) bool { return a.bin == b.bin }) {
		bins[own[0].bin] = own
	}
	return bins
}

// floorDraws returns how often to simulate n events. The floor falls as n
// grows, and so does the number of draws.
func floorDraws(n int) int { return min(max(1_000_000/n, 50), 1000) }

// An odds is an event as the range of random integers that make it happen.
type odds struct {
	from, width uint64
	bin         int32
	isFirst     bool // of its question
}

// noiseFloor returns the mean ECE of outcomes drawn from the probabilities
// themselves. One draw decides all the events of a question, as one outcome did.
// Rows counts those of all the groups, which share a bound on the work.
func noiseFloor(events []event, bins, rows int, seed uint32) float64 {
	if len(events) == 0 {
		return math.NaN()
	}
	const whole, sharing = 1 << 53, 50
	all := make([]odds, len(events))
	expected, hits := make([]float64, bins), make([]uint64, bins)
	for i, e := range events {
		all[i] = odds{from: uint64(e.below * whole), width: uint64(e.p * whole), bin: e.bin, isFirst: i == 0 || e.question != events[i-1].question}
		expected[e.bin] += e.p
	}
	draws := floorDraws(max(len(events), rows/sharing))
	random := rand.NewPCG(uint64(seed), 1)
	gaps := 0.0
	for range draws {
		clear(hits)
		var draw uint64
		for _, o := range all {
			if o.isFirst {
				draw = random.Uint64() >> 11
			}
			_, isWithin := bits.Sub64(draw-o.from, o.width, 0) // A branch here would be guessed wrong half the time.
			hits[o.bin] += isWithin
		}
		for k, n := range hits {
			gaps += math.Abs(float64(n) - expected[k])
		}
	}
	return gaps / float64(draws) / float64(len(events))
}
