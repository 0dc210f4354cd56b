package record

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/fxamacker/cbor/v2"
)

// A record is the CBOR array [kind, schema version, fields].
const (
	schemaVersion = 1
	arrayOfThree  = 0x83
	headerSize    = 3
)

var (
	encoding = must(cbor.EncOptions{
		Sort:          cbor.SortCoreDeterministic,
		ShortestFloat: cbor.ShortestFloat16,
		IndefLength:   cbor.IndefLengthForbidden,
		OmitEmpty:     cbor.OmitEmptyGoValue,
		NaNConvert:    cbor.NaNConvertReject,
		InfConvert:    cbor.InfConvertReject,
	}.EncMode())

	decoding = must(cbor.DecOptions{
		IndefLength:       cbor.IndefLengthForbidden,
		IntDec:            cbor.IntDecConvertSignedOrFail,
		MaxArrayElements:  1 << 20,
		MaxMapPairs:       1 << 20,
		DefaultMapType:    reflect.TypeFor[map[string]any](),
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
	}.DecMode())
)

func must[T any](mode T, err error) T {
	if err != nil {
		panic(err) // the options above are constant
	}
	return mode
}

// Encode validates r and appends its canonical CBOR to dst.
func Encode(dst []byte, r Record) ([]byte, error) {
	if data, ok := appendPlain(dst, r); ok {
		return data, nil
	}
	own := copyOf(r)
	if own == nil {
		return dst, fmt.Errorf("%w: got %v, want one of this package's records, by value", ErrInvalid, reflect.TypeOf(r))
	}
	return encodeAny(dst, own)
}

// copyOf returns a copy of r, or nil if r is not of this package's types. Only
// the copy escapes to the heap, so a plain record is encoded with no allocation.
func copyOf(r Record) Record {
	switch r := r.(type) {
	case Question:
		return r
	case Forecast:
		return r
	case Outcome:
		return r
	case Correction:
		return r
	case Evidence:
		return r
	case Document:
		return r
	case Result:
		return r
	case Block:
		return r
	}
	return nil
}

func encodeAny(dst []byte, r Record) ([]byte, error) {
	var c checker
	r.check(&c)
	if err := c.verdict(r.Kind()); err != nil {
		return dst, err
	}
	fields, err := encoding.Marshal(r.wire())
	if err != nil {
		return dst, invalid(r.Kind(), err)
	}
	if size := headerSize + len(fields); size > MaxSize {
		return dst, invalid(r.Kind(), fmt.Errorf("has %d bytes, over the limit of %d", size, MaxSize))
	}
	return append(append(dst, arrayOfThree, byte(r.Kind()), schemaVersion), fields...), nil
}

// KindOf returns the kind of an encoded record without decoding it, or 0 if
// data does not begin as a record does.
func KindOf(data []byte) Kind {
	if len(data) <= headerSize || data[0] != arrayOfThree || data[1] >= directLimit {
		return 0
	}
	return Kind(data[1])
}

// TypeOf returns an encoded document's type, or an encoded result's method,
// without decoding the rest, which may be large. For anything else it is empty.
func TypeOf(data []byte) string {
	var name string
	if kind := KindOf(data); kind == KindDocument || kind == KindResult {
		new(coder).read(data).text(1, &name)
	}
	return name
}

// Decode reads one record. It accepts only the bytes that [Encode] would
// write: anything else is [ErrInvalid], or [ErrNewerVersion] if it has a kind,
// schema version or field that this release does not know.
func Decode(data []byte) (Record, error) {
	if r, ok := scanPlain(data); ok {
		return r, nil
	}
	return decodeAny(data)
}

// DecodeAs is [Decode] for scans of many records of one kind: it fills in r and
// saves an allocation.
func DecodeAs[R Question | Forecast | Outcome](data []byte, r *R) error {
	var zero R
	*r = zero
	if scanPlainInto(data, r) {
		return nil
	}
	decoded, err := decodeAny(data)
	if err != nil {
		return err
	}
	typed, isR := decoded.(R)
	if !isR {
		return invalid(decoded.Kind(), fmt.Errorf("is not a %s", strings.ToLower(reflect.TypeFor[R]().Name())))
	}
	*r = typed
	return nil
}

func decodeAny(data []byte) (Record, error) {
	kind := KindOf(data)
	if kind == 0 || data[2] < schemaVersion || len(data) > MaxSize {
		return nil, fmt.Errorf("%w: the bytes are not the encoding of a record", ErrInvalid)
	}
	if !kind.known() || data[2] > schemaVersion {
		return nil, fmt.Errorf("%v, schema version %d: %w", kind, data[2], ErrNewerVersion)
	}
	w := kind.newWire()
	err := decoding.Unmarshal(data[headerSize:], w)
	if _, unknown := errors.AsType[*cbor.UnknownFieldError](err); unknown || errors.Is(err, ErrNewerVersion) {
		return nil, fmt.Errorf("%v with an unknown field: %w", kind, ErrNewerVersion)
	}
	if err != nil {
		return nil, invalid(kind, err)
	}
	r, err := w.record()
	if err != nil {
		return nil, invalid(kind, err)
	}
	again, err := encodeAny(make([]byte, 0, len(data)), r)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(again, data) {
		return nil, invalid(kind, errors.New("is not in canonical form"))
	}
	return r, nil
}
