package ingest

import (
	"encoding/json"
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

const prophetList = "predictions"

func (s shape) isSubmission() bool { return s.topLevel && s.lists[prophetList] }

// A submission reads the forecasts that a team sends to Prophet Arena.
type submission struct {
	im     *importer
	file   *file
	common record.Forecast // what all its forecasts have
}

type prediction struct {
	Ticker        scalar `json:"market_ticker"`
	Yes           scalar `json:"p_yes"`
	Rationale     scalar `json:"rationale"`
	Probabilities []struct {
		Market      scalar `json:"market"`
		Probability scalar `json:"probability"`
	} `json:"probabilities"`
}

func (p *prediction) labels() (labels []string) {
	for _, entry := range p.Probabilities {
		labels = append(labels, string(entry.Market))
	}
	return labels
}

func newSubmission(im *importer, f *file) (*submission, error) {
	s := &submission{im: im, file: f}
	fields, err := s.read(func(json.RawMessage, text.Position) error { return nil })
	if err != nil {
		return nil, err
	}
	header := map[string]string{}
	for _, field := range fields {
		header[field.Name] = field.Text()
	}
	own := record.Forecast{Forecaster: header["team_name"]}
	if own.IssuedAt, err = (place{file: f}).time("timestamp", scalar(header["timestamp"])); err != nil {
		return nil, err
	}
	set, err := im.setForecast(f)
	s.common = *overridden(own, set)
	if s.common.Forecaster == "" {
		s.common.Forecaster = im.nameAfter(f, "there is no team_name", "--set forecaster=NAME")
	}
	return s, err
}

func (s *submission) read(visit text.Visitor) ([]text.Field, error) {
	return s.file.document(s.im.ctx, func(name string) bool { return name == prophetList }, visit)
}

func (s *submission) each(visit func(*prediction, place) error) error {
	_, err := s.read(func(object json.RawMessage, position text.Position) error {
		at := place{s.file, position}
		var p prediction
		if json.Unmarshal(object, &p) != nil || p.Ticker == "" {
			return at.fault("a prediction needs a market_ticker, and p_yes or a list of probabilities, each with a market")
		}
		return s.im.keepFault(at, visit(&p, at))
	})
	return err
}

func (s *submission) describe() error {
	return s.each(func(p *prediction, at place) error {
		labels := p.labels()
		if labels == nil || isYesAndNo(labels) {
			return nil
		}
		_, err := s.im.describe(record.Question{Key: string(p.Ticker), Labels: labels}, at)
		return err
	})
}

func (s *submission) deliver() error {
	return s.each(func(p *prediction, at place) error {
		s.im.account.Rows++
		q, err := s.im.resolve(string(p.Ticker), at, true)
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
		return s.im.forecast(q, &f, remarks, at)
	})
}

// output returns the prediction in the form that its question takes. Like the
// arena's own client, it prefers the list to p_yes.
func (p *prediction) output(q *question, at place) (record.Output, error) {
	if p.Probabilities == nil {
		output, err := at.probability("p_yes", p.Yes)
		yes, given := output.(record.Probability)
		if given && q.labels != nil && isYesAndNo(q.labels.list) {
			return record.Distribution{q.labels.matchWinner("yes"): float64(yes), q.labels.matchWinner("no"): float64(1 - yes)}, nil
		}
		return output, err
	}
	if q.labels == nil {
		yes := slices.IndexFunc(p.labels(), func(label string) bool { return record.FoldLabel(label) == "yes" })
		if yes < 0 {
			return nil, at.fault("the question %q is binary, and none of the prediction's markets is Yes", q.key)
		}
		return at.probability("probability", p.Probabilities[yes].Probability)
	}
	distribution := record.Distribution{}
	for _, entry := range p.Probabilities {
		output, err := at.probability("probability", entry.Probability)
		probability, given := output.(record.Probability)
		if !given {
			return nil, err
		}
		label, _ := q.labels.match(string(entry.Market))
		if _, repeated := distribution[label]; repeated {
			return nil, at.fault("the prediction on %q has two probabilities for %q", q.key, label)
		}
		distribution[label] = float64(probability)
	}
	return distribution, nil
}
