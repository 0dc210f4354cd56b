// Package strict reads YAML into structs by their JSON names. It refuses what
// it does not know, and remembers the line of each field.
package strict

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Aliases can make a short file endless.
const (
	maxValues = 500_000
	maxPath   = 500
)

// Lines holds the line of each field, by a path like arms[0].name.
type Lines map[string]int

// Of returns the line of a field or, if it is absent, of what should hold it.
func (l Lines) Of(path string) int {
	for path != "" && l[path] == 0 {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return max(1, l[path])
}

// Decode fills in a struct from the one document in text.
func Decode[T any](file string, text []byte, into *T) (Lines, error) {
	var document, next yaml.Node
	stream := yaml.NewDecoder(bytes.NewReader(text))
	err := stream.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s is empty", file)
	}
	for err == nil {
		if err = stream.Decode(&next); err == nil && next.Content[0].Tag != "!!null" {
			return nil, fmt.Errorf("%s:%d: a second document begins, and a file holds one", file, next.Line)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	d := decoder{file, Lines{}}
	return d.lines, d.value(document.Content[0], "", reflect.ValueOf(into).Elem())
}

type decoder struct {
	file  string
	lines Lines
}

func (d decoder) fault(path, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", d.file, d.lines.Of(path), strings.TrimPrefix(path+": "+fmt.Sprintf(format, args...), ": "))
}

func (d decoder) value(n *yaml.Node, path string, v reflect.Value) error {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	_, isText := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case len(d.lines) > maxValues || len(path) > maxPath:
		return d.fault(path, "the file is over the limit of %d values, or is nested too deeply", maxValues)
	case n.Tag == "!!null":
		return d.fault(path, "has no value: give one, or leave it out")
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(n, path, v.Elem())
	case v.Kind() == reflect.Slice:
		return d.list(n, path, v)
	case v.Kind() == reflect.Map || v.Kind() == reflect.Struct && !isText:
		return d.mapping(n, path, v)
	}
	if want, ok := scalar(n, v); !ok || n.Kind != yaml.ScalarNode {
		return d.fault(path, "must be %s", want)
	}
	return nil
}

func (d decoder) list(n *yaml.Node, path string, v reflect.Value) error {
	if n.Kind != yaml.SequenceNode {
		return d.fault(path, "must be a list")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
	for i, item := range n.Content {
		path := fmt.Sprintf("%s[%d]", path, i)
		d.lines[path] = item.Line
		if err := d.value(item, path, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) mapping(n *yaml.Node, path string, v reflect.Value) error {
	if n.Kind != yaml.MappingNode {
		return d.fault(path, "must be fields, each like \"name: value\"")
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for pair := range slices.Chunk(n.Content, 2) {
		name := pair[0].Value
		path := strings.TrimPrefix(path+"."+name, ".")
		earlier := d.lines[path]
		if d.lines[path] = pair[0].Line; earlier != 0 {
			return d.fault(path, "is already given on line %d", earlier)
		}
		if err := d.field(pair[1], path, v, name); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) field(n *yaml.Node, path string, holder reflect.Value, name string) error {
	if holder.Kind() == reflect.Map {
		element := reflect.New(holder.Type().Elem()).Elem()
		err := d.value(n, path, element)
		holder.SetMapIndex(reflect.ValueOf(name), element)
		return err
	}
	var known []string
	for field, v := range holder.Fields() {
		own, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if own = strings.TrimSuffix(own, "_ns"); own == name {
			return d.value(n, path, v)
		}
		known = append(known, own)
	}
	return d.fault(path, "unknown field: those known here are %s", strings.Join(known, ", "))
}

// scalar sets v, and says what would have been right. It never quotes the
// value, which may be a secret put in the wrong place.
func scalar(n *yaml.Node, v reflect.Value) (want string, ok bool) {
	var err error
	switch into := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		want, err = "a date like 2026-04-01, or a time like 2026-04-01T12:00:00Z", into.UnmarshalText([]byte(strings.Replace(n.Value, " ", "T", 1)))
	case *time.Duration:
		want = "a duration like 30s or 2m"
		*into, err = time.ParseDuration(n.Value)
	case *bool:
		want, err = "true or false", n.Decode(into)
	case *int:
		want = "a whole number"
		*into, err = strconv.Atoi(n.Value)
	case *float64:
		want = "a number like 0.25"
		*into, err = strconv.ParseFloat(n.Value, 64)
	default:
		want = "one text"
		v.SetString(n.Value)
	}
	return want, err == nil
}
