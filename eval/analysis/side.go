package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

const maxErrors = 10

// A Side is one party to a comparison: what it tried, and at what price. Its N
// counts the losses that could have been paired.
type Side struct {
	Group
	Mean      eval.Figure `json:"mean"`      // on the pairs alone
	Unmatched int         `json:"unmatched"` // losses that the other side has no match for

	Attempted int `json:"attempted"`
	Issued    int `json:"issued"`
	// NotAttempted counts the cells that a study set the side, and that have no forecast.
	NotAttempted int         `json:"not_attempted"`
	Coverage     eval.Figure `json:"coverage"` // issued / (attempted + not attempted)
	Failed       int         `json:"failed"`
	Abstained    int         `json:"abstained"`
	Fallbacks    int         `json:"fallbacks"`
	Errors       []Failure   `json:"errors,omitempty"` // the ten commonest

	Cost          eval.Figure `json:"cost"`         // in US dollars, of the attempts whose cost is known
	CostUnknown   int         `json:"cost_unknown"` // attempts whose cost is not known
	MedianLatency eval.Figure `json:"median_latency_ms"`
}

// A Failure is an error, cut to 200 characters, and how often it came.
type Failure struct {
	Error string `json:"error"`
	N     int    `json:"n"`
}

// attemptStats holds what a side's rows say besides their losses.
type attemptStats struct {
	Side
	unanswered map[int32]bool // the resolved questions on which a row has no number
}

func (g *comparedGroup) countAttempts() attemptStats {
	const noNumber = 1<<rules.Failed | 1<<rules.Abstained | 1<<rules.NoProbability
	stats := attemptStats{unanswered: map[int32]bool{}}
	var extras []*record.Forecast
	for i := range g.Table.Rows {
		row := &g.Table.Rows[i]
		reasons := row.Reasons &^ g.Table.Waive
		if row.Marks.Has(rowset.NotAttempted) {
			stats.NotAttempted++
			reasons &^= rules.Waivable // It has no times to check.
		} else {
			stats.Attempted++
		}
		table.Count(&stats.Abstained, reasons.Has(rules.Abstained))
		if reasons != 0 && reasons&^noNumber == 0 {
			stats.unanswered[row.Question] = true
		}
		if f := g.Table.Extra(row); f != nil {
			extras = append(extras, f)
		}
	}
	stats.Issued = g.Group.Issued
	stats.Coverage = ratio(float64(stats.Issued), float64(stats.Attempted+stats.NotAttempted))
	stats.countPrices(extras)
	stats.countFailures(extras)
	return stats
}

func (s *Side) countPrices(forecasts []*record.Forecast) {
	var cost exact.Sum
	var latencies []time.Duration
	for _, f := range forecasts {
		if f.Cost != nil {
			cost.Add(*f.Cost)
		}
		if f.Latency != nil {
			latencies = append(latencies, *f.Latency)
		}
	}
	s.Cost = eval.Figure{Value: cost.Total(), Defined: cost.Len() > 0}
	s.CostUnknown = s.Attempted - cost.Len()
	if n := len(latencies); n > 0 {
		slices.Sort(latencies)
		median := (float64(latencies[(n-1)/2]) + float64(latencies[n/2])) / 2
		s.MedianLatency = eval.FigureOf(median / float64(time.Millisecond))
	}
}

func (s *Side) countFailures(forecasts []*record.Forecast) {
	counts := map[string]int{}
	for _, f := range forecasts {
		table.Count(&s.Fallbacks, f.Fallback)
		if failure, failed := f.Output.(record.Failure); failed {
			s.Failed++
			counts[fmt.Sprintf("%.200s", failure)]++
		}
	}
	texts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, text := range texts[:min(len(texts), maxErrors)] {
		s.Errors = append(s.Errors, Failure{text, counts[text]})
	}
}

// side describes the group, given the places of its cells that are paired.
func (g *comparedGroup) side(paired []int32) Side {
	s := g.attempts().Side
	s.Group = describeGroup(g.Table, g.Group)
	s.Forecaster, s.Tag = g.Name, g.tag
	s.N = len(g.cells)
	s.Unmatched = len(g.cells) - len(paired)
	s.Members = g.Table.Aggregates[g.Name]
	points := make([]table.Point, len(paired))
	for k, i := range paired {
		points[k] = g.cells[i].Point
	}
	s.Mean = eval.FigureOf(table.Mean(g.Table.Set, points))
	return s
}
