package analysis

import (
	"cmp"
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/scorebook/scorebook/eval"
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
	outcome  *record.Outcome
	inReport int32 // its rows' QuestionIndex
	cluster  int32
	uniform  float64 // the loss of a uniform forecast, or NaN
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

func (p point) with(loss float64) point { return point{p.question, p.row, loss} }

type timedPoint struct {
	point
	at record.Time
}

type groupKey struct{ name, tag string }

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
