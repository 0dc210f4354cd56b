package table

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/internal/pipeline"
	"github.com/scorebook/scorebook/store/record"
)

// A parsedRow is all that one layout can make of a row without the store.
type parsedRow struct {
	at     report.Place
	layout *layout
	// These are for the account, and only the first of a row's readings counts.
	counts, isShort bool
	skip            string
	total           string // its first cell, if that is a word for a total
	fault           error

	key, label, outcome string
	knownAt             record.Time
	lacksWeight         bool
	isForecast          bool
	forecast            record.Forecast
	remarks             string
	entry               format.Entry // in a long table
	hasEntry            bool
}

// A chunk is consecutive rows, which are parsed on any core and then applied in order.
type chunk struct {
	parser *parser
	rows   []source.Row
	cells  []string // of all the rows
	bytes  int
	parsed []parsedRow
}

func (c *chunk) add(row *source.Row) {
	c.rows = append(c.rows, *row)
	c.cells = append(c.cells, row.Cells...)
	for _, s := range row.Cells {
		c.bytes += len(s)
	}
}

func (c *chunk) isFull() bool {
	const mostForecasts, mostBytes = 512, 256 << 10
	return len(c.rows)*len(c.parser.layouts) >= mostForecasts || c.bytes >= mostBytes
}

func (c *chunk) parse() {
	p, width := c.parser, len(c.cells)/len(c.rows)
	for i := range c.rows {
		c.rows[i].Cells = c.cells[i*width : (i+1)*width]
		p.cursor.Load(&c.rows[i])
		for _, l := range p.layouts {
			c.parsed = slices.Grow(c.parsed, 1)[:len(c.parsed)+1]
			p.parse(l, &c.parsed[len(c.parsed)-1])
			if p.cursor.Skip != "" || p.fault != nil {
				break
			}
		}
	}
}

func (p *parser) parse(l *layout, row *parsedRow) {
	*row = parsedRow{at: p.cursor.At, layout: l, counts: l == p.layouts[0], isShort: p.cursor.Lacking > 0, skip: p.cursor.Skip}
	if row.skip != "" {
		return
	}
	if cells := p.cursor.Cells; !l.gives(colProbability) && len(cells) > 0 && isTotal(cells[0]) {
		row.total = strings.Clone(cells[0])
	}
	p.load(l)
	v := &p.values
	row.key, row.label, row.outcome, row.knownAt = v[colQuestion], v[colLabel], v[colOutcome], p.time(colKnownAt)
	row.lacksWeight = l.gives(colWeight) && cell.Missing(v[colWeight])
	switch {
	case p.isSurvey:
		v[colForecaster] = p.forecaster + ":" + strconv.Itoa(p.cursor.Number)
	case p.forecaster != "":
		v[colForecaster] = p.forecaster
	}
	if l.has(ofOutput) {
		row.remarks = p.forecast(&row.forecast)
		if l.isLong() {
			row.entry, row.hasEntry = p.entry()
		}
		hasOutput := row.forecast.Output != nil || row.hasEntry
		// R writes NA for the forecaster of an outcome that nobody forecast.
		row.isForecast = v[colForecaster] != "" && (hasOutput || v[colForecaster] != "NA")
		if !row.isForecast && hasOutput {
			p.fail(colForecaster, l.lackOf(colForecaster, "the row has a forecast and no forecaster", `""`))
		}
	}
	row.fault = p.fault
}

func (t *table) deliver() error {
	switch f := t.view.File; {
	case t.digest != "" || t.unit != nil:
		return t.job.Sink.WithMadeUpKeys(f.Line(0), t.deliverRows)
	case t.base.origins[colQuestion].isChosen():
		return t.job.Sink.WithChosenKeys(f.Line(0), f.Digest, t.deliverRows)
	}
	return t.deliverRows()
}

func (t *table) deliverRows() error {
	sink := t.job.Sink
	line := pipeline.New((*chunk).parse, func(c *chunk) error {
		for i := range c.parsed {
			if err := sink.Keep(c.parsed[i].at, t.apply(c.parser, &c.parsed[i])); err != nil {
				return err
			}
		}
		*c = chunk{parser: c.parser, rows: c.rows[:0], cells: c.cells[:0], parsed: c.parsed[:0]}
		return nil
	})
	unread := t.view.Rows(func(row *source.Row) error {
		c := line.Job()
		if c.parser == nil {
			c.parser = t.newParser()
		}
		if c.add(row); !c.isFull() {
			return nil
		}
		return line.Send(c.bytes)
	})
	if len(line.Job().rows) > 0 {
		_ = line.Send(0) // Flush returns the same error.
	}
	if err := cmp.Or(line.Flush(), unread); err != nil {
		return err
	}
	if err := t.checkTotal(); err != nil {
		return err
	}
	if err := t.finishAll(); err != nil {
		return err
	}
	t.doubtPercent()
	return t.view.Finish()
}

// apply takes one reading of a row.
func (t *table) apply(p *parser, row *parsedRow) error {
	if row.counts {
		t.view.Count(row.at, row.skip, row.isShort)
	}
	if row.skip != "" || row.fault != nil {
		return row.fault
	}
	if row.counts {
		t.totals.see(row)
	}
	if t.answers != nil {
		return t.applyObservation(p, row)
	}
	return t.applyToQuestion(p, row)
}

func (t *table) applyToQuestion(p *parser, row *parsedRow) error {
	q, err := t.questionOf(row)
	if q == nil || err != nil {
		return err
	}
	if row.lacksWeight && !q.HasWeight() {
		return row.at.BadValue(row.layout.source(colWeight), "", t.lackOfWeight())
	}
	if !row.layout.repeatsOutcome {
		if err := t.applyOutcome(p, q, row); err != nil {
			return err
		}
	}
	if probability, ok := row.forecast.Output.(record.Probability); ok && t.job.Percent {
		t.greatest[row.forecast.Forecaster] = max(t.greatest[row.forecast.Forecaster], probability)
	}
	switch {
	case !row.isForecast:
		return nil
	case row.hasEntry:
		return t.addEntry(q, row)
	case row.layout.has(ofSeries) && row.forecast.Output == nil:
		t.job.Report.Skipped["part of a forecast that has no value"]++
		return nil
	case row.label != "" && q.Labels() != nil:
		return t.addLabel(q, row)
	}
	return t.job.Sink.Forecast(q, &row.forecast, row.remarks, row.at)
}

// questionOf returns a row's question, or nil if the row is an outcome that must wait for the other files.
func (t *table) questionOf(row *parsedRow) (*reconcile.Question, error) {
	if q := t.last.question; q != nil && q.Key() == row.key {
		return q, nil // A question's rows are usually together.
	}
	if !mayNeedQuestion(row) {
		return t.job.Sink.FindOrAdd(row.key, record.Binary, row.at)
	}
	q, err := t.job.Sink.Find(row.key, row.at)
	if q == nil && err == nil {
		t.unplaced = append(t.unplaced, unplacedOutcome{strings.Clone(row.key), strings.Clone(row.outcome), row.knownAt, row.at})
	}
	return q, err
}

// doubtPercent notes forecasters whose percentages look like fractions.
func (t *table) doubtPercent() {
	maps.DeleteFunc(t.greatest, func(_ string, p record.Probability) bool { return p > 0.01 })
	if len(t.greatest) > 0 {
		t.job.Report.Notef("%s: with %w, no probability of %.200q is over 1%%: if they are fractions, import them apart, without it",
			t.view.File.Name, option.Percent, slices.Sorted(maps.Keys(t.greatest)))
	}
}
