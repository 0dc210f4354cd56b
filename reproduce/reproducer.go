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

// A reproducer reproduces results one after another. It keeps what the next one
// is likely to share with the last.
type reproducer struct {
	Checker
	log store.Snapshot

	rehashed record.Prefix // the last prefix found sound
	matched  record.ID     // the last evaluation that matched
	report   *eval.Report  // its report
}

func (s *reproducer) reproduce(ctx context.Context, id record.ID) (Finding, error) {
	f := Finding{ID: id}
	if err := s.recompute(ctx, &f); err != nil {
		if err := f.giveUp(err); err != nil {
			return Finding{}, err
		}
	}
	return f, nil
}

func (s *reproducer) countAfter(ctx context.Context, from int64, f *Finding) error {
	inputs := []record.Kind{record.KindQuestion, record.KindForecast, record.KindOutcome,
		record.KindCorrection, record.KindEvidence, record.KindDocument}
	for entry, err := range s.log.Scan(ctx, store.Query{From: from, Kinds: inputs}) {
		switch {
		case errors.Is(err, store.ErrDamaged): // That is for Verify to report.
		case err != nil:
			return err
		case entry.Kind() == record.KindCorrection:
			f.CorrectionsAfter++
			fallthrough
		default:
			f.InputsAfter++
		}
	}
	return nil
}

func (s *reproducer) recompute(ctx context.Context, f *Finding) error {
	saved, err := store.Load[record.Result](s.log, f.ID)
	if err != nil {
		return err
	}
	f.Method = saved.Method
	f.Superseded = superseded[saved.Method]
	if err := s.countAfter(ctx, saved.Prefix.Size, f); err != nil {
		return err
	}
	pinned, err := s.rehash(ctx, saved.Prefix)
	if err != nil {
		return err
	}
	recompute, err := s.recomputerOf(saved.Method)
	if err != nil {
		return err
	}
	return recompute(s, ctx, attempt{saved: saved, pinned: pinned, finding: f})
}

// rehash returns the part of the log that a prefix pins, having hashed it afresh.
func (s *reproducer) rehash(ctx context.Context, prefix record.Prefix) (store.Snapshot, error) {
	pinned := s.log.First(prefix.Size)
	if s.rehashed == prefix {
		return pinned, nil
	}
	actual, err := pinned.Rehash(ctx)
	if err != nil {
		return pinned, err
	}
	if actual != prefix {
		return pinned, fmt.Errorf("%w: the first %d records do not have the pinned root", store.ErrDamaged, prefix.Size)
	}
	s.rehashed = actual
	return pinned, nil
}

// refused makes the finding a mismatch if a built-in method will not run on the
// saved parameters, for then it cannot have given the saved figures. An error
// that comes from anything but the method is returned.
func (a attempt) refused(ctx context.Context, err error) error {
	_, isSystems := errors.AsType[syscall.Errno](err)
	isInterruption := ctx.Err() != nil || isSystems || errors.Is(err, store.ErrClosed) || errors.Is(err, rules.ErrPanic)
	if isInterruption || reasonOf(err) != "" {
		return err
	}
	a.finding.mismatch(fmt.Sprintf("%v: %v", ErrRefused, err))
	return nil
}

func (s *reproducer) evaluation(ctx context.Context, a attempt) error {
	spec, err := eval.SpecOf(a.saved, s.Rules...)
	if err != nil {
		return err
	}
	s.matched, s.report = record.ID{}, nil
	report, err := eval.Evaluate(ctx, a.pinned, spec)
	if err == nil {
		err = s.checkLook(a.finding.ID, spec)
	}
	if err != nil {
		return a.refused(ctx, err)
	}
	records := report.Records()
	tolerance := spec.Rule.Descriptor.Tolerance
	if err := s.compareRows(a.saved.References, records[:len(records)-1], tolerance, a.finding); err != nil {
		return a.refused(ctx, err)
	}
	if err := a.finding.compare(a.saved, last(records), tolerance); err != nil || a.finding.Status != Match {
		return err
	}
	s.matched, s.report = a.finding.ID, report
	return nil
}

// checkLook refuses a planned evaluation that says its date to look had come
// when the log's own clock says that it had not.
func (s *reproducer) checkLook(id record.ID, spec eval.Spec) error {
	if spec.Plan.IsZero() || spec.AsOf.IsZero() {
		return nil
	}
	entry, err := s.log.Get(id)
	if err == nil && entry.Recorded.Before(spec.AsOf.Earliest()) {
		err = fmt.Errorf("it looks as of %v, but was saved at %v", spec.AsOf, record.At(entry.Recorded))
	}
	return err
}

func (s *reproducer) analysis(ctx context.Context, a attempt) error {
	spec, err := analysis.SpecOf(a.saved)
	if err != nil {
		return err
	}
	if len(a.saved.References) != 1 {
		return a.refused(ctx, errors.New("an analysis names one evaluation"))
	}
	if id := a.saved.References[0]; id != s.matched {
		evaluation, err := s.reproduce(ctx, id)
		if err != nil {
			return err
		}
		if evaluation.Status != Match {
			a.finding.Status, a.finding.Reason = evaluation.Status, evaluation.Reason
			a.finding.Detail = fmt.Sprintf("its evaluation %s: %s", id.Short(), evaluation.Detail)
			return nil
		}
		if id != s.matched {
			return a.refused(ctx, fmt.Errorf("%s is not an evaluation", id.Short()))
		}
	}
	records, err := analysis.Records(ctx, s.report, spec)
	if err != nil {
		return a.refused(ctx, err)
	}
	return a.finding.compare(a.saved, last(records), spec.Descriptor().Tolerance)
}

// ranking computes a day's snapshot again, and with it every official outcome.
// It takes the tiers held the day before from that day's snapshot, which is a
// result of its own.
func (s *reproducer) ranking(ctx context.Context, a attempt) error {
	computed, err := ranking.Recompute(ctx, s.log, a.finding.ID)
	if err != nil {
		return a.refused(ctx, err)
	}
	if !slices.Equal(a.saved.References, computed.References) {
		a.finding.mismatch("it does not follow the ranking saved before it")
		return nil
	}
	return a.finding.compare(a.saved, computed, 0)
}

// last returns the result that ends what a method saves.
func last(records []record.Record) record.Result {
	result, _ := records[len(records)-1].(record.Result)
	return result
}
