package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// A JSON reads objects: one after another, in an array, or in one field of a document.
type JSON struct {
	file    string
	window  window
	decoder *json.Decoder
}

// NewJSON returns a reader of the file with that name and content. It takes Python's bare NaN as an empty string.
func NewJSON(file string, r io.Reader) *JSON {
	j := &JSON{file: file, window: window{source: transform.NewReader(r, new(screen))}}
	j.decoder = json.NewDecoder(&j.window)
	return j
}

// located gives an error of the decoder its line.
func (j *JSON) located(err error) error {
	line := j.window.take(j.decoder.InputOffset(), " \t\r\n,")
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
	line = j.window.take(j.decoder.InputOffset(), " \t\r\n,:")
	if len(value) > MaxRow {
		return nil, 0, TooLong(line)
	}
	if !utf8.Valid(value) {
		return nil, 0, notUTF8(line)
	}
	return value, line, nil
}

// A Visitor is given one element, and where it begins.
type Visitor func(element json.RawMessage, at report.Place) error

// elements visits values up to the end of their list, which opened on the given line.
func (j *JSON) elements(opened int, visit Visitor) error {
	previousLine := opened
	for count := 1; j.decoder.More(); count++ {
		element, line, err := j.value()
		if fault, ok := errors.AsType[report.Fault](err); ok && fault.At.Line == previousLine {
			fault.At.Object = count
			return fault
		}
		if err != nil {
			return err
		}
		at := report.Place{File: j.file, Position: report.Position{Line: line}}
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

// Array visits the elements of the next value, which must be an array.
func (j *JSON) Array(visit Visitor) error {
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
		err = j.Array(visit)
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

// Object steps through the next object. It calls read with the name of each
// field, and read must take its value with [JSON.Field] or [JSON.Array].
func (j *JSON) Object(read func(name string) error) error {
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

// Field reads the value of the field that [JSON.Object] has just named.
func (j *JSON) Field(name string) (Field, report.Place, error) {
	value, line, err := j.value()
	return Field{name, value}, report.Place{File: j.file, Position: report.Position{Line: line}}, err
}
