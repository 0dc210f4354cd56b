package analysis

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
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
	t, err := tabulate(ctx, report, grouping)
	if err != nil {
		return nil, err
	}
	timelines := make([]Timeline, len(t.groups))
	return timelines, parallel(ctx, len(t.groups), func(i int) { timelines[i] = t.timeline(t.groups[i]) })
}

func (t *table) timeline(g *group) Timeline {
	const maxSteps = 100
	var dated []timedPoint
	for _, p := range g.points {
		if at := cmp.Or(t.questions[p.question].outcome.KnownAt, t.row(p).Forecast.IssuedAt); !at.IsZero() {
			dated = append(dated, timedPoint{p, at})
		}
	}
	slices.SortFunc(dated, func(a, b timedPoint) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.row, b.row)) })
	line, sum, n, shown := Timeline{Group: g.Group}, 0.0, 0, 0
	line.N = len(dated)
	for together := range runs(dated, func(a, b timedPoint) bool { return a.at == b.at }) {
		for _, p := range together {
			sum, n = sum+p.loss, n+1
		}
		if (n-shown)*maxSteps >= line.N || n == line.N {
			line.Steps, shown = append(line.Steps, Step{together[0].at.Earliest(), n, ratio(sum, float64(n))}), n
		}
	}
	return line
}
