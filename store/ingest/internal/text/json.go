package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// A JSON reads objects: one after another, in an array, or in one field of a document.
type JSON struct {
	window  window
	decoder *json.Decoder
}

// NewJSON returns a reader of r. It takes Python's bare NaN as an empty string.
func NewJSON(r io.Reader) *JSON {
	j := &JSON{window: window{source: transform.NewReader(r, new(screen))}}
	j.decoder = json.NewDecoder(&j.window)
	return j
}

// located gives an error of the decoder its line.
func (j *JSON) located(err error) error {
	_, line := j.window.take(j.decoder.InputOffset(), " \t\r\n,")
	_, syntax := errors.AsType[*json.SyntaxError](err)
	rest := j.window.unused
	line = max(line, j.window.lines+1) + bytes.Count(rest[:len(rest)-len(bytes.TrimLeft(rest, " \t\r\n,"))], newline)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errorAt(line, "the JSON is cut short")
	case syntax, errors.Is(err, errShape):
		return errorAt(line, "the JSON from here is malformed: %v", err)
	}
	return err
}

var errShape = errors.New("unexpected value")

func (j *JSON) expect(delimiter json.Delim) error {
	token, err := j.decoder.Token()
	if err == nil && token != delimiter {
		err = fmt.Errorf("%w %.40q where %v belongs", errShape, fmt.Sprint(token), delimiter)
	}
	if err != nil {
		return j.located(err)
	}
	return nil
}

// peek returns the first byte of the next value, or 0 if there is none.
func (j *JSON) peek() byte {
	if !j.decoder.More() {
		return 0
	}
	return j.window.unused[j.decoder.InputOffset()-j.window.offset]
}

// value reads the next value whole.
func (j *JSON) value() (value json.RawMessage, line int, err error) {
	j.window.take(j.decoder.InputOffset(), "")
	if err := j.decoder.Decode(&value); err != nil {
		return nil, 0, j.located(err)
	}
	_, line = j.window.take(j.decoder.InputOffset(), " \t\r\n,:")
	if len(value) > MaxRow {
		return nil, 0, TooLong(line)
	}
	if !utf8.Valid(value) {
		return nil, 0, notUTF8(line)
	}
	return value, line, nil
}

// A Visitor is given one element, and where it begins.
type Visitor func(element json.RawMessage, at Position) error

// elements visits values up to the end of their list, which opened on the given line.
func (j *JSON) elements(opened int, visit Visitor) error {
	previousLine := opened
	for count := 1; j.decoder.More(); count++ {
		element, line, err := j.value()
		if broken, ok := errors.AsType[*Error](err); ok && broken.Line == previousLine {
			broken.Object = count
		}
		if err != nil {
			return err
		}
		at := Position{Line: line}
		if line == previousLine {
			at.Object = count
		}
		previousLine = line
		if err := visit(element, at); err != nil {
			return err
		}
	}
	return nil
}

func (j *JSON) array(visit Visitor) error {
	if err := j.expect('['); err != nil {
		return err
	}
	j.window.take(j.decoder.InputOffset(), "")
	if err := j.elements(j.window.lines+1, visit); err != nil {
		return err
	}
	return j.expect(']')
}

// End reports anything that is left.
func (j *JSON) End() error {
	token, err := j.decoder.Token()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil {
		err = fmt.Errorf("%w %.40q after the end", errShape, fmt.Sprint(token))
	}
	return j.located(err)
}

// Rows visits the values of JSON Lines, or the elements of an array.
func (j *JSON) Rows(visit Visitor) (err error) {
	if j.peek() == '[' {
		err = j.array(visit)
	} else {
		err = j.elements(0, visit)
	}
	if err != nil {
		return err
	}
	return j.End()
}

// First steps into an array, if that is what comes next.
func (j *JSON) First() *JSON {
	if j.peek() == '[' {
		_ = j.expect('[') // it is there
	}
	return j
}

// members steps through the next object. It calls read with each name, and read must take the value.
func (j *JSON) members(read func(name string) error) error {
	if err := j.expect('{'); err != nil {
		return err
	}
	for j.decoder.More() {
		token, err := j.decoder.Token()
		if err != nil {
			return j.located(err)
		}
		if err := read(fmt.Sprint(token)); err != nil {
			return err
		}
	}
	return j.expect('}')
}

// Members visits the fields of the next object, which may have any number of them.
func (j *JSON) Members(visit func(Field, Position) error) error {
	return j.members(func(name string) error {
		value, line, err := j.value()
		if err != nil {
			return err
		}
		return visit(Field{name, value}, Position{Line: line})
	})
}

// Document reads the next object. Where list returns a visitor for a field's
// name, the field must be an array, which is streamed to it and has no Value.
func (j *JSON) Document(list func(name string) Visitor) ([]Field, error) {
	var fields []Field
	err := j.members(func(name string) (err error) {
		if len(fields) == MaxColumns {
			return errorAt(j.window.lines+1, "the object has over %d fields", MaxColumns)
		}
		field := Field{Name: name}
		if visit := list(name); visit != nil {
			err = j.array(visit)
		} else {
			field.Value, _, err = j.value()
		}
		fields = append(fields, field)
		return err
	})
	return fields, err
}
