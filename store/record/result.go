package record

// A Result is a saved computation over a prefix of the log. It holds all that
// is needed to compute it again. It has no slot.
type Result struct {
	Method     string `cbor:"1,keyasint" json:"method"`     // such as "evaluation-v1"
	Descriptor ID     `cbor:"2,keyasint" json:"descriptor"` // the digest of the rule's or the method's descriptor
	Prefix     Prefix `cbor:"3,keyasint" json:"prefix"`
	Parameters Body   `cbor:"4,keyasint,omitzero" json:"parameters,omitzero"`
	Figures    Body   `cbor:"5,keyasint,omitzero" json:"figures,omitzero"`
	References []ID   `cbor:"6,keyasint,omitempty" json:"references,omitempty"` // results and blocks, in the order given
}

// A Prefix pins the first Size records of a log by their Merkle root.
type Prefix struct {
	Size int64 `cbor:"1,keyasint" json:"size"`
	Root Hash  `cbor:"2,keyasint" json:"root"`
}

// A Hash is a node of the log's Merkle tree: SHA-256, as RFC 6962 uses it.
type Hash [32]byte

// String returns 64 hexadecimal digits.
func (h Hash) String() string { return ID(h).String() }

// MarshalText returns 64 hexadecimal digits.
func (h Hash) MarshalText() ([]byte, error) { return ID(h).MarshalText() }

// UnmarshalText reads 64 hexadecimal digits.
func (h *Hash) UnmarshalText(text []byte) error { return (*ID)(h).UnmarshalText(text) }

// Kind returns [KindResult].
func (Result) Kind() Kind { return KindResult }

// ID implements [Record].
func (r Result) ID() ID { return idOf(r) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (r Result) MarshalJSON() ([]byte, error) { return marshalJSON(r) }

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Result) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, r) }

func (r Result) check(c *checker) {
	c.name("method", r.Method, required)
	c.id("descriptor", r.Descriptor)
	if r.Prefix.Size < 0 {
		c.fail("prefix", "has a negative size")
	}
	c.ids("references", r.References)
}

type resultWire Result

func (r Result) wire() wire                  { return resultWire(r) }
func (w resultWire) record() (Record, error) { return Result(w), nil }

// A Block holds some of the rows that a saved evaluation keeps. Later evaluations
// share the blocks in which no row has changed. It has no slot.
type Block struct {
	First int64  `cbor:"1,keyasint" json:"first"` // the position from which the rows' positions are counted
	Rows  []byte `cbor:"2,keyasint" json:"rows"`  // packed as the result's method defines
}

// Kind returns [KindBlock].
func (Block) Kind() Kind { return KindBlock }

// ID implements [Record].
func (b Block) ID() ID { return idOf(b) }

// MarshalJSON returns the form that [ParseJSON] reads.
func (b Block) MarshalJSON() ([]byte, error) { return marshalJSON(b) }

// UnmarshalJSON reads what MarshalJSON writes.
func (b *Block) UnmarshalJSON(text []byte) error { return unmarshalJSON(text, b) }

func (b Block) check(c *checker) {
	if b.First < 0 {
		c.fail("first", "is negative")
	}
	if len(b.Rows) == 0 {
		c.fail("rows", "is required")
	}
}

type blockWire Block

func (b Block) wire() wire                  { return blockWire(b) }
func (w blockWire) record() (Record, error) { return Block(w), nil }
