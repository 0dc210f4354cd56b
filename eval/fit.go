package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
)

// An UnfitRuleError says that a spec's rule scores no forecast, and that another would.
type UnfitRuleError struct{ Given, Fitting string }

// Error names both rules.
func (e *UnfitRuleError) Error() string {
	return fmt.Sprintf("the rule %s can score none of these forecasts, and %s can", e.Given, e.Fitting)
}

// A fit counts the rows that a rule takes and the report's own rule does not.
type fit struct {
	rule          rules.Rule
	takes, scores int
}

// otherRule returns the built-in rule that would score the most such rows, or else take the most.
func (r *Report) otherRule() fit {
	var fits []fit
	for _, rule := range rules.Builtin() {
		fits = append(fits, fit{rule: rule})
	}
	for i := range r.Judged.Rows {
		row := &r.Judged.Rows[i]
		if !row.Reasons.Has(rules.UnsupportedOutput) {
			continue
		}
		output, on := r.Judged.Output(row), r.Judged.Ledger.Type(row.Question)
		for k := range fits {
			if own := &fits[k]; own.rule.Accepts(output, on) {
				own.takes++
				table.Count(&own.scores, row.Reasons&^r.Spec.Waive == rules.Set(rules.UnsupportedOutput))
			}
		}
	}
	best := slices.MaxFunc(fits, func(a, b fit) int { return cmp.Or(a.scores-b.scores, a.takes-b.takes) })
	if best.takes == 0 {
		return fit{}
	}
	// A hub has targets, and posts the WIS of its quantiles although its other forecasts may be more.
	wis := fits[slices.IndexFunc(fits, func(f fit) bool { return f.rule.Descriptor == rules.WISV1.Descriptor })]
	if wis.scores > 0 && r.Judged.Tag(&r.Judged.Rows[0], rowset.TargetTag) != "" {
		return wis
	}
	return best
}

// fitRule does what [Spec.FitRule] says. The report's spec then names its rule.
func (r *Report) fitRule(isRuleGiven bool) error {
	isWanted := r.Spec.FitRule
	r.Spec.FitRule = false
	isScored := func(row rowset.Row) bool { return r.Judged.Status(&row) == rules.Scored }
	if !isWanted || slices.ContainsFunc(r.Judged.Rows, isScored) {
		return nil
	}
	isTaken := func(row rowset.Row) bool {
		return row.Marks.Has(rowset.Scorable) && !row.Reasons.Has(rules.UnsupportedOutput)
	}
	other := r.otherRule()
	switch {
	case other.scores == 0 && (isRuleGiven || other.takes == 0 || slices.ContainsFunc(r.Judged.Rows, isTaken)):
		return nil
	case isRuleGiven:
		return &UnfitRuleError{Given: r.Spec.Rule.Descriptor.Name, Fitting: other.rule.Descriptor.Name}
	}
	r.Spec.Rule = other.rule
	r.RuleFitted = true
	return r.Judged.ChangeRule(other.rule)
}
