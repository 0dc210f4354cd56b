package eval

import (
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
)

// mixesTargets reports whether the scored rows are on targets that may have
// different units, and the cohort has not asked for them together.
func (r *Report) mixesTargets() bool {
	if !r.Judged.HasUnits() || r.Spec.Cohort.AnyTags[rowset.TargetTag] != nil {
		return false
	}
	targets := map[string]bool{}
	for i := range r.Judged.Rows {
		if row := &r.Judged.Rows[i]; r.Judged.Status(row) == rules.Scored {
			targets[r.Judged.Tag(row, rowset.TargetTag)] = true
		}
	}
	return len(targets) > 1
}
