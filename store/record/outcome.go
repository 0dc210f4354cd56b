package record

import "slices"

// An Outcome says how a question came out. Its slot is its question.
type Outcome struct {
	// Question is the same ID as in the question's forecasts: see [Forecast].
	Question ID     `cbor:"1,keyasint" json:"question"`
	Answer   Answer `cbor:"-" json:"-"`
	// KnownAt is when the answer became knowable, however much later it was recorded.
	KnownAt  Time `cbor:"5,keyasint,omitzero" json:"known_at,omitzero"`
	Evidence []ID `cbor:"6,keyasint,omitempty" json:"evidence,omitempty"` // a set, stored sorted
	// ClosedAt is when forecasts stopped standing, if that was before both the deadline and KnownAt.
	ClosedAt Time `cbor:"7,keyasint,omitzero" json:"closed_at,omitzero"`
}

// An Answer is a [Number], a [Range], the winning [Labels], or [Void].
type Answer interface{ isAnswer() }

type (
	// A Number answers a binary or numeric question.
	Number float64
	// Labels are the winners of a categorical question: a set, stored sorted.
	Labels []string
	// Void says why a question has no answer to score against.
	Void string
)

// The answers that have names.
const (
	No        Number = 0
	Yes       Number = 1
	Annulled  Void   = "annulled"
	Ambiguous Void   = "ambiguous"
)

func (Number) isAnswer() {}
func (Labels) isAnswer() {}
func (Void) isAnswer()   {}

// Kind returns [KindOutcome].
func (Outcome) Kind() Kind { return KindOutcome }

// ID implements [Record].
func (o Outcome) ID() ID { return idOf(o) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (o Outcome) MarshalJSON() ([]byte, error) { return marshalJSON(o) }

// UnmarshalJSON reads what MarshalJSON writes.
func (o *Outcome) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, o) }

func (o Outcome) check(c *checker) {
	c.id("question", o.Question)
	switch a := o.Answer.(type) {
	case Number:
		c.finite("value", float64(a))
	case Labels:
		if len(a) == 0 {
			c.fail("labels", "is empty")
		}
		c.labels("labels", a)
	case Range:
		a.check(c)
	case Void:
		oneOf(c, "void", a, Annulled, Ambiguous)
	default:
		c.fail("answer", "must be a Number, Range, Labels or Void")
	}
	c.time("known_at", o.KnownAt)
	c.time("closed_at", o.ClosedAt)
	c.ids("evidence", o.Evidence)
}

type outcomeFields Outcome

type outcomeWire struct {
	outcomeFields
	Value  *float64   `cbor:"2,keyasint,omitempty" json:"value,omitempty"`
	Labels Labels     `cbor:"3,keyasint,omitempty" json:"labels,omitempty"`
	Void   Void       `cbor:"4,keyasint,omitempty" json:"void,omitempty"`
	Range  *rangeWire `cbor:"8,keyasint,omitempty" json:"range,omitempty"`
}

func (o Outcome) wire() wire {
	o.Evidence = idSet(o.Evidence)
	w := outcomeWire{outcomeFields: outcomeFields(o)}
	switch a := o.Answer.(type) {
	case Number:
		w.Value = number(float64(a))
	case Labels:
		w.Labels = slices.Sorted(slices.Values(a))
	case Void:
		w.Void = a
	case Range:
		w.Range = a.wire()
	}
	return w
}

func (w outcomeWire) record() (_ Record, err error) {
	var given []Answer
	if w.Value != nil {
		given = append(given, Number(*w.Value))
	}
	if w.Labels != nil {
		given = append(given, w.Labels)
	}
	if w.Void != "" {
		given = append(given, w.Void)
	}
	if w.Range != nil {
		given = append(given, w.Range.answer())
	}
	w.Answer, err = atMostOne("answer", given)
	return Outcome(w.outcomeFields), err
}
