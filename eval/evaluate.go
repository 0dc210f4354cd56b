// Package eval scores the forecasts in a log.
//
// A [Report] is a pure function of a log prefix and a [Spec]. It accounts for
// every forecast in the prefix, so none can be left out silently, and nothing
// appended later can change it. Neither the order of the rows nor the number of
// cores changes a loss or a mean.
//
// [Evaluate] never writes. To save a report, append [Report.Records]. Choosing
// one forecast for each question, and everything else that aggregates, is in
// package analysis.
package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Evaluate judges every forecast in the snapshot. If the rule panics, the
// error is rules.ErrPanic.
func Evaluate(ctx context.Context, snapshot store.Snapshot, spec Spec) (*Report, error) {
	return Reevaluate(ctx, nil, snapshot, spec)
}

// Reevaluate gives the same report as [Evaluate], to the bit. It is quicker if
// other is a report of the same open book, on a longer or a shorter prefix: it
// decodes only the forecasts whose questions differ between the two. If the specs
// are the same too, it judges only those. Other may be nil, and is not changed.
func Reevaluate(ctx context.Context, other *Report, snapshot store.Snapshot, spec Spec) (*Report, error) {
	isRuleGiven := spec.hasRule()
	spec, err := spec.normal()
	if err != nil {
		return nil, err
	}
	r := &Report{Spec: spec}
	if r.method, err = methodNamed(spec.Method); err != nil {
		return nil, err
	}
	if snapshot, err = snapshot.Inputs(); err != nil {
		return nil, err
	}
	if r.Prefix, err = snapshot.Prefix(); err != nil {
		return nil, err
	}
	if other != nil && other.Prefix == r.Prefix && other.isAskedAs(r) && !other.RuleFitted {
		return other, nil
	}
	known, err := r.judge(ctx, other, snapshot)
	if err != nil {
		return nil, err
	}
	r.questions = sync.OnceValue(func() []atomic.Pointer[ledger.Question] {
		return make([]atomic.Pointer[ledger.Question], r.Judged.Ledger.Len())
	})
	if err := spec.Cohort.Last.keep(r.Judged); err != nil {
		return nil, err
	}
	spec.Cohort.keepFirstResolved(r.Judged)
	if err := r.fitRule(isRuleGiven); err != nil {
		return nil, err
	}
	if err := r.Judged.Weigh(spec.Balance); err != nil {
		return nil, err
	}
	if spec.AlsoCluster != "" {
		if r.Judged.AlsoClusters, err = r.Judged.NumberBy(spec.AlsoCluster); err != nil {
			return nil, fmt.Errorf("cannot also cluster by %q: %w", spec.AlsoCluster, err)
		}
	}
	r.Judged.MixesTargets = r.mixesTargets()
	var ordering sync.WaitGroup
	ordering.Go(func() { r.blocks = r.method.blocks(r.Judged) })
	r.tally()
	ordering.Wait()
	if r.result, err = r.describe(ctx, known); err != nil {
		return nil, err
	}
	r.judgeWithoutChoices(ctx, snapshot)
	return r, cmp.Or(ctx.Err(), r.derive())
}

// isAskedAs reports whether two reports have the same method and spec.
func (r *Report) isAskedAs(other *Report) bool {
	own, errOwn := r.parameters()
	others, errOthers := other.parameters()
	return errOwn == nil && errOthers == nil && own == others && r.Spec.FitRule == other.Spec.FitRule &&
		r.Spec.Rule.Descriptor == other.Spec.Rule.Descriptor && r.Spec.Method == other.Spec.Method
}

// judge makes the report's rows, and returns what is known of their blocks from the other report.
func (r *Report) judge(ctx context.Context, other *Report, snapshot store.Snapshot) (known knownBlocks, _ error) {
	spec := r.Spec
	policy := ledger.Policy{AcceptLate: spec.AcceptLateCorrections, FirstRelease: r.method.firstLateness}
	var loaded *ledger.Ledger
	if other != nil {
		loaded = other.Judged.Ledger
	}
	l, err := ledger.Reload(ctx, loaded, snapshot, policy)
	if err != nil {
		return known, err
	}
	options := rowset.Options{Rule: spec.Rule, Waive: spec.Waive, AsOf: l.AsOf, ClusterTag: spec.ClusterTag}
	if !spec.AsOf.IsZero() {
		options.AsOf = spec.AsOf.Earliest()
	}
	options.Holds = func(f *record.Forecast, q *ledger.Question, marks rowset.Marks) bool {
		return spec.Cohort.holds(l, f, q, marks.Has(r.method.prospective))
	}
	carry := new(rowset.Carry)
	if other != nil {
		hasSameTags := maps.EqualFunc(l.Forecasters, loaded.Forecasters, maps.Equal)
		carry = other.Judged.CarryTo(l, options, hasSameTags && other.isAskedAs(r))
	}
	if carry.Judged {
		known = other.knownBlocks(carry.Unchanged)
	}
	r.Judged, err = carry.Judge(ctx, l, options)
	return known, err
}

// derive adds the rows that analyses see, and that are neither counted nor saved.
func (r *Report) derive() error {
	if !r.method.derives {
		return nil
	}
	return r.Judged.Derive(r.Judged.UnattemptedCells())
}
