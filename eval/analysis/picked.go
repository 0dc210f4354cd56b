package analysis

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Picked is the rows that one group's figures rest on.
type Picked struct {
	Group

	report   *eval.Report // with the aggregates' rows
	analyser *analyser
	table    *table.Table
	group    *table.Group
}

// PickRows returns what each group's pick chooses, in order of name.
func PickRows(ctx context.Context, report *eval.Report, grouping Grouping) ([]Picked, error) {
	if err := grouping.Pick.UnmarshalText([]byte(grouping.Pick)); err != nil {
		return nil, err
	}
	a := newAnalyser(report, superseded.Current)
	t, err := a.tabulate(ctx, grouping)
	if err != nil {
		return nil, err
	}
	withAggregates := *report
	withAggregates.Judged = t.Set
	picked := make([]Picked, len(t.Groups))
	for i, g := range t.Groups {
		picked[i] = Picked{Group: describeGroup(t, g), report: &withAggregates, analyser: a, table: t, group: g}
	}
	return picked, nil
}

// Row returns a row by an index that [Picked.Rows] gave. It is the report's
// own row of that index, unless the group is an aggregate.
func (p Picked) Row(i int) eval.Row { return p.report.Row(i) }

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
	DecidedBy         Dependence  `json:"decided_by,omitempty"`
	Clusters          int         `json:"clusters"`
	EffectiveClusters eval.Figure `json:"effective_clusters"`
	Warnings          []Warning   `json:"warnings,omitempty"`
}

// Estimate returns the mean of any number that a caller has for each picked
// row. The interval knows neither the number's range nor
// whether it hangs on rare events.
func (p Picked) Estimate(value func(eval.Row) float64) Estimate {
	points := p.group.Revalue(func(row int32) float64 { return value(p.Row(int(row))) })
	var w warnings
	e := p.analyser.estimate(points, &w)
	return Estimate{
		Mean:              eval.FigureOf(e.Mean),
		SE:                e.se,
		Interval:          e.interval(),
		DecidedBy:         p.analyser.decidedBy(e),
		Clusters:          e.Clusters,
		EffectiveClusters: eval.FigureOf(e.Effective),
		Warnings:          w,
	}
}

// Extremes returns the rows with the n lowest losses, and up to n others with the highest. The most extreme come first.
func (p Picked) Extremes(n int) (best, worst []eval.Row) {
	loss := func(i int) float64 { return p.table.Rows[i].Loss }
	var kept []int // the lowest n, and then the highest n
	for i := range p.Rows() {
		if len(kept) == 2*n && loss(kept[n-1]) <= loss(i) && loss(i) <= loss(kept[n]) {
			continue
		}
		place, _ := slices.BinarySearchFunc(kept, i, func(a, b int) int { return cmp.Compare(loss(a), loss(b)) })
		if kept = slices.Insert(kept, place, i); len(kept) > 2*n {
			kept = slices.Delete(kept, n, n+1)
		}
	}
	var rows []eval.Row
	for _, i := range kept {
		rows = append(rows, p.Row(i))
	}
	half := (len(rows) + 1) / 2
	slices.Reverse(rows[half:])
	return rows[:half], rows[half:]
}

// WeighRows yields every row of a report and then of its aggregates, each with its
// weight in its forecaster's mean. That is zero for a row that the pick does not use.
func WeighRows(ctx context.Context, report *eval.Report, pick Pick) (iter.Seq2[eval.Row, float64], error) {
	groups, err := PickRows(ctx, report, Grouping{Pick: pick})
	if len(groups) > 0 {
		report = groups[0].report
	}
	rows := report.Judged.Rows
	weights := make([]float64, len(rows))
	for _, group := range groups {
		for i, weight := range group.Rows() {
			weights[i] = weight
		}
	}
	return func(yield func(eval.Row, float64) bool) {
		for i := range rows {
			if !rows[i].Marks.Has(rowset.NotAttempted) && !yield(report.Row(i), weights[i]) {
				return
			}
		}
	}, err
}
