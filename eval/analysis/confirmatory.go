package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A planStanding says how a report stands to the plans in its log.
type planStanding struct {
	own     *RegisteredPlan // nil unless the report's spec names one
	others  []RegisteredPlan
	fault   string // why the report can confirm nothing
	waiting string // why the time to look has not come
}

func (a *analyser) findPlanStanding() planStanding {
	l := a.rows.Ledger
	s := planStanding{others: plansIn(&l.Documents, func(meaning record.ID) bool {
		question, found := l.Find(meaning)
		return found && l.Type(question) == record.Binary
	})}
	i := slices.IndexFunc(s.others, func(p RegisteredPlan) bool { return p.ID == a.report.Spec.Plan })
	if i < 0 {
		return s
	}
	s.own = new(s.others[i])
	s.others = slices.Delete(s.others, i, i+1)
	s.waiting = a.whyWaiting(s.own.Look)
	if !a.carriesOut(s.own) {
		s.fault = "the evaluation is not the one that it fixes"
	} else if late := a.questionsAheadOf(s.own); late > 0 {
		s.fault = fmt.Sprintf("the log does not show that it came before the deadline and the outcome of %s", words.Plural(late, "question"))
	}
	return s
}

func (a *analyser) carriesOut(plan *RegisteredPlan) bool {
	spec, planned := a.report.Spec, plan.specBeforeLook()
	if a.release.IsPast() { // Its questions could change after the look.
		planned.Cohort.AsRecorded = false
	}
	if date := plan.Look.Date; !date.IsZero() && !spec.AsOf.IsZero() {
		planned.AsOf = record.At(date.Latest())
	}
	return spec.Rule.Descriptor.Digest() == plan.RuleDigest && cmp.Equal(spec, planned,
		cmpopts.IgnoreTypes(rules.Rule{}), cmpopts.EquateComparable(record.Time{}),
		cmp.Comparer(func(a, b []string) bool { return slices.Equal(sortedSet(a), sortedSet(b)) }))
}

func (a *analyser) whyWaiting(look Look) string {
	if !look.Date.IsZero() {
		if a.rows.AsOf.Before(look.Date.Latest()) {
			return fmt.Sprintf("it looks after %v", look.Date)
		}
		return ""
	}
	if resolved := len(a.rows.Resolved()); resolved < look.Resolved {
		return fmt.Sprintf("it looks at %s, and there are %d", words.Plural(look.Resolved, "resolved question"), resolved)
	}
	return ""
}

// questionsAheadOf counts the scored questions on which the plan is not
// prospective, by the standard that a forecast is held to.
func (a *analyser) questionsAheadOf(plan *RegisteredPlan) (n int) {
	for _, question := range a.rows.ScoredQuestions() {
		timing := a.rows.Ledger.Timing(question)
		table.Count(&n, !timing.Prospective(plan.Recorded))
	}
	return n
}

func (s planStanding) isEarly() bool { return s.waiting != "" }

func (s planStanding) fits(g Grouping) bool {
	return s.own != nil && g.Pick == s.own.Pick && g.Unit == unitOf(s.own.Families) && len(g.Tags) == 0
}

func (s planStanding) fitsNames(spec ComparisonSpec) bool {
	return s.fits(Request{Analysis: spec}.View().Grouping) && slices.Equal(sortedSet(spec.Names), sortedSet(s.own.Forecasters))
}

// describe fills in what a basis says about plans.
func (s planStanding) describe(b *Basis, asPlanned bool, members []member) {
	if s.own != nil {
		b.Plan = s.own.Name
	}
	switch {
	case s.own == nil:
		b.PlanNote = "exploratory"
	case s.fault != "":
		b.PlanNote = fmt.Sprintf("exploratory, despite the plan %s: %s", b.Plan, s.fault)
	case !asPlanned:
		b.PlanNote = fmt.Sprintf("exploratory, despite the plan %s: this analysis is not the one that it fixes", b.Plan)
	case s.isEarly():
		b.PlanNote = fmt.Sprintf("not yet confirmatory under the plan %s: %s", b.Plan, s.waiting)
	default:
		b.Confirmatory = true
		b.PlanNote = "confirmatory, under the plan " + b.Plan
	}
	b.OtherPlans = s.othersCovering(members)
	if s.own != nil || b.OtherPlans > 0 {
		b.PlanNote += fmt.Sprintf("; other plans that cover these forecasters: %d", b.OtherPlans)
	}
}

// othersCovering counts the other plans that name a forecaster, or the family of
// a forecaster, who has a row among the members'.
func (s planStanding) othersCovering(members []member) (n int) {
	if len(s.others) == 0 {
		return 0
	}
	present := map[string]bool{}
	searched := map[*table.Table]bool{}
	for _, m := range members {
		if searched[m.Table] {
			continue
		}
		searched[m.Table] = true
		for _, name := range slices.Concat(table.Names(m.Table.Set, table.Forecaster), table.Names(m.Table.Set, table.Family)) {
			present[name] = true
		}
	}
	for _, plan := range s.others {
		table.Count(&n, slices.ContainsFunc(plan.Forecasters, func(name string) bool { return present[name] }))
	}
	return n
}

// warnBeforeLook reports whether the time to look has yet to come, and if so says it in w.
func (a *analyser) warnBeforeLook(w *warnings) bool {
	if a.plan().isEarly() {
		w.add(BeforeLook, "until the plan's time to look, only what is valid at any time is shown: %s", a.plan().waiting)
	}
	return a.plan().isEarly()
}

// withholdBeforeLook is [analyser.warnBeforeLook] that also takes away an estimate's standard error.
func (a *analyser) withholdBeforeLook(e *estimate, w *warnings) bool {
	isEarly := a.warnBeforeLook(w)
	if isEarly {
		e.se = eval.Figure{}
	}
	return isEarly
}

// doubtPlan holds any confirmatory result to the comparison that its plan fixes, whose verdict may hang on questions that are left out.
func (a *analyser) doubtPlan(ctx context.Context, r *Result) (findings []Finding, _ error) {
	if !r.Confirmatory || a.release.IsPast() {
		return nil, nil
	}
	plan := a.plan().own
	spec := ComparisonSpec{Names: plan.Forecasters, Families: plan.Families, Pick: plan.Pick, Tags: r.Splits}
	tests, _, err := spec.test(ctx, a)
	if err == nil {
		err = spec.doubtLeftOut(ctx, a, tests)
	}
	for _, t := range tests {
		findings = append(findings, t.findings...)
	}
	return findings, err
}
