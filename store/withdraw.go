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
		var f record.Forecast
		for entry, err := range batch.Before().Scan(ctx, Query{Kinds: []record.Kind{record.KindForecast}}) {
			if err == nil {
				err = entry.decodeProblem(record.DecodeForecast(entry.Data, &f))
			}
			if err != nil {
				return err
			}
			if f.Forecaster != name {
				continue
			}
			known = true
			state, err := batch.Current(record.SlotOf(f))
			if err == nil && state.Standing() {
				withdrawn++
				_, err = batch.Add(record.Withdraw(state.Newest, reason))
			}
			if err != nil {
				return err
			}
		}
		if !known {
			return fmt.Errorf("no forecast is by %q: %w", name, ErrNotFound)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return withdrawn, nil
}
