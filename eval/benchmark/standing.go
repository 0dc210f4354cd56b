package benchmark

import (
	"context"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// standingForecasts follows the log as it grows. It keeps the generated questions,
// and each entrant's last forecast on those that have no outcome yet.
type standingForecasts struct {
	seen   record.Prefix
	docket resolve.Docket
	last   map[record.ID]map[string]lastForecast // by question, then by entrant
}

type lastForecast struct {
	id     record.ID
	output record.Output
	count  int
}

// catchUp reads what the log has gained. It fails if the log no longer extends what was
// seen, since the server must never sign two checkpoints that contradict each other.
func (s *standingForecasts) catchUp(ctx context.Context, log store.Snapshot) error {
	if s.seen.Size == 0 {
		*s = standingForecasts{last: map[record.ID]map[string]lastForecast{}}
	} else if _, err := log.Pinned(s.seen); err != nil {
		return err
	}
	prefix, err := log.Prefix()
	if err != nil {
		return err
	}
	from := s.seen.Size
	s.seen = record.Prefix{} // After a failure, the next call starts afresh.
	if err := ranking.ExtendDocket(ctx, &s.docket, log, from); err != nil {
		return err
	}
	for _, g := range s.docket.Generations {
		if len(g.Settled) > 0 {
			delete(s.last, g.Question)
		} else if s.last[g.Question] == nil {
			s.last[g.Question] = map[string]lastForecast{}
		}
	}
	err = log.Each(ctx, store.Query{From: from, Kinds: []record.Kind{record.KindForecast}}, func(e store.Entry, r record.Record) error {
		// A submitted forecast is issued at the instant when it is recorded. That tells it from an imported one.
		f, _ := r.(record.Forecast)
		if last := s.last[f.Question]; last != nil && f.IssuedAt == record.At(e.Recorded) {
			last[f.Forecaster] = lastForecast{id: e.ID, output: f.Output, count: last[f.Forecaster].count + 1}
		}
		return nil
	})
	if err == nil {
		s.seen = prefix
	}
	return err
}
