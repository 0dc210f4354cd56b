package record

// Evidence is bytes kept as they were retrieved. It has no slot.
type Evidence struct {
	Content     []byte `cbor:"1,keyasint,omitempty" json:"content,omitempty"`
	MediaType   string `cbor:"2,keyasint,omitempty" json:"media_type,omitempty"`
	Source      string `cbor:"3,keyasint,omitempty" json:"source,omitempty"` // where it came from, without secrets
	RetrievedAt Time   `cbor:"4,keyasint,omitzero" json:"retrieved_at,omitzero"`
}

// Kind returns [KindEvidence].
func (Evidence) Kind() Kind { return KindEvidence }

// ID implements [Record].
func (e Evidence) ID() ID { return idOf(e) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (e Evidence) MarshalJSON() ([]byte, error) { return marshalJSON(e) }

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Evidence) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, e) }

func (e Evidence) check(c *checker) {
	c.name("media_type", e.MediaType, optional)
	c.text("source", e.Source)
	c.time("retrieved_at", e.RetrievedAt)
}

type evidenceWire Evidence

func (e Evidence) wire() wire                  { return evidenceWire(e) }
func (w evidenceWire) record() (Record, error) { return Evidence(w), nil }

// A Document is an input that another package defines, such as a study's
// protocol or a time-stamp. Its slot is its type and key.
type Document struct {
	Type       string `cbor:"1,keyasint" json:"type"` // names the body's schema and its version
	Key        string `cbor:"2,keyasint" json:"key"`
	References []ID   `cbor:"3,keyasint,omitempty" json:"references,omitempty"` // in the order given
	Body       Body   `cbor:"4,keyasint,omitzero" json:"body,omitzero"`
}

// Kind returns [KindDocument].
func (Document) Kind() Kind { return KindDocument }

// ID implements [Record].
func (d Document) ID() ID { return idOf(d) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (d Document) MarshalJSON() ([]byte, error) { return marshalJSON(d) }

// UnmarshalJSON reads what MarshalJSON writes.
func (d *Document) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, d) }

func (d Document) check(c *checker) {
	c.name("type", d.Type, required)
	c.name("key", d.Key, required)
	c.ids("references", d.References)
}

type documentWire Document

func (d Document) wire() wire                  { return documentWire(d) }
func (w documentWire) record() (Record, error) { return Document(w), nil }
