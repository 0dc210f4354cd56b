// Package draft does the part of a write that needs no store, and so can be
// done on any core: it validates, encodes and hashes a record.
package draft

import "github.com/scorebook/scorebook/store/record"

// A Draft is a record that is ready to be added to a log, unless it has an Err.
type Draft struct {
	Data []byte
	ID   record.ID
	Slot record.Slot
	Err  error

	Question record.ID     // the question of a forecast or an outcome
	Linked   record.Record // the record itself, if it names any other record than its question
}

// Set makes d the draft of r. It writes the encoding over d.Data.
func (d *Draft) Set(r record.Record) {
	*d = Draft{Data: d.Data[:0]}
	if d.Data, d.Err = record.Encode(d.Data, r); d.Err == nil {
		d.Describe(r)
	}
}

// SetEncoded makes d the draft of a record's encoding, which it does not copy.
func (d *Draft) SetEncoded(data []byte) {
	*d = Draft{Data: data}
	switch record.KindOf(data) { // The commonest kinds are read with less garbage.
	case record.KindQuestion:
		var q record.Question
		d.Err = record.DecodeAs(data, &q)
		d.Describe(q)
	case record.KindForecast:
		var f record.Forecast
		d.Err = record.DecodeAs(data, &f)
		d.Describe(f)
	case record.KindOutcome:
		var o record.Outcome
		d.Err = record.DecodeAs(data, &o)
		d.Describe(o)
	default:
		var r record.Record
		r, d.Err = record.Decode(data)
		d.Describe(r)
	}
}

// Describe fills in the rest of a draft whose Data is the encoding of r. Each case
// stores its own copy in Linked. Storing r itself would move every record to the heap.
func (d *Draft) Describe(r record.Record) {
	d.ID, d.Slot = record.Sum(d.Data), record.SlotOf(r)
	switch r := r.(type) {
	case record.Forecast:
		d.Question = r.Question
		if len(r.Evidence) > 0 {
			d.Linked = r
		}
	case record.Outcome:
		d.Question = r.Question
		if len(r.Evidence) > 0 {
			d.Linked = r
		}
	case record.Correction:
		d.Linked = r
	case record.Document:
		d.Linked = r
	case record.Result:
		d.Linked = r
	}
}
