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
	"sync"
	"sync/atomic"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Evaluate judges every forecast in the snapshot. If the rule panics, the
// error is rules.ErrPanic.
func Evaluate(ctx context.Context, snapshot store.Snapshot, spec Spec) (*Report, error) {
	spec, err := spec.normal()
	if err != nil {
		return nil, err
	}
	r := &Report{Spec: spec}
	if r.method, err = methodNamed(spec.Method); err != nil {
		return nil, err
	}
	aggregates, err := crowdOf(spec.Aggregates)
	if err != nil {
		return nil, err
	}
	if snapshot, err = snapshot.Inputs(); err != nil {
		return nil, err
	}
	if r.Prefix, err = snapshot.Prefix(); err != nil {
		return nil, err
	}
	if r.rows, err = r.judge(ctx, snapshot); err != nil {
		return nil, err
	}
	r.questions = sync.OnceValue(func() []atomic.Pointer[ledger.Question] {
		return make([]atomic.Pointer[ledger.Question], r.rows.Ledger.Len())
	})
	spec.Cohort.keepFirstResolved(r.rows)
	if err := cmp.Or(r.rows.Weigh(spec.Balance), aggregates.Check(r.rows)); err != nil {
		return nil, err
	}
	r.rows.MixesTargets = r.mixesTargets()
	var ordering sync.WaitGroup
	ordering.Go(func() { r.blocks = r.method.blocks(r.rows) })
	r.tally()
	ordering.Wait()
	if r.result, err = r.describe(ctx); err != nil {
		return nil, err
	}
	if err := r.derive(); err != nil {
		return nil, err
	}
	r.holder = table.Hold(r.rows, aggregates.Derive, r.show)
	return r, nil
}

func (r *Report) judge(ctx context.Context, snapshot store.Snapshot) (*rowset.Set, error) {
	spec := r.Spec
	policy := ledger.Policy{AcceptLate: spec.AcceptLateCorrections, FirstRelease: r.method.firstLateness}
	l, err := ledger.Load(ctx, snapshot, policy)
	if err != nil {
		return nil, err
	}
	options := rowset.Options{Rule: spec.Rule, Waive: spec.Waive, AsOf: l.AsOf, ClusterTag: spec.ClusterTag}
	if !spec.AsOf.IsZero() {
		options.AsOf = spec.AsOf.Earliest()
	}
	options.Holds = func(f *record.Forecast, q *ledger.Question, marks rowset.Marks) bool {
		return spec.Cohort.holds(f, q, marks.Has(r.method.prospective))
	}
	return rowset.Judge(ctx, snapshot, l, options)
}

// derive adds the rows that analyses see, and that are neither counted nor saved.
func (r *Report) derive() error {
	if !r.method.derives {
		return nil
	}
	return r.rows.Derive(r.rows.UnattemptedCells())
}
