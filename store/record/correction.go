package record

import (
	"errors"
	"strings"
)

// A Correction replaces or withdraws a question, forecast, outcome or
// document. Its slot is the record that it corrects, so a chain cannot fork.
type Correction struct {
	// Corrects is the newest record of the chain: the original, or its last correction.
	Corrects ID     `cbor:"1,keyasint" json:"corrects"`
	Reason   string `cbor:"2,keyasint" json:"reason"`
	// Replacement has the original's kind and slot. It is nil for a withdrawal.
	Replacement Record `cbor:"-" json:"-"`
	// NewMeaning says that the replacement asks a different question. Forecasts
	// and the outcome then stay with the old one, and new ones name this correction.
	NewMeaning bool `cbor:"4,keyasint,omitempty" json:"new_meaning,omitempty"`
}

// Correct returns the correction that replaces the record newest.
func Correct(newest ID, replacement Record, reason string) Correction {
	return Correction{Corrects: newest, Replacement: replacement, Reason: reason}
}

// Withdraw returns the correction that withdraws the record newest.
func Withdraw(newest ID, reason string) Correction {
	return Correction{Corrects: newest, Reason: reason}
}

// Kind returns [KindCorrection].
func (Correction) Kind() Kind { return KindCorrection }

// ID implements [Record].
func (r Correction) ID() ID { return idOf(r) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (r Correction) MarshalJSON() ([]byte, error) { return marshalJSON(r) }

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Correction) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, r) }

var errReplacement = errors.New("must be a question, forecast, outcome or document")

func (r Correction) check(c *checker) {
	c.id("corrects", r.Corrects)
	c.text("reason", r.Reason)
	if strings.Trim(r.Reason, " \t\r\n") == "" {
		c.fail("reason", "is required")
	}
	switch r.Replacement.(type) {
	case nil:
	case Question, Forecast, Outcome, Document:
		r.Replacement.check(c)
	default:
		c.fail("replacement", "%v, by value", errReplacement)
	}
	if _, question := r.Replacement.(Question); r.NewMeaning && !question {
		c.fail("new_meaning", "needs a question as the replacement")
	}
}

type correctionFields Correction

type correctionWire struct {
	correctionFields
	Nested *nested `cbor:"3,keyasint,omitzero" json:"replacement,omitempty"`
}

func (r Correction) wire() wire {
	w := correctionWire{correctionFields: correctionFields(r)}
	if r.Replacement != nil {
		w.Nested = &nested{r.Replacement}
	}
	return w
}

func (w correctionWire) record() (Record, error) {
	if w.Nested != nil {
		w.Replacement = w.Nested.Record
	}
	return Correction(w.correctionFields), nil
}

// A nested record is spelled inside a correction exactly as it is alone.
type nested struct{ Record }

func (n *nested) MarshalCBOR() ([]byte, error) { return Encode(nil, n.Record) }

func (n *nested) UnmarshalCBOR(data []byte) (err error) {
	if KindOf(data) == KindCorrection {
		return errReplacement
	}
	n.Record, err = Decode(data)
	return err
}

func (n *nested) UnmarshalJSON(data []byte) (err error) {
	n.Record, err = parseJSON(data, true)
	return err
}
