// Package plan registers analyses before their outcomes are known.
//
// A result is confirmatory if it tests a prediction that was written down in advance. An
// [analysis.Plan] writes down the rule, the cohort, the clusters, the pick, the forecasters,
// and when to look at the result. The log must have received the plan before every deadline
// and outcome that the result uses.
//
// [Register] a plan. Later, [Find] it and run its Request. doc/compare.md is the manual.
package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Register appends a plan. Registering it again appends nothing. A plan cannot be corrected,
// so a different plan under the same name is refused. If it names a rule of your own, pass that rule.
func Register(ctx context.Context, book *store.Book, p analysis.Plan, own ...rules.Rule) (analysis.RegisteredPlan, error) {
	proposed, err := pinRule(p, own)
	if err != nil {
		return analysis.RegisteredPlan{}, err
	}
	err = book.Write(ctx, func(b *store.Batch) error {
		earlier, err := Find(ctx, b.Before(), p.Name)
		if err == nil {
			return checkSame(earlier, proposed)
		}
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		body, err := record.NewBody(proposed)
		if err == nil {
			_, err = b.Add(record.Document{Type: ledger.PlanType, Key: proposed.Name, Body: body})
		}
		return err
	})
	if err != nil {
		return analysis.RegisteredPlan{}, err
	}
	return Find(ctx, book.Snapshot(), p.Name)
}

// pinRule checks a plan, and returns it as it is to be stored, with the digest of its rule.
func pinRule(p analysis.Plan, own []rules.Rule) (analysis.RegisteredPlan, error) {
	if err := check(p); err != nil {
		return analysis.RegisteredPlan{}, fmt.Errorf("the plan's %w", err)
	}
	p.Name = norm.NFC.String(p.Name)
	p.Rule = cmp.Or(p.Rule, rules.BinaryBrierV1.Descriptor.Name)
	rule, err := rules.Named(p.Rule)
	if i := slices.IndexFunc(own, func(r rules.Rule) bool { return r.Descriptor.Name == p.Rule }); i >= 0 {
		rule, err = own[i], nil
	}
	return analysis.RegisteredPlan{Plan: p, RuleDigest: rule.Descriptor.Digest()}, err
}

// checkSame refuses a plan that differs from the earlier one of its name.
func checkSame(earlier, proposed analysis.RegisteredPlan) error {
	was, errWas := composedJSON(earlier.Plan)
	is, errIs := composedJSON(proposed.Plan)
	if err := cmp.Or(errWas, errIs); err != nil {
		return err
	}
	if earlier.Study || earlier.RuleDigest != proposed.RuleDigest || !bytes.Equal(was, is) {
		return fmt.Errorf("another plan or study was registered as %q on %v, and cannot be changed: give this one a new name",
			proposed.Name, record.Day(earlier.Recorded.Date()))
	}
	return nil
}

// Find returns the first plan, or prospective study, with the given name. If
// there is none, the error is [store.ErrNotFound].
func Find(ctx context.Context, log store.Snapshot, name string) (analysis.RegisteredPlan, error) {
	plans, err := analysis.Plans(ctx, log)
	if err != nil {
		return analysis.RegisteredPlan{}, err
	}
	i := slices.IndexFunc(plans, func(p analysis.RegisteredPlan) bool { return p.Name == name })
	if i < 0 { // Its accents may be spelled in another way.
		i = slices.IndexFunc(plans, func(p analysis.RegisteredPlan) bool { return norm.NFC.String(p.Name) == norm.NFC.String(name) })
	}
	if i < 0 {
		return analysis.RegisteredPlan{}, fmt.Errorf("no plan or prospective study is registered as %q: %w", name, store.ErrNotFound)
	}
	return plans[i], nil
}
