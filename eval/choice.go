package eval

import (
	"context"

	"github.com/scorebook/scorebook/eval/internal/audit"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store"
)

// judgeWithoutChoices judges the log again without each choice that an audit cannot
// take back on the rows in hand. That cannot wait, because a report outlives its book.
func (r *Report) judgeWithoutChoices(ctx context.Context, snapshot store.Snapshot) {
	r.Judged.Without = map[string]*rowset.Set{}
	for _, choice := range audit.Choices(r.Spec) {
		hasNoEffect := choice.Key == "accept_late_corrections" && r.Counts.LateCorrections == 0
		if hasNoEffect || audit.Undo(choice.Key) != nil {
			continue
		}
		choice.Without.FitRule = false
		// A spec that is refused without the choice is no alternative.
		if other, err := Evaluate(ctx, snapshot, choice.Without); err == nil {
			r.Judged.Without[choice.Key] = other.Judged
		}
	}
}
