package ingest

import (
	"bytes"
	"context"
	"encoding/json"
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

// newCSVGrid takes as the header the row, among the first few and under any
// delimiter, that has the most names of columns. What is above it is a title,
// so the search ends at a row that is plainly a header: what follows that is data.
func newCSVGrid(ctx context.Context, f *file, delimiters string, opts *Options) (*grid, error) {
	const maxTitleRows = 100
	mapped := map[string]bool{}
	for _, terms := range opts.Columns {
		for _, term := range append(strings.Split(terms, "+"), terms) {
			mapped[bare(term)] = bare(term) != ""
		}
	}
	g, best := new(grid), 0
	var failure error
	for _, delimiter := range delimiters {
		reader := text.NewCSV(io.LimitReader(f.text(ctx), 2*text.MaxRow), delimiter)
		for above := range maxTitleRows {
			row, err := reader.Next()
			if err != nil {
				if failure == nil && !errors.Is(err, io.EOF) {
					failure = err
				}
				break
			}
			known, central := map[string]bool{}, false
			for _, name := range row.Cells {
				if f, ok := Column(name).field(); ok || mapped[bare(name)] {
					known[bare(name)], central = true, central || !ok || f == colQuestion || f == colProbability
				}
			}
			if len(known) == 1 && (known["y"] || known["p"]) && above > 0 && len(row.Cells) > 1 {
				continue // more likely a value than a header
			}
			if len(known) > best {
				best, g.header, g.line, g.titles, g.delimiter = len(known), slices.Clone(row.Cells), row.Line, above, delimiter
			}
			if central && len(known) > 1 {
				break
			}
		}
	}
	if best == 0 {
		if failure != nil {
			return nil, failure
		}
		first, _, _ := bytes.Cut(bytes.TrimSpace(f.start), []byte("\n"))
		return nil, place{f, 1}.fault("no header names a column such as question, probability or outcome (the file begins %.100q): "+
			"add a header row, or map yours, as in --column probability=HEADER", bytes.TrimSpace(first))
	}
	g.rows = func(ctx context.Context, visit func(text.Row) error) error {
		reader := text.NewCSV(f.text(ctx), g.delimiter)
		for {
			row, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil && row.Line > g.line {
				err = visit(row)
			}
			if err != nil {
				return err
			}
		}
	}
	return g, nil
}

// newJSONGrid takes as the header every name that any object has.
func newJSONGrid(ctx context.Context, f *file) (*grid, error) {
	g, places := new(grid), map[string]int{}
	g.rows = func(ctx context.Context, visit func(text.Row) error) error {
		var cells []string
		var seenAt []int
		n := 0
		return text.NewJSON(f.text(ctx)).Rows(func(object json.RawMessage, line int) error {
			fields, ok := text.Fields(object)
			if n++; !ok {
				return place{f, line}.fault("%.40s is not an object: a table is one JSON object for each row", object)
			}
			clear(cells)
			for _, field := range fields {
				i, known := places[field.Name]
				if !known {
					if i, places[field.Name], g.header = len(g.header), len(g.header), append(g.header, field.Name); i == text.MaxColumns {
						return place{f, line}.fault("the objects have over the limit of %d different fields", text.MaxColumns)
					}
				}
				for len(cells) <= i {
					cells, seenAt = append(cells, ""), append(seenAt, 0)
				}
				if seenAt[i] == n {
					return place{f, line}.fault("the object has the field %q twice", field.Name)
				}
				cells[i], seenAt[i] = field.Text(), n
			}
			return visit(text.Row{Line: line, Cells: cells})
		})
	}
	return g, g.rows(ctx, func(text.Row) error { return nil })
}

// screen says why a CSV row is to be skipped, or refused, whatever its values.
func (g *grid) screen(cells []string) (skip string, err error) {
	switch n := len(g.header); {
	case g.delimiter == 0:
	case len(cells) > n && slices.ContainsFunc(cells[n:], func(cell string) bool { return cell != "" }):
		return "", fmt.Errorf("the row has %d cells and the header %d: put quotes around a cell that holds %q", len(cells), n, g.delimiter)
	case len(cells) == n && cells[n-1] == g.header[n-1] && slices.Equal(cells[1:], g.header[1:]) && bare(cells[0]) == bare(g.header[0]):
		return "repeated header", nil
	case len(cells) == 1 && n > 1 && strings.HasPrefix(cells[0], "#"):
		return "comment", nil
	case len(cells) == 1 && n > 2:
		return "", fmt.Errorf("the row has one cell, %.60q, and the header %d: remove it, or begin it with # if it is a note", cells[0], n)
	}
	return "", nil
}
