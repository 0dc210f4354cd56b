package table

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store/record"
)

// A Cell is a group's one value on what can be paired with another group's: a
// question, and under [All] an issue time too.
type Cell struct {
	Point
	Issued record.Time
}

// Cells averages a group's points: each forecaster's samples, then the forecasters.
func (t *Table) Cells(points []Point) []Cell {
	cells := make([]Cell, 0, len(points))
	var versions []version
	var members []Point
	for onQuestion := range Runs(points, SameQuestion) {
		if t.Spec.Pick != All {
			cells = append(cells, Cell{Point: onQuestion[0].With(exact.Mean(onQuestion, ValueOf))})
			continue
		}
		versions = t.appendVersions(versions[:0], onQuestion)
		slices.SortFunc(versions, func(a, b version) int {
			return cmp.Or(a.issued.Compare(b.issued), cmp.Compare(a.author.Forecaster, b.author.Forecaster), cmp.Compare(a.Row, b.Row))
		})
		for together := range Runs(versions, sameIssue) {
			members = members[:0]
			for own := range Runs(together, sameForecaster) {
				members = append(members, own[0].With(exact.Mean(own, version.value)))
			}
			cells = append(cells, Cell{members[0].With(exact.Mean(members, ValueOf)), together[0].issued})
		}
	}
	return cells
}

// Shared yields the places, in two groups' cells, of those that both have.
func Shared(clusters rowset.Clusters, a, b []Cell) iter.Seq2[int, int] {
	compare := func(x, y Cell) int {
		return cmp.Or(clusters.Compare(x.Question, y.Question), x.Issued.Compare(y.Issued))
	}
	return func(yield func(int, int) bool) {
		i, j := 0, 0
		for i < len(a) && j < len(b) {
			order := compare(a[i], b[j])
			switch {
			case order < 0:
				i += countBefore(a[i:], b[j], compare)
			case order > 0:
				j += countBefore(b[j:], a[i], compare)
			case !yield(i, j):
				return
			default:
				i++
				j++
			}
		}
	}
}

// countBefore returns how many cells come before the target, as the first does. It
// looks ever further ahead, so that a small group need not read all of a large one.
func countBefore(cells []Cell, target Cell, compare func(a, b Cell) int) int {
	reach := 1
	for reach < len(cells) && compare(cells[reach], target) < 0 {
		reach *= 2
	}
	known := reach/2 + 1
	more, _ := slices.BinarySearchFunc(cells[known:min(reach, len(cells))], target, compare)
	return known + more
}

// An Answer is one group's value on a question.
type Answer struct {
	Group  int32
	Issued record.Time // zero unless the values are cells under [All]
	Value  float64
}

// A View holds a table's values by question, where the table has them by group.
type View struct {
	Questions []int32 // those with an answer, in the order of [rowset.Clusters.Compare]
	answers   []Answer
	starts    []int32 // by the ledger's number
}

// ByQuestion arranges what values yields for each group. It is called twice for each.
func (t *Table) ByQuestion(values func(*Group) iter.Seq[Cell]) View {
	v := View{starts: make([]int32, t.Ledger.Len()+1)}
	for _, g := range t.Groups {
		for c := range values(g) {
			v.starts[c.Question+1]++
		}
	}
	for question := range int32(t.Ledger.Len()) {
		if v.starts[question+1] > 0 {
			v.Questions = append(v.Questions, question)
		}
		v.starts[question+1] += v.starts[question]
	}
	slices.SortFunc(v.Questions, t.Clusters().Compare)
	next := slices.Clone(v.starts)
	v.answers = make([]Answer, v.starts[t.Ledger.Len()])
	for i, g := range t.Groups {
		for c := range values(g) {
			v.answers[next[c.Question]] = Answer{Group: int32(i), Issued: c.Issued, Value: c.Value}
			next[c.Question]++
		}
	}
	return v
}

// On returns the answers to a question, in the order of the groups.
func (v View) On(question int32) []Answer { return v.answers[v.starts[question]:v.starts[question+1]] }

// EachPoint yields a group's points, for [Table.ByQuestion].
func EachPoint(g *Group) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for _, p := range g.Points {
			if !yield(Cell{Point: p}) {
				return
			}
		}
	}
}
