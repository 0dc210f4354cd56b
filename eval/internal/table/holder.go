package table

import (
	"context"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// A Holder is embedded in a report, to give the packages under eval its rows
// without exporting them. It keeps the last table that was made of them, since
// the analyses of one command or one page all ask for the same.
type Holder struct{ *held }

type held struct {
	set  *rowset.Set
	mu   sync.Mutex
	last *Table
}

// A Report is whatever embeds a [Holder].
type Report interface{ holding() *held }

func (h Holder) holding() *held { return h.held }

// Hold returns a holder of the rows.
func Hold(rows *rowset.Set) Holder { return Holder{&held{set: rows}} }

// RowsOf returns a report's rows.
func RowsOf(report Report) *rowset.Set { return report.holding().set }

// Of returns a table of a report's rows.
func Of(ctx context.Context, report Report, spec Spec) (*Table, error) {
	h := report.holding()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last == nil || h.last.Spec != spec {
		h.last = nil // The collector may have it while the next is made.
		t, err := New(ctx, h.set, spec)
		if err != nil {
			return nil, err
		}
		h.last = t
	}
	return h.last, ctx.Err()
}
