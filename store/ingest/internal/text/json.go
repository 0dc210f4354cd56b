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

// A Field is a member of an object.
type Field struct {
	Name  string
	Value json.RawMessage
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
	if _, line = j.window.take(j.decoder.InputOffset(), " \t\r\n,:"); len(value) > MaxRow {
		return nil, 0, j.window.tooLong()
	}
	if !utf8.Valid(value) {
		return nil, 0, notUTF8(line)
	}
	return value, line, nil
}

// A Visitor is given one element, and the line on which it begins.
type Visitor func(element json.RawMessage, line int) error

func (j *JSON) elements(visit Visitor) error {
	for j.decoder.More() {
		element, line, err := j.value()
		if err == nil {
			err = visit(element, line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *JSON) array(visit Visitor) error {
	if err := j.expect('['); err != nil {
		return err
	}
	if err := j.elements(visit); err != nil {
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
		err = j.elements(visit)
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

// Document reads the next object. Where list returns a visitor for a field's
// name, the field must be an array, which is streamed to it. The others are returned.
func (j *JSON) Document(list func(name string) Visitor) (fields []Field, err error) {
	if err := j.expect('{'); err != nil {
		return nil, err
	}
	for j.decoder.More() {
		token, err := j.decoder.Token()
		if err != nil {
			return nil, j.located(err)
		}
		field := Field{Name: fmt.Sprint(token)}
		if visit := list(field.Name); visit != nil {
			err = j.array(visit)
		} else {
			field.Value, _, err = j.value()
		}
		if err != nil {
			return nil, err
		}
		if fields = append(fields, field); len(fields) > MaxColumns {
			return nil, errorAt(j.window.lines+1, "the object has over %d fields", MaxColumns)
		}
	}
	return fields, j.expect('}')
}

// Fields returns the members of a well-formed object in order, repeats included.
func Fields(object json.RawMessage) (fields []Field, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		field := Field{Name: name}
		if decoder.Decode(&field.Value) != nil {
			return nil, false
		}
		fields = append(fields, field)
	}
	return fields, true
}

// Text returns a string's content tidied, nothing for null, and any other value as it is written.
func (f Field) Text() string {
	var s string
	if json.Unmarshal(f.Value, &s) != nil {
		return string(f.Value)
	}
	return Tidy(s)
}

// A screen passes JSON through. It limits the nesting, and blanks NaN.
type screen struct {
	transform.NopResetter
	inString, escaped bool
	depth, lines      int
}

func (s *screen) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	n := copy(dst, src)
	for i := 0; i < n; i++ {
		switch c := src[i]; {
		case c == '\n':
			s.lines++
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped = c != '"', c == '\\'
		case c == '"':
			s.inString = true
		case c == '{' || c == '[':
			if s.depth++; s.depth > MaxDepth {
				return i, i, errorAt(s.lines+1, "the JSON is nested deeper than the limit of %d levels", MaxDepth)
			}
		case c == '}' || c == ']':
			s.depth--
		case c == 'N' && i+3 > n && n < len(src):
			return i, i, transform.ErrShortDst
		case c == 'N' && i+3 > n && !atEOF:
			return i, i, transform.ErrShortSrc
		case c == 'N' && bytes.HasPrefix(src[i:n], []byte("NaN")):
			i += copy(dst[i:], `"" `) - 1
		}
	}
	if n < len(src) {
		err = transform.ErrShortDst
	}
	return n, n, err
}
