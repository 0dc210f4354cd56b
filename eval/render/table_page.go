package render

import (
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// maxPlaces is how many rows of a table a page has room for.
const maxPlaces = 1000

// A pageCell is a cell as the page's template takes it.
type pageCell struct {
	Text     string
	IsNumber bool
	Link     string // the ID that it leads to, if any
}

// pageCells returns the header and then the first rows.
func (t Table) pageCells() (rows [][]pageCell) {
	lines := t.lines(func(text string) string { return shorten(text, 160) }, nil)
	isName := func(c tableColumn) bool { return c.header == "forecaster" || c.header == "family" }
	for i, line := range lines[:min(len(lines), maxPlaces+1)] {
		var cells []pageCell
		for k, text := range line {
			cells = append(cells, pageCell{Text: text, IsNumber: t.columns[k].isNumber})
			if i > 0 && i <= len(t.links) && isName(t.columns[k]) {
				cells[k].Link = t.links[i-1]
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

// omitted counts the rows that a page has no room for.
func (t Table) omitted() int { return max(len(t.columns[0].cells)-maxPlaces, 0) }

// A pageTable is the part of a table that is about one target.
type pageTable struct {
	Target string // empty if the table is not split by target
	Header []pageCell
	Rows   [][]pageCell
}

// pageTables gives each target a table of its own, since their units and their ranks are separate.
func (t Table) pageTables() (tables []*pageTable) {
	cells := t.pageCells()
	column := slices.Index(t.splits, rowset.TargetTag) // The splits are the first columns.
	if column < 0 {
		return []*pageTable{{Header: cells[0], Rows: cells[1:]}}
	}
	header := slices.Delete(cells[0], column, column+1)
	byTarget := map[string]*pageTable{}
	for _, row := range cells[1:] {
		target := row[column].Text
		if byTarget[target] == nil {
			byTarget[target] = &pageTable{Target: target, Header: header}
			tables = append(tables, byTarget[target])
		}
		byTarget[target].Rows = append(byTarget[target].Rows, slices.Delete(row, column, column+1))
	}
	return tables
}
