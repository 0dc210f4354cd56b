package eval

import "github.com/scorebook/scorebook/rules"

// Advice says what in a spec would change a report that is empty or surprising.
type Advice struct {
	// Waive holds the reasons that kept rows out, and that can be waived.
	Waive rules.Reasons
	// Rule names a built-in rule that takes an output which the report's does not.
	Rule string
	// LateCorrections counts the corrections that were ignored as hindsight.
	LateCorrections int
	// EmptyCohort says that the log has forecasts, and that the cohort holds none.
	EmptyCohort bool
	// EmptyLog says that the log has no forecasts.
	EmptyLog bool
}

// Advice returns what a reader of the report may want to try.
func (r *Report) Advice() Advice {
	advice := Advice{
		EmptyCohort: r.Counts.Candidates == 0 && r.Counts.OutsideCohort > 0,
		EmptyLog:    r.Counts.Candidates == 0 && r.Counts.OutsideCohort == 0,
	}
	for reason := range r.Reasons {
		advice.Waive |= rules.Set(reason) & rules.Waivable
	}
	if r.Reasons[rules.UnsupportedOutput] > 0 {
		advice.Rule = r.otherRule()
	}
	if !r.Spec.AcceptLateCorrections {
		advice.LateCorrections = r.Counts.LateCorrections
	}
	return advice
}

func (r *Report) otherRule() string {
	builtin := rules.Builtin()
	for i := range r.Counts.Candidates {
		row := &r.rows.Rows[i]
		if !row.Reasons.Has(rules.UnsupportedOutput) {
			continue
		}
		for _, rule := range builtin {
			if rule.Accepts(r.rows.Output(row), r.rows.Ledger.Type(row.Question)) {
				return rule.Descriptor.Name
			}
		}
	}
	return ""
}
