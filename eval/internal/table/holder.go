package table

import (
	"context"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// A Holder is embedded in a report, to give the packages under eval its rows
// without exporting them. R is the form in which the report shows a row. It keeps
// the last table that was made, since the analyses of one command or one page
// all ask for the same.
type Holder[R any] struct {
	*held
	show func(*rowset.Set, int) R
}

// An Aggregator returns a set with the rows of its aggregates, which depend on the pick.
type Aggregator func(context.Context, *rowset.Set, Pick) (*rowset.Set, error)

type held struct {
	set       *rowset.Set
	aggregate Aggregator
	mu        sync.Mutex
	last      *Table
}

// A Report is whatever embeds a [Holder].
type Report interface{ holding() *held }

func (h Holder[R]) holding() *held { return h.held }

// A Shower is a [Report] whose rows are shown as R.
type Shower[R any] interface{ shower() Holder[R] }

func (h Holder[R]) shower() Holder[R] { return h }

// The linter for unused code cannot follow a call through a generic interface.
var _ = Holder[int].shower

// Hold returns a holder of the rows.
func Hold[R any](rows *rowset.Set, aggregate Aggregator, show func(*rowset.Set, int) R) Holder[R] {
	return Holder[R]{&held{set: rows, aggregate: aggregate}, show}
}

// RowsOf returns a report's rows, without its aggregates.
func RowsOf(report Report) *rowset.Set { return report.holding().set }

// Show returns the i-th row of a set that was made from the report's.
func Show[R any](report Shower[R], rows *rowset.Set, i int) R { return report.shower().show(rows, i) }

// Aggregated adds the report's aggregates to its rows, or to a set made from them.
func Aggregated(ctx context.Context, report Report, rows *rowset.Set, pick Pick) (*rowset.Set, error) {
	return report.holding().aggregate(ctx, rows, pick)
}

// Of returns a table of a report's rows and aggregates.
func Of(ctx context.Context, report Report, spec Spec) (*Table, error) {
	h := report.holding()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last != nil && h.last.Spec == spec {
		return h.last, ctx.Err()
	}
	h.last = nil // The collector may have it while the next is made.
	rows, err := h.aggregate(ctx, h.set, spec.Pick)
	if err != nil {
		return nil, err
	}
	t, err := New(ctx, rows, spec)
	if err != nil {
		return nil, err
	}
	h.last = t
	return t, nil
}
