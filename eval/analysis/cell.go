package analysis

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/store/record"
)

// A cell is a group's one loss on what can be paired with another group's: a
// question, and under [All] an issue time too.
type cell struct {
	point
	issued record.Time
}

// cells averages a group's points: each forecaster's samples, then the forecasters.
func (t *table) cells(g *group) []cell {
	cells := make([]cell, 0, len(g.points))
	for points := range runs(g.points, func(a, b point) bool { return a.question == b.question }) {
		if t.pick != All {
			cells = append(cells, cell{point: points[0].with(exact.Mean(points, point.value))})
			continue
		}
		versions := t.versions(points)
		slices.SortFunc(versions, func(a, b version) int {
			return cmp.Or(a.issued.Compare(b.issued), cmp.Compare(a.forecaster, b.forecaster))
		})
		for together := range runs(versions, sameIssue) {
			var members []point
			for own := range runs(together, sameForecaster) {
				members = append(members, own[0].with(exact.Mean(own, version.value)))
			}
			cells = append(cells, cell{members[0].with(exact.Mean(members, point.value)), together[0].issued})
		}
	}
	return cells
}

// match yields two groups' cells side by side, with nil where one has none.
func (t *table) match(as, bs []cell) iter.Seq2[*cell, *cell] {
	return func(yield func(*cell, *cell) bool) {
		for i, j := 0, 0; i < len(as) || j < len(bs); {
			order := cmp.Compare(len(bs)-j, len(as)-i) // right if either has run out
			if i < len(as) && j < len(bs) {
				order = cmp.Or(t.order(as[i].question, bs[j].question), as[i].issued.Compare(bs[j].issued))
			}
			var a, b *cell
			if order <= 0 {
				a, i = &as[i], i+1
			}
			if order >= 0 {
				b, j = &bs[j], j+1
			}
			if !yield(a, b) {
				return
			}
		}
	}
}
