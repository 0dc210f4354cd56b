// Package scored reads back the rows of an evaluation, as package render writes them.
package scored

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/table"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
	"github.com/scorebook/scorebook/store/record"
)

// marks are the headers by which such a file is known.
var marks = []string{"position", "id", "question", "forecaster", "output", "answer", "status", "reasons", "waived", "loss"}

// The prefixes of the columns that are tags.
const (
	tagPrefix         = "tag."
	questionTagPrefix = "question_tag."
)

// Take is the [format.Format] of an evaluation's rows.
func Take(job *format.Job, files []*source.File) ([]*source.File, error) {
	if _, setsStatus := job.Set["status"]; job.Rearranges() || setsStatus {
		return files, nil
	}
	return job.Offer(files, func(f *source.File) (format.Reader, error) {
		g, err := job.Grid(f)
		if err != nil || slices.ContainsFunc(marks, func(name string) bool { return !slices.Contains(g.Header, name) }) {
			return nil, err
		}
		return open(job, f)
	})
}

type file struct {
	job  *format.Job
	view *view.View
	set  record.Forecast // what the Set option says of every forecast
}

func open(job *format.Job, f *source.File) (*file, error) {
	v, err := view.Open(job, f)
	if err != nil {
		return nil, err
	}
	s := &file{job: job, view: v}
	if !slices.Contains(v.Header, "cutoff") {
		job.Report.Warnf("%s: these rows are from the first release, which left out cutoffs, deadlines and texts: write them again to keep those", f.Name)
	}
	job.Report.Notef("%s: rows carry no evidence and no corrections: to bring a whole log, import its export", f.Name)
	s.set, err = table.SetForecast(job, f)
	return s, cmp.Or(v.RequireConditions(), err)
}

// A row reads one row's cells by their headers.
type row struct {
	format.Cells
	file *file
}

func (s *file) each(visit func(*row) error) error {
	cursor := s.view.NewCursor()
	return cursor.Each(func() error {
		r := &row{format.Cells{Row: &cursor.Row, Grid: s.view.Grid}, s}
		for _, reason := range strings.Fields(r.Text("reasons")) {
			// Such a row is no standing forecast on its key, and would be scored if it came back as one.
			if reason == "withdrawn" || reason == "question_revised" {
				r.Skip = cmp.Or(r.Skip, "row that is "+reason)
			}
		}
		if r.Text("members") != "" {
			r.Skip = cmp.Or(r.Skip, "row of an aggregate")
		}
		return s.job.Sink.Keep(r.At, visit(r))
	})
}

func (s *file) Describe() error {
	return s.each(func(r *row) error {
		if r.Skip != "" || r.Err != nil {
			return nil // The next pass reports it.
		}
		q := r.question()
		if r.Err != nil {
			return r.Err
		}
		_, err := s.job.Sink.Declare(q, r.At)
		return err
	})
}

func (s *file) Deliver() error {
	err := s.each(func(r *row) error {
		s.view.Count(r.At, r.Skip, r.Lacking > 0)
		q := s.job.Sink.Named(r.text("question"))
		if r.Skip != "" || r.Err != nil || q == nil {
			return r.Err
		}
		f, said := r.forecast(), r.outcome()
		if r.Err == nil && said.Answer != nil {
			r.Err = q.Answer(said)
		}
		if r.Err != nil {
			return r.Err
		}
		return s.job.Sink.Forecast(q, format.Overridden(f, s.set), "", r.At)
	})
	if err != nil {
		return err
	}
	return s.view.Finish()
}

// text returns a cell less the apostrophe that kept a spreadsheet from running it.
func (r *row) text(name string) string {
	s := r.Text(name)
	if r.file.view.Grid.Delimiter != 0 && strings.IndexAny(strings.TrimLeft(s, " \n'"), "=+-@\t\r") == 0 {
		return strings.TrimPrefix(s, "'")
	}
	return s
}

func (r *row) time(name string) record.Time {
	t := r.Time(name)
	if slices.Contains(strings.Fields(r.Text("date_only")), name) {
		return record.Day(t.Earliest().Date())
	}
	return t
}

func (r *row) tags(prefix string) (tags record.Tags) {
	tags = record.Tags{}
	for _, header := range r.file.view.Header {
		if name, isTag := strings.CutPrefix(header, prefix); isTag && r.text(header) != "" {
			tags[name] = r.text(header)
		}
	}
	if len(tags) == 0 {
		return nil
	}
	return tags
}

// decoded returns the JSON in a cell as a T.
func decoded[T any](r *row, name string) (value T) {
	if s := r.Text(name); s != "" {
		r.Fail(name, json.Unmarshal([]byte(s), &value))
	}
	return value
}

func (r *row) question() record.Question {
	q := record.Question{
		Key: r.text("question"), Labels: decoded[[]string](r, "labels"), Cluster: r.text("cluster"), Tags: r.tags(questionTagPrefix),
		Text: r.text("text"), ResolutionRule: r.text("resolution_rule"), ResolutionSource: r.text("resolution_source"),
		PeriodStart: r.time("period_start"), PeriodEnd: r.time("period_end"), Deadline: r.time("deadline"), GradingDeadline: r.time("grading_deadline"),
		Order: decoded[[]string](r, "order"), OpensAt: r.time("opens_at"), SpotAt: r.time("spot_at"), Weight: r.Number("weight"),
	}
	if kind := r.Text("question_type"); kind != record.Binary.String() {
		q.Type = record.QuestionType(kind)
	}
	if category := r.text("category"); category != "" && !r.Has("date_only") { // The first release wrote no other tag.
		q.Tags = record.Tags{"category": category}
	}
	return q
}

func (r *row) forecast() record.Forecast {
	f := record.Forecast{
		Forecaster: r.text("forecaster"), ForecasterType: record.ForecasterType(r.Text("forecaster_type")),
		Run: r.text("run"), Sample: r.text("sample"), Condition: r.text("condition"), IssuedAt: r.time("issued_at"), Cutoff: r.time("cutoff"),
		ExpiresAt: r.time("expires_at"), Output: r.output(""), Raw: r.output("raw_"), Cost: r.Number("cost"), Tags: r.tags(tagPrefix),
	}
	if family := r.text("family"); family != f.Forecaster {
		f.Family = family
	}
	f.Fallback, _ = cell.Truth(r.Text("fallback"))
	if milliseconds := r.Number("latency_ms"); milliseconds != nil {
		f.Latency = format.Latency(*milliseconds)
	}
	return f
}

func (r *row) output(prefix string) record.Output {
	if p := r.Number(prefix + "probability"); p != nil {
		return record.Probability(*p)
	}
	name := prefix + "output"
	switch r.Text(name + "_type") {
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
	if r.Text(name) != "" {
		r.Fail(name, fmt.Errorf("no %s_type says what sort of output it is: write the rows again with this release", name))
	}
	return nil
}

func (r *row) outcome() reconcile.Outcome {
	said := reconcile.Outcome{KnownAt: r.time("known_at"), ClosedAt: r.time("closed_at"), At: r.At}
	switch x := r.Number("outcome"); {
	case x != nil:
		said.Answer = record.Number(*x)
	case strings.HasPrefix(r.Text("answer"), "["):
		said.Answer = decoded[record.Labels](r, "answer")
	case strings.HasPrefix(r.Text("answer"), "{"):
		said.Answer = decoded[record.Range](r, "answer")
	case r.Text("answer") != "":
		said.Answer = decoded[record.Void](r, "answer")
	}
	return said
}
