package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// A parser reads rows' values. It keeps the first fault of the row in hand.
type parser struct {
	opts   *Options
	layout *layout
	values values
	at     place
	fault  error

	// orders and marks settle an ambiguous value from the rest of the file.
	orders func(field) cell.Orders
	marks  func() cell.Marks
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
	return Fault{File: at.file.name, Line: at.line, Column: l.source(f), Value: fmt.Sprintf("%.200s", value), Message: err.Error()}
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
		t, err = cell.Time(s, cmp.Or(p.orders(f), cell.AnyOrder), p.opts.Zone)
	}
	if err != nil {
		p.fail(f, err)
		return t
	}
	if t.IsDay() && p.opts.Zone != time.UTC && (f == colDeadline || f == colGrading) {
		year, month, day := t.Earliest().Date()
		t = record.At(time.Date(year, month, day+1, 0, 0, 0, 0, p.opts.Zone).Add(-time.Microsecond))
	}
	if p.times[f] == nil {
		p.times[f] = map[string]record.Time{}
	}
	if len(p.times[f]) < maxRemembered {
		p.times[f][strings.Clone(s)] = t
	}
	return t
}

var givenMarks = map[Decimal]cell.Marks{DecimalPoint: cell.Point, DecimalComma: cell.Comma}

func (p *parser) readNumber(s string) (float64, error) {
	marks := givenMarks[p.opts.Decimal]
	if marks == 0 && p.pointIsDecimal && !strings.Contains(s, ",") {
		marks = cell.Point
	}
	x, err := cell.Number(s, marks)
	if errors.Is(err, cell.ErrMarks) {
		return cell.Number(s, p.marks())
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
	x, err := p.readNumber(s)
	if err != nil {
		p.fail(f, err)
	}
	return &x
}

func (p *parser) probability() (float64, bool) {
	s := p.values[colProbability]
	if cell.Missing(s) {
		return 0, false
	}
	x, err := cell.Fraction(s, p.opts.Percent)
	switch {
	case err != nil:
		p.fail(colProbability, fmt.Errorf("%w: write a probability like 0.25 or 25%%", err))
	case x > 1 && x <= 100 && !p.opts.Percent && !strings.HasSuffix(s, "%"):
		p.fail(colProbability, errors.New("a probability is in [0, 1]: if the column holds percentages, give --percent"))
	case x < 0 || x > 1:
		p.fail(colProbability, errors.New("a probability is in [0, 1], or from 0% to 100%"))
	}
	return x, true
}

// question returns what the row says about its question.
func (p *parser) question() record.Question {
	q := record.Question{
		Key: p.values[colQuestion], Text: p.word(colText), ResolutionRule: p.word(colRule), Cluster: p.values[colCluster],
		Deadline: p.time(colDeadline), GradingDeadline: p.time(colGrading), PeriodStart: p.time(colPeriodStart), PeriodEnd: p.time(colPeriodEnd),
	}
	if category := p.values[colCategory]; category != "" {
		q.Tags = record.Tags{"category": category}
	}
	if label := p.values[colLabel]; label != "" {
		q.Labels = []string{label}
	}
	if !cell.Missing(p.values[colPoint]) || !cell.Missing(p.values[colLower]) {
		q.Type = record.Numeric
	}
	return q
}

// forecast fills in f, and returns what the row says beside its one output.
func (p *parser) forecast(f *record.Forecast) (remarks string) {
	v := &p.values
	*f = record.Forecast{
		Forecaster: v[colForecaster], Family: v[colFamily], Run: v[colRun], Sample: v[colSample], Condition: p.word(colCondition),
		IssuedAt: p.time(colIssued), Cutoff: p.time(colCutoff), Cost: p.number(colCost),
	}
	if !cell.Missing(v[colType]) {
		if f.ForecasterType = record.ForecasterType(strings.ToLower(v[colType])); f.ForecasterType != record.Human && f.ForecasterType != record.Agent {
			p.fail(colType, errors.New("it is not human or agent"))
		}
	}
	if ms := p.number(colLatency); ms != nil {
		if f.Latency = new(time.Duration(math.Round(*ms * float64(time.Millisecond)))); *ms < 0 || *ms > 1e12 {
			p.fail(colLatency, errors.New("it is not a latency in milliseconds"))
		}
	}
	var used field
	if f.Output, used = p.output(); f.Output == nil {
		return ""
	}
	for _, other := range [...]field{colPoint, colLower, colUpper, colNarrative, colError} {
		if other != used && (other != colUpper || used != colLower) && !cell.Missing(v[other]) {
			remarks += fmt.Sprintf("%v: %s\n", other, v[other])
		}
	}
	return remarks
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
		return record.Interval{Lower: *lower, Upper: *upper}, colLower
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

// answer reads an outcome, which is nil if it is pending. What the text means
// depends on the question.
func (p *parser) answer(s string, q *question) (record.Answer, error) {
	if q.labels != nil {
		if label, ok := q.labels.match(s); ok {
			return record.Labels{label}, nil
		}
	}
	word := strings.ToLower(s)
	switch {
	case cell.Missing(s) || word == "pending" || word == "unresolved":
		return nil, nil
	case word == string(record.Annulled) || word == string(record.Ambiguous):
		return record.Void(word), nil
	case q.questionType() == record.Categorical:
		winners := record.Labels{s}
		if strings.HasPrefix(s, "[") && json.Unmarshal([]byte(s), &winners) != nil {
			winners = record.Labels{s}
		}
		return q.winners(winners), nil
	case q.questionType() == record.Numeric:
		x, err := p.readNumber(s)
		if err == nil || errors.Is(err, cell.ErrMarks) {
			return record.Number(x), err
		}
	}
	switch word {
	case "yes", "y", "true", "t":
		return record.Yes, nil
	case "no", "n", "false", "f":
		return record.No, nil
	case "right", "wrong", "correct", "incorrect":
		return nil, errors.New("it says how the forecast did, not what happened: write yes or no")
	}
	x, err := cell.Fraction(s, false)
	if err != nil || x < 0 || x > 1 {
		return nil, errors.New("it does not say whether the thing happened: write 1 or 0, yes or no, a fraction, " +
			"annulled or ambiguous (a winning label needs a question with labels)")
	}
	return record.Number(x), nil
}

// winners returns the labels as the question spells them, or nil for none.
func (q *question) winners(labels []string) record.Answer {
	var own record.Labels
	for _, label := range labels {
		if q.labels != nil {
			label, _ = q.labels.match(label)
		}
		own = append(own, strings.Clone(label))
	}
	if slices.Sort(own); own == nil {
		return nil
	}
	return slices.Compact(own)
}
