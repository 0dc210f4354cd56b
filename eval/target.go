package eval

import (
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
)

// mixesTargets reports whether the scored rows are on targets that may have
// different units, and the cohort has not asked for them together.
func (r *Report) mixesTargets() bool {
	if !r.rows.HasUnits() || r.Spec.Cohort.AnyTags[rowset.TargetTag] != nil {
		return false
	}
	targets := map[string]bool{}
	for i := range r.rows.Rows {
		if row := &r.rows.Rows[i]; r.rows.Status(row) == rules.Scored {
			targets[r.rows.Tag(row, rowset.TargetTag)] = true
		}
	}
	return len(targets) > 1
}
