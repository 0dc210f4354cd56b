package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
	"github.com/scorebook/scorebook/store/record"
)

// A parser reads the values of rows. It keeps the first fault of the row in hand, and is for one goroutine.
type parser struct {
	*table
	cursor *view.Cursor

	// These are of the row in hand.
	layout  *layout
	values  values
	fault   error
	entries []format.Entry // room for a series

	times    [fieldCount]map[string]record.Time // those already read, since a table usually repeats a few
	lastTime [fieldCount]struct {
		text string
		record.Time
	}
}

func (t *table) newParser() *parser {
	return &parser{table: t, cursor: t.view.NewCursor(), layout: t.layouts[0]}
}

// load reads the cursor's row by one of the table's layouts.
func (p *parser) load(l *layout) {
	if p.layout != l {
		for _, f := range p.layout.given {
			p.values[f] = ""
		}
	}
	p.layout, p.fault = l, p.cursor.Err
	l.read(p.cursor.Cells, &p.values)
	if p.digest != "" {
		p.values[colQuestion] = reconcile.RowKey(p.digest, p.cursor.Number)
	} else if p.values[colQuestion] == "" {
		p.fail(colQuestion, errors.New("the row names no question"))
	}
}

func (p *parser) fail(f field, err error) {
	if p.fault == nil {
		p.fault = p.cursor.At.BadValue(p.layout.source(f), p.values[f], err)
	}
}

// word returns a column's text, or an empty string if that is NA. It is not for keys or names, where NA may be meant.
func (p *parser) word(f field) string {
	if s := p.values[f]; s != "NA" && s != "N/A" {
		return s
	}
	return ""
}

func (p *parser) time(f field) record.Time {
	const maxRemembered = 4096
	s := p.values[f]
	if cell.Missing(s) {
		return record.Time{}
	}
	if last := &p.lastTime[f]; last.text == s {
		return last.Time
	}
	t, ok := p.times[f][s]
	if ok {
		p.lastTime[f].text, p.lastTime[f].Time = s, t
		return t
	}
	t, err := p.readTime(f, s)
	if err != nil {
		p.fail(f, p.unreadableTime(f, err))
		return t
	}
	if p.times[f] == nil {
		p.times[f] = map[string]record.Time{}
	}
	if len(p.times[f]) < maxRemembered {
		p.times[f][strings.Clone(s)] = t
	}
	return t
}

func (p *parser) readTime(f field, s string) (record.Time, error) {
	lastsAllDay := f == colDeadline || f == colGrading || f == colExpiresAt
	if (lastsAllDay || f == colIssued || f == colCutoff || f == colKnownAt) && midnight.MatchString(s) && p.onlyMidnights[f]() {
		s = s[:len(time.DateOnly)]
	}
	zone := p.job.Zone
	t, err := cell.Time(s, p.job.Orders, zone)
	if errors.Is(err, cell.ErrOrder) {
		t, err = cell.Time(s, cmp.Or(p.orders[f](), cell.AnyOrder), zone)
	}
	if t.IsDay() && zone != time.UTC && lastsAllDay {
		t = cell.EndOfDay(t, zone)
	}
	return t, err
}

// number returns nil for a value that is missing.
func (p *parser) number(f field) *float64 {
	if cell.Missing(p.values[f]) {
		return nil
	}
	s := p.values[f]
	if f == colCost {
		s = strings.TrimSpace(strings.Trim(s, "$"))
	}
	if x, ok := p.computed(f); ok {
		return &x
	}
	x, err := p.view.Number(s)
	if err != nil {
		p.fail(f, orMissing(s, err))
	}
	return &x
}

// computed returns a column's number if an expression gave it.
func (p *parser) computed(f field) (float64, bool) {
	if cells := p.layout.origins[f].cells; len(cells) == 1 {
		return p.cursor.Computed(cells[0])
	}
	return 0, false
}

func (p *parser) probability() (float64, bool) {
	s := p.values[colProbability]
	if cell.Missing(s) {
		return 0, false
	}
	var err error
	x, isComputed := p.computed(colProbability)
	if !isComputed || p.job.Percent {
		x, err = cell.Fraction(s, p.job.Percent)
	}
	switch {
	case err != nil:
		p.fail(colProbability, orMissing(s, fmt.Errorf("%w: write a probability like 0.25 or 25%%", err)))
	case x < 0 || x > 1:
		p.fail(colProbability, p.outOfRange(x))
	}
	return x, true
}

// question returns what the row says about its question.
func (p *parser) question() record.Question {
	q := record.Question{
		Key: p.values[colQuestion], Text: p.word(colText), ResolutionRule: p.word(colRule), ResolutionSource: p.word(colSource),
		Cluster: p.values[colCluster], Tags: readTags(p.layout.questionTags, p.cursor.Cells),
		Deadline: p.time(colDeadline), GradingDeadline: p.time(colGrading), PeriodStart: p.time(colPeriodStart), PeriodEnd: p.time(colPeriodEnd),
		OpensAt: p.time(colOpensAt), Weight: p.number(colWeight), Order: p.order(),
	}
	if category := p.values[colCategory]; category != "" {
		reconcile.FillQuestion(&q, &record.Question{Tags: record.Tags{"category": category}})
	}
	q.Labels = q.Order
	if label := p.values[colLabel]; label != "" && q.Order == nil {
		q.Labels = []string{label}
	}
	if p.layout.has(ofSeries) || !cell.Missing(p.values[colPoint]) || !cell.Missing(p.values[colLower]) {
		q.Type = record.Numeric
	}
	return q
}

// order reads labels from the least to the greatest: a JSON list, or names with commas between.
func (p *parser) order() (labels []string) {
	s := p.word(colOrder)
	if s == "" {
		return nil
	}
	if labels = labelsIn(s); len(labels) == 1 {
		labels = strings.Split(s, ",")
	}
	for i, label := range labels {
		labels[i] = strings.Clone(strings.TrimSpace(label))
	}
	return labels
}

// forecast fills in f, and returns what the row says beside its one output.
func (p *parser) forecast(f *record.Forecast) (remarks string) {
	v := &p.values
	*f = record.Forecast{
		Forecaster: v[colForecaster], Family: v[colFamily], Run: v[colRun], Sample: v[colSample], Condition: p.word(colCondition),
		IssuedAt: p.time(colIssued), Cutoff: p.time(colCutoff), ExpiresAt: p.time(colExpiresAt),
		Cost: p.number(colCost), Tags: readTags(p.layout.forecastTags, p.cursor.Cells),
	}
	if !cell.Missing(v[colType]) {
		f.ForecasterType = record.ForecasterType(strings.ToLower(v[colType]))
		if f.ForecasterType != record.Human && f.ForecasterType != record.Agent {
			p.fail(colType, errors.New("it is not human or agent"))
		}
	}
	if ms := p.number(colLatency); ms != nil {
		f.Latency = format.Latency(*ms)
		if *ms < 0 || *ms > 1e12 {
			p.fail(colLatency, errors.New("it is not a latency in milliseconds"))
		}
	}
	if !cell.Missing(v[colFallback]) {
		var isTruth bool
		f.Fallback, isTruth = cell.Truth(v[colFallback])
		if !isTruth {
			p.fail(colFallback, errors.New("it is not true or false"))
		}
	}
	if p.layout.parts != nil {
		f.Output = p.series()
		return ""
	}
	var used field
	f.Output, used = p.output()
	if f.Output == nil {
		return ""
	}
	for _, other := range [...]field{colPoint, colLower, colUpper, colNarrative, colError} {
		if other != used && (other != colUpper || used != colLower) && !cell.Missing(v[other]) {
			remarks += fmt.Sprintf("%v: %s\n", other, v[other])
		}
	}
	return remarks
}

func (p *parser) interval(lower, upper float64) record.Output {
	if cell.Missing(p.values[colLevel]) {
		return record.Interval{Lower: lower, Upper: upper}
	}
	level, err := cell.Fraction(p.values[colLevel], false)
	if err != nil || level <= 0 || level >= 1 {
		p.fail(colLevel, errors.New("write an interval's level like 0.9 or 90%"))
	}
	return record.CentralInterval{Lower: lower, Upper: upper, Level: level}
}

// series returns the forecast in a wide row's parts, or nil if they are all blank.
func (p *parser) series() record.Output {
	s := format.Series{Of: seriesKinds[p.layout.seriesBy], Entries: p.entries[:0]}
	for _, part := range p.layout.parts {
		text := p.cursor.Cells[part.cell]
		if cell.Missing(text) {
			continue
		}
		var err error
		if part.entry.Value, err = p.view.Number(text); err != nil && p.fault == nil {
			p.fault = p.cursor.At.BadValue(p.view.Name(part.cell), text, orMissing(text, err))
		}
		s.Entries = append(s.Entries, part.entry)
	}
	p.entries = s.Entries
	if len(s.Entries) == 0 {
		return nil
	}
	output, _ := s.Output() // No two parts are alike.
	return output
}

var statuses = []string{"issued", "abstained", "failed"}

// output returns the row's most precise output, and the column that gave it.
func (p *parser) output() (record.Output, field) {
	probability, given := p.probability()
	if v := &p.values; given && v[colLower] == "" && v[colUpper] == "" && v[colStatus] == "" {
		return record.Probability(probability), colProbability // Nothing can contradict it.
	}
	lower, upper, point := p.number(colLower), p.number(colUpper), p.number(colPoint)
	if (lower == nil) != (upper == nil) {
		p.fail(colLower, errors.New("an interval needs both lower and upper"))
		return nil, 0
	}
	status, numeric := strings.ToLower(p.word(colStatus)), given || lower != nil || point != nil
	switch {
	case status != "" && !slices.Contains(statuses, status):
		p.fail(colStatus, fmt.Errorf("it is not issued, abstained or failed: if the column means something else, give %w", option.Set.For("status", "")))
	case numeric && status != "" && status != "issued":
		p.fail(colStatus, errors.New("the row also gives a number: blank one or the other"))
	case given:
		return record.Probability(probability), colProbability
	case lower != nil:
		return p.interval(*lower, *upper), colLower
	case point != nil:
		return record.Point(*point), colPoint
	case status == "abstained":
		return record.Abstention(p.word(colError)), colError
	case status == "failed" || (status == "" && p.word(colError) != ""):
		return record.Failure(p.word(colError)), colError
	case p.word(colNarrative) != "":
		return record.Narrative(p.word(colNarrative)), colNarrative
	}
	return nil, 0
}
