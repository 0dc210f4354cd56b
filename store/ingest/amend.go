package ingest

import (
	"context"
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// Amend returns the correction that sets some columns of one question, forecast
// or outcome, reading their values as it would in a table. The columns are
// opts.Set, the reason is opts.Correct, and newest is the last record of the chain.
// If that is this very correction, it is returned, so that repeating a call appends nothing.
func Amend(ctx context.Context, log store.Snapshot, newest record.ID, opts Options) (record.Correction, error) {
	job, err := newJob(ctx, opts)
	if err != nil {
		return record.Correction{}, err
	}
	state, err := log.StateOf(newest)
	if err != nil {
		return record.Correction{}, err
	}
	amended, err := table.Amend(job, log, state.Value)
	if fault, isFault := errors.AsType[report.Fault](err); isFault {
		err = faultOf(job.Report, fault)
	}
	if err != nil {
		return record.Correction{}, err
	}
	if !state.Withdrawn && newest == state.Newest && record.Changes(state.Value, amended) == "" {
		if last, err := store.Load[record.Correction](log, newest); err == nil && last.Reason == opts.Correct {
			return last, nil
		}
		return record.Correction{}, fmt.Errorf("the %v already has those values", amended.Kind())
	}
	correction := record.Correct(newest, amended, opts.Correct)
	correction.NewMeaning = opts.NewMeaning
	return correction, nil
}
