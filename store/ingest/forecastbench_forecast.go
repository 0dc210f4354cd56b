package ingest

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// modelType is the type of the document that says whose model a forecaster's
// name stands for. Different organizations use such names as "ensemble".
const modelType = "forecastbench-model-v1"

type modelOwner struct {
	Organization string `json:"organization"`
}

func (b *forecastBench) name() string { return cmp.Or(b.set.Forecaster, b.model) }

// forecast returns a row as the set itself has it.
func (b *forecastBench) forecast(r *benchRow) (f record.Forecast, err error) {
	f = record.Forecast{Forecaster: b.model, IssuedAt: b.due, Cutoff: b.due}
	if r.User != "" {
		f.Forecaster, f.Family, f.ForecasterType = string(r.User), b.model, record.Human
	}
	f.Fallback, _ = cell.Truth(string(r.Imputed))
	f.Output, err = r.at.probability("forecast", r.Forecast)
	return f, err
}

func (b *forecastBench) deliverForecast(q *question, r *benchRow) error {
	own, err := b.forecast(r)
	if err != nil {
		return err
	}
	f := overridden(own, b.set)
	if f.Fallback && !q.fresh {
		// The first release stored imputed forecasts as the model's own, and the same file must change nothing.
		stored, err := b.stored(q, *f)
		if err != nil {
			return err
		}
		if stored != nil && !stored.Fallback {
			b.im.account.Skipped["imputed forecast that is stored as the model's own, which 'correct' can mark"]++
			return nil
		}
	}
	before := b.im.account.Appended
	err = b.im.forecast(q, f, "", r.at)
	if err == nil && b.im.account.Appended > before && !b.appended && b.name() != "" {
		b.appended = true
		_, err = addDocument(b.im, modelType, b.name(), modelOwner{b.organization})
	}
	return err
}

// stored returns the forecast in f's slot, if it has the same output.
func (b *forecastBench) stored(q *question, f record.Forecast) (*record.Forecast, error) {
	f.Question = q.id
	state, err := b.im.batch.Current(record.SlotOf(f))
	if stored, ok := state.Value.(record.Forecast); ok && reflect.DeepEqual(stored.Output, f.Output) {
		return &stored, nil
	}
	return nil, err
}

// checkName refuses a set whose model has the name of another organization's.
func (b *forecastBench) checkName() error {
	state, err := b.im.batch.Current(record.SlotOf(record.Document{Type: modelType, Key: b.model}))
	if err != nil {
		return err
	}
	document, recorded := state.Value.(record.Document)
	if !recorded {
		return b.keepFirstReading()
	}
	owner, err := record.ReadBody[modelOwner](document.Body)
	differs := owner.Organization != b.organization && owner.Organization != "" && b.organization != ""
	if err == nil && differs && b.set.Forecaster == "" {
		return place{file: b.file}.fault("the forecaster %q is the model of %q, and this set is from %q: import it by itself with --set %s, "+
			"or with --set %s if they are one", b.model, owner.Organization, b.organization,
			shellWord("forecaster="+b.organization+"/"+b.model), shellWord("forecaster="+b.model))
	}
	return err
}

// keepFirstReading drops the Set option if the first release, which ignored it
// and recorded no owner, has imported the whole set. Each forecast would count twice.
func (b *forecastBench) keepFirstReading() error {
	if reflect.ValueOf(b.set).IsZero() {
		return nil
	}
	found := false
	err := b.each(func(r *benchRow) error {
		q, err := b.questionOf(r)
		if q == nil {
			return err
		}
		f, _ := b.forecast(r) // The main pass reports a fault.
		stored, err := b.stored(q, f)
		if stored == nil {
			return cmp.Or(err, errEnough)
		}
		found = true
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	if err == nil && found {
		b.set = record.Forecast{}
		b.im.warnf(b.file, "--set has no effect, as the whole set is stored under its own name, %q: use a new store to rename it", b.model)
	}
	return err
}

// explainConflicts adds to a refusal the likeliest cause of changed forecasts.
func (b *forecastBench) explainConflicts(changesBefore int) {
	faults := b.im.refusal.Faults
	if len(b.im.account.Changes) > changesBefore && len(faults) > 0 && b.set.Forecaster == "" {
		faults[len(faults)-1].Message += "; if this is another's model of the same name, give --set forecaster=NAME instead"
	}
}
