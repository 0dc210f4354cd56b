package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// Limits on exploding lists.
const (
	MaxLists    = 4       // within one another
	maxElements = 100_000 // that come of one of the file's rows
)

// A list is a cell that holds a JSON list. It gives a row for each element, in
// which the element's fields are further cells. Parquet keeps a list of structs
// as a list for each field, so there a list may be several cells, of equal length.
type list struct {
	by    option.Setting
	name  string
	from  []int    // the cells that hold it
	path  []string // within the one cell, if it is deeper
	first int      // the first of the cells that it adds

	cellOf map[string]int // by the name of a field, counted from first
}

// IndexField is the field that holds the place of an element that is no object, counted from 1.
const IndexField = "index"

// explode gives the view a row for each element of a list, if the file has that list.
func (v *View) explode(name string, by option.Setting) error {
	l := &list{by: by, name: name, first: len(v.Header), cellOf: map[string]int{}}
	if i := source.Find(v.Header, name); i >= 0 {
		l.from = []int{i}
	} else if within, path := v.findPath(name); within >= 0 {
		l.from, l.path = []int{within}, path
	} else {
		for i, header := range v.Header {
			if strings.HasPrefix(header, name+".") {
				l.from = append(l.from, i)
			}
		}
	}
	if l.from == nil {
		v.Decline(by, "no header")
		return nil
	}
	outer := v.rows
	added, err := l.findFields(outer)
	if err != nil {
		return err
	}
	v.Header = append(v.Header, added...)
	v.lists = append(v.lists, l)
	v.rows = func(visit func(*source.Row) error) error { return l.rows(outer, len(added), visit) }
	v.Rearranged("explode", by)
	return nil
}

// elements returns the list in each of the cells that hold it.
func (l *list) elements(row *source.Row) (lists [][]json.RawMessage, err error) {
	for _, i := range l.from {
		content := row.Cells[i]
		if l.path != nil {
			content, _ = text.Lookup(content, l.path)
		}
		var elements []json.RawMessage
		if !cell.Missing(content) && json.Unmarshal([]byte(content), &elements) != nil {
			return nil, row.At.BadValue(l.name, content, fmt.Errorf("%w needs a JSON list", l.by))
		}
		if lists = append(lists, elements); len(elements) != len(lists[0]) {
			return nil, row.At.Faultf("the lists under %q differ in length", l.name)
		}
	}
	return lists, nil
}

// fieldsOf returns the fields of a list's i-th element. One that is no object has only its place.
func fieldsOf(element json.RawMessage, i int) []text.Field {
	if fields, isObject := text.Fields(element); isObject {
		return fields
	}
	return []text.Field{{Name: IndexField, Value: strconv.AppendInt(nil, int64(i+1), 10)}}
}

// findFields returns the headers of the cells that the list adds.
func (l *list) findFields(rows func(func(*source.Row) error) error) (headers []string, err error) {
	if l.path != nil {
		headers = []string{l.name}
	}
	err = rows(func(row *source.Row) error {
		lists, err := l.elements(row)
		if row.Skip != "" || err != nil || len(lists) > 1 {
			return nil //nolint:nilerr // The main pass reports it.
		}
		for i, element := range lists[0] {
			for _, field := range fieldsOf(element, i) {
				if _, known := l.cellOf[field.Name]; !known {
					l.cellOf[field.Name] = len(headers)
					headers = append(headers, l.name+"."+field.Name)
				}
			}
			if l.first+len(headers) > text.MaxColumns {
				return row.At.Faultf("with the fields of %q, the table has over the limit of %d columns", l.name, text.MaxColumns)
			}
		}
		return nil
	})
	return headers, err
}

func (l *list) rows(outer func(func(*source.Row) error) error, added int, visit func(*source.Row) error) error {
	cells := make([]string, l.first+added)
	own := l.from // the cells in which the element takes the place of the list
	if l.path != nil {
		own = []int{l.first}
	}
	number, elements := 0, 0
	return outer(func(row *source.Row) error {
		exploded := *row
		exploded.Cells = cells
		copy(cells, row.Cells)
		lists, err := l.elements(row)
		if row.Skip != "" || row.Err != nil || err != nil {
			exploded.Err = cmp.Or(row.Err, err)
			return visit(&exploded)
		}
		if row.Number != number {
			number, elements = row.Number, 0
		}
		if elements += len(lists[0]); elements > maxElements {
			return row.At.Faultf("%w makes over the limit of %d rows of this one", l.by, maxElements)
		}
		for i := range max(len(lists[0]), 1) { // An empty list leaves a row for the question and its outcome.
			clear(cells[l.first:])
			l.fill(cells, own, lists, i)
			if err := visit(&exploded); err != nil {
				return err
			}
		}
		return nil
	})
}

// fill puts the i-th element of the lists in a row's cells.
func (l *list) fill(cells []string, own []int, lists [][]json.RawMessage, i int) {
	for k, elements := range lists {
		cells[own[k]] = ""
		if i < len(elements) {
			cells[own[k]] = text.Field{Value: elements[i]}.Text()
		}
	}
	if len(lists) == 1 && i < len(lists[0]) {
		for _, field := range fieldsOf(lists[0][i], i) {
			cells[l.first+l.cellOf[field.Name]] = field.Text()
		}
	}
}

// Field returns a header less the exploded list that it is within, such as user for forecasts.user.
func (v *View) Field(i int) string {
	for _, l := range slices.Backward(v.lists) {
		if field, isInside := strings.CutPrefix(v.Header[i], l.name+"."); isInside {
			return field
		}
	}
	return v.Header[i]
}
