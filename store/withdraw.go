package store

import (
	"context"
	"fmt"

	"github.com/scorebook/scorebook/store/record"
)

// WithdrawForecaster withdraws every standing forecast of one forecaster, in one
// write, and returns how many there were. If the log has never had one of theirs,
// the error is [ErrNotFound].
func (b *Book) WithdrawForecaster(ctx context.Context, name, reason string) (withdrawn int, err error) {
	err = b.Write(ctx, func(batch *Batch) error {
		known := false
		err := batch.Before().Each(ctx, Query{Kinds: []record.Kind{record.KindForecast}}, func(_ Entry, r record.Record) error {
			if f, _ := r.(record.Forecast); f.Forecaster != name {
				return nil
			}
			known = true
			state, err := batch.Current(record.SlotOf(r))
			if err == nil && state.Standing() {
				withdrawn++
				_, err = batch.Add(record.Withdraw(state.Newest, reason))
			}
			return err
		})
		if err == nil && !known {
			return fmt.Errorf("no forecast is by %q: %w", name, ErrNotFound)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return withdrawn, nil
}
