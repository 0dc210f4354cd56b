package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// A parser reads rows' values. It keeps the first fault of the row in hand.
type parser struct {
	opts       *Options
	layout     *layout
	surveys    *surveys
	calculator *calculator

	// These are of the row in hand.
	cells   []string
	values  values
	at      place
	isShort bool
	fault   error

	// pointIsDecimal is false where 1.234 may be a thousand and more.
	pointIsDecimal bool

	times    [fieldCount]map[string]record.Time // as few as a table usually has
	lastTime [fieldCount]struct {
		text string
		record.Time
	}
}

func (p *parser) fail(f field, err error) {
	if p.fault == nil {
		p.fault = p.layout.fault(p.at, f, p.values[f], err)
	}
}

func (l *layout) fault(at place, f field, value string, err error) Fault {
	return at.badValue(l.source(f), value, err)
}

// word returns a value that is no name, so that NA in it means none.
func (p *parser) word(f field) string {
	if s := p.values[f]; s != "NA" && s != "N/A" {
		return s
	}
	return ""
}

var givenOrders = map[DateOrder]cell.Orders{"": cell.AnyOrder, DayFirst: cell.DMY, MonthFirst: cell.MDY, YearFirst: cell.YMD}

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
	t, err := cell.Time(s, givenOrders[p.opts.DateOrder], p.opts.Zone)
	if errors.Is(err, cell.ErrOrder) {
		t, err = cell.Time(s, cmp.Or(p.surveys.orders[f](), cell.AnyOrder), p.opts.Zone)
	}
	if err != nil {
		p.fail(f, p.unreadableTime(f, err))
		return t
	}
	if t.IsDay() && p.opts.Zone != time.UTC && (f == colDeadline || f == colGrading || f == colExpiresAt) {
		t = endOfDay(t, p.opts.Zone)
	}
	if p.times[f] == nil {
		p.times[f] = map[string]record.Time{}
	}
	if len(p.times[f]) < maxRemembered {
		p.times[f][strings.Clone(s)] = t
	}
	return t
}

func endOfDay(t record.Time, zone *time.Location) record.Time {
	year, month, day := t.Earliest().Date()
	return record.At(time.Date(year, month, day+1, 0, 0, 0, 0, zone).Add(-time.Microsecond))
}

var givenMarks = map[Decimal]cell.Marks{DecimalPoint: cell.Point, DecimalComma: cell.Comma}

func (p *parser) readNumber(s string) (float64, error) {
	marks := givenMarks[p.opts.Decimal]
	if marks == 0 && p.pointIsDecimal && !strings.Contains(s, ",") {
		marks = cell.Point
	}
	x, err := cell.Number(s, marks)
	if errors.Is(err, cell.ErrMarks) {
		return cell.Number(s, p.surveys.marks())
	}
	return x, err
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
	x, err := p.readNumber(s)
	if err != nil {
		p.fail(f, err)
	}
	return &x
}

// computed returns a column's number if an expression gave it, so that the file's decimal mark does not apply.
func (p *parser) computed(f field) (float64, bool) {
	cells := p.layout.origins[f].cells
	if len(cells) != 1 {
		return 0, false
	}
	x := p.calculator.numbers[cells[0]]
	return x, !math.IsNaN(x)
}

func (p *parser) probability() (float64, bool) {
	s := p.values[colProbability]
	if cell.Missing(s) {
		return 0, false
	}
	var err error
	x, isComputed := p.computed(colProbability)
	if !isComputed || p.opts.Percent {
		x, err = cell.Fraction(s, p.opts.Percent)
	}
	switch {
	case err != nil:
		p.fail(colProbability, fmt.Errorf("%w: write a probability like 0.25 or 25%%", err))
	case x < 0 || x > 1:
		p.fail(colProbability, p.orDraws(p.outOfRange(x)))
	}
	return x, true
}

// question returns what the row says about its question.
func (p *parser) question() record.Question {
	q := record.Question{
		Key: p.values[colQuestion], Text: p.word(colText), ResolutionRule: p.word(colRule), ResolutionSource: p.word(colSource),
		Cluster: p.values[colCluster], Tags: readTags(p.layout.questionTags, p.cells),
		Deadline: p.time(colDeadline), GradingDeadline: p.time(colGrading), PeriodStart: p.time(colPeriodStart), PeriodEnd: p.time(colPeriodEnd),
		OpensAt: p.time(colOpensAt), Weight: p.number(colWeight), Order: p.order(),
	}
	if category := p.values[colCategory]; category != "" {
		new(filler).tags(&q.Tags, record.Tags{"category": category})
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
		Cost: p.number(colCost), Tags: readTags(p.layout.forecastTags, p.cells),
	}
	if !cell.Missing(v[colType]) {
		f.ForecasterType = record.ForecasterType(strings.ToLower(v[colType]))
		if f.ForecasterType != record.Human && f.ForecasterType != record.Agent {
			p.fail(colType, errors.New("it is not human or agent"))
		}
	}
	if ms := p.number(colLatency); ms != nil {
		f.Latency = latencyOf(*ms)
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

func latencyOf(milliseconds float64) *time.Duration {
	return new(time.Duration(math.Round(milliseconds * float64(time.Millisecond))))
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

// output returns the row's most precise output, and the column that gave it.
func (p *parser) output() (record.Output, field) {
	probability, given := p.probability()
	if v := &p.values; given && v[colLower] == "" && v[colUpper] == "" && v[colStatus] == "" {
		return record.Probability(probability), colProbability // nothing can contradict it
	}
	lower, upper, point := p.number(colLower), p.number(colUpper), p.number(colPoint)
	if (lower == nil) != (upper == nil) {
		p.fail(colLower, errors.New("an interval needs both lower and upper"))
		return nil, 0
	}
	status, numeric := strings.ToLower(p.word(colStatus)), given || lower != nil || point != nil
	switch {
	case status != "" && status != "issued" && status != "failed" && status != "abstained":
		p.fail(colStatus, errors.New("it is not issued, abstained or failed: if the column means something else, give --set status=issued"))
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
