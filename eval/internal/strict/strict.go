// Package strict reads a YAML file that a person wrote. It refuses unknown fields,
// and never guesses a value's type. It remembers the line of each field, for error messages.
package strict

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// Aliases can make a short file endless, so values and depth have limits.
const (
	maxValues = 500_000
	maxPath   = 500
	maxFaults = 20
)

// Lines holds the line of each field, by its path.
type Lines map[string]int

// Of returns the line of a field or, if it is absent, of what should hold it.
func (l Lines) Of(path string) int {
	for path != "" && l[path] == 0 {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return max(1, l[path])
}

// Decode fills in a struct or a map from the one document in text, and returns its first
// faults in the order of the file. The caller limits the size of text. A fault quotes
// no value, since a value may be a secret that was put in the wrong place.
//
// A struct's fields have their JSON names, without any "_ns". They may be structs,
// maps, slices, pointers, strings, bools, ints, float64s, durations, reasons and
// [encoding.TextUnmarshaler]s, whose errors are passed on. A string is kept as
// it was written, whatever it looks like; other values may have space around them.
func Decode[T any](text []byte, into *T) (Lines, []Fault) {
	root, fault := parse(text)
	if fault != nil {
		return nil, []Fault{*fault}
	}
	d := decoder{lines: Lines{}}
	if root.Kind != yaml.MappingNode {
		return nil, []Fault{{Line: root.Line, Problem: wantFields}}
	}
	d.value(root, "", reflect.ValueOf(into).Elem())
	return d.lines, d.faults
}

const wantFields = `must be fields, each like "name: value"`

type decoder struct {
	lines   Lines
	faults  []Fault
	stopped bool // a limit was reached, and the rest is not read
}

func (d *decoder) fault(path, format string, args ...any) {
	if d.stopped {
		return
	}
	d.faults = append(d.faults, Fault{Line: d.lines.Of(path), Field: fmt.Sprintf("%.200s", path), Problem: fmt.Sprintf(format, args...)})
	d.stopped = len(d.faults) == maxFaults
}

func (d *decoder) value(n *yaml.Node, path string, v reflect.Value) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	_, isText := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case len(d.lines) > maxValues || len(path) > maxPath:
		d.fault(path, "the file is over the limit of %d values, or is nested too deeply", maxValues)
		d.stopped = true
	case isNull(n):
		d.fault(path, "has no value: give one, in quotes if it begins with #, or leave it out")
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, path, v.Elem())
	case v.Type() == reflect.TypeFor[rules.Reasons]():
		var list []rules.Reason
		d.list(n, path, reflect.ValueOf(&list).Elem())
		v.Set(reflect.ValueOf(rules.Set(list...)))
	case v.Kind() == reflect.Slice:
		d.list(n, path, v)
	case v.Kind() == reflect.Map || v.Kind() == reflect.Struct && !isText:
		d.mapping(n, path, v)
	case n.Kind != yaml.ScalarNode:
		d.fault(path, "must be one value: quote it if it begins with a bracket or a brace")
	default:
		if err := setScalar(n, v); err != nil {
			d.fault(path, "%v", err)
		}
	}
}

func (d *decoder) list(n *yaml.Node, path string, v reflect.Value) {
	if n.Kind != yaml.SequenceNode {
		d.fault(path, "must be a list")
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for i, item := range n.Content {
		if d.stopped {
			return
		}
		path := fmt.Sprintf("%s[%d]", path, i)
		d.lines[path] = item.Line
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		d.value(item, path, v.Index(i))
	}
}

func (d *decoder) mapping(n *yaml.Node, path string, v reflect.Value) {
	if n.Kind != yaml.MappingNode {
		d.fault(path, wantFields)
		return
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if d.stopped {
			return
		}
		key, value := pair[0], pair[1]
		path := strings.TrimPrefix(path+"."+key.Value, ".")
		earlier := d.lines[path]
		d.lines[path] = key.Line
		switch {
		case earlier != 0:
			d.fault(path, "is already given on line %d", earlier)
		case v.Kind() == reflect.Map:
			element := reflect.New(v.Type().Elem()).Elem()
			d.value(value, path, element)
			v.SetMapIndex(reflect.ValueOf(key.Value), element)
		default:
			d.field(value, path, v, key.Value)
		}
	}
}

func (d *decoder) field(n *yaml.Node, path string, holder reflect.Value, name string) {
	var known []string
	for _, field := range reflect.VisibleFields(holder.Type()) {
		if field.Anonymous {
			continue
		}
		own, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		own = strings.TrimSuffix(own, "_ns")
		if own == name {
			d.value(n, path, holder.FieldByIndex(field.Index))
			return
		}
		known = append(known, own)
	}
	d.fault(path, "unknown field: the fields here are %s", strings.Join(known, ", "))
}

// setScalar sets v, or says what would have been right.
func setScalar(n *yaml.Node, v reflect.Value) error {
	text := strings.TrimSpace(n.Value)
	var want string
	var err error
	switch into := v.Addr().Interface().(type) {
	case *record.Time:
		want = "a date like 2026-04-01, or a time like 2026-04-01T12:00:00Z"
		err = into.UnmarshalText([]byte(strings.Replace(text, " ", "T", 1)))
	case *record.Hash: // Its own error would quote the value.
		want = "the SHA-256 of the token, in 64 hexadecimal digits, and not the token itself"
		err = into.UnmarshalText([]byte(text))
	case encoding.TextUnmarshaler:
		return into.UnmarshalText([]byte(text))
	case *time.Duration:
		want = "a duration like 30s or 2m"
		*into, err = time.ParseDuration(text)
	case *bool:
		want = "true or false"
		err = n.Decode(into)
	case *int:
		want = "a whole number"
		*into, err = strconv.Atoi(text)
	case *float64:
		want = "a number like 0.25"
		*into, err = strconv.ParseFloat(text, 64)
	default:
		v.SetString(n.Value)
	}
	if err != nil {
		return errors.New("must be " + want)
	}
	return nil
}
