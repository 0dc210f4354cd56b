package otherlog

import (
	"errors"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

const (
	skipWithdrawnThere = "withdrawn in the other log, and stored otherwise here"
	skipFormerMeaning  = "on an earlier meaning of a question that this log has from elsewhere"
)

// deliverChain takes a forecast or an outcome. If this log has another chain in
// its slot, the two last values are compared like a file's row and the store.
func (e *export) deliverChain(c *chain) error {
	there := questionOf(c.records[0])
	q, here := e.job.Sink.Named(e.meanings[there].key), there
	if e.meanings[there].isCurrent {
		if here = q.ID(); here.IsZero() {
			return nil // Its question was refused.
		}
	}
	records, err := e.translate(c, here)
	if err != nil {
		return err
	}
	if len(records) > 1 || !e.meanings[there].isCurrent {
		followed, err := e.job.Sink.Follow(q, records, c.at)
		switch {
		case followed && err == nil:
			return e.dateAll(c, records, there)
		case errors.Is(err, store.ErrNotFound), err == nil && !e.meanings[there].isCurrent:
			e.job.Report.Skipped[skipFormerMeaning]++
			return nil
		case err != nil:
			return err
		}
	}
	var last record.Version
	for _, r := range records {
		last = last.Next(record.ID{}, r)
	}
	return e.deliverLast(q, last, len(records) > 1, c.at)
}

func (e *export) dateAll(c *chain, records []record.Record, question record.ID) error {
	if records[0].Kind() == record.KindOutcome {
		question = record.ID{}
	}
	for i := 1; i < len(records); i++ {
		if err := e.date(c.entries[i], records[i].ID(), question); err != nil {
			return err
		}
	}
	return nil
}

func (e *export) deliverLast(q *reconcile.Question, last record.Version, isCorrected bool, at report.Place) error {
	f, isForecast := last.Value.(record.Forecast)
	o, _ := last.Value.(record.Outcome)
	switch {
	case last.Withdrawn && isForecast:
		if e.job.Report.Skipped[skipWithdrawnThere] == 0 {
			e.job.Report.Warnf("%v: this forecast is withdrawn there, and this log has its own version, which 'correct --withdraw' withdraws", at)
		}
		e.job.Report.Skipped[skipWithdrawnThere]++
	case last.Withdrawn:
		e.job.Report.Skipped[skipWithdrawnThere]++
		q.LeaveBlank()
	case isForecast:
		if isCorrected {
			here, err := e.job.Sink.Current(record.SlotOf(f))
			if err != nil {
				return err
			}
			if here.Newest == f.ID() {
				e.flattened++
			}
		}
		return e.job.Sink.Forecast(q, &f, "", at)
	default:
		return q.Answer(reconcile.Outcome{Answer: o.Answer, KnownAt: o.KnownAt, ClosedAt: o.ClosedAt, Evidence: o.Evidence, At: at})
	}
	return nil
}

func questionOf(r record.Record) record.ID {
	if f, isForecast := r.(record.Forecast); isForecast {
		return f.Question
	}
	o, _ := r.(record.Outcome)
	return o.Question
}

// translate returns a chain as this log would have it, and appends its evidence.
// That is the very same chain, unless the two logs describe its question differently.
func (e *export) translate(c *chain, question record.ID) (records []record.Record, err error) {
	for i, r := range c.records {
		correction, isCorrection := r.(record.Correction)
		if !isCorrection {
			r, err = e.translateValue(r, question)
		} else {
			correction.Corrects = records[i-1].ID()
			correction.Replacement, err = e.translateValue(correction.Replacement, question)
			r = correction
		}
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

func (e *export) translateValue(r record.Record, question record.ID) (_ record.Record, err error) {
	switch r := r.(type) {
	case record.Forecast:
		r.Question = question
		r.Evidence, err = e.copyEvidence(r.Evidence)
		return r, err
	case record.Outcome:
		r.Question = question
		r.Evidence, err = e.copyEvidence(r.Evidence)
		return r, err
	}
	return r, nil
}

// copyEvidence appends the evidence records among ids, and returns those.
func (e *export) copyEvidence(ids []record.ID) (copied []record.ID, err error) {
	for _, id := range ids {
		r, err := store.Load[record.Record](e.log, id)
		if err != nil {
			return nil, err
		}
		if evidence, isEvidence := r.(record.Evidence); isEvidence {
			if _, err := e.job.Sink.Evidence(evidence); err != nil {
				return nil, err
			}
			copied = append(copied, id)
		}
	}
	return copied, nil
}
