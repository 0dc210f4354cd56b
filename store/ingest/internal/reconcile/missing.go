package reconcile

import (
	"cmp"
	"iter"
	"maps"
	"path/filepath"
	"slices"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// few is how many records an import may always withdraw, even if they are all that the file covers.
const few = 4

// LeaveBlankIn is [Question.LeaveBlank] for a file that covers a whole set of questions, such as a
// round. The limit on withdrawals applies to each such file by itself, and to all other files together.
func (s *Sink) LeaveBlankIn(file string, q *Question) {
	q.LeaveBlank()
	s.scopes[q] = file
}

// findMissing looks for stored outcomes that a file should have and does not.
func (s *Sink) findMissing() error {
	if len(s.report.Faults) > 0 && !s.policy.DryRun {
		return nil // A row that was refused may hold the outcome.
	}
	missing := map[string]int{} // by scope
	for _, q := range s.order {
		if !q.blank || q.fresh || q.IsAnswered() {
			continue
		}
		state, err := s.batch.Current(record.SlotOf(record.Outcome{Question: q.id}))
		if err != nil {
			return err
		}
		if !state.Standing() {
			continue
		}
		s.report.Missing = append(s.report.Missing, q.key)
		if s.policy.WithdrawMissing {
			if err := s.report.Keep(q.at, s.checkNotOlder(state, q, report.Place{File: cmp.Or(s.scopes[q], q.at.File)})); err != nil {
				return err
			}
			reason := cmp.Or(s.policy.Correct, "missing from "+filepath.Base(cmp.Or(s.scopes[q], q.at.File)))
			if _, err := s.batch.Add(record.Withdraw(state.Newest, reason)); err != nil {
				return err
			}
			s.report.Withdrawn++
			missing[s.scopes[q]]++
		}
	}
	if s.policy.Force || len(missing) == 0 {
		return nil
	}
	return s.refuseMassWithdrawal(missing)
}

// refuseMassWithdrawal keeps a fault for each scope that would lose most of its
// outcomes, as it would to a download that was cut off.
func (s *Sink) refuseMassWithdrawal(missing map[string]int) error {
	kept := map[string]int{}
	for _, q := range s.order {
		if !q.IsAnswered() || q.fresh || missing[s.scopes[q]] <= few {
			continue
		}
		state, err := s.Before().Current(record.SlotOf(record.Outcome{Question: q.id}))
		if err != nil {
			return err
		}
		if state.Standing() {
			kept[s.scopes[q]]++
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(missing)) {
		if n := missing[scope]; n > few && n > kept[scope] {
			at := report.Place{File: scope}
			fault := at.Faultf("%d of the %d stored outcomes in scope are missing, so the data may have been cut off: "+
				"if they are really gone, add %w to withdraw them", n, n+kept[scope], option.Force)
			if err := s.report.Keep(at, fault); err != nil {
				return err
			}
		}
	}
	return nil
}

// Unmet yields the first version of each stored forecast that no row has been found to equal.
func (s *Sink) Unmet() iter.Seq2[*record.Forecast, error] {
	return func(yield func(*record.Forecast, error) bool) {
		if err := s.Flush(); err != nil {
			yield(nil, err)
			return
		}
		for entry, err := range s.Before().Scan(s.ctx, store.Query{Kinds: []record.Kind{record.KindForecast}}) {
			if err == nil && s.hasMet(entry.Position) {
				continue
			}
			var f record.Forecast
			if !yield(&f, cmp.Or(err, record.DecodeAs(entry.Data, &f))) {
				return
			}
		}
	}
}

// Vanished reports the stored forecasts that a folder no longer has, and withdraws
// them if the policy says so. Kept is how many it still has.
func (s *Sink) Vanished(folder string, gone []record.Slot, kept int) error {
	withdrawn := 0
	for _, slot := range gone {
		state, err := s.batch.Current(slot)
		if err != nil {
			return err
		}
		f, _ := state.Value.(record.Forecast)
		if !state.Standing() || s.hasMet(state.Position) {
			continue
		}
		s.report.MissingForecasts[f.Forecaster]++
		if s.policy.WithdrawMissing {
			if _, err := s.batch.Add(record.Withdraw(state.Newest, cmp.Or(s.policy.Correct, "missing from the hub"))); err != nil {
				return err
			}
			withdrawn++
		}
	}
	s.report.Withdrawn += withdrawn
	if withdrawn > max(few, kept) && !s.policy.Force {
		return report.Place{File: folder}.Faultf("%d stored forecasts are missing and only %d are left, so the copy may be partial: "+
			"if they are really gone, add %w to withdraw them", withdrawn, kept, option.Force)
	}
	return nil
}
