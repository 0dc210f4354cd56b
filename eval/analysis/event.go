package analysis

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// eventsOf returns a group's picked probabilities, in the order of its points.
func eventsOf(t *table.Table, g *table.Group, w *warnings) []stat.Event {
	events := make([]stat.Event, 0, len(g.Points))
	pooled := false
	var q ledger.Question
	for _, p := range g.Points {
		t.Read(p.Question, &q)
		add := func(probability, below float64, happened bool) {
			events = append(events, stat.Event{P: probability, Y: stat.Indicator(happened), Below: below, Question: p.Question})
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
func effectiveCounts(events []stat.Event, clusters rowset.Clusters, bins int) []float64 {
	sums, squares, counts := make([]float64, bins), make([]float64, bins), make([]float64, bins)
	for cluster := range table.Runs(events, func(a, b stat.Event) bool { return clusters[a.Question] == clusters[b.Question] }) {
		for _, e := range cluster {
			counts[e.Bin]++
		}
		for _, e := range cluster {
			sums[e.Bin] += counts[e.Bin]
			squares[e.Bin] += counts[e.Bin] * counts[e.Bin]
			counts[e.Bin] = 0
		}
	}
	effective := make([]float64, bins)
	for k := range effective {
		effective[k] = sums[k] * sums[k] / squares[k]
	}
	return effective
}

func sortIntoBins(events []stat.Event, count int) [][]stat.Event {
	bins := make([][]stat.Event, count)
	slices.SortFunc(events, func(a, b stat.Event) int { return cmp.Or(cmp.Compare(a.P, b.P), cmp.Compare(a.Y, b.Y)) })
	for own := range table.Runs(events, func(a, b stat.Event) bool { return a.Bin == b.Bin }) {
		bins[own[0].Bin] = own
	}
	return bins
}

// gapsAcrossClusters returns, for each bin, the interval of its frequency less its
// mean probability. It is withheld unless another dependence than the clusters decides it.
func (a *analyser) gapsAcrossClusters(events []stat.Event, bins int) []Interval {
	intervals := make([]Interval, bins)
	if d := a.design(); d.Date == nil && d.Others == nil {
		return intervals
	}
	gaps := make([][]table.Point, bins)
	for _, e := range events {
		gaps[e.Bin] = append(gaps[e.Bin], table.Point{Question: e.Question, Value: e.Y - e.P})
	}
	for k, own := range gaps {
		e := a.estimateWeighted(own, nil, new(warnings))
		// A bin has only scattered dates. A few of them show no persistence, and would make its interval the whole range.
		isScattered := e.widest.Dependence == ByPeriods && stat.Freedom(e.widest.Effective) < 2
		if e.widest.Dependence != ByClusters && !isScattered {
			intervals[k] = e.interval()
		}
	}
	return intervals
}
