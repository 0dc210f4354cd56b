package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Side is one party to a comparison: what it tried, and at what price. Its N
// counts the losses that could have been paired.
type Side struct {
	Group
	Mean      eval.Figure `json:"mean"`      // on the pairs alone
	Unmatched int         `json:"unmatched"` // losses that the other side has no match for

	Attempted int         `json:"attempted"`
	Issued    int         `json:"issued"`
	Coverage  eval.Figure `json:"coverage"` // issued / attempted
	Failed    int         `json:"failed"`
	Abstained int         `json:"abstained"`
	Fallbacks int         `json:"fallbacks"`
	Errors    []Failure   `json:"errors,omitempty"` // the ten commonest

	Cost          eval.Figure `json:"cost"`         // in US dollars, of the attempts whose cost is known
	CostUnknown   int         `json:"cost_unknown"` // attempts whose cost is not
	MedianLatency eval.Figure `json:"median_latency_ms"`
}

// A Failure is an error, cut to 200 characters, and how often it came.
type Failure struct {
	Error string `json:"error"`
	N     int    `json:"n"`
}

// effort gathers what a side's rows say besides their losses.
type effort struct {
	Side
	cost      exact.Sum
	latencies []time.Duration
	errors    map[string]int
	forfeited map[*record.Question]bool // answered questions on which it gave no number
}

func newEffort() *effort {
	return &effort{errors: map[string]int{}, forfeited: map[*record.Question]bool{}}
}

func (e *effort) add(row *eval.Row) {
	f := &row.Forecast
	e.Attempted++
	count(&e.Abstained, row.Reasons.Has(rules.Abstained))
	count(&e.Fallbacks, f.Fallback)
	if failure, ok := f.Output.(record.Failure); ok {
		e.Failed++
		e.errors[fmt.Sprintf("%.200s", failure)]++
	}
	if silent := rules.Set(rules.Failed, rules.Abstained, rules.NoProbability); row.Reasons != 0 && row.Reasons&^silent == 0 {
		e.forfeited[row.Question] = true
	}
	if f.Cost != nil {
		e.cost.Add(*f.Cost)
	}
	if f.Latency != nil {
		e.latencies = append(e.latencies, *f.Latency)
	}
}

func (e *effort) side(g *group) Side {
	s := e.Side
	s.Group, s.Issued, s.Coverage = g.Group, g.issued, ratio(float64(g.issued), float64(e.Attempted))
	s.Cost, s.CostUnknown = eval.Figure{Value: e.cost.Total(), Defined: e.cost.Len() > 0}, e.Attempted-e.cost.Len()
	if n := len(e.latencies); n > 0 {
		slices.Sort(e.latencies)
		s.MedianLatency = eval.FigureOf((float64(e.latencies[(n-1)/2]) + float64(e.latencies[n/2])) / 2 / float64(time.Millisecond))
	}
	texts := slices.SortedFunc(maps.Keys(e.errors), func(a, b string) int { return cmp.Or(e.errors[b]-e.errors[a], cmp.Compare(a, b)) })
	for _, text := range texts[:min(len(texts), 10)] {
		s.Errors = append(s.Errors, Failure{text, e.errors[text]})
	}
	return s
}
