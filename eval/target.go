package eval

import (
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
)

// hasUnits holds the forms whose losses are kept apart by target. The forms of
// the first release are not among them, so that its results stay as they were.
var hasUnits = []rules.Form{rules.Quantiles, rules.Draws, rules.CDFs, rules.CentralIntervals, rules.Means, rules.Medians}

// mixesTargets reports whether the scored rows are on targets that may have
// different units, and the cohort has not asked for them together.
func (r *Report) mixesTargets() bool {
	isNumeric := slices.ContainsFunc(r.Spec.Rule.Takes, func(form rules.Form) bool { return slices.Contains(hasUnits, form) })
	if !isNumeric || r.Spec.Cohort.AnyTags[rowset.TargetTag] != nil {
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
