package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A grid is a file as a header and rows of cells.
type grid struct {
	header    []string
	line      int  // of the header, if it has one
	titles    int  // rows above that
	delimiter rune // if it is CSV
	// rows calls visit with each row after the header, from the start.
	rows func(ctx context.Context, visit func(text.Row) error) error
}

func (im *importer) newGrid(f *file, format Format) (*grid, error) {
	switch format {
	case CSV:
		return newCSVGrid(im.ctx, f, ",;\t|", im.mapped)
	case TSV:
		return newCSVGrid(im.ctx, f, "\t", im.mapped)
	case Parquet:
		return newParquetGrid(f)
	case Workbook:
		im.flags.use("--sheet")
		return newSheetGrid(im.ctx, f, im.opts.Sheet, im.mapped)
	}
	return newJSONGrid(im.ctx, f)
}

// errEnough ends a pass over rows that has found what it was looking for.
var errEnough = errors.New("enough rows")

// A headerSearch takes as the header the row, among the first few, that has the
// most names of columns. What is above it is a title, so the search ends at a
// row that is plainly a header: what follows that is data.
type headerSearch struct {
	mapped map[string]bool // the headers that the options name
	best   int             // how many names the row has
	row    text.Row
	titles int
}

// scan looks at one reading of the file, and reports whether that has the best header so far.
func (s *headerSearch) scan(next func() (text.Row, error)) (improved bool, err error) {
	const maxTitleRows = 100
	for above := range maxTitleRows {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return improved, err
		}
		known, central := s.namesIn(row.Cells)
		if len(known) == 1 && (known["y"] || known["p"]) && above > 0 && len(row.Cells) > 1 {
			continue // It is more likely a value than a header.
		}
		if len(known) > s.best {
			row.Cells = slices.Clone(row.Cells)
			s.best, s.row, s.titles = len(known), row, above
			improved = true
		}
		if central && len(known) > 1 {
			break
		}
	}
	return improved, nil
}

// namesIn returns the cells that name columns, and whether one of those is central to a table.
func (s *headerSearch) namesIn(cells []string) (known map[string]bool, central bool) {
	known = map[string]bool{}
	for _, name := range cells {
		f, isColumn := fieldOfHeader(name)
		if isColumn || s.mapped[bare(name)] {
			known[bare(name)] = true
			central = central || !isColumn || f == colQuestion || f == colProbability
		}
	}
	return known, central
}

func (s *headerSearch) grid() *grid {
	return &grid{header: s.row.Cells, line: s.row.Line, titles: s.titles}
}

// noHeader refuses a file, which begins with the given text, for want of a header.
func (s *headerSearch) noHeader(f *file, begins string) error {
	advice := "add a header row, or map yours, as in --column probability=HEADER"
	if len(s.mapped) > 0 {
		advice = "none of the headers that the flags name is there either, so check their spelling"
	}
	return f.line(1).fault("no header names a column such as question, probability or outcome (the file begins %.100q): %s", begins, advice)
}

// screen says why a row is to be skipped, or refused, whatever its values.
func (g *grid) screen(row text.Row) (skip string, err error) {
	cells, n := row.Cells, len(g.header)
	switch {
	case g.line == 0:
	case g.delimiter != 0 && len(cells) > n && slices.ContainsFunc(cells[n:], func(cell string) bool { return cell != "" }):
		return "", fmt.Errorf("the row has %d cells and the header %d: put quotes around a cell that holds %q", len(cells), n, g.delimiter)
	case len(cells) == n && cells[n-1] == g.header[n-1] && slices.Equal(cells[1:], g.header[1:]) && bare(cells[0]) == bare(g.header[0]):
		return "repeated header", nil
	case len(cells) == 1 && n > 1 && strings.HasPrefix(cells[0], "#"):
		return "comment", nil
	case g.delimiter != 0 && len(cells) == 1 && n > 2:
		return "", fmt.Errorf("the row has one cell, %.60q, and the header %d: remove it, or begin it with # if it is a note", cells[0], n)
	case g.isShort(cells) && row.Unended:
		return "", fmt.Errorf("the file looks cut off: its last row has %d cells and the header %d, and no line end follows; "+
			"if the row is whole, end its line", len(cells), n)
	}
	return "", nil
}

// isShort reports whether a row of text stops before a column that has a name.
func (g *grid) isShort(cells []string) bool {
	return g.delimiter != 0 && len(cells) < len(g.header) &&
		slices.ContainsFunc(g.header[len(cells):], func(name string) bool { return name != "" })
}
