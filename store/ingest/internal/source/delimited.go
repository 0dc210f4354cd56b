package source

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// delimitedGrid takes the delimiter that gives the best header.
func (f *File) delimitedGrid(delimiters string, names Names) (*Grid, error) {
	var best header
	var chosen rune
	var failure error
	for _, delimiter := range delimiters {
		if delimiter == ' ' && best.names > 0 {
			break
		}
		rows, err := f.firstRows(delimiter, names)
		failure = cmp.Or(failure, err)
		candidate := findHeader(rows, names)
		// Any title has spaces, so they must give two names to win over another delimiter.
		isWeak := delimiter == ' ' && candidate.names < 2 && len(best.row.Cells) > 1
		if candidate.isBetterThan(best) && !isWeak {
			best, chosen = candidate, delimiter
		}
		if best.isPlain && best.titles == 0 {
			break
		}
	}
	if best.names == 0 && len(best.row.Cells) < 2 {
		return nil, cmp.Or(failure, error(f.Line(1).Faultf("this is no table: it has no header that names a column, and no commas, semicolons or tabs")))
	}
	g := best.grid()
	g.Delimiter = chosen
	g.rows = func(visit func(text.Row) error) error {
		reader := text.NewCSV(f.Text(), chosen)
		for {
			row, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil && row.Line > g.Line {
				err = visit(row)
			}
			if err != nil {
				return err
			}
		}
	}
	if f.hasRowNames(g) {
		g.Header = slices.Insert(g.Header, 0, "")
	}
	return g, nil
}

// firstRows returns the rows that may be the header, and the fault that ended them, if one did.
func (f *File) firstRows(delimiter rune, names Names) (rows []text.Row, err error) {
	reader := text.NewCSV(io.LimitReader(f.Text(), 2*text.MaxRow), delimiter)
	for len(rows) <= maxTitleRows {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return rows, err
		}
		row.Cells = slices.Clone(row.Cells)
		rows = append(rows, row)
		if len(rows) == 1 && headerAt(row, 0, names).isPlain {
			break
		}
	}
	return rows, nil
}

// hasRowNames reports whether every row begins with a name that has no header, as R's
// write.table writes them. Such names are in quotes, or are rising numbers. A decimal comma
// also adds a cell to every row, so in a file of commas the names must be both of those.
func (f *File) hasRowNames(g *Grid) bool {
	numbered, lastFilled, previous := true, false, 0
	err := g.rows(func(row text.Row) error {
		if len(row.Cells) != len(g.Header)+1 {
			return ErrEnough
		}
		number, err := strconv.Atoi(row.Cells[0])
		numbered = numbered && err == nil && number > previous
		previous = number
		lastFilled = lastFilled || row.Cells[len(g.Header)] != ""
		return nil
	})
	if err != nil || !lastFilled {
		return false
	}
	quoted := f.BeginsWith(`"`) && bytes.Contains(f.start, []byte("\n\""))
	if g.Delimiter == ',' {
		return quoted && numbered
	}
	return quoted || numbered
}
