package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
)

// tabulate groups the rows as g says.
func tabulate(ctx context.Context, report *eval.Report, g Grouping) (*table, error) {
	if !slices.Contains([]Unit{Forecaster, Family, Pooled}, g.Unit) {
		return nil, fmt.Errorf("unknown unit %q", g.Unit)
	}
	n := report.Counts.Candidates
	shards := make([]*tabulator, min(runtime.GOMAXPROCS(0), n/1024+1))
	err := parallel(ctx, len(shards), func(k int) {
		shards[k] = newTabulator(report, g.Pick)
		for i := k * n / len(shards); i < (k+1)*n/len(shards); i++ {
			row := report.Row(i)
			key := groupKey{name: g.Unit.of(&row)}
			if g.Tag != "" {
				key.tag = row.Tag(g.Tag)
			}
			shards[k].add(key, int32(i), &row)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, later := range shards[1:] {
		shards[0].absorb(later)
	}
	t, err := shards[0].finish(ctx)
	if err == nil && g.Tag != "" && n > 0 && !slices.ContainsFunc(t.groups, func(g *group) bool { return g.Tag != "" }) {
		return nil, fmt.Errorf("no forecast or question has the tag %q", g.Tag)
	}
	return t, err
}

func (u Unit) of(row *eval.Row) string {
	switch u {
	case Family:
		return row.Family()
	case Pooled:
		return string(Pooled)
	}
	return row.Forecast.Forecaster
}

type tabulator struct {
	table
	byKey    map[groupKey]*group
	indexes  []int32 // by the rows' QuestionIndex; one more than in questions, or 0
	clusters map[string]int32
}

func newTabulator(report *eval.Report, pick Pick) *tabulator {
	return &tabulator{
		table: table{report: report, pick: pick},
		byKey: map[groupKey]*group{}, clusters: map[string]int32{},
	}
}

func (b *tabulator) group(key groupKey) *group {
	g := b.byKey[key]
	if g == nil {
		g = &group{Group: Group{Forecaster: key.name, Tag: key.tag, Pick: b.pick}}
		b.byKey[key] = g
	}
	return g
}

// absorb takes in the rows that follow b's own, as if b had been given them.
func (b *tabulator) absorb(later *tabulator) {
	indexes := make([]int32, len(later.questions))
	for i, q := range later.questions {
		indexes[i] = b.question(q)
	}
	for key, theirs := range later.byKey {
		g := b.group(key)
		g.Scored, g.Unresolved, g.Excluded = g.Scored+theirs.Scored, g.Unresolved+theirs.Unresolved, g.Excluded+theirs.Excluded
		g.issued, g.prospective, g.unchecked = g.issued+theirs.issued, g.prospective+theirs.prospective, g.unchecked+theirs.unchecked
		g.points = slices.Grow(g.points, len(theirs.points))
		for _, p := range theirs.points {
			g.points = append(g.points, point{indexes[p.question], p.row, p.loss})
		}
		theirs.points = nil
	}
}

func (b *tabulator) add(key groupKey, i int32, row *eval.Row) {
	g := b.group(key)
	count(&g.issued, rules.FormOf(row.Forecast.Output) != "")
	count(&g.Unresolved, row.Status == rules.Unresolved)
	count(&g.Excluded, row.Status == rules.Excluded)
	if row.Status == rules.Scored {
		g.Scored++
		count(&g.prospective, row.Prospective)
		count(&g.unchecked, row.Waived.Has(rules.MissingTime) || row.Waived.Has(rules.IndeterminateTime))
		g.points = append(g.points, point{b.question(question{Question: row.Question, outcome: row.Outcome, inReport: int32(row.QuestionIndex)}), i, row.Loss})
	}
}

// question returns the index of q, which it completes and adds if it is new.
func (b *tabulator) question(q question) int32 {
	if missing := int(q.inReport) + 1 - len(b.indexes); missing > 0 {
		b.indexes = append(b.indexes, make([]int32, missing)...)
	} else if known := b.indexes[q.inReport]; known > 0 {
		return known - 1
	}
	index := int32(len(b.questions))
	q.cluster, q.uniform = index, math.NaN() // a cluster goes by its first question
	if first, known := b.clusters[q.Cluster]; known {
		q.cluster = first
	} else if q.Cluster != "" {
		b.clusters[q.Cluster] = index
	}
	if uniform := b.report.Spec.Rule.Uniform; uniform != nil {
		q.uniform = uniform(*q.Question)
	}
	b.questions, b.indexes[q.inReport] = append(b.questions, q), index+1
	return index
}

func (b *tabulator) finish(ctx context.Context) (*table, error) {
	t := b.table
	if err := t.pick.UnmarshalText([]byte(b.pick)); err != nil {
		return nil, err
	}
	t.groups = slices.SortedFunc(maps.Values(b.byKey), func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.Forecaster, b.Forecaster), cmp.Compare(a.Tag, b.Tag))
	})
	return &t, parallel(ctx, len(t.groups), func(i int) { t.choose(t.groups[i]) })
}
