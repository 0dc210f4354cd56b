package view

import (
	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
)

// A kind is a set of the sorts of value that a cell can hold.
type kind uint8

const (
	truth kind = 1 << iota // as 1 and 0 are too
	number
	word
)

func kindOf(s string) kind {
	if cell.Missing(s) {
		return 0
	}
	if _, isTruth := cell.Truth(s); isTruth {
		return truth
	}
	if _, err := cell.Fraction(s, false); err == nil {
		return number
	}
	return word
}

// surveyKinds returns the sorts of value that each column has in the rows that are whole.
func (v *View) surveyKinds() []kind {
	kinds := make([]kind, len(v.Grid.Header))
	v.some(func(row *source.Row) bool {
		for i := range kinds {
			if row.Lacking == 0 {
				kinds[i] |= kindOf(row.Cells[i])
			}
		}
		return false
	})
	for i := range kinds {
		if kinds[i]&number != 0 {
			kinds[i] |= truth
		}
	}
	return kinds
}

// checkShort refuses a row that has too few cells, unless the missing ones must be its last.
// If a cell were missing from the middle, the row's last cell would belong to a later
// column. So that cell must be unlike anything that the later columns hold.
func (v *View) checkShort(row *source.Row) error {
	if err := row.CutOff(); err != nil {
		return err
	}
	header, kinds := v.Grid.Header, v.kinds()
	last := len(header) - 1
	for header[last] == "" {
		last--
	}
	last -= row.Lacking
	own := kindOf(row.Cells[last])
	for later := last + 1; later <= last+row.Lacking; later++ {
		if kinds[later]&own != 0 {
			return row.At.Faultf("the row has %d cells and the header %d, so %.60q could be its %q or its %q: "+
				"put a %q where each cell is missing", last+1, len(header), row.Cells[last], header[last], header[later], v.Grid.Delimiter)
		}
	}
	return nil
}
