package analysis

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Unit is whose rows are taken together.
type Unit string

// The units. Forecaster is the zero value.
const (
	Forecaster Unit = ""
	Family     Unit = "family"
	Pooled     Unit = "pooled" // everyone's
)

// A Grouping says which rows an analysis takes, and how it groups them. The
// zero value is each forecaster's latest row on each question.
type Grouping struct {
	Pick Pick   `json:"pick"`
	Unit Unit   `json:"unit,omitempty"`
	Tag  string `json:"tag,omitempty"` // if set, each unit is split by this tag's value
}

// A Group says whose figures follow, and accounts for the rows behind them.
type Group struct {
	Forecaster string `json:"forecaster"`    // or the family, or "pooled"
	Tag        string `json:"tag,omitempty"` // the value of the grouping's tag
	Pick       Pick   `json:"pick"`
	N          int    `json:"n"`          // how many values the figures rest on
	Scored     int    `json:"scored"`     // rows
	NotPicked  int    `json:"not_picked"` // scored rows that the pick left out
	Unresolved int    `json:"unresolved"`
	Excluded   int    `json:"excluded"`
}

// Name returns the forecaster, with the tag's value if there is one.
func (g Group) Name() string {
	if g.Tag == "" {
		return g.Forecaster
	}
	return g.Forecaster + " / " + g.Tag
}

// A table is a report's rows, grouped and picked.
type table struct {
	report    *eval.Report
	pick      Pick
	questions []question
	groups    []*group // by name
}

type question struct {
	*record.Question
	outcome *record.Outcome
	cluster int32
	uniform float64 // the loss of a uniform forecast, or NaN
}

type group struct {
	Group
	points      []point // by cluster, then question
	picked      []int32 // the rows behind the points, other than each one's own
	prospective int     // scored rows that are
	unchecked   int     // scored rows whose times were waived
	issued      int     // rows with a numeric output
	warnings    warnings
}

// A point is a loss on a question: one row's, or the mean of one forecaster's picks.
type point struct {
	question, row int32
	loss          float64
}

func (p point) value() float64 { return p.loss }

type timedPoint struct {
	point
	at record.Time
}

type groupKey struct{ name, tag string }

// tabulate groups the rows as g says.
func tabulate(ctx context.Context, report *eval.Report, g Grouping) (*table, error) {
	if !slices.Contains([]Unit{Forecaster, Family, Pooled}, g.Unit) {
		return nil, fmt.Errorf("unknown unit %q", g.Unit)
	}
	b := newTabulator(report, g.Pick)
	i, tagged := int32(0), false
	for row := range report.Rows() {
		key := groupKey{name: g.Unit.of(&row)}
		if g.Tag != "" {
			key.tag = row.Tag(g.Tag)
			tagged = tagged || key.tag != ""
		}
		b.add(key, i, &row)
		i++
	}
	if g.Tag != "" && i > 0 && !tagged {
		return nil, fmt.Errorf("no forecast or question has the tag %q", g.Tag)
	}
	return b.finish(ctx)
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
	indexes  map[*record.Question]int32
	clusters map[string]int32
	last     int32 // the question of the row before
}

func newTabulator(report *eval.Report, pick Pick) *tabulator {
	n := report.Counts.IndependentQuestions
	return &tabulator{
		table: table{report: report, pick: pick, questions: make([]question, 0, n)},
		byKey: map[groupKey]*group{}, indexes: make(map[*record.Question]int32, n), clusters: map[string]int32{},
	}
}

func (b *tabulator) add(key groupKey, i int32, row *eval.Row) {
	g := b.byKey[key]
	if g == nil {
		g = &group{Group: Group{Forecaster: key.name, Tag: key.tag, Pick: b.pick}}
		b.byKey[key] = g
	}
	count(&g.issued, rules.FormOf(row.Forecast.Output) != "")
	count(&g.Unresolved, row.Status == rules.Unresolved)
	count(&g.Excluded, row.Status == rules.Excluded)
	if row.Status == rules.Scored {
		g.Scored++
		count(&g.prospective, row.Prospective)
		count(&g.unchecked, row.Waived.Has(rules.MissingTime) || row.Waived.Has(rules.IndeterminateTime))
		g.points = append(g.points, point{b.question(row), i, row.Loss})
	}
}

// question returns the index of the row's question.
func (b *tabulator) question(row *eval.Row) int32 {
	if len(b.questions) > 0 && b.questions[b.last].Question == row.Question {
		return b.last
	}
	var known bool
	if b.last, known = b.indexes[row.Question]; known {
		return b.last
	}
	b.last = int32(len(b.questions))
	cluster := b.last // a cluster goes by its first question
	if name := row.Question.Cluster; name != "" {
		if cluster, known = b.clusters[name]; !known {
			cluster, b.clusters[name] = b.last, b.last
		}
	}
	q := question{row.Question, row.Outcome, cluster, math.NaN()}
	if uniform := b.report.Spec.Rule.Uniform; uniform != nil {
		q.uniform = uniform(*row.Question)
	}
	b.questions, b.indexes[row.Question] = append(b.questions, q), b.last
	return b.last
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

// order sorts questions so that each cluster's are together.
func (t *table) order(a, b int32) int {
	if a == b {
		return 0
	}
	return cmp.Or(cmp.Compare(t.questions[a].cluster, t.questions[b].cluster), cmp.Compare(a, b))
}

func (t *table) row(p point) eval.Row { return t.report.Row(int(p.row)) }

// pickedRows yields every row behind a group's points.
func (t *table) pickedRows(g *group) iter.Seq[eval.Row] {
	return func(yield func(eval.Row) bool) {
		for _, p := range g.points {
			if !yield(t.row(p)) {
				return
			}
		}
		for _, i := range g.picked {
			if !yield(t.report.Row(int(i))) {
				return
			}
		}
	}
}

func count(n *int, condition bool) {
	if condition {
		*n++
	}
}

// parallel calls work with each index below n, on all cores.
func parallel(ctx context.Context, n int, work func(i int)) error {
	var group errgroup.Group
	cores := runtime.GOMAXPROCS(0)
	for first := range min(cores, n) {
		group.Go(func() error {
			for i := first; i < n && ctx.Err() == nil; i += cores {
				work(i)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// runs yields the stretches of items that are alike.
func runs[T any](items []T, alike func(a, b T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			for end++; end < len(items) && alike(items[start], items[end]); {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
		}
	}
}
