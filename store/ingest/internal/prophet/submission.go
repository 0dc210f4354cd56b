package prophet

import (
	"encoding/json"
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

const predictions = "predictions" // the list in a submission

// A submission reads the forecasts that a team sends to Prophet Arena.
type submission struct {
	job    *format.Job
	file   *source.File
	common record.Forecast // what all its forecasts have
}

type prediction struct {
	Ticker        format.Scalar `json:"market_ticker"`
	Yes           format.Scalar `json:"p_yes"`
	Rationale     format.Scalar `json:"rationale"`
	Probabilities []struct {
		Market      format.Scalar `json:"market"`
		Probability format.Scalar `json:"probability"`
	} `json:"probabilities"`
}

func (p *prediction) labels() (labels []string) {
	for _, entry := range p.Probabilities {
		labels = append(labels, string(entry.Market))
	}
	return labels
}

func newSubmission(job *format.Job, f *source.File) (*submission, error) {
	header, err := f.Document([]string{predictions}, nil)
	if err != nil {
		return nil, err
	}
	own := record.Forecast{Forecaster: header["team_name"]}
	if own.IssuedAt, err = format.Scalar(header["timestamp"]).Time("timestamp", f.Line(0)); err != nil {
		return nil, err
	}
	set, err := table.SetForecast(job, f)
	s := &submission{job: job, file: f, common: *format.Overridden(own, set)}
	if s.common.Forecaster == "" {
		s.common.Forecaster = job.NameAfter(f, "there is no team_name")
	}
	return s, err
}

func (s *submission) each(visit func(*prediction, report.Place) error) error {
	_, err := s.file.Document([]string{predictions}, func(object json.RawMessage, at report.Place) error {
		var p prediction
		if json.Unmarshal(object, &p) != nil || p.Ticker == "" {
			return at.Faultf("a prediction needs a market_ticker, and p_yes or a list of probabilities, each with a market")
		}
		return s.job.Sink.Keep(at, visit(&p, at))
	})
	return err
}

func (s *submission) Describe() error {
	return s.each(func(p *prediction, at report.Place) error {
		labels := p.labels()
		if labels == nil || isYesAndNo(labels) {
			return nil
		}
		_, err := s.job.Sink.Describe(record.Question{Key: string(p.Ticker), Labels: labels}, at)
		return err
	})
}

func (s *submission) Deliver() error {
	return s.each(func(p *prediction, at report.Place) error {
		s.job.Report.Rows++
		q, err := s.job.Sink.FindOrAdd(string(p.Ticker), record.Binary, at)
		if err != nil {
			return err
		}
		f := s.common
		if f.Output, err = p.output(q, at); err != nil {
			return err
		}
		remarks := ""
		if p.Rationale != "" {
			remarks = "rationale: " + string(p.Rationale) + "\n"
		}
		return s.job.Sink.Forecast(q, &f, remarks, at)
	})
}

// output returns the prediction in the form that its question takes. Like the
// arena's own client, it prefers the list to p_yes.
func (p *prediction) output(q *reconcile.Question, at report.Place) (record.Output, error) {
	if p.Probabilities == nil {
		output, err := p.Yes.Probability("p_yes", at)
		yes, given := output.(record.Probability)
		if given && asksYesOrNo(q) {
			yesLabel, _ := q.Labels().Match("yes")
			noLabel, _ := q.Labels().Match("no")
			return record.Distribution{yesLabel: float64(yes), noLabel: float64(1 - yes)}, nil
		}
		return output, err
	}
	if q.Labels() == nil {
		yes := slices.IndexFunc(p.labels(), func(label string) bool { return record.FoldLabel(label) == "yes" })
		if yes < 0 {
			return nil, at.Faultf("the question %q is binary, and none of the prediction's markets is Yes", q.Key())
		}
		return p.Probabilities[yes].Probability.Probability("probability", at)
	}
	distribution := record.Distribution{}
	for _, entry := range p.Probabilities {
		output, err := entry.Probability.Probability("probability", at)
		probability, given := output.(record.Probability)
		if !given {
			return nil, err
		}
		label, _ := q.Labels().Match(string(entry.Market))
		if _, repeated := distribution[label]; repeated {
			return nil, at.Faultf("the prediction on %q has two probabilities for %q", q.Key(), label)
		}
		distribution[label] = float64(probability)
	}
	return distribution, nil
}
