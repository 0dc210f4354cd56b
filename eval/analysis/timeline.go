package analysis

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A Timeline is one group's mean loss as its questions resolved. Its N leaves
// out losses that have neither a known-at nor an issue time.
type Timeline struct {
	Group
	Steps []Step `json:"steps"` // at most 101
}

// A Step is the mean of the N losses known by a time.
type Step struct {
	At   time.Time   `json:"at"`
	N    int         `json:"n"`
	Mean eval.Figure `json:"mean"`
}

// Timelines returns each group's timeline, in order of name. A loss is dated by
// its outcome's known-at, or else by its issue time.
func Timelines(ctx context.Context, report *eval.Report, grouping Grouping) ([]Timeline, error) {
	t, err := newAnalyser(report).tabulate(ctx, grouping)
	if err != nil {
		return nil, err
	}
	timelines := make([]Timeline, len(t.Groups))
	return timelines, table.Each(ctx, len(t.Groups), func(i int) { timelines[i] = timelineOf(t, t.Groups[i], grouping.Pick) })
}

func timelineOf(t *table.Table, g *table.Group, pick Pick) Timeline {
	const maxSteps = 100
	type datedLoss struct {
		table.Point
		at record.Time
	}
	var dated []datedLoss
	for _, p := range g.Points {
		if at := cmp.Or(t.Ledger.KnownAt(p.Question), t.Rows[p.Row].Issued); !at.IsZero() {
			dated = append(dated, datedLoss{p, at})
		}
	}
	slices.SortFunc(dated, func(a, b datedLoss) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.Row, b.Row)) })
	line := Timeline{Group: describeGroup(t, g, pick)}
	line.N = len(dated)
	weights := t.WeightsOf(len(dated), func(i int) int32 { return dated[i].Question })
	var losses total
	n, shown := 0, 0
	for together := range table.Runs(dated, func(a, b datedLoss) bool { return a.at == b.at }) {
		for _, p := range together {
			losses.add(p.Value, weights.At(n))
			n++
		}
		if (n-shown)*maxSteps >= line.N || n == line.N {
			line.Steps = append(line.Steps, Step{At: together[0].at.Earliest(), N: n, Mean: losses.mean()})
			shown = n
		}
	}
	return line
}
