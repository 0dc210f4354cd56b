package forecastbench

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// modelType is the type of the document that says whose model a forecaster's
// name stands for. Different organizations use such names as "ensemble".
const modelType = "forecastbench-model-v1"

type modelOwner struct {
	Organization string `json:"organization"`
}

func (s *set) deliverForecasts() error {
	sink, account := s.job.Sink, s.job.Report
	if err := cmp.Or(sink.Flush(), s.checkName()); err != nil {
		return err
	}
	appended, changes := account.Appended, len(account.Changes)
	err := cmp.Or(s.eachKnown(s.deliverForecast), sink.Flush())
	if len(account.Changes) > changes && len(account.Faults) > 0 && s.override.Forecaster == "" {
		last := &account.Faults[len(account.Faults)-1]
		last.Err = fmt.Errorf("%w; if this is another's model of the same name, give %w instead", last.Err, option.Set.For("forecaster", "NAME"))
	}
	name := cmp.Or(s.override.Forecaster, s.model)
	if err != nil || account.Appended == appended || name == "" {
		return err
	}
	return sink.Document(modelType, name, modelOwner{s.organization})
}

// forecast returns a row as the set itself has it.
func (s *set) forecast(r *row) (f record.Forecast, err error) {
	f = record.Forecast{Forecaster: s.model, IssuedAt: s.due, Cutoff: s.due}
	if r.User != "" {
		f.Forecaster, f.Family, f.ForecasterType = string(r.User), s.model, record.Human
	}
	f.Fallback, _ = cell.Truth(string(r.Imputed))
	f.Output, err = r.Forecast.Probability("forecast", r.at)
	return f, err
}

func (s *set) deliverForecast(q *reconcile.Question, r *row) error {
	own, err := s.forecast(r)
	if err != nil {
		return err
	}
	f := format.Overridden(own, s.override)
	if f.Fallback && !q.IsNew() {
		// The first release stored imputed forecasts as the model's own, and the same file must change nothing.
		stored, err := s.stored(q, *f)
		if err != nil {
			return err
		}
		if stored != nil && !stored.Fallback {
			s.job.Report.Skipped["imputed forecast that is stored as the model's own, which 'correct' can mark"]++
			return nil
		}
	}
	return s.job.Sink.Forecast(q, f, "", r.at)
}

// stored returns the forecast in f's slot, if it has the same output.
func (s *set) stored(q *reconcile.Question, f record.Forecast) (*record.Forecast, error) {
	f.Question = q.ID()
	state, err := s.job.Sink.Current(record.SlotOf(f))
	if stored, ok := state.Value.(record.Forecast); ok && reflect.DeepEqual(stored.Output, f.Output) {
		return &stored, nil
	}
	return nil, err
}

// checkName refuses a set whose model has the name of another organization's.
func (s *set) checkName() error {
	state, err := s.job.Sink.Current(record.SlotOf(record.Document{Type: modelType, Key: s.model}))
	if err != nil {
		return err
	}
	document, recorded := state.Value.(record.Document)
	if !recorded {
		return s.keepFirstReading()
	}
	owner, err := record.ReadBody[modelOwner](document.Body)
	differs := owner.Organization != s.organization && owner.Organization != "" && s.organization != ""
	if err == nil && differs && s.override.Forecaster == "" {
		return s.file.Faultf("the forecaster %q is the model of %q, and this set is from %q: import it by itself with %w, "+
			"or with %w if they are one", s.model, owner.Organization, s.organization,
			option.Set.For("forecaster", s.organization+"/"+s.model), option.Set.For("forecaster", s.model))
	}
	return err
}

// keepFirstReading drops the Set option if the first release has already imported the whole set.
// That release ignored the option, so obeying it now would store each forecast a second time.
func (s *set) keepFirstReading() error {
	if reflect.ValueOf(s.override).IsZero() {
		return nil
	}
	found := false
	err := s.each(func(r *row) error {
		q, err := s.questionOf(r)
		if q == nil {
			return err
		}
		f, _ := s.forecast(r) // The main pass reports a fault.
		stored, err := s.stored(q, f)
		if stored == nil {
			return cmp.Or(err, source.ErrEnough)
		}
		found = true
		return nil
	})
	if errors.Is(err, source.ErrEnough) {
		return nil
	}
	if err == nil && found {
		s.override = record.Forecast{}
		s.job.Report.Warnf("%s: %w has no effect, as the whole set is stored under its own name, %q: use a new store to rename it", s.file.Name, option.Set, s.model)
	}
	return err
}
