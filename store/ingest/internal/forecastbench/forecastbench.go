// Package forecastbench reads ForecastBench's question sets, resolution sets and forecast sets.
package forecastbench

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// Format is the value of the Format option that names these files.
const Format = "forecastbench"

// Each set has one of these lists.
const (
	questions   = "questions"
	resolutions = "resolutions"
	forecasts   = "forecasts"
)

var lists = []string{questions, resolutions, forecasts}

// Take is the [format.Format] of ForecastBench's files.
func Take(job *format.Job, files []*source.File) ([]*source.File, error) {
	resolved := map[string]report.Place{} // the resolution set of each round
	job.Finally(func() error { return scopeRounds(job.Sink, resolved) })
	return job.Offer(files, func(f *source.File) (format.Reader, error) {
		if job.Format != Format && (!job.MayRecognise(f) || !isSet(f.Shape(lists...), job.Names)) {
			return nil, nil
		}
		s, err := newSet(job, f)
		if err == nil && s.list == resolutions {
			resolved[s.round] = f.Line(0)
		}
		return s, err
	})
}

// isSet tells a set from a table whose rows have a list of forecasts in them.
func isSet(shape source.Shape, names source.Names) bool {
	if shape.Has["forecast_due_date"] {
		return slices.ContainsFunc(lists, func(list string) bool { return shape.Has[list] })
	}
	return shape.List != "" && !shape.IsRow(names)
}

// A set is one file.
type set struct {
	job   *format.Job
	file  *source.File
	list  string // which of the three it is
	round string // the forecast due date
	due   record.Time

	// These are of a forecast set.
	model, organization string
	override            record.Forecast // what the Set option says of every forecast
}

// A row is an element of any of the three lists.
type row struct {
	ID     format.Scalar `json:"id"`
	Source format.Scalar `json:"source"`

	Question       format.Scalar   `json:"question"`
	Criteria       format.Scalar   `json:"resolution_criteria"`
	MarketCriteria format.Scalar   `json:"market_info_resolution_criteria"`
	MarketCloses   format.Scalar   `json:"market_info_close_datetime"`
	URL            format.Scalar   `json:"url"`
	FrozenAt       format.Scalar   `json:"freeze_datetime"`
	FrozenValue    format.Scalar   `json:"freeze_datetime_value"`
	Dates          json.RawMessage `json:"resolution_dates"`

	Date       format.Scalar `json:"resolution_date"`
	Resolved   format.Scalar `json:"resolved"`
	ResolvedTo format.Scalar `json:"resolved_to"`
	Forecast   format.Scalar `json:"forecast"`
	User       format.Scalar `json:"user_id"`
	Imputed    format.Scalar `json:"imputed"`

	at report.Place
}

func newSet(job *format.Job, f *source.File) (*set, error) {
	header, err := f.Document(lists, nil)
	if err != nil {
		return nil, err
	}
	s := &set{job: job, file: f, model: header["model"], organization: header["organization"]}
	for _, list := range lists {
		if _, has := header[list]; !has {
			continue
		}
		if s.list != "" {
			return nil, f.Faultf("a ForecastBench set has one list, and this has both %q and %q", s.list, list)
		}
		s.list = list
	}
	s.round = dayOf(cmp.Or(header["forecast_due_date"], header["question_set"], header["question-set"]))
	if s.due.UnmarshalText([]byte(s.round)) != nil || s.round == "" || s.list == "" {
		return nil, f.Faultf("a ForecastBench set needs a forecast_due_date, and a list of questions, resolutions or forecasts; "+
			"if this is a table with its rows in a list, give %w", option.Explode.To(cmp.Or(s.list, "PATH")))
	}
	if s.list == forecasts {
		s.override, err = table.SetForecast(job, f)
	}
	return s, err
}

// dayOf returns the date with which a file's name or a timestamp begins.
func dayOf[S ~string](s S) S { return s[:min(len(s), len(time.DateOnly))] }

func (s *set) each(visit func(*row) error) error {
	_, err := s.file.Document(lists, func(object json.RawMessage, at report.Place) error {
		r := row{at: at}
		if json.Unmarshal(object, &r) != nil || r.ID == "" || r.Source == "" {
			return s.job.Sink.Keep(at, at.Faultf("each of the %s must be an object with an id and a source", s.list))
		}
		return s.job.Sink.Keep(at, visit(&r))
	})
	return err
}

func (r *row) isCombination() bool { return r.ID[0] == '[' }
func (r *row) isMarket() bool      { return len(r.Dates) == 0 || r.Dates[0] != '[' }
func (r *row) cluster() string     { return string(r.Source + "/" + r.ID) }

func (s *set) key(r *row, date format.Scalar) string {
	return strings.TrimSuffix(s.round+"/"+r.cluster()+"/"+string(date), "/")
}

func (s *set) Describe() error {
	if s.list != questions {
		return nil
	}
	return s.each(func(r *row) error {
		if r.isCombination() {
			return nil
		}
		if r.isMarket() {
			return s.describeOne(r, "market", "", r.MarketCloses)
		}
		var dates []format.Scalar
		if err := json.Unmarshal(r.Dates, &dates); err != nil {
			return r.at.BadValue("resolution_dates", string(r.Dates), err)
		}
		for _, date := range dates {
			if err := s.describeOne(r, "dataset", date, date); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *set) describeOne(r *row, kind string, date, ends format.Scalar) error {
	end, err := ends.Time("the end of its period", r.at)
	if err != nil {
		return err
	}
	blanks := strings.NewReplacer("{resolution_date}", string(date), "{forecast_due_date}", s.round)
	q, err := s.job.Sink.Describe(record.Question{
		Key: s.key(r, date), Text: blanks.Replace(string(r.Question)),
		ResolutionRule: strings.TrimSpace(blanks.Replace(string(r.Criteria + "\n\n" + r.MarketCriteria))), ResolutionSource: string(r.URL),
		PeriodStart: s.due, PeriodEnd: end, Deadline: s.due,
		Cluster: r.cluster(), Tags: record.Tags{"source": string(r.Source), "type": kind, "round": s.round},
	}, r.at)
	if date != "" {
		days := end.Earliest().Sub(s.due.Earliest()) / (24 * time.Hour)
		q.MayHave(record.Question{Tags: record.Tags{"horizon": strconv.Itoa(int(days))}})
	}
	return err
}

func (s *set) Deliver() error {
	switch s.list {
	case questions:
		return s.eachCounted(s.deliverMarket)
	case resolutions:
		return s.eachKnown(s.deliverResolution)
	}
	return s.deliverForecasts()
}

// eachCounted visits and counts the rows, but for combination questions.
func (s *set) eachCounted(visit func(*row) error) error {
	return s.each(func(r *row) error {
		s.job.Report.Rows++
		if r.isCombination() {
			s.job.Report.Skipped["combination question"]++
			return nil
		}
		return visit(r)
	})
}

// eachKnown is [set.eachCounted] for the resolutions or forecasts whose questions are known.
func (s *set) eachKnown(visit func(*reconcile.Question, *row) error) error {
	return s.eachCounted(func(r *row) error {
		q, err := s.questionOf(r)
		if q != nil && err == nil {
			return visit(q, r)
		}
		s.job.Report.Skipped[report.SkipUnknownQuestion]++
		return err
	})
}

// questionOf returns the question of a resolution or a forecast, or nil if it is unknown.
func (s *set) questionOf(r *row) (*reconcile.Question, error) {
	for _, date := range []format.Scalar{dayOf(r.Date), ""} { // A market's key has no date.
		if q, err := s.job.Sink.Find(s.key(r, date), r.at); q != nil || err != nil {
			return q, err
		}
	}
	if lower := format.Scalar(strings.ToLower(string(r.Source))); lower != r.Source {
		r.Source = lower // ForecastBench takes a source in any case.
		return s.questionOf(r)
	}
	return nil, nil
}

func (s *set) deliverMarket(r *row) (err error) {
	if !r.isMarket() {
		return nil // Its frozen value is a level, and no probability.
	}
	f := record.Forecast{Forecaster: "market"}
	if f.Output, err = r.FrozenValue.Probability("freeze_datetime_value", r.at); err != nil {
		return err
	}
	if f.IssuedAt, err = r.FrozenAt.Time("freeze_datetime", r.at); err != nil {
		return err
	}
	f.Cutoff = f.IssuedAt
	q, err := s.job.Sink.Find(s.key(r, ""), r.at)
	if q == nil {
		return err
	}
	return s.job.Sink.Forecast(q, &f, "", r.at)
}

func (s *set) deliverResolution(q *reconcile.Question, r *row) error {
	resolved := strings.ToLower(string(r.Resolved))
	if resolved != "true" && resolved != "false" {
		return r.at.BadValue("resolved", string(r.Resolved), errors.New("it is not true or false"))
	}
	if resolved == "false" || cell.Missing(string(r.ResolvedTo)) {
		s.job.Report.Skipped["not resolved"]++ // Its resolved_to is then only yesterday's price.
		return nil
	}
	value, err := r.ResolvedTo.Probability("resolved_to", r.at)
	if err != nil {
		return err
	}
	knownAt, err := r.Date.Time("resolution_date", r.at)
	if err != nil {
		return err
	}
	answer, _ := value.(record.Probability)
	return q.Answer(reconcile.Outcome{Answer: record.Number(answer), KnownAt: knownAt, Repeats: true, At: r.at})
}

// scopeRounds leaves blank every stored question of a round whose resolution
// set was read. Those that the set answered have their outcomes all the same.
func scopeRounds(sink *reconcile.Sink, rounds map[string]report.Place) error {
	if len(rounds) == 0 {
		return nil
	}
	return reconcile.EachStored(sink, func(stored record.Question) error {
		round := stored.Tags["round"]
		at, isRead := rounds[round]
		if !isRead || !strings.HasPrefix(stored.Key, round+"/") {
			return nil
		}
		q, err := sink.Find(stored.Key, at)
		if err == nil {
			sink.LeaveBlankIn(at.File, q)
		}
		return err
	})
}
