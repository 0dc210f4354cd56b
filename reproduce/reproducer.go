package reproduce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Reproducer reproduces results of one log, one after another and in any order.
// It hashes the log once, and each evaluation takes over the unchanged rows of the
// one before. It keeps only what it has computed itself. It is for one goroutine.
type Reproducer struct {
	checker Checker
	log     store.Snapshot

	hashes   store.Rehasher
	rankings ranking.Recomputer
	later    *laterRecords
	read     map[record.ID]bool // the blocks of rows that have been found sound

	report  *eval.Report // the last that was computed
	matched record.ID    // the saved evaluation that it matches, if any
}

// On returns a reproducer of a log's results, with the checker's rules and methods.
func (c Checker) On(log store.Snapshot) *Reproducer {
	return &Reproducer{checker: c, log: log, read: map[record.ID]bool{}}
}

// Result is the function [Result] on the reproducer's log.
func (s *Reproducer) Result(ctx context.Context, id record.ID) (Finding, error) {
	f := Finding{ID: id}
	if err := s.recompute(ctx, &f); err != nil {
		if err := f.giveUp(err); err != nil {
			return Finding{}, err
		}
	}
	return f, nil
}

func (s *Reproducer) recompute(ctx context.Context, f *Finding) error {
	saved, err := store.Load[record.Result](s.log, f.ID)
	if err != nil {
		return err
	}
	f.Method = saved.Method
	method, isBuiltIn := builtIn()[saved.Method]
	f.Superseded = Supersession{method.SupersededBy, method.Why}
	if s.later == nil || saved.Prefix.Size < s.later.from {
		if s.later, err = readLater(ctx, s.log, saved.Prefix.Size); err != nil {
			return err
		}
	}
	f.InputsAfter, f.CorrectionsAfter = s.later.after(saved.Prefix)
	a := attempt{saved: saved, pinned: s.log.First(saved.Prefix.Size), finding: f}
	actual, err := s.hashes.Rehash(ctx, a.pinned)
	switch {
	case err != nil:
		return err
	case actual != saved.Prefix:
		return fmt.Errorf("%w: the first %d records do not have the pinned root", store.ErrDamaged, saved.Prefix.Size)
	case slices.ContainsFunc(s.checker.Methods, func(m Method) bool { return m.Descriptor.Name == saved.Method }):
		return s.own(ctx, a)
	case eval.IsEvaluation(saved):
		return s.evaluation(ctx, a)
	case isRanking(saved.Method):
		return s.ranking(ctx, a)
	case isBuiltIn:
		return s.analysis(ctx, a)
	}
	return unknownMethod(saved.Method)
}

// An attempt holds a saved result, the part of the log that it was computed from, and the finding to fill in.
type attempt struct {
	saved   record.Result
	pinned  store.Snapshot
	finding *Finding
}

// refused handles an error from a built-in method. If the method will not run on the saved
// parameters, it cannot have given the saved figures, so the finding is a mismatch. An
// error with any other cause, such as a failed read, is returned.
func (a attempt) refused(ctx context.Context, err error) error {
	_, isSystems := errors.AsType[syscall.Errno](err)
	isInterruption := ctx.Err() != nil || isSystems || errors.Is(err, store.ErrClosed) || errors.Is(err, rules.ErrPanic)
	if isInterruption || reasonOf(err) != "" {
		return err
	}
	a.finding.mismatch(fmt.Sprintf("%v: %v", ErrRefused, err))
	return nil
}

func (s *Reproducer) evaluation(ctx context.Context, a attempt) error {
	spec, err := eval.SpecOf(a.saved, s.checker.Rules...)
	if err != nil {
		return err
	}
	last := s.report
	s.matched, s.report = record.ID{}, nil // The last report can then be freed as soon as its rows are copied.
	report, err := eval.Reevaluate(ctx, last, a.pinned, spec)
	s.report = report
	if err == nil {
		err = s.checkLook(a.finding.ID, spec)
	}
	if err != nil {
		return a.refused(ctx, err)
	}
	tolerance := spec.Rule.Descriptor.Tolerance
	if err := s.compareRows(a.saved.References, report, tolerance, a.finding); err != nil {
		return a.refused(ctx, err)
	}
	if err := a.finding.compare(a.saved, report.Record(), tolerance); err != nil || a.finding.Status != Match {
		return err
	}
	s.matched = a.finding.ID
	return a.keep(analysis.Request{Report: report}.Run(ctx, a.pinned))
}

// keep gives the finding the result that matched, under the record that the log holds.
func (a attempt) keep(result *analysis.Result, err error) error {
	if err == nil {
		result.Saved = &a.saved
		a.finding.Result = result
	}
	return err
}

// checkLook refuses an evaluation under a plan that was saved before the as-of time that it
// claims. Otherwise an author could claim that the plan's date for the analysis had come.
func (s *Reproducer) checkLook(id record.ID, spec eval.Spec) error {
	if spec.Plan.IsZero() || spec.AsOf.IsZero() {
		return nil
	}
	entry, err := s.log.Get(id)
	if err == nil && entry.Recorded.Before(spec.AsOf.Earliest()) {
		err = fmt.Errorf("it looks as of %v, but was saved at %v", spec.AsOf, record.At(entry.Recorded))
	}
	return err
}

func (s *Reproducer) analysis(ctx context.Context, a attempt) error {
	request, id, err := analysis.RequestOf(s.log, a.saved, s.checker.Rules...)
	if err != nil {
		return a.refused(ctx, err)
	}
	if id != s.matched {
		evaluation, err := s.Result(ctx, id)
		if err != nil {
			return err
		}
		if evaluation.Status != Match {
			a.finding.Status, a.finding.Reason = evaluation.Status, evaluation.Reason
			a.finding.Detail = fmt.Sprintf("its evaluation %s: %s", id.Short(), evaluation.Detail)
			return nil
		}
	}
	request.Report = s.report
	result, err := request.Run(ctx, store.Snapshot{})
	var computed record.Result
	if err == nil {
		computed, err = result.Record()
	}
	if err != nil {
		return a.refused(ctx, err)
	}
	if err := a.finding.compare(a.saved, computed, builtIn()[a.saved.Method].Tolerance); err != nil || a.finding.Status != Match {
		return err
	}
	return a.keep(result, nil)
}

// ranking computes a day's snapshot again, and with it every official outcome.
// It takes the tiers held the day before from that day's snapshot, which is a
// result of its own.
func (s *Reproducer) ranking(ctx context.Context, a attempt) error {
	computed, err := s.rankings.Recompute(ctx, s.log, a.finding.ID)
	if err != nil {
		return a.refused(ctx, err)
	}
	if !slices.Equal(a.saved.References, computed.References) {
		a.finding.mismatch("it does not follow the ranking saved before it")
		return nil
	}
	return a.finding.compare(a.saved, computed, 0)
}
