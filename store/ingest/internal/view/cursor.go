package view

import (
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A Cursor works out one row at a time. It is for one goroutine.
type Cursor struct {
	source.Row
	view *View

	conditions, derived []*formula.Formula
	widened             []string
	computed            []float64 // by cell: the number that an expression gave, or NaN
	lookups             []lookup  // by path
	blankable           []bool    // by cell
	codes               []float64 // those for "missing" that are numbers
}

// A lookup remembers the value at a path, since every element of an exploded list comes with the same outer cells.
type lookup struct{ within, value string }

// NewCursor returns a cursor that is at no row.
func (v *View) NewCursor() *Cursor {
	c := &Cursor{
		view:      v,
		widened:   make([]string, len(v.names)),
		computed:  slices.Repeat([]float64{math.NaN()}, len(v.names)),
		lookups:   make([]lookup, len(v.paths)),
		blankable: slices.Repeat([]bool{true}, len(v.names)),
	}
	for _, i := range v.literal {
		c.blankable[i] = false
	}
	for _, code := range v.job.Missing {
		if x, err := cell.Fraction(code, false); err == nil {
			c.codes = append(c.codes, x)
		}
	}
	table := formula.Table{Number: rememberingLast(v.Number), Time: v.time, Zone: v.job.Zone, Cell: func(header string) func([]string) string {
		i := v.named[header]
		return func(row []string) string { return row[i] }
	}}
	// The expressions compiled when they were bound.
	for _, condition := range v.conditions {
		compiled, _ := formula.Condition(condition, table)
		c.conditions = append(c.conditions, compiled)
	}
	for _, d := range v.derived {
		compiled, _ := formula.Value(d.by.Value, table)
		c.derived = append(c.derived, compiled)
	}
	return c
}

// rememberingLast spares the second reading of a cell that two expressions name, or one names twice.
func rememberingLast(readNumber func(string) (float64, error)) func(string) (float64, error) {
	var last string
	var x float64
	var err error
	return func(s string) (float64, error) {
		if s != last {
			last = s
			x, err = readNumber(s)
		}
		return x, err
	}
}

// Rows visits the rows as the file has them, for [Cursor.Load].
func (v *View) Rows(visit func(*source.Row) error) error { return v.rows(visit) }

// Each loads every row into a cursor, and calls visit.
func (c *Cursor) Each(visit func() error) error {
	return c.view.rows(func(row *source.Row) error {
		c.Load(row)
		return visit()
	})
}

const skipFiltered = "filtered"

// Load moves the cursor to a row. That then has all of the view's cells, or a reason to skip it, or a fault.
func (c *Cursor) Load(row *source.Row) {
	v := c.view
	c.Row = *row
	if c.Lacking > 0 && c.Err == nil {
		c.Err = v.checkShort(row)
	}
	if len(v.names) == len(v.Header) && len(v.conditions)+len(v.job.Missing) == 0 {
		return
	}
	clear(c.widened[copy(c.widened, row.Cells):])
	c.Cells = c.widened
	if c.Skip != "" || c.Err != nil {
		return
	}
	for i, p := range v.paths {
		last := &c.lookups[i]
		if last.within != c.Cells[p.within] {
			last.within = c.Cells[p.within]
			last.value, _ = text.Lookup(last.within, p.path) // A row that lacks it has a blank.
		}
		c.Cells[p.index] = last.value
	}
	if len(v.job.Missing) > 0 {
		c.blankCodes()
	}
	c.calculate()
}

func (c *Cursor) blankCodes() {
	for i, s := range c.Cells {
		if s == "" || !c.blankable[i] {
			continue
		}
		isCode := slices.Contains(c.view.job.Missing, s)
		if !isCode && c.codes != nil && (s[0] == '-' || s[0]-'0' <= 9) {
			x, err := c.view.plainNumber(s)
			isCode = err == nil && slices.Contains(c.codes, x)
		}
		if isCode {
			c.Cells[i] = ""
		}
	}
}

func (c *Cursor) calculate() {
	for i, condition := range c.conditions {
		holds, err := condition.Holds(c.Cells)
		if err != nil {
			c.Err = c.At.Faultf("%w: %w", option.Where.To(c.view.conditions[i]), err)
			return
		}
		if !holds {
			c.Skip = skipFiltered
			return
		}
	}
	for i, d := range c.view.derived {
		var err error
		if c.Cells[d.index], c.computed[d.index], err = c.derived[i].Text(c.Cells); err != nil {
			c.Err = c.At.Faultf("%w: %w", d.by, err)
			return
		}
	}
}

// Computed returns a cell's number if an expression gave it, so that the file's decimal mark does not apply.
func (c *Cursor) Computed(i int) (float64, bool) { return c.computed[i], !math.IsNaN(c.computed[i]) }
