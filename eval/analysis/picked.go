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
	table    *table.Table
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
		picked[i] = Picked{Group: describeGroup(t, g, grouping.Pick), analyser: a, table: t, group: g}
	}
	return picked, nil
}

// Row returns a row by an index that [Picked.Rows] gave. It is the report's
// own row of that index, unless the group is an aggregate.
func (p Picked) Row(i int) eval.Row { return table.Show(p.analyser.report, p.table.Set, i) }

// Rows yields the index of each picked row, with its weight in the group's mean.
// That is its question's weight, times its share if the pick averages several
// rows on the question. Under [Window] the shares add up to the time coverage.
func (p Picked) Rows() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		weights := table.WeightsOf(p.table.Set, p.group.Points)
		for i, point := range p.group.Points {
			for part := range p.group.Parts(point) {
				if !yield(int(part.Row), weights.At(i)*part.Share) {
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
	points := p.group.Revalue(func(row int32) float64 { return value(p.Row(int(row))) })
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
