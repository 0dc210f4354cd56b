package ranking

import (
	"cmp"
	"context"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A reading is what a day's ranking takes from the log. It is kept from one day to the
// next, so that a run of days does not read the whole log for each. The zero value has read nothing.
type reading struct {
	method *method
	date   record.Time
	prefix record.Prefix

	docket   resolve.Docket
	field    *field
	rows     *rowset.Set
	entrants map[Entity]*entrant
	turnout  []int // by recency, the number of predictions on each resolved question
}

// advanceTo brings the reading to a log and a date. It starts afresh unless they follow the last ones.
func (r *reading) advanceTo(ctx context.Context, m *method, log store.Snapshot, date record.Time) error {
	if m != r.method || date.Compare(r.date) < 0 || !beginsWith(log, r.prefix) {
		*r = reading{}
	}
	r.method = nil // After an error, the next call starts afresh.
	isExtended, err := r.extend(ctx, log, date)
	if err == nil && !isExtended {
		err = r.scoreAgain(ctx, m, log, date)
	}
	if err != nil {
		return err
	}
	if r.prefix, err = log.Prefix(); err != nil {
		return err
	}
	r.method, r.date = m, date
	return nil
}

// scoreAgain is for a day on which questions or outcomes may have changed.
// Of the old forecasts, it decodes only those on the questions that did change.
func (r *reading) scoreAgain(ctx context.Context, m *method, log store.Snapshot, date record.Time) (err error) {
	earlier, earlierRows := r.field, r.rows
	r.field, r.rows, r.entrants = nil, nil, nil // This frees their memory as early as possible.
	if err := ExtendDocket(ctx, &r.docket, log, r.prefix.Size); err != nil {
		return err
	}
	if r.field, err = m.loadField(ctx, log, &r.docket, date, earlier); err != nil {
		return err
	}
	if r.rows, err = r.field.judge(ctx, earlier, earlierRows); err != nil {
		return err
	}
	if r.entrants, err = r.field.gather(ctx, m, r.rows); err != nil {
		return err
	}
	r.turnout = make([]int, len(r.field.resolved))
	for _, e := range r.entrants {
		for _, p := range e.predictions {
			r.turnout[p.recency]++
		}
	}
	return r.field.countOverrides(ctx, log)
}

// extend is the quick way to a day on which the log gained only forecasts. It reports whether this is such a day.
func (r *reading) extend(ctx context.Context, log store.Snapshot, date record.Time) (bool, error) {
	if r.field == nil || r.field.gainsAnswerBy(endOf(date)) || !beginsWith(log, r.prefix) {
		return false, nil
	}
	for entry, err := range log.Scan(ctx, store.Query{From: r.prefix.Size}) {
		if err != nil {
			return false, err
		}
		if entry.Kind().Derived() {
			continue
		}
		if entry.Kind() != record.KindForecast || r.field.historical {
			return false, nil
		}
		if err := r.enrolNew(entry); err != nil {
			return false, err
		}
	}
	return true, nil
}

// beginsWith reports whether a log extends a prefix. It may not, if the store's file was replaced between two days.
func beginsWith(log store.Snapshot, prefix record.Prefix) bool {
	_, err := log.Pinned(prefix)
	return err == nil
}

// enrolNew does for one new forecast what [field.enrol] does for all. The forecast
// has no loss yet: either its question has no outcome, or it came after the outcome and is late.
func (r *reading) enrolNew(entry store.Entry) error {
	decoded, err := entry.Record()
	if err != nil {
		return err
	}
	forecast, _ := decoded.(record.Forecast)
	question, found := r.field.ledger.Find(forecast.Question)
	if !found {
		return store.Problem{Code: store.BadReference, Position: entry.Position, Detail: forecast.Question.Short() + " is not a question"}
	}
	if !r.field.questions[question].inPlay {
		return nil
	}
	if timing := r.field.ledger.Timing(question); !timing.Prospective(entry.Recorded) {
		r.field.counts.LateForecasts++
	}
	entity := entityOf(forecast.Forecaster, forecast.ForecasterType)
	if r.entrants[entity] == nil {
		r.entrants[entity] = new(entrant)
	}
	r.entrants[entity].family = cmp.Or(forecast.Family, forecast.Forecaster)
	return nil
}
