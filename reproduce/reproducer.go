package reproduce

import (
	"context"
	"errors"
	"fmt"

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
	log store.Snapshot
	own []rules.Rule

	rehashed record.Prefix // the last prefix found sound
	matched  record.ID     // the last evaluation that matched
	report   *eval.Report  // its report
}

func (s *reproducer) reproduce(ctx context.Context, id record.ID) (Finding, error) {
	f := Finding{ID: id}
	saved, err := store.Load[record.Result](s.log, id)
	if err == nil {
		f.Method = saved.Method
		if err = s.countAfter(ctx, saved.Prefix.Size, &f); err == nil {
			err = s.recompute(ctx, saved, &f)
		}
	}
	if err != nil {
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
		case errors.Is(err, store.ErrDamaged): // that is for Verify to report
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

func (s *reproducer) recompute(ctx context.Context, saved record.Result, f *Finding) error {
	pinned := s.log.First(saved.Prefix.Size)
	if s.rehashed != saved.Prefix {
		actual, err := pinned.Rehash(ctx)
		if err != nil {
			return err
		}
		if actual != saved.Prefix {
			return fmt.Errorf("%w: the first %d records do not have the pinned root", store.ErrDamaged, saved.Prefix.Size)
		}
		s.rehashed = actual
	}
	switch saved.Method {
	case eval.Method:
		return s.evaluation(ctx, pinned, saved, f)
	case ranking.Method:
		return s.ranking(ctx, saved, f)
	default:
		return s.analysis(ctx, saved, f)
	}
}

// refused makes f a mismatch if err means that the method will not run on the
// saved parameters, for then it cannot have given the saved figures.
func refused(ctx context.Context, err error, f *Finding) error {
	if ctx.Err() != nil || new(Finding).giveUp(err) == nil {
		return err
	}
	f.Status, f.Detail = Mismatch, "the method refuses the saved parameters: "+err.Error()
	return nil
}

func (s *reproducer) evaluation(ctx context.Context, pinned store.Snapshot, saved record.Result, f *Finding) error {
	spec, err := eval.SpecOf(saved, s.own...)
	if err != nil {
		return err
	}
	s.matched, s.report = record.ID{}, nil
	report, err := eval.Evaluate(ctx, pinned, spec)
	if err != nil {
		return refused(ctx, err, f)
	}
	records, tolerance := report.Records(), spec.Rule.Descriptor.Tolerance
	if err := s.compareRows(saved.References, records[:len(records)-1], tolerance, f); err != nil {
		return refused(ctx, err, f)
	}
	if err := f.compare(saved, last(records), tolerance); err != nil || f.Status != Match {
		return err
	}
	s.matched, s.report = f.ID, report
	return nil
}

func (s *reproducer) analysis(ctx context.Context, saved record.Result, f *Finding) error {
	spec, err := analysis.SpecOf(saved)
	if err != nil {
		return err
	}
	if len(saved.References) != 1 {
		return refused(ctx, errors.New("an analysis names one evaluation"), f)
	}
	if id := saved.References[0]; id != s.matched {
		evaluation, err := s.reproduce(ctx, id)
		if err != nil {
			return err
		}
		if evaluation.Status != Match {
			f.Status, f.Reason = evaluation.Status, evaluation.Reason
			f.Detail = fmt.Sprintf("its evaluation %s: %s", id.Short(), evaluation.Detail)
			return nil
		}
		if id != s.matched {
			return refused(ctx, fmt.Errorf("%s is not an evaluation", id.Short()), f)
		}
	}
	records, err := analysis.Records(ctx, s.report, spec)
	if err != nil {
		return refused(ctx, err, f)
	}
	return f.compare(saved, last(records), spec.Descriptor().Tolerance)
}

// last returns the result that ends what a method saves.
func last(records []record.Record) record.Result {
	result, _ := records[len(records)-1].(record.Result)
	return result
}
