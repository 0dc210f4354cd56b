package ingest

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// Amend returns the correction that sets some columns of one question, forecast
// or outcome, reading their values as it would in a table. The columns are
// opts.Set, the reason is opts.Correct, and newest is the last record of the chain.
func Amend(ctx context.Context, log store.Snapshot, newest record.ID, opts Options) (record.Correction, error) {
	im, err := newImporter(ctx, opts)
	if err != nil {
		return record.Correction{}, err
	}
	state, err := log.StateOf(newest)
	if err != nil {
		return record.Correction{}, err
	}
	p, err := im.constantParser("the correction")
	if err != nil {
		return record.Correction{}, err
	}
	amended, err := p.amend(log, state.Value)
	if err = errors.Join(p.fault, err); err != nil {
		return record.Correction{}, err
	}
	if !state.Withdrawn && newest == state.Newest && record.Changes(state.Value, amended) == "" {
		return record.Correction{}, fmt.Errorf("the %v already has those values", amended.Kind())
	}
	correction := record.Correct(newest, amended, opts.Correct)
	correction.NewMeaning = opts.NewMeaning
	return correction, nil
}

// constantParser returns a parser whose one row is the values of the Set option. Its faults go by name.
func (im *importer) constantParser(name string) (*parser, error) {
	headers := newHeaderSet(im.ctx, new(grid))
	l, err := newLayout(headers, &Options{Set: im.opts.Set}, nil, flagSet{})
	if err != nil {
		return nil, err
	}
	open := &surveys{marks: func() cell.Marks { return 0 }}
	for f := range open.orders {
		open.orders[f] = func() cell.Orders { return cell.AnyOrder }
	}
	p := &parser{opts: &im.opts, layout: l, surveys: open, at: place{file: &file{name: name}}, pointIsDecimal: true}
	l.read(nil, &p.values)
	return p, nil
}

// setTags returns the tags that the Set option gives as tag.NAME.
func (p *parser) setTags() record.Tags {
	origins := map[string]origin{}
	for column, value := range p.opts.Set {
		if name, ofQuestion := column.tag(); name != "" && !ofQuestion {
			origins[name] = origin{constant: value}
		}
	}
	return readTags(origins, nil)
}

// setForecast returns what the Set option says of every forecast in a file that is no table.
func (im *importer) setForecast(f *file) (set record.Forecast, err error) {
	p, err := im.constantParser(f.name)
	if err != nil {
		return set, err
	}
	p.forecast(&set)
	set.Output, set.Tags = nil, p.setTags()
	for column, value := range im.opts.Set {
		field, isField := column.field()
		if name, ofQuestion := column.tag(); (isField && field.is(ofForecast)) || (name != "" && !ofQuestion) {
			im.flags.use(pairFlag("--set", column, value))
		}
	}
	if p.layout.has(isTime) {
		im.flags.use("--date-order", "--zone")
	}
	return set, p.fault
}

// overridden returns f with the fields that set has.
func overridden(f, set record.Forecast) *record.Forecast {
	fillForecast(&set, &f)
	return &set
}

// only refuses columns outside a record's own.
func (p *parser) only(own trait, kind record.Kind) error {
	for column := range p.opts.Set {
		f, isField := column.field()
		_, isQuestionTag := column.tag()
		allowed := kind == record.KindQuestion || (kind == record.KindForecast && !isQuestionTag)
		if isField {
			allowed = f.is(own)
		}
		if !allowed {
			return fmt.Errorf("%v is not among a %v's columns, which are %v", column.canonical(), kind, columnNames(own))
		}
	}
	return nil
}

func (p *parser) amend(log store.Snapshot, value record.Record) (record.Record, error) {
	switch stored := value.(type) {
	case record.Question:
		q := p.question()
		q.Key, q.Type, q.Labels = stored.Key, stored.Type, stored.Labels
		fillQuestion(&q, &stored)
		return q, p.only(ofQuestion, q.Kind())
	case record.Forecast:
		var f record.Forecast
		if remarks := p.forecast(&f); remarks != "" {
			return nil, errors.New("a forecast has one output")
		}
		f.Tags = p.setTags()
		if p.layout.gives(colFallback) {
			stored.Fallback = f.Fallback
		}
		fillForecast(&f, &stored) // The store refuses a change of slot.
		return f, p.only(ofOutput|ofForecast, f.Kind())
	case record.Outcome:
		return p.amendOutcome(log, stored)
	}
	return nil, fmt.Errorf("a %v has no columns to set", value.Kind())
}

func (p *parser) amendOutcome(log store.Snapshot, o record.Outcome) (record.Record, error) {
	asked, err := log.StateUnder(o.Question)
	if err != nil {
		return nil, err
	}
	fields, _ := asked.Value.(record.Question)
	answer, err := p.answer(p.values[colOutcome], &question{fields: &fields, labels: exactLabels(fields.Labels)})
	switch {
	case err != nil:
		p.fail(colOutcome, err)
	case answer == nil && p.values[colOutcome] != "":
		p.fail(colOutcome, errors.New("to make an outcome pending again, withdraw it"))
	case answer != nil && !reflect.DeepEqual(answer, o.Answer):
		o.Answer, o.Evidence = answer, nil // The old evidence was for the old answer.
	}
	if knownAt := p.time(colKnownAt); !knownAt.IsZero() {
		o.KnownAt = knownAt
	}
	return o, p.only(ofOutcome, o.Kind())
}
