package benchmark

import (
	"context"
	"slices"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// standingForecasts follows the log for the generated questions, and for each entrant's last forecast on those with no outcome.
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

// catchUp reads what the log has gained. It fails if the log no longer extends
// what was seen, so that no two checkpoints that contradict each other are signed.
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
	for e, err := range log.Scan(ctx, store.Query{From: from, Kinds: []record.Kind{record.KindDocument, record.KindForecast}}) {
		if err == nil {
			err = s.read(log, e)
		}
		if err != nil {
			return err
		}
	}
	s.seen = prefix
	return nil
}

func (s *standingForecasts) read(log store.Snapshot, e store.Entry) error {
	if e.Kind() == record.KindDocument && !slices.Contains(s.docket.Types(), record.TypeOf(e.Data)) {
		return nil
	}
	value, err := e.Record()
	switch r := value.(type) {
	case record.Document:
		generations, attempts := len(s.docket.Generations), len(s.docket.Attempts)
		err = s.docket.Read(r, e.Recorded, func(id record.ID) (record.Record, error) { return store.Load[record.Record](log, id) })
		for _, g := range s.docket.Generations[generations:] {
			s.last[g.Question] = map[string]lastForecast{}
		}
		for _, a := range s.docket.Attempts[attempts:] {
			if !a.Outcome.IsZero() {
				delete(s.last, s.docket.Find(a.Question).Question)
			}
		}
	case record.Forecast:
		// A submitted forecast is issued when it is recorded, and an imported one hardly ever.
		if last := s.last[r.Question]; last != nil && r.IssuedAt == record.At(e.Recorded) {
			last[r.Forecaster] = lastForecast{id: e.ID, output: r.Output, count: last[r.Forecaster].count + 1}
		}
	}
	return err
}
