package analysis

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// CheckStale asks whether the result's request would give other figures on a later
// log, by the same method. If so, it sets [Result.Stale] and adds the finding [Stale].
// The present time says whether a plan's date to look has come, and may be zero.
func (r *Result) CheckStale(ctx context.Context, log store.Snapshot, now time.Time) error {
	request := Request{Evaluation: r.Report.Spec, Analysis: r.Request.Analysis, Method: r.method.Name}
	if log.Size() <= r.Report.Prefix.Size {
		return nil
	}
	own, err := r.Record()
	if err != nil {
		return err
	}
	if r.Stale, err = (&Today{Report: r.Report}).Differs(ctx, log, now, request, own); r.Stale {
		r.add(Finding{Stale, "the same request gives other figures on the log as it now stands"})
	}
	return err
}

// Today runs requests again on a log as it now stands. A request that many results
// share is run once, and each evaluation takes over the rows of the one before.
// The zero value is ready to use, on one snapshot and at one time.
type Today struct {
	// Report is the last evaluation. Set it to any report of the same book, to spare decoding the log.
	Report *eval.Report

	results map[requestKey]*record.Result // nil for a request that is now refused
}

// A requestKey is what the saved results of one request have in common.
type requestKey struct{ evaluation, analysis asked }

type asked struct {
	method     string
	descriptor record.ID
	parameters record.Body
}

func askedOf(r record.Result) asked { return asked{r.Method, r.Descriptor, r.Parameters} }

func keyOf(log store.Snapshot, saved record.Result) (key requestKey, isKnown bool) {
	if eval.IsEvaluation(saved) {
		return requestKey{evaluation: askedOf(saved)}, true
	}
	if len(saved.References) != 1 {
		return key, false
	}
	evaluation, err := store.Load[record.Result](log, saved.References[0])
	if err != nil {
		return key, false
	}
	return requestKey{askedOf(evaluation), askedOf(saved)}, true
}

// Request returns a request whose report is of the whole log.
func (t *Today) Request(ctx context.Context, log store.Snapshot, now time.Time, r Request) (_ Request, err error) {
	if r.Evaluation, err = specAt(ctx, log, now, r.Evaluation); err != nil {
		return r, err
	}
	last := t.Report
	t.Report = nil // The collector may have the last as soon as its rows are carried over.
	t.Report, err = eval.Reevaluate(ctx, last, log, r.Evaluation)
	r.Report = t.Report
	return r, err
}

// Differs reports whether a request gives other figures than a result that it gave
// before. So does one that is now refused, for example because a name has gone.
func (t *Today) Differs(ctx context.Context, log store.Snapshot, now time.Time, r Request, before record.Result) (bool, error) {
	inputs, err := log.Inputs()
	if err != nil || (inputs.Size() == before.Prefix.Size && r.Evaluation.Plan.IsZero()) {
		return false, err
	}
	key, hasKey := keyOf(log, before)
	after, isKnown := t.results[key]
	if !isKnown {
		if after, err = t.run(ctx, log, now, r); err != nil {
			return false, err
		}
	}
	if hasKey {
		if t.results == nil {
			t.results = map[requestKey]*record.Result{}
		}
		t.results[key] = after
	}
	if after == nil || (before.Figures != after.Figures && figuresDiffer(before.Figures, after.Figures)) {
		return true, nil
	}
	if !eval.IsEvaluation(before) || slices.Equal(before.References, after.References) {
		return false, nil
	}
	r, err = t.Request(ctx, log, now, r)
	return err == nil && lossesDiffer(log, before, r.Report), err
}

// run returns nil if the request is refused.
func (t *Today) run(ctx context.Context, log store.Snapshot, now time.Time, r Request) (*record.Result, error) {
	var result *Result
	var today record.Result
	r, err := t.Request(ctx, log, now, r)
	if err == nil {
		result, err = r.Run(ctx, store.Snapshot{})
	}
	if err == nil {
		today, err = result.Record()
	}
	switch {
	case err == nil:
		return &today, nil
	case ctx.Err() != nil || errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrClosed) || errors.Is(err, rules.ErrPanic):
		return nil, err
	}
	return nil, nil
}

// specAt returns a spec as its plan has it at a time.
func specAt(ctx context.Context, log store.Snapshot, now time.Time, spec eval.Spec) (eval.Spec, error) {
	if spec.Plan.IsZero() {
		return spec, nil
	}
	plans, err := Plans(ctx, log)
	for _, p := range plans {
		if date := p.Look.Date; p.ID == spec.Plan && !date.IsZero() && now.After(date.Latest()) {
			spec.AsOf = record.At(date.Latest())
		}
	}
	return spec, err
}

func sameSpec(a, b eval.Spec) bool {
	return a.Rule.Descriptor == b.Rule.Descriptor && cmp.Equal(a, b, cmpopts.IgnoreTypes(rules.Rule{}), cmpopts.EquateComparable(record.Time{}))
}

func figuresDiffer(a, b record.Body) bool {
	was, errWas := record.ReadBody[any](a)
	is, errIs := record.ReadBody[any](b)
	for _, body := range []any{was, is} {
		// These qualify the figures, and can change by the clock or by other people's records.
		object, _ := body.(map[string]any)
		delete(object, "findings")
		delete(object, "other_plans")
	}
	return errWas != nil || errIs != nil || !areNear(was, is)
}

// areNear compares two JSON values. It stops at the first difference, where [cmp.Equal] would visit every one.
func areNear(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, isNumber := b.(float64)
		return isNumber && math.Abs(a-b) <= max(tolerance*min(math.Abs(a), math.Abs(b)), 1e-14)
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, areNear)
	case map[string]any:
		b, isObject := b.(map[string]any)
		return isObject && maps.EqualFunc(a, b, areNear)
	}
	return a == b
}

// lossesDiffer looks at a saved evaluation's rows, whose losses can change and leave their mean as it was.
func lossesDiffer(log store.Snapshot, before record.Result, today *eval.Report) bool {
	rows := today.Judged.Rows[:today.Counts.Candidates]
	for _, id := range before.References {
		if slices.Contains(today.Record().References, id) {
			continue
		}
		block, _ := store.Load[record.Block](log, id) // One that was never saved has no rows to differ.
		retained, _ := eval.ReadBlock(block)
		for _, was := range retained {
			i, found := slices.BinarySearchFunc(rows, was.Position, func(row rowset.Row, position int64) int { return int(int64(row.Position) - position) })
			if !found || math.Abs(rows[i].Loss-was.Loss.Value) > tolerance*math.Abs(was.Loss.Value) {
				return true
			}
		}
	}
	return false
}
