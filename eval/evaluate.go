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
	"context"
	"fmt"
	"math"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/store"
)

// Evaluate judges every forecast in the snapshot.
func Evaluate(ctx context.Context, snapshot store.Snapshot, spec Spec) (*Report, error) {
	spec, err := spec.normal()
	if err != nil {
		return nil, err
	}
	if snapshot, err = snapshot.Inputs(); err != nil {
		return nil, err
	}
	r := &Report{Spec: spec, sheets: make([]sheet, snapshot.Size()/blockSpan+1)}
	if r.Prefix, err = snapshot.Prefix(); err != nil {
		return nil, err
	}
	if r.ledger, err = ledger.Load(ctx, snapshot, ledger.Policy{AcceptLate: spec.AcceptLateCorrections}); err != nil {
		return nil, err
	}
	if r.asOf = r.ledger.AsOf; !spec.AsOf.IsZero() {
		r.asOf = spec.AsOf.Earliest()
	}
	err = snapshot.Parallel(ctx, "scoring", blockSpan, func(from, to int64) error {
		return r.score(ctx, &r.sheets[from/blockSpan], from, to)
	})
	if err != nil {
		return nil, err
	}
	r.tally()
	if r.result, err = r.describe(); err != nil {
		return nil, err
	}
	return r, nil
}

// score fills the sheet of one range of positions.
func (r *Report) score(ctx context.Context, s *sheet, from, to int64) error {
	s.first = from
	authors := authorCache{shared: &r.authors}
	err := r.ledger.Candidates(ctx, from, to, func(c *ledger.Candidate) error {
		if !r.Spec.Cohort.holds(c) {
			s.outside++
			return nil
		}
		if r.Spec.Cohort.ProspectiveOnly && !c.Prospective() {
			if s.outside++; c.Question.OutcomeCorrected { // which may be what put it outside
				s.doubted = append(s.doubted, c.Question.Index)
			}
			return nil
		}
		verdict := r.Spec.Rule.Judge(c.Case(r.asOf), r.Spec.Waive)
		if math.IsNaN(verdict.Loss) {
			return fmt.Errorf("rule %s gave NaN for forecast %s", r.Spec.Rule.Descriptor.Name, c.ID.Short())
		}
		if s.rows == nil {
			s.rows = make([]packedRow, 0, to-c.Origin)
		}
		s.add(c, verdict, &authors)
		return nil
	})
	if err == nil && len(s.rows) > 0 {
		s.trim()
		s.blockID = r.block(s).ID()
	}
	return err
}
