package ingest

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scorebook/scorebook/store/record"
)

// A parsedRow is all that can be made of a row without the store.
type parsedRow struct {
	at    place
	skip  string
	fault error

	key, label, outcome string
	knownAt             record.Time
	isForecast          bool
	forecast            record.Forecast
	remarks             string
}

// deliver parses on one core while it stores on another.
func (t *table) deliver() error {
	const batchLen, batches = 512, 8
	full, spare := make(chan []parsedRow, batches), make(chan []parsedRow, batches)
	for range batches {
		spare <- make([]parsedRow, 0, batchLen)
	}
	group, ctx := errgroup.WithContext(t.im.ctx)
	var readErr error
	group.Go(func() error {
		defer close(full)
		p, rows := t.newParser(), <-spare
		readErr = t.each(ctx, p, func(skip string) error {
			rows = rows[:len(rows)+1]
			if t.parse(p, skip, &rows[len(rows)-1]); len(rows) < batchLen {
				return nil
			}
			full <- rows // never blocks: there is room for every batch
			select {
			case rows = <-spare:
				return nil
			case <-ctx.Done():
				rows = nil
				return ctx.Err()
			}
		})
		if len(rows) > 0 { // a batch that is none of ours would find no room among the spares
			full <- rows
		}
		return nil
	})
	group.Go(func() error {
		p := t.newParser()
		var last *question
		for rows := range full {
			for i := range rows {
				if err := t.im.note(rows[i].at, t.apply(p, &rows[i], &last)); err != nil {
					return err
				}
			}
			spare <- rows[:0]
		}
		return readErr
	})
	if err := group.Wait(); err != nil {
		return err
	}
	t.doubtPercent()
	return t.pending.flush(t.im)
}

// doubtPercent notes forecasters whose percentages look like fractions.
func (t *table) doubtPercent() {
	maps.DeleteFunc(t.greatest, func(_ string, p record.Probability) bool { return p > 0.01 })
	if len(t.greatest) > 0 {
		t.im.account.Notes = append(t.im.account.Notes, fmt.Sprintf("%s: with --percent, no probability of %.200q is over 1%%: "+
			"if they are fractions, import them apart, without it", t.file.name, slices.Sorted(maps.Keys(t.greatest))))
	}
}

func (t *table) parse(p *parser, skip string, row *parsedRow) {
	v := &p.values
	row.at, row.skip, row.isForecast = p.at, skip, false
	if skip == "" {
		row.key, row.label, row.outcome, row.knownAt = v[colQuestion], v[colLabel], v[colOutcome], p.time(colKnownAt)
		if t.forecaster != "" {
			v[colForecaster] = t.forecaster
		}
		if t.hasOutput() {
			row.remarks = p.forecast(&row.forecast)
			if row.isForecast = v[colForecaster] != ""; !row.isForecast && row.forecast.Output != nil {
				p.fail(colForecaster, errors.New("the row has a forecast and no forecaster"))
			}
		}
	}
	row.fault = p.fault
}

// apply takes one row. Last is the question of the row before.
func (t *table) apply(p *parser, row *parsedRow, last **question) (err error) {
	im := t.im
	if im.account.Rows++; row.skip != "" {
		im.account.Skipped[row.skip]++
		return nil
	}
	if row.fault != nil {
		return row.fault
	}
	if p, ok := row.forecast.Output.(record.Probability); ok && im.opts.Percent {
		t.greatest[row.forecast.Forecaster] = max(t.greatest[row.forecast.Forecaster], p)
	}
	q := *last
	if q == nil || q.key != row.key {
		if q, err = im.resolve(row.key, row.at, true); err != nil {
			return err
		}
		*last = q
	}
	if err := t.applyOutcome(p, q, row); err != nil {
		return err
	}
	switch {
	case !row.isForecast:
		return nil
	case row.label != "" && q.labels != nil:
		return t.pending.add(im, q, row)
	}
	return im.forecast(q, &row.forecast, row.remarks, row.at)
}

func (t *table) applyOutcome(p *parser, q *question, row *parsedRow) (err error) {
	said := outcome{text: row.outcome, knownAt: row.knownAt, at: row.at}
	if o := q.outcome; o != nil && o.text == said.text && o.knownAt == said.knownAt {
		return nil
	}
	if said.text != "" {
		if said.answer, err = p.answer(said.text, q); err != nil {
			return t.layout.fault(row.at, colOutcome, said.text, err)
		}
	}
	if said.answer == nil {
		if q.blank = q.blank || t.layout.has(colOutcome, colOutcome); said.knownAt.IsZero() {
			return nil
		}
	}
	return q.answer(said)
}
