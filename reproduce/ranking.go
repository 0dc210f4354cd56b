package reproduce

import (
	"context"
	"slices"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/store/record"
)

// ranking computes a day's snapshot again, and with it every official outcome.
// It takes the tiers held the day before from that day's snapshot, which is a
// result of its own.
func (s *reproducer) ranking(ctx context.Context, saved record.Result, f *Finding) error {
	computed, err := ranking.Recompute(ctx, s.log, f.ID)
	if err != nil {
		return refused(ctx, err, f)
	}
	if !slices.Equal(saved.References, computed.References) {
		f.Status, f.Detail = Mismatch, "it does not follow the ranking saved before it"
		return nil
	}
	return f.compare(saved, computed, 0)
}
