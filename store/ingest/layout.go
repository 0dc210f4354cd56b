package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// An origin is where a column's value comes from: cells, which are joined, or else a constant.
type origin struct {
	cells    []int
	constant string
}

func (o origin) isGiven() bool { return len(o.cells) > 0 || o.constant != "" }

func (o origin) read(cells []string, joint string) string {
	switch len(o.cells) {
	case 0:
		return o.constant
	case 1:
		return cellAt(cells, o.cells[0])
	}
	parts := make([]string, len(o.cells))
	for j, i := range o.cells {
		parts[j] = cellAt(cells, i)
	}
	joined := strings.TrimSpace(strings.Join(parts, joint))
	if strings.Trim(joined, joint) == "" {
		return ""
	}
	return joined
}

// A layout says where each column's value comes from.
type layout struct {
	headers  *headerSet
	origins  [fieldCount]origin
	explicit [fieldCount]bool // whether an option chose the origin
	given    []field          // those that have one
	traits   trait            // of those
	seriesBy field            // in a long table, what tells the rows of one forecast apart

	questionTags, forecastTags map[string]origin
}

// has reports whether the table has a column with any of the traits.
func (l *layout) has(traits trait) bool { return l.traits&traits != 0 }

func (l *layout) gives(f field) bool { return l.origins[f].isGiven() }

// source names a column as the file does.
func (l *layout) source(f field) string {
	var names []string
	for _, i := range l.origins[f].cells {
		names = append(names, l.headers.names[i])
	}
	if names == nil {
		return f.String()
	}
	return strings.Join(names, "+")
}

// newLayout applies the options to a header, and tells flags of those that fit
// it. The reserved cells are a wide table's, and are no other column.
func newLayout(headers *headerSet, opts *Options, reserved []int, flags flagSet) (*layout, error) {
	l := &layout{headers: headers, questionTags: map[string]origin{}, forecastTags: map[string]origin{}}
	chosen := chosenOrigins(headers, opts, flags)
	var mapped []int
	for column, o := range chosen {
		if f, ok := column.field(); ok {
			l.origins[f], l.explicit[f] = o, true
			mapped = append(mapped, o.cells...)
		}
	}
	if len(reserved) > 0 {
		l.origins[colProbability], l.explicit[colProbability] = origin{cells: reserved[:1]}, true
		l.explicit[opts.wideField()] = true
	}
	if err := l.matchHeaders(mapped, reserved); err != nil {
		return nil, err
	}
	for column, terms := range opts.Columns { // As in cutoff=issued_at, whatever gives issued_at.
		f, isField := column.field()
		same, ok := Column(terms).field()
		if isField && ok && chosen[column.canonical()].cells == nil && l.gives(same) {
			l.origins[f] = l.origins[same]
			flags.use(pairFlag("--column", column, terms))
		}
	}
	l.index()
	for column, o := range chosen {
		switch name, ofQuestion := column.tag(); {
		case name == "":
		case ofQuestion || !l.has(ofOutput):
			l.questionTags[name] = o
		default:
			l.forecastTags[name] = o
		}
	}
	return l, nil
}

// chosenOrigins returns what the options say of each column, where the file has the headers for it.
func chosenOrigins(headers *headerSet, opts *Options, flags flagSet) map[Column]origin {
	chosen := map[Column]origin{}
	for column, terms := range opts.Columns {
		if cells := headers.findJoined(text.Tidy(terms)); cells != nil {
			chosen[column.canonical()] = origin{cells: cells}
			flags.use(pairFlag("--column", column, terms))
		}
	}
	for _, column := range slices.Sorted(maps.Keys(opts.Derive)) {
		if cells := headers.derive(column, opts.Derive[column]); cells != nil {
			chosen[column.canonical()] = origin{cells: cells}
			flags.use(pairFlag("--derive", column, opts.Derive[column]))
		}
	}
	for column, value := range opts.Set {
		if chosen[column.canonical()].cells == nil {
			chosen[column.canonical()] = origin{constant: text.Tidy(value)}
			flags.use(pairFlag("--set", column, value))
		}
	}
	return chosen
}

// matchHeaders gives each column that no option chose the header with its name.
func (l *layout) matchHeaders(mapped, reserved []int) error {
	header := l.headers.grid.header
	var matches [fieldCount][]int
	for i, name := range header {
		if f, ok := fieldOfHeader(name); ok && !l.explicit[f] && !slices.Contains(reserved, i) {
			matches[f] = append(matches[f], i)
		}
	}
	for f, cells := range matches {
		if len(cells) > 1 { // A header that was mapped to another column makes no ambiguity.
			cells = slices.DeleteFunc(cells, func(i int) bool { return slices.Contains(mapped, i) })
		}
		if len(cells) > 1 {
			a, b, column := header[cells[0]], header[cells[1]], field(f).String()
			return fmt.Errorf("both %q and %q could be the %s column: rename one, or choose with --column %q", a, b, column, column+"="+a)
		}
		if len(cells) == 1 {
			l.origins[f].cells = cells
		}
	}
	return nil
}

func (l *layout) index() {
	l.given, l.traits = nil, 0
	for f := range fieldCount {
		if l.gives(f) {
			l.given = append(l.given, f)
			l.traits |= columns[f].traits
		}
	}
}

// with returns the layout of one column of a wide table: a probability, and the label or forecaster that it is for.
func (l *layout) with(cell int, f field, name string) *layout {
	narrow := *l
	narrow.origins[colProbability] = origin{cells: []int{cell}}
	narrow.origins[f] = origin{constant: name}
	narrow.index()
	return &narrow
}

// values holds a row's text by column.
type values [fieldCount]string

// read fills in the columns that the layout has, and leaves the others.
func (l *layout) read(cells []string, into *values) {
	for _, f := range l.given {
		joint := "+"
		if f.is(isTime) || f == colText {
			joint = " "
		}
		into[f] = l.origins[f].read(cells, joint)
	}
}

// readTags returns the tags that are not blank in a row, or nil.
func readTags(origins map[string]origin, cells []string) (tags record.Tags) {
	for name, o := range origins {
		value := o.read(cells, "+")
		if value == "" {
			continue
		}
		if tags == nil {
			tags = record.Tags{}
		}
		tags[name] = value
	}
	return tags
}
