package analysis

import (
	"context"
	"iter"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Picked is the rows that one group's figures rest on.
type Picked struct {
	Group

	analyser *analyser
	group    *table.Group
}

// PickRows returns what each group's pick chooses, in order of name.
func PickRows(ctx context.Context, report *eval.Report, grouping Grouping) ([]Picked, error) {
	a := newAnalyser(report)
	t, err := a.tabulate(ctx, grouping)
	if err != nil {
		return nil, err
	}
	picked := make([]Picked, len(t.Groups))
	for i, g := range t.Groups {
		picked[i] = Picked{Group: describeGroup(g, grouping.Pick), analyser: a, group: g}
	}
	return picked, nil
}

// Rows yields the index of each picked row, for [eval.Report.Row], with its
// weight in the group's mean. A weight is 1 unless the pick averages several
// rows on a question, whose weights then add up to 1.
func (p Picked) Rows() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for _, point := range p.group.Points {
			for part := range p.group.Parts(point) {
				if !yield(int(part.Row), part.Share) {
					return
				}
			}
		}
	}
}

// An Estimate is a mean with its error by cluster, as in a [Summary].
type Estimate struct {
	Mean              eval.Figure `json:"mean"`
	SE                eval.Figure `json:"se"`
	Interval          Interval    `json:"interval"`
	Clusters          int         `json:"clusters"`
	EffectiveClusters eval.Figure `json:"effective_clusters"`
	Warnings          []Warning   `json:"warnings,omitempty"`
}

// Estimate returns the mean of any number that a caller has for each picked
// row. The interval is Student's alone: it knows neither the number's range nor
// whether it hangs on rare events.
func (p Picked) Estimate(value func(eval.Row) float64) Estimate {
	points := p.group.Revalue(func(row int32) float64 { return value(p.analyser.report.Row(int(row))) })
	var w warnings
	e := p.analyser.estimate(points, &w)
	return Estimate{
		Mean:              eval.FigureOf(e.Mean),
		SE:                e.se,
		Interval:          e.interval(),
		Clusters:          e.Clusters,
		EffectiveClusters: eval.FigureOf(e.Effective),
		Warnings:          w,
	}
}
