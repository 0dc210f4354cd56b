package table

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/record"
)

// A long table has several rows for one forecast: one for each label, or for each quantile, draw
// or threshold, as the R package scoringutils has them. This file gathers those rows, which may be far apart.

// entry reads the row's part of a series. It reports whether the row has a value.
func (p *parser) entry() (e format.Entry, given bool) {
	value, by := p.number(colValue), p.layout.seriesBy
	if value == nil {
		return e, false
	}
	if cell.Missing(p.values[by]) {
		p.fail(by, p.layout.lackOf(by, fmt.Sprintf("the row has a value and no %v", by), "nil"))
		return e, false
	}
	e.Value = *value
	switch by {
	case colDraw:
		e.Name = strings.Clone(p.values[by])
	case colThreshold:
		e.At = *p.number(by)
	default:
		var err error
		if e.At, err = format.Level(p.values[by]); err != nil {
			p.fail(by, err)
		}
	}
	return e, true
}

// A partialSlot identifies a forecast whose rows are still being gathered.
type partialSlot struct {
	question *reconcile.Question
	slot     record.Slot // of all but the question, which may have no ID yet
}

// A partial is the rows of one forecast so far.
type partial struct {
	partialSlot
	number int // in the order in which they began
	first  parsedRow

	series        format.Series
	probabilities record.Distribution
	labels        map[string]bool // those that have a row, even a blank one
}

// gather returns the forecast that a row is a part of, with what the row says about the whole of it.
func (t *table) gather(q *reconcile.Question, row *parsedRow) (*partial, error) {
	slot := partialSlot{q, record.SlotOf(row.forecast)}
	p := t.partials[slot]
	if p == nil {
		t.begun++
		p = &partial{partialSlot: slot, number: t.begun, first: *row, series: format.Series{Of: seriesKinds[row.layout.seriesBy]}}
		t.partials[slot] = p
	}
	if clash := reconcile.FillForecast(&p.first.forecast, &row.forecast); clash != "" {
		return nil, row.at.Faultf("the rows of one forecast differ in %s: here, and at %s", clash, p.first.at.Within())
	}
	return p, nil
}

// addEntry takes the row of one quantile, draw or threshold.
func (t *table) addEntry(q *reconcile.Question, row *parsedRow) error {
	p, err := t.gather(q, row)
	if err != nil {
		return err
	}
	if err := p.series.Add(row.entry); err != nil {
		return row.at.Faultf("%w", err)
	}
	return nil
}

// addLabel takes the row of one label. The forecast is passed on as soon as it has a row for every label.
func (t *table) addLabel(q *reconcile.Question, row *parsedRow) error {
	probability, given := row.forecast.Output.(record.Probability)
	if given {
		row.forecast.Output = nil
	}
	p, err := t.gather(q, row)
	if err != nil {
		return err
	}
	if p.labels == nil {
		p.probabilities, p.labels = record.Distribution{}, map[string]bool{}
	}
	if !strings.Contains(p.first.remarks, row.remarks) {
		p.first.remarks += row.remarks
	}
	label, _ := q.Labels().Match(row.label)
	if before, wasGiven := p.probabilities[label]; p.labels[label] && (wasGiven != given || before != float64(probability)) {
		return row.at.Faultf("the forecast by %q on %q that begins at %s has two probabilities for %q", row.forecast.Forecaster, q.Key(), p.first.at.Within(), label)
	}
	p.labels[label] = true
	if given {
		p.probabilities[label] = float64(probability)
	}
	if len(p.labels) < q.Labels().InFiles() {
		return nil
	}
	return t.finish(p)
}

// finish gives a gathered forecast its output, and passes it on.
func (t *table) finish(p *partial) (err error) {
	delete(t.partials, p.partialSlot)
	f, at := &p.first.forecast, p.first.at
	switch {
	case p.labels == nil:
		p.first.remarks = ""
		if f.Output, err = p.series.Output(); err != nil {
			return at.Faultf("by %q on %q, %w: if they are different forecasts, tell them apart with %w or %w", f.Forecaster, p.question.Key(), err,
				option.Columns.For("question", "HEADER+HEADER"), option.Columns.For("run", "HEADER"))
		}
	case len(p.probabilities) == 0:
	case f.Output != nil:
		return at.Faultf("the forecast by %q on %q has probabilities on some rows and another output on others", f.Forecaster, p.question.Key())
	case len(p.probabilities) < len(p.labels): // A label with a blank has an unknown probability, and not one of zero.
		given, _ := json.Marshal(p.probabilities) // They are finite.
		p.first.remarks += fmt.Sprintf("incomplete distribution: %s\n", given)
	default:
		f.Output = p.probabilities
	}
	return t.job.Sink.Forecast(p.question, f, p.first.remarks, at)
}

// finishAll passes on the forecasts that were still open when the file ended.
func (t *table) finishAll() error {
	open := slices.SortedFunc(maps.Values(t.partials), func(a, b *partial) int { return a.number - b.number })
	return format.Each(open, func(p *partial) error { return t.job.Sink.Keep(p.first.at, t.finish(p)) })
}
