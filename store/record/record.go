// Package record defines what a Scorebook log holds, and the one encoding
// that each record has. It does no I/O.
//
// Start with [Question], [Forecast] and [Outcome]. Records are plain values:
// build one, and its ID method gives the name by which others refer to it,
// with no store involved. The only way to change a record is a [Correction].
//
// An ID is the BLAKE3-256 hash of the record's canonical CBOR. An absent field
// is not encoded, so a field added in a later release changes no existing ID.
// doc/format.md specifies the bytes.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

var (
	// ErrInvalid means that a record breaks a rule of its kind. The message
	// names the field.
	ErrInvalid = errors.New("invalid record")
	// ErrNewerVersion means that the data is intact, but only a later release
	// of Scorebook can read it.
	ErrNewerVersion = errors.New("written by a newer version of Scorebook")
)

// A Record is a [Question], [Forecast], [Outcome], [Correction], [Evidence],
// [Document], [Result] or [Block], by value.
type Record interface {
	// Kind says which of those types the record has.
	Kind() Kind
	// ID returns the record's content address, or zero if it is invalid.
	ID() ID
	json.Marshaler

	check(*checker)
	wire() wire
}

// A wire is a record in the shape that the CBOR and JSON libraries encode. It is in
// normal form: its sets are sorted, and it has no negative zero.
type wire interface {
	record() (Record, error)
}

// Kind tells the types of record apart.
type Kind uint8

// The kinds of record. Their numbers are part of the stored format.
const (
	KindQuestion Kind = iota + 1
	KindForecast
	KindOutcome
	KindCorrection
	KindEvidence
	KindDocument
	KindResult
	KindBlock
)

var kindNames = []string{"", "question", "forecast", "outcome", "correction", "evidence", "document", "result", "block"}

func (k Kind) known() bool { return KindQuestion <= k && k <= KindBlock }

// Derived reports whether records of this kind are computed from the log.
// All other kinds are inputs.
func (k Kind) Derived() bool { return k == KindResult || k == KindBlock }

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if !k.known() {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return kindNames[k]
}

// MarshalText returns the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames, string(text))
	if i < 1 {
		return fmt.Errorf("unknown record kind %q: want one of %v", text, kindNames[1:])
	}
	*k = Kind(i)
	return nil
}

// newWire returns a pointer to decode a record of a known kind into.
func (k Kind) newWire() wire {
	switch k {
	case KindQuestion:
		return new(questionWire)
	case KindForecast:
		return new(forecastWire)
	case KindOutcome:
		return new(outcomeWire)
	case KindCorrection:
		return new(correctionWire)
	case KindEvidence:
		return new(evidenceWire)
	case KindDocument:
		return new(documentWire)
	case KindResult:
		return new(resultWire)
	default:
		return new(blockWire)
	}
}
