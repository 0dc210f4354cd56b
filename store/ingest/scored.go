package ingest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// scoredRows reads back the rows of an evaluation, as package render writes them.
type scoredRows struct {
	table *table
	set   record.Forecast // what the Set option says of every forecast
	index map[string]int  // by header
}

// isScoredRows reports whether the table is an evaluation's rows, and the options do not ask for another reading.
func (t *table) isScoredRows() bool {
	for _, name := range []string{"position", "id", "question", "forecaster", "output", "answer", "status", "reasons", "waived", "loss"} {
		if !slices.Contains(t.grid.header, name) {
			return false
		}
	}
	opts := &t.im.opts
	return len(opts.Columns)+len(opts.Derive) == 0 && opts.wideFlag() == "" && !t.layout.explicit[colStatus]
}

func newScoredRows(t *table) (_ *scoredRows, err error) {
	s := &scoredRows{table: t, index: map[string]int{}}
	for i, name := range t.grid.header {
		s.index[name] = i
	}
	for column, value := range t.im.opts.Set { // Of these, only a forecast's are used.
		t.im.flags[pairFlag("--set", column, value)] = harmless
	}
	if _, hasCutoff := s.index["cutoff"]; !hasCutoff {
		t.im.warnf(t.file, "these rows are from the first release, which left out cutoffs, deadlines and texts: write them again to keep those")
	}
	t.im.notef(t.file, "rows carry no evidence and no corrections: to bring a whole log, import its export")
	s.set, err = t.im.setForecast(t.file)
	return s, err
}

// each visits every row, with why it is to be skipped if it is.
func (s *scoredRows) each(visit func(row *scoredRow, skip string) error) error {
	p := s.table.newParser()
	return s.table.each(s.table.im.ctx, p, func(skip string) error {
		row := &scoredRow{file: s, cells: p.cells, at: p.at, isShort: p.isShort}
		for _, reason := range strings.Fields(row.code("reasons")) {
			// Such a row is no standing forecast on its key, and would be scored if it came back as one.
			if reason == "withdrawn" || reason == "question_revised" {
				skip = cmp.Or(skip, "row that is "+reason)
			}
		}
		if row.code("members") != "" {
			skip = cmp.Or(skip, "row of an aggregate")
		}
		if skip == "" {
			row.fault = p.fault
		}
		return s.table.im.keepFault(p.at, visit(row, skip))
	})
}

func (s *scoredRows) describe() error {
	return s.each(func(row *scoredRow, skip string) error {
		if skip != "" || row.fault != nil {
			return nil // The next pass reports it.
		}
		q := row.question()
		if row.fault != nil {
			return row.fault
		}
		return s.table.im.describeWhole(q, row.at)
	})
}

func (s *scoredRows) deliver() error {
	im := s.table.im
	err := s.each(func(row *scoredRow, skip string) error {
		s.table.countRow(row.at, skip, row.isShort)
		q := im.questions[row.text("question")]
		if skip != "" || row.fault != nil || q == nil {
			return row.fault
		}
		f, said := row.forecast(), row.outcome()
		if row.fault != nil {
			return row.fault
		}
		if said.answer != nil {
			if err := q.answer(said); err != nil {
				return err
			}
		}
		return im.forecast(q, overridden(f, s.set), "", row.at)
	})
	if err != nil {
		return err
	}
	return s.table.finish()
}

// A scoredRow reads one row's cells by their headers, and keeps its first fault.
type scoredRow struct {
	file    *scoredRows
	cells   []string
	at      place
	isShort bool
	fault   error
}

func (r *scoredRow) fail(name string, err error) {
	if err != nil && r.fault == nil {
		r.fault = r.at.badValue(name, r.code(name), err)
	}
}

// code returns a cell as it is written.
func (r *scoredRow) code(name string) string {
	if i, ok := r.file.index[name]; ok {
		return cellAt(r.cells, i)
	}
	return ""
}

// text returns a cell less the apostrophe that kept a spreadsheet from running it.
func (r *scoredRow) text(name string) string {
	s := r.code(name)
	if r.file.table.grid.delimiter != 0 && strings.IndexAny(strings.TrimLeft(s, " \n'"), "=+-@\t\r") == 0 {
		return strings.TrimPrefix(s, "'")
	}
	return s
}

func (r *scoredRow) number(name string) *float64 {
	if cell.Missing(r.code(name)) {
		return nil
	}
	x, err := cell.Number(r.code(name), cell.Point)
	r.fail(name, err)
	return &x
}

func (r *scoredRow) time(name string) record.Time {
	t, err := r.at.time(name, scalar(r.code(name)))
	r.fault = cmp.Or(r.fault, err)
	if slices.Contains(strings.Fields(r.code("date_only")), name) {
		return record.Day(t.Earliest().Date())
	}
	return t
}

func (r *scoredRow) tags(prefix string) (tags record.Tags) {
	for _, header := range r.file.table.grid.header {
		if name, isTag := strings.CutPrefix(header, prefix); isTag && r.text(header) != "" {
			new(filler).tags(&tags, record.Tags{name: r.text(header)})
		}
	}
	return tags
}

// decoded returns the JSON in a cell as a T.
func decoded[T any](r *scoredRow, name string) (value T) {
	if s := r.code(name); s != "" {
		r.fail(name, json.Unmarshal([]byte(s), &value))
	}
	return value
}

func (r *scoredRow) question() record.Question {
	q := record.Question{
		Key: r.text("question"), Labels: decoded[[]string](r, "labels"), Cluster: r.text("cluster"), Tags: r.tags(questionTagPrefix),
		Text: r.text("text"), ResolutionRule: r.text("resolution_rule"), ResolutionSource: r.text("resolution_source"),
		PeriodStart: r.time("period_start"), PeriodEnd: r.time("period_end"), Deadline: r.time("deadline"), GradingDeadline: r.time("grading_deadline"),
		Order: decoded[[]string](r, "order"), OpensAt: r.time("opens_at"), SpotAt: r.time("spot_at"), Weight: r.number("weight"),
	}
	if kind := r.code("question_type"); kind != record.Binary.String() {
		q.Type = record.QuestionType(kind)
	}
	if _, hasTags := r.file.index["date_only"]; !hasTags {
		q.Tags = categoryTag(scalar(r.text("category")))
	}
	return q
}

func (r *scoredRow) forecast() record.Forecast {
	f := record.Forecast{
		Forecaster: r.text("forecaster"), ForecasterType: record.ForecasterType(r.code("forecaster_type")),
		Run: r.text("run"), Sample: r.text("sample"), Condition: r.text("condition"), IssuedAt: r.time("issued_at"), Cutoff: r.time("cutoff"),
		ExpiresAt: r.time("expires_at"), Output: r.output(""), Raw: r.output("raw_"), Cost: r.number("cost"), Tags: r.tags(tagPrefix),
	}
	if family := r.text("family"); family != f.Forecaster {
		f.Family = family
	}
	f.Fallback, _ = cell.Truth(r.code("fallback"))
	if milliseconds := r.number("latency_ms"); milliseconds != nil {
		f.Latency = latencyOf(*milliseconds)
	}
	return f
}

func (r *scoredRow) output(prefix string) record.Output {
	if p := r.number(prefix + "probability"); p != nil {
		return record.Probability(*p)
	}
	name := prefix + "output"
	switch r.code(name + "_type") {
	case "distribution":
		return decoded[record.Distribution](r, name)
	case "point":
		return decoded[record.Point](r, name)
	case "interval":
		return decoded[record.Interval](r, name)
	case "quantiles":
		return decoded[record.Quantiles](r, name)
	case "draws":
		return decoded[record.Draws](r, name)
	case "cdf":
		return decoded[record.CDF](r, name)
	case "central_interval":
		return decoded[record.CentralInterval](r, name)
	case "mean":
		return decoded[record.Mean](r, name)
	case "median":
		return decoded[record.Median](r, name)
	case "narrative":
		return decoded[record.Narrative](r, name)
	case "abstention":
		return decoded[record.Abstention](r, name)
	case "failure":
		return decoded[record.Failure](r, name)
	}
	if r.code(name) != "" {
		r.fail(name, fmt.Errorf("no %s_type says what sort of output it is: write the rows again with this release", name))
	}
	return nil
}

func (r *scoredRow) outcome() outcome {
	said := outcome{knownAt: r.time("known_at"), closedAt: r.time("closed_at"), at: r.at}
	switch x := r.number("outcome"); {
	case x != nil:
		said.answer = record.Number(*x)
	case strings.HasPrefix(r.code("answer"), "["):
		said.answer = decoded[record.Labels](r, "answer")
	case strings.HasPrefix(r.code("answer"), "{"):
		said.answer = decoded[record.Range](r, "answer")
	case r.code("answer") != "":
		said.answer = decoded[record.Void](r, "answer")
	}
	return said
}
