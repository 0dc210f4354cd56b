// Package table groups judged rows, picks among a forecaster's rows on one
// question, and takes their means. Every analysis, the page, the
// ranking and tuning stand on it, so they cannot disagree about any of those.
package table

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
)

// A Table is a set's rows, grouped and picked. It does not change once it is made.
type Table struct {
	*rowset.Set
	Spec   Spec
	Groups []*Group // in order of name, then tag

	abstentions map[seriesKey][]int32 // under [Window]
}

// An Unfit error says that some rows cannot give a figure that others could.
type Unfit struct{ error }

// Unfitf returns an [Unfit] error.
func Unfitf(format string, args ...any) error { return Unfit{fmt.Errorf(format, args...)} }

// A Group is the rows of one unit, with one value of each tag.
type Group struct {
	Key
	Points []Point // in the order of [rowset.Clusters.Compare], then of the log

	// These count rows. A cell that was not attempted is none.
	Scored, Unresolved, Excluded int
	Issued                       int // with a numeric output
	// Reasons holds every reason for which one of the rows is not scored.
	Reasons rules.Reasons
	// These count scored rows.
	BeforeOutcome, Prospective int
	Unchecked                  int // whose times were waived
	NotPicked                  int

	// Lost counts the questions on which a forecaster has scored rows and none is picked.
	Lost int
	// Repeated says that some question has scored rows of different times.
	Repeated bool
	// FewestMembers is the least number behind a scored row, if the group is an aggregate.
	FewestMembers int

	doubts [8]Doubt
	parts  map[int32][]Part // of the points that have several rows, by their Row
}

// A Doubt counts the rows with one of [rowset.Doubts], and names one of their questions.
type Doubt struct {
	Rows     int
	Question int32
}

// Doubt returns what the group has of one mark.
func (g *Group) Doubt(mark rowset.Marks) Doubt { return g.doubts[bits.TrailingZeros16(uint16(mark))] }

// A Point is a value on a question: one row's, or the mean of one forecaster's picks.
type Point struct {
	Question int32
	Row      int32 // in the set; the first of several
	Value    float64
}

// ValueOf returns a point's value.
func ValueOf(p Point) float64 { return p.Value }

// With returns the point with another value.
func (p Point) With(value float64) Point { return Point{p.Question, p.Row, value} }

// SameQuestion reports whether two points are on one question.
func SameQuestion(a, b Point) bool { return a.Question == b.Question }

// New groups and picks a set's rows.
func New(ctx context.Context, rows *rowset.Set, spec Spec) (*Table, error) {
	if err := spec.Pick.Check(); err != nil {
		return nil, err
	}
	if spec.Unit == Pooled && rows.Aggregates != nil { // Their rows come last, so no other's index changes.
		rows = rows.Subset(func(row *rowset.Row) bool { return !row.Marks.Has(rowset.Aggregated) })
	}
	t := &Table{Set: rows, Spec: spec}
	if spec.Pick == Window {
		if rows.Rule.Uniform == nil {
			return nil, fmt.Errorf("the pick window needs the loss of a uniform forecast, and %s has none", rows.Rule.Descriptor.Name)
		}
		t.findAbstentions()
	}
	grouper := grouper{table: t, numbers: map[Key]int32{}, byAuthor: make([]int32, len(t.Authors))}
	groupOf := make([]int32, len(rows.Rows))
	for i := range rows.Rows {
		groupOf[i] = grouper.number(&rows.Rows[i])
		t.count(grouper.groups[groupOf[i]], &rows.Rows[i])
	}
	for _, g := range grouper.groups {
		g.Points = make([]Point, 0, g.Scored)
	}
	for i := range rows.Rows {
		if row := &rows.Rows[i]; row.Reasons&^t.Waive == 0 {
			grouper.groups[groupOf[i]].add(t, Point{Question: row.Question, Row: int32(i), Value: row.Loss})
		}
	}
	t.Groups = slices.SortedFunc(slices.Values(grouper.groups), func(a, b *Group) int { return a.Compare(b.Key) })
	return t, parallel.Each(ctx, len(t.Groups), func(i int) { t.pick(t.Groups[i]) })
}

// add leaves out a question with no weight, so that it counts in no figure.
func (g *Group) add(t *Table, p Point) {
	if t.Weight(p.Question) > 0 {
		g.Points = append(g.Points, p)
	} else {
		g.NotPicked++
	}
}

// Group returns the group with the given key. It is empty if no row has the key.
func (t *Table) Group(key Key) *Group {
	i, found := slices.BinarySearchFunc(t.Groups, key, func(g *Group, key Key) int { return g.Compare(key) })
	if !found {
		return &Group{Key: key}
	}
	return t.Groups[i]
}

// Restrict returns the table with only the points for which keep is true.
func (t *Table) Restrict(keep func(Point) bool) *Table {
	restricted := &Table{Set: t.Set, Spec: t.Spec}
	for _, whole := range t.Groups {
		g := *whole
		g.Points = slices.DeleteFunc(slices.Clone(g.Points), func(p Point) bool { return !keep(p) })
		g.NotPicked += len(whole.Points) - len(g.Points)
		g.Lost = 0
		restricted.Groups = append(restricted.Groups, &g)
	}
	return restricted
}

func (t *Table) count(g *Group, row *rowset.Row) {
	const uncheckedTimes = 1<<rules.MissingTime | 1<<rules.IndeterminateTime
	for doubts := uint16(row.Marks & rowset.Doubts); doubts != 0; doubts &= doubts - 1 {
		doubt := &g.doubts[bits.TrailingZeros16(doubts)]
		doubt.Rows++
		doubt.Question = row.Question
	}
	if row.Marks.Has(rowset.NotAttempted) {
		return
	}
	g.Reasons |= row.Reasons &^ t.Waive
	Count(&g.Issued, row.Marks.Has(rowset.Scorable))
	switch t.Status(row) {
	case rules.Unresolved:
		g.Unresolved++
	case rules.Excluded:
		g.Excluded++
	case rules.Scored:
		g.Scored++
		Count(&g.BeforeOutcome, row.Marks.Has(rowset.BeforeOutcome))
		Count(&g.Prospective, row.Marks.Has(rowset.Prospective))
		Count(&g.Unchecked, row.Reasons&uncheckedTimes != 0)
		if members := t.Members(row); members > 0 {
			g.FewestMembers = min(cmp.Or(g.FewestMembers, members), members)
		}
	}
}
