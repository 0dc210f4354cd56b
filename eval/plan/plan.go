// Package plan registers analyses before their outcomes are known.
//
// A result is confirmatory only if an [analysis.Plan] fixed its rule, cohort,
// clusters, pick, forecasters and time to look, and the log recorded that plan
// before every deadline and outcome that the result uses. [Register] a plan;
// later, [Find] it, evaluate by its Spec, and analyse by its Grouping.
// doc/plans.md is the manual.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Register appends a plan. Registering it again appends nothing, and another
// plan under the same name is refused: a plan cannot be corrected. If it names a
// rule of your own, pass that rule.
func Register(ctx context.Context, book *store.Book, p analysis.Plan, own ...rules.Rule) (analysis.RegisteredPlan, error) {
	document, err := documentOf(p, own)
	if err != nil {
		return analysis.RegisteredPlan{}, err
	}
	err = book.Write(ctx, func(b *store.Batch) error {
		other, err := Find(ctx, b.Before(), p.Name)
		switch {
		case err == nil && other.ID != document.ID():
			return fmt.Errorf("another plan or study was registered as %q on %v, and cannot be changed: give this one a new name",
				p.Name, record.Day(other.Recorded.Date()))
		case err != nil && !errors.Is(err, store.ErrNotFound):
			return err
		}
		_, err = b.Add(document)
		return err
	})
	if err != nil {
		return analysis.RegisteredPlan{}, err
	}
	return Find(ctx, book.Snapshot(), p.Name)
}

func documentOf(p analysis.Plan, own []rules.Rule) (record.Document, error) {
	if fault := check(p); fault != nil {
		return record.Document{}, fmt.Errorf("the plan's %s %s", fault.Field, fault.Problem)
	}
	p.Rule = cmp.Or(p.Rule, rules.BinaryBrierV1.Descriptor.Name)
	rule, err := rules.Named(p.Rule)
	if i := slices.IndexFunc(own, func(r rules.Rule) bool { return r.Descriptor.Name == p.Rule }); i >= 0 {
		rule, err = own[i], nil
	}
	if err != nil {
		return record.Document{}, err
	}
	body, err := record.NewBody(analysis.RegisteredPlan{Plan: p, RuleDigest: rule.Descriptor.Digest()})
	return record.Document{Type: ledger.PlanType, Key: p.Name, Body: body}, err
}

// Find returns the first plan, or prospective study, with the given name. If
// there is none, the error is [store.ErrNotFound].
func Find(ctx context.Context, log store.Snapshot, name string) (analysis.RegisteredPlan, error) {
	plans, err := analysis.Plans(ctx, log)
	if err != nil {
		return analysis.RegisteredPlan{}, err
	}
	i := slices.IndexFunc(plans, func(p analysis.RegisteredPlan) bool { return p.Name == name })
	if i < 0 {
		return analysis.RegisteredPlan{}, fmt.Errorf("no plan or prospective study is registered as %q: %w", name, store.ErrNotFound)
	}
	return plans[i], nil
}
