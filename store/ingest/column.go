package ingest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A Column is the name of one of a table's columns, such as "probability".
// doc/files.md lists them.
type Column string

// A field is a column's place in a row.
type field int

const (
	colQuestion field = iota
	colOutcome
	colKnownAt

	// Of the question.
	colText
	colRule
	colCluster
	colCategory
	colDeadline
	colGrading
	colPeriodStart
	colPeriodEnd
	colLabel

	// Of the output.
	colPoint
	colLower
	colUpper
	colProbability
	colNarrative
	colStatus
	colError

	// Of the rest of the forecast.
	colForecaster
	colFamily
	colType
	colRun
	colSample
	colCondition
	colIssued
	colCutoff
	colCost
	colLatency

	fieldCount
)

// spellings holds each column's name, then its synonyms.
var spellings = [fieldCount][]string{
	colQuestion:    {"question", "question_id", "question_key", "qid", "task_id"},
	colOutcome:     {"outcome", "observed", "resolution", "y", "actual", "resolved_to", "y_true"},
	colKnownAt:     {"known_at", "resolved_at"},
	colText:        {"text", "question_text"},
	colRule:        {"resolution_rule", "resolution_criteria"},
	colCluster:     {"cluster"},
	colCategory:    {"category"},
	colDeadline:    {"deadline", "forecast_deadline"},
	colGrading:     {"grading_deadline"},
	colPeriodStart: {"period_start"},
	colPeriodEnd:   {"period_end"},
	colLabel:       {"label", "predicted_label"},
	colPoint:       {"point"},
	colLower:       {"lower"},
	colUpper:       {"upper"},
	colProbability: {"probability", "predicted", "prob", "p", "prediction", "forecast", "p_yes", "y_prob"},
	colNarrative:   {"narrative"},
	colStatus:      {"status"},
	colError:       {"error"},
	colForecaster:  {"forecaster", "model", "forecaster_id", "user_id"},
	colFamily:      {"family"},
	colType:        {"forecaster_type"},
	colRun:         {"run"},
	colSample:      {"sample", "sample_id"},
	colCondition:   {"condition"},
	colIssued:      {"issued_at", "issued", "issue_time", "forecast_date"},
	colCutoff:      {"cutoff", "information_cutoff"},
	colCost:        {"cost"},
	colLatency:     {"latency_ms"},
}

func (f field) String() string { return spellings[f][0] }

func columnNames() (names []string) {
	for f := range fieldCount {
		names = append(names, f.String())
	}
	return names
}

// bare drops from a header what does not tell columns apart: case, spacing and punctuation.
func bare(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

var fieldsByName = func() map[string]field {
	byName := map[string]field{}
	for f, names := range spellings {
		for _, name := range names {
			byName[bare(name)] = field(f)
		}
	}
	return byName
}()

func (c Column) field() (field, bool) {
	f, ok := fieldsByName[bare(string(c))]
	return f, ok
}

// A layout says where each column's value comes from.
type layout struct {
	header   []string
	cells    [fieldCount][]int // several are joined
	constant [fieldCount]string
	given    []field           // those that have one or the other
	unmapped map[Column]string // mappings that name headers which are not here
}

func (l *layout) has(first, last field) bool {
	return slices.ContainsFunc(l.given, func(f field) bool { return first <= f && f <= last })
}

// source names a column as the file does.
func (l *layout) source(f field) string {
	var headers []string
	for _, i := range l.cells[f] {
		headers = append(headers, l.header[i])
	}
	if headers == nil {
		return f.String()
	}
	return strings.Join(headers, "+")
}

func newLayout(header []string, opts *Options) (*layout, error) {
	l := &layout{header: header, unmapped: map[Column]string{}}
	var explicit [fieldCount]bool
	for column, value := range opts.Set {
		f, _ := column.field()
		l.constant[f], explicit[f] = text.Tidy(value), true
	}
	for column, terms := range opts.Columns {
		f, _ := column.field()
		if l.cells[f] = l.find(text.Tidy(terms)); l.cells[f] == nil {
			l.unmapped[column] = terms
		} else {
			explicit[f] = true
		}
	}
	mapped := slices.Concat(l.cells[:]...)
	for i, name := range header {
		if f, ok := Column(name).field(); ok && !explicit[f] {
			l.cells[f] = append(l.cells[f], i)
		}
	}
	for f := range fieldCount {
		if explicit[f] {
			continue
		}
		// A header that was mapped to another column is no rival.
		l.cells[f] = slices.DeleteFunc(l.cells[f], func(i int) bool { return slices.Contains(mapped, i) && len(l.cells[f]) > 1 })
		if rivals := l.cells[f]; len(rivals) > 1 {
			a, b := header[rivals[0]], header[rivals[1]]
			return nil, fmt.Errorf("both %q and %q could be the %v column: rename one, or choose with --column %q", a, b, f, f.String()+"="+a)
		}
	}
	for column, terms := range l.unmapped { // as in cutoff=issued_at, whatever gives issued_at
		f, _ := column.field()
		if same, ok := Column(terms).field(); ok && (l.cells[same] != nil || l.constant[same] != "") {
			l.cells[f], l.constant[f] = l.cells[same], l.constant[same]
			delete(l.unmapped, column)
		}
	}
	for f := range fieldCount {
		if len(l.cells[f]) > 0 || l.constant[f] != "" {
			l.given = append(l.given, f)
		}
	}
	return l, nil
}

// find returns the cells that a mapping names: one header, or several joined by "+".
func (l *layout) find(terms string) (cells []int) {
	if i := slices.Index(l.header, terms); i >= 0 {
		return []int{i}
	}
	for term := range strings.SplitSeq(terms, "+") {
		i := slices.Index(l.header, strings.TrimSpace(term))
		if i < 0 {
			i = slices.IndexFunc(l.header, func(name string) bool { return bare(name) != "" && bare(name) == bare(term) })
		}
		if i < 0 {
			return nil
		}
		cells = append(cells, i)
	}
	return cells
}

func (l *layout) unused() (headers []string) {
	used := slices.Concat(l.cells[:]...)
	for i, name := range l.header {
		if name != "" && !slices.Contains(used, i) {
			headers = append(headers, name)
		}
	}
	return headers
}

// values holds a row's text by column.
type values [fieldCount]string

// read fills in the columns that the layout has, and leaves the others.
func (l *layout) read(cells []string, into *values) {
	at := func(i int) string {
		if i < len(cells) {
			return cells[i]
		}
		return ""
	}
	for _, f := range l.given {
		switch sources := l.cells[f]; len(sources) {
		case 0:
			into[f] = l.constant[f]
		case 1:
			into[f] = at(sources[0])
		default:
			parts, joint := make([]string, len(sources)), "+"
			for j, i := range sources {
				parts[j] = at(i)
			}
			if f.isTime() || f == colText {
				joint = " "
			}
			if into[f] = strings.TrimSpace(strings.Join(parts, joint)); strings.Trim(into[f], joint) == "" {
				into[f] = ""
			}
		}
	}
}

func (f field) isTime() bool {
	return f == colKnownAt || f == colIssued || f == colCutoff || (colDeadline <= f && f <= colPeriodEnd)
}
