package main

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store/record"
)

// A columnType says what JSON cannot: that "Infinity" or null is a number, that some text
// is a time, that two numbers are an interval, or which columns an empty list would have had.
type columnType string

const (
	numberColumn   columnType = "number"
	integerColumn  columnType = "integer"
	booleanColumn  columnType = "boolean"
	textColumn     columnType = "text"
	textsColumn    columnType = "texts" // a list of them
	timeColumn     columnType = "time"
	intervalColumn columnType = "interval"
	tableColumn    columnType = "table" // a list of objects, which makes a frame of its own
)

var columnTypes = map[reflect.Type]columnType{
	reflect.TypeFor[eval.Figure]():       numberColumn,
	reflect.TypeFor[time.Time]():         timeColumn,
	reflect.TypeFor[record.Time]():       timeColumn,
	reflect.TypeFor[analysis.Interval](): intervalColumn,
}

// A column is a part of a JSON value. Its path joins the keys that lead to it, as in
// "summary.interval". The elements of a list have the path of the list.
type column struct {
	Path string     `json:"path"`
	Type columnType `json:"type"`
}

// columnsOf lists the parts of a value's JSON, in their order.
func columnsOf(value any) []column {
	finder := columnFinder{found: []column{}, isFound: map[string]bool{}}
	finder.visit("", reflect.ValueOf(value))
	return finder.found
}

type columnFinder struct {
	found    []column
	isFound  map[string]bool
	imagined []reflect.Type // the types whose zero values are being visited
}

func (f *columnFinder) add(path string, t columnType) {
	if !f.isFound[path] {
		f.isFound[path] = true
		f.found = append(f.found, column{path, t})
	}
}

func (f *columnFinder) visit(path string, v reflect.Value) {
	if !v.IsValid() {
		return
	}
	if t := cellTypeOf(v.Type()); t != "" {
		f.add(path, t)
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		f.visit(path, v.Elem())
	case reflect.Pointer:
		f.visit(path, v.Elem())
		if v.IsNil() {
			f.imagine(path, v.Type().Elem())
		}
	case reflect.Slice:
		f.visitList(path, v)
	case reflect.Map:
		for key, element := range v.Seq2() {
			if key.Kind() == reflect.String {
				f.visit(within(path, key.String()), element)
			}
		}
	case reflect.Struct:
		f.visitObject(path, v)
	}
}

func (f *columnFinder) visitList(path string, list reflect.Value) {
	element := list.Type().Elem()
	switch t := cellTypeOf(element); {
	case element.Kind() == reflect.Uint8: // JSON has bytes as text.
	case t == textColumn:
		f.add(path, textsColumn)
	case t != "":
		f.add(path, t)
	default:
		if element.Kind() == reflect.Struct {
			f.add(path, tableColumn)
		}
		for i := range list.Len() {
			f.visit(path, list.Index(i))
		}
		if list.Len() == 0 {
			f.imagine(path, element)
		}
	}
}

func (f *columnFinder) visitObject(path string, object reflect.Value) {
	if object.CanInterface() {
		switch own := object.Interface().(type) {
		case record.Record: // Its JSON has its fields under the name of its kind.
			path = within(path, own.Kind().String())
			if correction, isCorrection := own.(record.Correction); isCorrection {
				defer f.visit(within(path, "replacement"), reflect.ValueOf(correction.Replacement))
			}
		case json.Marshaler: // Its fields say nothing of its JSON.
			return
		}
	}
	for field, value := range object.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && key == "" {
			f.visit(path, value)
		} else if field.IsExported() && key != "-" {
			f.visit(within(path, cmp.Or(key, field.Name)), value)
		}
	}
}

// imagine finds the columns of a value that is absent. It stops at a type that holds itself.
func (f *columnFinder) imagine(path string, t reflect.Type) {
	if slices.Contains(f.imagined, t) {
		return
	}
	f.imagined = append(f.imagined, t)
	f.visit(path, reflect.Zero(t))
	f.imagined = f.imagined[:len(f.imagined)-1]
}

// cellTypeOf returns nothing for a type whose JSON is not a single cell.
func cellTypeOf(t reflect.Type) columnType {
	switch kind := t.Kind(); {
	case columnTypes[t] != "":
		return columnTypes[t]
	case kind == reflect.Pointer || t.Implements(reflect.TypeFor[json.Marshaler]()):
		return ""
	case kind == reflect.String || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return textColumn
	case kind == reflect.Float64:
		return numberColumn
	case kind == reflect.Bool:
		return booleanColumn
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return integerColumn
	}
	return ""
}

func within(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }
