package text

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

// A Field is a member of an object.
type Field struct {
	Name  string
	Value json.RawMessage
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

// Lookup follows a path into a JSON value, and returns the text at its end.
// A step is the name of a field, or a place in a list, counted from 0.
func Lookup(value string, path []string) (text string, found bool) {
	at := json.RawMessage(value)
	for _, step := range path {
		at, found = child(at, step)
		if !found {
			return "", false
		}
	}
	return Field{Value: at}.Text(), true
}

func child(value json.RawMessage, step string) (json.RawMessage, bool) {
	if fields, isObject := Fields(value); isObject {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == step })
		if i < 0 {
			return nil, false
		}
		return fields[i].Value, true
	}
	var list []json.RawMessage
	i, err := strconv.Atoi(step)
	if err != nil || json.Unmarshal(value, &list) != nil || i < 0 || i >= len(list) {
		return nil, false
	}
	return list[i], true
}
