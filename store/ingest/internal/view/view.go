// Package view presents a file's rows as the options ask: with a row for each
// element of a list, with codes for "missing" blanked, without the rows that a
// condition leaves out, and with further cells from paths and expressions.
//
// It does not know what any column means.
package view

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A View names the cells of a row: first the file's own, and then those that are
// taken from inside a cell or computed. Its user finds every cell that it wants
// before it reads any row.
type View struct {
	File *source.File
	Grid *source.Grid
	// Header names the file's own cells, and those of the lists that are exploded.
	Header []string

	job        *format.Job
	names      []string
	rows       func(visit func(*source.Row) error) error
	lists      []*list
	paths      []pathCell
	conditions []string
	lacking    string // the first condition that names a header which the file lacks
	derived    []derivedCell
	named      map[string]int // the cells that expressions and paths name
	numbers    []int          // the cells that hold numbers
	literal    []int          // the cells that no code blanks
	layout     []string       // the options that rearranged it, for the log

	marks  func() cell.Marks
	orders func() cell.Orders // of the dates that expressions compare
	kinds  func() []kind

	kept, leftOut int
	shortLines    []int
}

// A pathCell is a value inside a cell that holds JSON.
type pathCell struct {
	index, within int
	path          []string
}

type derivedCell struct {
	index    int
	by       option.Setting // whose value is the expression
	operands []int
}

// Open reads a file's header, and applies the options that need to know no more.
func Open(job *format.Job, f *source.File) (*View, error) {
	g, err := job.Grid(f)
	if err != nil {
		return nil, err
	}
	if f.Syntax == source.Workbook {
		job.Unused.Use(option.Sheet)
	}
	v := newView(job, f, g, g.Rows)
	for _, path := range job.Explode {
		if err := v.explode(text.Tidy(path), option.Explode.To(path)); err != nil {
			return nil, err
		}
	}
	v.names = slices.Clone(v.Header)
	for _, condition := range job.Where {
		if _, ok := v.bind(option.Where.To(condition)); ok {
			v.conditions = append(v.conditions, condition)
			job.Unused.Use(option.Where.To(condition))
		} else {
			v.lacking = cmp.Or(v.lacking, condition)
		}
	}
	return v, nil
}

// Empty returns a view with no cells and no rows, for reading values as a table's are read.
func Empty(job *format.Job, name string) *View {
	return newView(job, &source.File{Name: name}, new(source.Grid), func(func(*source.Row) error) error { return nil })
}

func newView(job *format.Job, f *source.File, g *source.Grid, rows func(func(*source.Row) error) error) *View {
	v := &View{File: f, Grid: g, Header: slices.Clone(g.Header), job: job, rows: rows, named: map[string]int{}}
	v.marks = sync.OnceValue(v.surveyMarks)
	v.orders = sync.OnceValue(v.surveyOrders)
	v.kinds = sync.OnceValue(v.surveyKinds)
	return v
}

// Faultf returns a fault of the header.
func (v *View) Faultf(format string, args ...any) error {
	return v.File.Line(v.Grid.Line).Faultf(format, args...)
}

// Decline says that the file has no use for a setting, because it lacks a header.
func (v *View) Decline(s option.Setting, lacking string) {
	v.job.Unused.Decline(s, v.Faultf("%w names %s: they are %s", s, lacking, v.Headers()))
}

// Headers lists the file's headers for a message, or the first few if there are many.
func (v *View) Headers() string {
	const shown = 20
	if len(v.Header) <= shown {
		return fmt.Sprintf("%.60q", v.Header)
	}
	return fmt.Sprintf("%.60q and %d more", v.Header[:shown], len(v.Header)-shown)
}

// RequireConditions refuses a file of forecasts to which some condition cannot
// apply, since its rows would be scored although they may be the ones to leave out.
func (v *View) RequireConditions() error {
	if v.lacking == "" {
		return nil
	}
	condition := option.Where.To(v.lacking)
	if why := v.job.Unused[condition]; why != nil {
		return why // No file has the header.
	}
	return v.Faultf("%w cannot apply to this file's forecasts, because it lacks a header that the condition names: "+
		"if they are all to be kept, import the file by itself, without the condition", condition)
}

// Len returns the number of cells in a row.
func (v *View) Len() int { return len(v.names) }

// Name returns a cell's header or path, or else the option that derives it.
func (v *View) Name(i int) string { return v.names[i] }

// Find returns the cell that a header or a path names, or −1.
func (v *View) Find(name string) int {
	if i := source.Find(v.Header, name); i >= 0 {
		return i
	}
	if i, ok := v.named[name]; ok {
		return i
	}
	within, path := v.findPath(name)
	if within < 0 {
		return -1
	}
	v.named[name] = v.add(name)
	v.paths = append(v.paths, pathCell{v.named[name], within, path})
	return v.named[name]
}

// findPath splits a name into a header and a path within that cell. Some row must
// have the path, so that a slip of typing does not give a column of blanks.
func (v *View) findPath(name string) (within int, path []string) {
	steps := strings.Split(name, ".")
	for n := len(steps) - 1; n > 0; n-- {
		within, path = source.Find(v.Header, strings.Join(steps[:n], ".")), steps[n:]
		if within >= 0 && v.some(func(row *source.Row) bool { _, found := text.Lookup(row.Cells[within], path); return found }) {
			return within, path
		}
	}
	return -1, nil
}

// some reports whether any of the file's rows has a property. Faults are for the main pass to report.
func (v *View) some(has func(*source.Row) bool) bool {
	return errors.Is(v.rows(func(row *source.Row) error {
		if row.Skip == "" && has(row) {
			return source.ErrEnough
		}
		return nil
	}), source.ErrEnough)
}

// FindJoined returns the cells that a mapping names: one header, or several joined by "+".
func (v *View) FindJoined(terms string) (cells []int) {
	if i := slices.Index(v.Header, terms); i >= 0 {
		return []int{i}
	}
	for term := range strings.SplitSeq(terms, "+") {
		i := v.Find(strings.TrimSpace(term))
		if i < 0 {
			return nil
		}
		cells = append(cells, i)
	}
	return cells
}

func (v *View) add(name string) int {
	v.names = append(v.names, name)
	return len(v.names) - 1
}

// bind returns the cells that a setting's expression names, and reports whether the file has them all.
func (v *View) bind(by option.Setting) (operands []int, ok bool) {
	headers, err := formula.Headers(by.Value)
	if err != nil {
		v.Decline(by, "no header")
		return nil, false
	}
	for _, name := range headers {
		if operands = append(operands, v.Find(text.Tidy(name))); slices.Contains(operands, -1) {
			v.Decline(by, fmt.Sprintf("%q, which is not among the headers (text goes in double quotes)", name))
			return nil, false
		}
	}
	for i, name := range headers {
		v.named[name] = operands[i]
	}
	return operands, true
}

// Derive adds a cell that holds the value of a setting's expression, and returns it, or −1 if the file lacks a header.
func (v *View) Derive(by option.Setting) int {
	operands, ok := v.bind(by)
	if !ok {
		return -1
	}
	index := v.add(by.Key + "=" + by.Value)
	v.derived = append(v.derived, derivedCell{index, by, operands})
	return index
}

// IsDerived reports whether an expression computes a cell.
func (v *View) IsDerived(i int) bool {
	return slices.ContainsFunc(v.derived, func(d derivedCell) bool { return d.index == i })
}

// Operands returns the cells from which a cell is computed, if it is derived.
func (v *View) Operands(i int) []int {
	if at := slices.IndexFunc(v.derived, func(d derivedCell) bool { return d.index == i }); at >= 0 {
		return slices.Clip(v.derived[at].operands)
	}
	return nil
}

// Consulted returns the cells that conditions, other expressions, paths and exploded lists read.
func (v *View) Consulted() []int {
	return slices.AppendSeq(v.Sources(), maps.Values(v.named))
}

// Sources returns the cells from which further cells are made.
func (v *View) Sources() (cells []int) {
	for _, d := range v.derived {
		cells = append(cells, d.operands...)
	}
	for _, p := range v.paths {
		cells = append(cells, p.within)
	}
	for _, l := range v.lists {
		cells = append(cells, l.from...)
	}
	return cells
}

// HasExpressions reports whether any condition or expression applies to the file.
func (v *View) HasExpressions() bool { return len(v.conditions)+len(v.derived) > 0 }

// HoldNumbers says that these cells are numbers, from which the file's decimal mark can be told.
func (v *View) HoldNumbers(cells ...int) { v.numbers = append(v.numbers, cells...) }

// HoldNames says that these cells are keys or names, so that a code for "missing" does not blank them.
func (v *View) HoldNames(cells ...int) { v.literal = append(v.literal, cells...) }
