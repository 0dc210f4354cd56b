package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A Step is the mean of the N losses known by a time.
type Step struct {
	At   time.Time   `json:"at"`
	N    int         `json:"n"`
	Mean eval.Figure `json:"mean"`
}

// Timeline returns the group's mean loss as its questions resolved, in at most 101 steps.
// A loss is dated by its outcome's known-at, or else by its issue time, or else left out.
func (p Picked) Timeline() (steps []Step) {
	t, g := p.table, p.group
	const maxSteps = 100
	type datedLoss struct {
		table.Point
		at record.Time
	}
	var dated []datedLoss
	for _, point := range g.Points {
		if at := cmp.Or(t.Ledger.KnownAt(point.Question), t.Rows[point.Row].Issued); !at.IsZero() {
			dated = append(dated, datedLoss{point, at})
		}
	}
	slices.SortFunc(dated, func(a, b datedLoss) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.Row, b.Row)) })
	weights := t.WeightsOf(len(dated), func(i int) int32 { return dated[i].Question })
	var losses stat.Total
	n, shown := 0, 0
	for together := range table.Runs(dated, func(a, b datedLoss) bool { return a.at == b.at }) {
		for _, point := range together {
			losses.Add(point.Value, weights.At(n))
			n++
		}
		if (n-shown)*maxSteps >= len(dated) || n == len(dated) {
			steps = append(steps, Step{At: together[0].at.Earliest(), N: n, Mean: eval.FigureOf(losses.Mean())})
			shown = n
		}
	}
	return steps
}
