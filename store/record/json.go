package record

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// The JSON form of a record is an object with one key, its kind:
//
//	{"outcome": {"question": "3f…", "value": 1}}

func marshalJSON(r Record) ([]byte, error) {
	text := append(make([]byte, 0, 256), `{"`...)
	text = append(append(text, r.Kind().String()...), `":`...)
	text, err := appendJSON(text, r.wire())
	return append(text, '}'), err
}

// unmarshalJSON reads the JSON form of an R. As usual in Go, null changes nothing.
func unmarshalJSON[R Record](text []byte, into *R) error {
	if string(text) == "null" {
		return nil
	}
	r, err := parseJSON(text, false)
	if err != nil {
		return err
	}
	typed, isR := r.(R)
	if !isR {
		return fmt.Errorf("%w: want a %v, and got a %v", ErrInvalid, typed.Kind(), r.Kind())
	}
	*into = typed
	return nil
}

// ParseJSON reads the JSON form of any record, and validates it.
func ParseJSON(text []byte) (Record, error) {
	var c checker
	var f Forecast
	if s := (speller{reading: true, data: text}); f.spell(&s) && len(s.data) == 0 {
		c.forecast(&f)
		return f, c.verdict(KindForecast)
	}
	r, err := parseJSON(text, false)
	if err != nil {
		return nil, err
	}
	r.check(&c)
	return r, c.verdict(r.Kind())
}

func parseJSON(text []byte, replacement bool) (Record, error) {
	if r, ok := parseAsWritten(text); ok {
		return r, nil
	}
	var envelope map[Kind]json.RawMessage
	if err := json.Unmarshal(text, &envelope); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	for kind, fields := range envelope {
		if len(envelope) > 1 {
			break
		}
		if replacement && kind == KindCorrection {
			return nil, errReplacement
		}
		w := kind.newWire()
		if err := strictJSON(fields, w); err != nil {
			return nil, invalid(kind, err)
		}
		r, err := w.record()
		if err != nil {
			return nil, invalid(kind, err)
		}
		return r, nil
	}
	return nil, fmt.Errorf("%w: want an object whose one key is its kind", ErrInvalid)
}

// parseAsWritten reads a record in one pass, if its kind is spelled as
// [marshalJSON] spells it. It leaves a correction, which may nest, and any fault to its caller.
func parseAsWritten(text []byte) (Record, bool) {
	rest, isOpened := bytes.CutPrefix(text, []byte(`{"`))
	name, rest, _ := bytes.Cut(rest, []byte(`":`))
	fields, isClosed := bytes.CutSuffix(rest, []byte("}"))
	var kind Kind
	if !isOpened || !isClosed || len(name) > len("correction") || kind.UnmarshalText(name) != nil || kind == KindCorrection {
		return nil, false
	}
	w := kind.newWire()
	decoder := json.NewDecoder(bytes.NewReader(fields))
	decoder.DisallowUnknownFields()
	if decoder.Decode(w) != nil || decoder.InputOffset() != int64(len(fields)) {
		return nil, false
	}
	r, err := w.record()
	return r, err == nil
}

func strictJSON(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// appendJSON is json.Marshal that appends, and leaves <, > and & as people wrote them.
func appendJSON(dst []byte, value any) ([]byte, error) {
	text := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
