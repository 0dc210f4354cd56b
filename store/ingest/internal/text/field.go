package text

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// A Field is a member of an object.
type Field struct {
	Name  string
	Value json.RawMessage
}

// Fields returns the members of a JSON object in order, repeats included. The JSON must be well formed.
func Fields(object json.RawMessage) (fields []Field, isObject bool) {
	parsed := gjson.ParseBytes(object)
	if !parsed.IsObject() {
		return nil, false
	}
	for name, value := range parsed.ForEach {
		fields = append(fields, Field{name.Str, json.RawMessage(value.Raw)})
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

// Lookup follows a path into a JSON value, and returns the text at its end.
// A step is the name of a field, or a place in a list, counted from 0.
func Lookup(value string, path []string) (text string, found bool) {
	if !gjson.Valid(value) {
		return "", false
	}
	at := gjson.Parse(value)
	for _, step := range path {
		if at.Type != gjson.JSON { // The library would look for brackets inside a string.
			return "", false
		}
		at = at.Get(gjson.Escape(step))
	}
	return Field{Value: json.RawMessage(at.Raw)}.Text(), at.Exists()
}
