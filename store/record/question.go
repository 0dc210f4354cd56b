package record

import (
	"math"
	"slices"
	"time"
)

// A Question is something to forecast. Its slot is its key.
type Question struct {
	Key    string       `cbor:"1,keyasint" json:"key"`
	Type   QuestionType `cbor:"2,keyasint,omitempty" json:"type,omitempty"`
	Labels []string     `cbor:"3,keyasint,omitempty" json:"labels,omitempty"` // of a categorical question; a set, stored sorted
	// Order holds the labels from the least to the greatest, if they have an order.
	Order []string `cbor:"13,keyasint,omitempty" json:"order,omitempty"`

	Text             string `cbor:"4,keyasint,omitempty" json:"text,omitempty"`
	ResolutionRule   string `cbor:"5,keyasint,omitempty" json:"resolution_rule,omitempty"`
	ResolutionSource string `cbor:"6,keyasint,omitempty" json:"resolution_source,omitempty"`

	// The target period is the stretch of time that the question is about.
	PeriodStart Time `cbor:"7,keyasint,omitzero" json:"period_start,omitzero"`
	PeriodEnd   Time `cbor:"8,keyasint,omitzero" json:"period_end,omitzero"`
	// Deadline is the last time at which a forecast may be issued.
	Deadline Time `cbor:"9,keyasint,omitzero" json:"deadline,omitzero"`
	// GradingDeadline is when the outcome is due.
	GradingDeadline Time `cbor:"10,keyasint,omitzero" json:"grading_deadline,omitzero"`
	// OpensAt begins the window over which forecasts are averaged. Deadline ends it.
	OpensAt Time `cbor:"14,keyasint,omitzero" json:"opens_at,omitzero"`
	// SpotAt is the instant at which a spot score is taken.
	SpotAt Time `cbor:"15,keyasint,omitzero" json:"spot_at,omitzero"`
	// Weight is how much the question counts in a mean. Nil counts as 1.
	Weight *float64 `cbor:"16,keyasint,omitempty" json:"weight,omitempty"`

	// Cluster groups questions whose outcomes move together, such as the
	// candidates in one race. Standard errors count clusters, not questions.
	Cluster string `cbor:"11,keyasint,omitempty" json:"cluster,omitempty"`
	Tags    Tags   `cbor:"12,keyasint,omitempty" json:"tags,omitempty"`
}

// QuestionType says what sort of answer a question has.
type QuestionType string

// The types of question. Binary is the zero value.
const (
	Binary      QuestionType = ""
	Categorical QuestionType = "categorical"
	Numeric     QuestionType = "numeric"
)

// String returns "binary", "categorical" or "numeric".
func (t QuestionType) String() string {
	if t == Binary {
		return "binary"
	}
	return string(t)
}

// Tags are names with values, by which cohorts are chosen and summaries split.
type Tags map[string]string

// Kind returns [KindQuestion].
func (Question) Kind() Kind { return KindQuestion }

// ID implements [Record].
func (q Question) ID() ID { return idOf(q) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (q Question) MarshalJSON() ([]byte, error) { return marshalJSON(q) }

// UnmarshalJSON reads what MarshalJSON writes.
func (q *Question) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, q) }

// Closed reports whether t is past the question's deadline, so that it is too
// late to forecast. A deadline that is a day lasts to the end of that day, and
// a question with no deadline never closes. Whether the question has been
// answered, or its target period has ended, is another matter.
func (q Question) Closed(t time.Time) bool {
	return !q.Deadline.IsZero() && t.After(q.Deadline.Latest())
}

// maxWeight keeps the squares of sums of weights within what a float64 holds.
const maxWeight = 1e50

func (q Question) check(c *checker) {
	c.name("key", q.Key, required)
	oneOf(c, "type", q.Type, Binary, Categorical, Numeric)
	if (q.Type == Categorical) != (len(q.Labels) > 0) {
		c.fail("labels", "must be given for a categorical question, and for no other type")
	}
	c.labels("labels", q.Labels)
	if len(q.Order) > 0 && !slices.Equal(slices.Sorted(slices.Values(q.Order)), slices.Sorted(slices.Values(q.Labels))) {
		c.fail("order", "must hold each of the labels once")
	}
	c.text("text", q.Text)
	c.text("resolution_rule", q.ResolutionRule)
	c.text("resolution_source", q.ResolutionSource)
	c.time("period_start", q.PeriodStart)
	c.time("period_end", q.PeriodEnd)
	c.time("deadline", q.Deadline)
	c.time("grading_deadline", q.GradingDeadline)
	c.time("opens_at", q.OpensAt)
	c.time("spot_at", q.SpotAt)
	if w := q.Weight; w != nil && *w != 0 && (math.IsNaN(*w) || *w < 1/maxWeight || *w > maxWeight) {
		c.fail("weight", "%v is neither 0 nor from %v to %v", *w, 1/maxWeight, maxWeight)
	}
	c.name("cluster", q.Cluster, optional)
	c.tags(q.Tags)
}

type questionWire Question

func (q Question) wire() wire {
	q.Labels = slices.Sorted(slices.Values(q.Labels))
	if len(q.Order) == 0 {
		q.Order = nil
	}
	if q.Weight != nil {
		q.Weight = number(*q.Weight)
	}
	return questionWire(q)
}

func (w questionWire) record() (Record, error) { return Question(w), nil }
