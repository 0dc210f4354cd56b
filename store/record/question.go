package record

import "slices"

// A Question is something to forecast. Its slot is its key.
type Question struct {
	Key    string       `cbor:"1,keyasint" json:"key"`
	Type   QuestionType `cbor:"2,keyasint,omitempty" json:"type,omitempty"`
	Labels []string     `cbor:"3,keyasint,omitempty" json:"labels,omitempty"` // of a categorical question; a set, stored sorted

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
func (q *Question) UnmarshalJSON(text []byte) error {
	return unmarshalJSON(text, q, (*questionWire)(q))
}

func (q Question) check(c *checker) {
	c.name("key", q.Key, required)
	oneOf(c, "type", q.Type, Binary, Categorical, Numeric)
	if (q.Type == Categorical) != (len(q.Labels) > 0) {
		c.fail("labels", "must be given for a categorical question, and for no other type")
	}
	c.labels("labels", q.Labels)
	c.text("text", q.Text)
	c.text("resolution_rule", q.ResolutionRule)
	c.text("resolution_source", q.ResolutionSource)
	c.time("period_start", q.PeriodStart)
	c.time("period_end", q.PeriodEnd)
	c.time("deadline", q.Deadline)
	c.time("grading_deadline", q.GradingDeadline)
	c.name("cluster", q.Cluster, optional)
	c.tags(q.Tags)
}

type questionWire Question

func (q Question) wire() wire {
	q.Labels = slices.Sorted(slices.Values(q.Labels))
	return questionWire(q)
}

func (w questionWire) record() (Record, error) { return Question(w), nil }
