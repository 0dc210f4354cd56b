package format

import (
	"cmp"
	"errors"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// Cells reads one row of a table whose headers are fixed, and keeps its first fault.
type Cells struct {
	*source.Row
	Grid *source.Grid
}

// Has reports whether the table has a header.
func (c Cells) Has(header string) bool { return c.Grid.Find(header) >= 0 }

// Text returns the cell under the first of some headers that the table has.
func (c Cells) Text(headers ...string) string {
	for _, header := range headers {
		if i := c.Grid.Find(header); i >= 0 {
			return c.Cells[i]
		}
	}
	return ""
}

// Fail keeps the fault of a cell, unless err is nil.
func (c Cells) Fail(header string, err error) {
	if err != nil && c.Err == nil {
		c.Err = c.At.BadValue(header, c.Text(header), err)
	}
}

// Time returns the zero time for an empty cell.
func (c Cells) Time(header string) record.Time {
	t, err := Scalar(c.Text(header)).Time(header, c.At)
	c.Err = cmp.Or(c.Err, err)
	return t
}

// Number returns nil for a number that is missing.
func (c Cells) Number(header string) *float64 {
	if cell.Missing(c.Text(header)) {
		return nil
	}
	x, err := cell.Fraction(c.Text(header), false)
	c.Fail(header, err)
	return &x
}

// Truth returns false for a cell that is missing.
func (c Cells) Truth(header string) bool {
	value, isTruth := cell.Truth(c.Text(header))
	if !isTruth && !cell.Missing(c.Text(header)) {
		c.Fail(header, errors.New("it is not true or false"))
	}
	return value
}
