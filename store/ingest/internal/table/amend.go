package table

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
	"github.com/scorebook/scorebook/store/record"
)

// constantParser returns a parser whose one row holds the values of the Set option. Its faults give name as their file.
func constantParser(job *format.Job, name string) *parser {
	t := &table{job: job, view: view.Empty(job, name)}
	t.base = &layout{view: t.view, questionTags: map[string]origin{}, forecastTags: map[string]origin{}}
	t.layouts = []*layout{t.base}
	t.prepareSurveys()
	for _, s := range option.Set.Each(job.Set) {
		o := origin{constant: text.Tidy(s.Value), by: s}
		switch tag, ofQuestion := column(s.Key).tag(); {
		case ofQuestion:
			t.base.questionTags[tag] = o
		case tag != "":
			t.base.forecastTags[tag] = o
		default:
			f, _ := column(s.Key).field()
			t.base.origins[f] = o
		}
	}
	t.base.index()
	p := t.newParser()
	p.cursor.At.File = name
	t.base.read(nil, &p.values)
	return p
}

// SetForecast returns what the Set option says of every forecast in a file that is no table.
func SetForecast(job *format.Job, f *source.File) (set record.Forecast, err error) {
	p := constantParser(job, f.Name)
	p.forecast(&set)
	set.Output = nil
	for f, o := range p.base.origins {
		if field(f).is(ofForecast) {
			job.Unused.Use(o.by)
		}
	}
	for _, o := range p.base.forecastTags {
		job.Unused.Use(o.by)
	}
	if p.has(isTime) {
		job.Unused.Use(option.DateOrder, option.Zone)
	}
	return set, p.fault
}

// Amend returns a question, a forecast or an outcome with the columns that the Set option gives.
func Amend(job *format.Job, log store.Snapshot, value record.Record) (amended record.Record, err error) {
	p := constantParser(job, "the correction")
	own := ofQuestion
	switch stored := value.(type) {
	case record.Question:
		maps.Copy(p.base.questionTags, p.base.forecastTags)
		q := p.question()
		q.Key, q.Type, q.Labels = stored.Key, stored.Type, stored.Labels
		reconcile.FillQuestion(&q, &stored)
		amended = q
	case record.Forecast:
		own = ofOutput | ofForecast
		amended, err = p.amendForecast(stored)
	case record.Outcome:
		own = ofOutcome
		amended, err = p.amendOutcome(log, stored)
	default:
		return nil, fmt.Errorf("a %v has no columns to set", value.Kind())
	}
	return amended, cmp.Or(p.fault, err, p.only(own, value.Kind()))
}

// only refuses columns outside a record's own.
func (p *parser) only(own trait, kind record.Kind) error {
	for _, name := range slices.Sorted(maps.Keys(p.job.Set)) {
		f, isField := column(name).field()
		_, isQuestionTag := column(name).tag()
		allowed := kind == record.KindQuestion || (kind == record.KindForecast && !isQuestionTag)
		if isField {
			allowed = f.is(own)
		}
		if !allowed {
			return fmt.Errorf("%v is not among a %v's columns, which are %v", column(name).canonical(), kind, columnNames(own))
		}
	}
	return nil
}

func (p *parser) amendForecast(stored record.Forecast) (f record.Forecast, err error) {
	if remarks := p.forecast(&f); remarks != "" {
		return f, errors.New("a forecast has one output")
	}
	if p.gives(colFallback) {
		stored.Fallback = f.Fallback
	}
	reconcile.FillForecast(&f, &stored) // The store refuses a change of slot.
	return f, nil
}

func (p *parser) amendOutcome(log store.Snapshot, o record.Outcome) (record.Outcome, error) {
	asked, err := log.StateUnder(o.Question)
	if err != nil {
		return o, err
	}
	fields, _ := asked.Value.(record.Question)
	answer, err := p.answer(p.values[colOutcome], reconcile.Stored(fields))
	switch {
	case err != nil:
		p.fail(colOutcome, err)
	case answer == nil && p.values[colOutcome] != "":
		p.fail(colOutcome, errors.New("to make an outcome pending again, withdraw it"))
	case answer != nil && !reflect.DeepEqual(answer, o.Answer):
		o.Answer, o.Evidence = answer, nil // The old evidence was for the old answer.
	}
	o.KnownAt = cmp.Or(p.time(colKnownAt), o.KnownAt)
	return o, nil
}
