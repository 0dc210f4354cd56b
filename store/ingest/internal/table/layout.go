package table

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
	"github.com/scorebook/scorebook/store/record"
)

// An origin is where a column's value comes from: some cells and a constant, joined.
type origin struct {
	cells    []int
	constant string
	by       option.Setting // that chose it, if any did
}

func (o origin) isGiven() bool  { return len(o.cells) > 0 || o.constant != "" }
func (o origin) isChosen() bool { return o.by != option.Setting{} }

func (o origin) read(cells []string, joint string) string {
	switch {
	case len(o.cells) == 0:
		return o.constant
	case len(o.cells) == 1 && o.constant == "":
		return cells[o.cells[0]]
	}
	parts := make([]string, len(o.cells), len(o.cells)+1)
	for j, i := range o.cells {
		parts[j] = cells[i]
	}
	if o.constant != "" {
		parts = append(parts, o.constant)
	}
	joined := strings.TrimSpace(strings.Join(parts, joint))
	if strings.Trim(joined, joint) == "" {
		return ""
	}
	return joined
}

// A layout says where each column's value comes from.
type layout struct {
	view    *view.View
	origins [fieldCount]origin

	questionTags, forecastTags map[string]origin

	// A series is a forecast of many values, such as quantiles. In a long table, each value has a
	// row, and the column seriesBy tells them apart. In a wide table, each has a cell, listed in parts.
	seriesBy field
	parts    []part
	// repeatsOutcome is set if an earlier layout gives the same outcome of the same question.
	repeatsOutcome bool

	given  []field // the columns that have an origin
	traits trait   // of those
}

// A part is a cell that holds one value of a series.
type part struct {
	cell  int
	entry format.Entry // but for its value
}

// has reports whether the layout has a column with any of the traits.
func (l *layout) has(traits trait) bool { return l.traits&traits != 0 }

func (l *layout) gives(f field) bool { return l.origins[f].isGiven() }

// isLong reports whether a row is only one value of a forecast.
func (l *layout) isLong() bool { return l.has(ofSeries) && l.parts == nil }

// index works out which columns the layout has. It must be called after any change to the origins.
func (l *layout) index() {
	l.given, l.traits = nil, 0
	for f := range fieldCount {
		if l.gives(f) {
			l.given = append(l.given, f)
			l.traits |= columns[f].traits
		}
	}
	if l.parts != nil {
		l.traits |= columns[l.seriesBy].traits | columns[colValue].traits
	}
}

func (l *layout) allOrigins() iter.Seq[origin] {
	return slices.Values(slices.Concat(l.origins[:], slices.Collect(maps.Values(l.questionTags)), slices.Collect(maps.Values(l.forecastTags))))
}

// source names a column as the file does.
func (l *layout) source(f field) string {
	if l.origins[f].cells == nil {
		return f.String()
	}
	return joinedNames(l.view, l.origins[f].cells)
}

func joinedNames(v *view.View, cells []int) string {
	names := make([]string, len(cells))
	for j, i := range cells {
		names[j] = v.Name(i)
	}
	return strings.Join(names, "+")
}

// soleHeader returns the one header of the file from which a column comes, if it does.
func (l *layout) soleHeader(f field) (string, bool) {
	cells := l.origins[f].cells
	if len(cells) != 1 || l.view.IsDerived(cells[0]) {
		return "", false
	}
	return l.view.Name(cells[0]), true
}

// setTag makes a tag the forecast's, unless it must be the question's or there is no forecast.
func (l *layout) setTag(c column, o origin) {
	if name, ofQuestion := c.tag(); ofQuestion || !l.has(ofOutput) {
		l.questionTags[name] = o
	} else {
		l.forecastTags[name] = o
	}
}

// values holds a row's text by column.
type values [fieldCount]string

// read fills in the columns that the layout has, and leaves the others.
func (l *layout) read(cells []string, into *values) {
	for _, f := range l.given {
		if o := &l.origins[f]; len(o.cells) == 1 && o.constant == "" {
			into[f] = cells[o.cells[0]]
			continue
		}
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
