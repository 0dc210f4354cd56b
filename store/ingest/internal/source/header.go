package source

import (
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

const maxTitleRows = 99

// Names says how surely a cell is the name of a column.
type Names func(cell string) Name

// A Name is how surely a cell names a column.
type Name int

// The degrees of being a name.
const (
	Unknown Name = iota
	Letter       // such as y: beside another name it counts as Central, and alone it is more likely a value
	Known
	Central // a row with this and one more name is plainly a header
)

// A header is a candidate for the row that names a grid's columns.
type header struct {
	row     text.Row
	titles  int // rows above it
	names   int // how many of its cells are known
	isPlain bool
}

func (h header) grid() *Grid {
	return &Grid{Header: h.row.Cells, Line: h.row.Line, Titles: h.titles, Named: h.names > 0}
}

func (h header) isBetterThan(other header) bool {
	if h.names+other.names == 0 {
		return filled(h.row.Cells) > filled(other.row.Cells)
	}
	return h.names > other.names
}

func headerAt(row text.Row, titles int, names Names) header {
	known, most, hasLetter := map[string]bool{}, Unknown, false
	for _, cell := range row.Cells {
		if name := names(cell); name != Unknown {
			known[text.Bare(cell)] = true
			most = max(most, name)
			hasLetter = hasLetter || name == Letter
		}
	}
	if len(known) == 1 && most == Letter && titles > 0 && len(row.Cells) > 1 {
		return header{row: row, titles: titles}
	}
	return header{row, titles, len(known), len(known) > 1 && (most == Central || hasLetter)}
}

// findHeader returns the row that has the most known names. What follows a row
// that is plainly a header is data, so the search ends there. If no row has a
// known name, the header is the first that is over half as full as the fullest.
func findHeader(rows []text.Row, names Names) (best header) {
	fullest := 0
	for i, row := range rows {
		candidate := headerAt(row, i, names)
		if candidate.names > best.names {
			best = candidate
		}
		if candidate.isPlain {
			break
		}
		fullest = max(fullest, filled(row.Cells))
	}
	if i := slices.IndexFunc(rows, func(row text.Row) bool { return 2*filled(row.Cells) > fullest }); best.names == 0 && i >= 0 {
		return header{row: rows[i], titles: i}
	}
	return best
}
