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
	l, err := newLayout(nil, &im.opts)
	if err != nil {
		return record.Correction{}, err
	}
	p := &parser{
		opts: &im.opts, layout: l, at: place{file: &file{name: "the correction"}}, pointIsDecimal: true,
		orders: func(field) cell.Orders { return cell.AnyOrder }, marks: func() cell.Marks { return 0 },
	}
	l.read(nil, &p.values)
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

// only refuses columns outside a record's own.
func (p *parser) only(first, last field, kind record.Kind) error {
	for _, f := range p.layout.given {
		if f < first || f > last {
			return fmt.Errorf("%v is not among a %v's columns, which are %v", f, kind, columnNames()[first:last+1])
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
		return q, p.only(colText, colPeriodEnd, q.Kind())
	case record.Forecast:
		var f record.Forecast
		if remarks := p.forecast(&f); remarks != "" {
			return nil, errors.New("a forecast has one output")
		}
		fillForecast(&f, &stored) // the store refuses a change of slot
		return f, p.only(colPoint, colLatency, f.Kind())
	case record.Outcome:
		return p.amendOutcome(log, stored)
	}
	return nil, fmt.Errorf("a %v has no columns to set", value.Kind())
}

func (p *parser) amendOutcome(log store.Snapshot, o record.Outcome) (record.Record, error) {
	asked, err := log.StateOf(o.Question)
	if err != nil {
		return nil, err
	}
	fields, _ := asked.Value.(record.Question)
	q := &question{fields: &fields, labels: new(labelSet).respelled(fields.Labels)}
	answer, err := p.answer(p.values[colOutcome], q)
	switch {
	case err != nil:
		p.fail(colOutcome, err)
	case answer == nil && p.values[colOutcome] != "":
		p.fail(colOutcome, errors.New("to make an outcome pending again, withdraw it"))
	case answer != nil && !reflect.DeepEqual(answer, o.Answer):
		o.Answer, o.Evidence = answer, nil // the old evidence was for the old answer
	}
	if knownAt := p.time(colKnownAt); !knownAt.IsZero() {
		o.KnownAt = knownAt
	}
	return o, p.only(colOutcome, colKnownAt, o.Kind())
}
