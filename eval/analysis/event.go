package analysis

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

const binCount = 10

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

func edge(k int) float64 { return float64(k) / binCount }

// binOf compares with k/10, where multiplying by ten would round, to keep 0.3
// and its neighbours on the sides that people expect.
func binOf(p float64) int32 {
	k := 0
	for k < binCount-1 && p >= edge(k+1) {
		k++
	}
	return int32(k)
}

// eventsOf returns a group's picked probabilities, in the order of its points.
func eventsOf(t *table.Table, g *table.Group, w *warnings) []event {
	events := make([]event, 0, len(g.Points))
	pooled := false
	var q ledger.Question
	for _, p := range g.Points {
		t.Ledger.Read(p.Question, &q)
		add := func(probability, below float64, happened bool) {
			events = append(events, event{p: probability, y: indicator(happened), below: below, question: p.Question, bin: binOf(probability)})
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
func effectiveCounts(events []event, clusters rowset.Clusters) (effective [binCount]float64) {
	var sums, squares [binCount]float64
	for cluster := range table.Runs(events, func(a, b event) bool { return clusters[a.question] == clusters[b.question] }) {
		var counts [binCount]float64
		for _, e := range cluster {
			counts[e.bin]++
		}
		for k, count := range counts {
			sums[k] += count
			squares[k] += count * count
		}
	}
	for k := range effective {
		effective[k] = sums[k] * sums[k] / squares[k]
	}
	return effective
}

func sortIntoBins(events []event) (bins [binCount][]event) {
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.p, b.p), cmp.Compare(a.y, b.y)) })
	for own := range table.Runs(events, func(a, b event) bool { return a.bin == b.bin }) {
		bins[own[0].bin] = own
	}
	return bins
}

// floorDraws returns how often to simulate n events. The floor falls as n
// grows, and so does the number of draws.
func floorDraws(n int) int { return min(max(1_000_000/n, 50), 1000) }

// noiseFloor returns the mean ECE of outcomes drawn from the probabilities
// themselves. One draw decides all the events of a question, as one outcome did.
func noiseFloor(events []event, seed uint32) float64 {
	if len(events) == 0 {
		return math.NaN()
	}
	draws := floorDraws(len(events))
	random := rand.NewPCG(uint64(seed), 1)
	gaps := 0.0
	for range draws {
		var surplus [binCount]float64
		var draw float64
		for i := range events {
			e := &events[i]
			if i == 0 || e.question != events[i-1].question {
				draw = float64(random.Uint64()>>11) / (1 << 53)
			}
			surplus[e.bin] += indicator(e.below <= draw && draw < e.below+e.p) - e.p
		}
		for _, gap := range surplus {
			gaps += math.Abs(gap)
		}
	}
	return gaps / float64(draws) / float64(len(events))
}
