package ingest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// newCSVGrid takes the delimiter that gives the best header. Spaces are the last resort.
func newCSVGrid(ctx context.Context, f *file, delimiters string, mapped map[string]bool) (*grid, error) {
	sample := func(delimiter rune) func() (text.Row, error) {
		return text.NewCSV(io.LimitReader(f.text(ctx), 2*text.MaxRow), delimiter).Next
	}
	search := headerSearch{mapped: mapped}
	var chosen rune
	var failure error
	for _, delimiter := range delimiters {
		improved, err := search.scan(sample(delimiter))
		failure = cmp.Or(failure, err)
		if improved {
			chosen = delimiter
		}
	}
	if search.best == 0 {
		_, _ = search.scan(sample(' ')) // The usual delimiters have given the better error.
		chosen = ' '
	}
	if chosen == ' ' && (search.best < 2 || strings.ContainsAny(strings.Join(search.row.Cells, ""), ",;\t|")) {
		first, _, _ := bytes.Cut(bytes.TrimSpace(f.start), []byte("\n"))
		return nil, cmp.Or(failure, search.noHeader(f, string(bytes.TrimSpace(first))))
	}
	g := search.grid()
	g.delimiter = chosen
	g.rows = g.csvRows(f)
	if g.hasRowNames(ctx, search.row.Quoted) {
		g.header = slices.Insert(g.header, 0, "")
	}
	return g, nil
}

// plainCSVGrid returns a grid if the file's first line is all known headers, with commas between. Otherwise it returns nil.
func plainCSVGrid(f *file, known map[string]bool) *grid {
	const longestHeader = 4096
	reader := csv.NewReader(io.LimitReader(f.bytes(), longestHeader))
	first, err := reader.Read()
	isUnknown := func(header string) bool {
		return !known[bare(header)] || strings.ContainsFunc(header, unicode.IsControl)
	}
	if err != nil || len(first) < 2 || slices.ContainsFunc(first, isUnknown) {
		return nil
	}
	line, _ := reader.FieldPos(0)
	g := &grid{header: first, line: line, delimiter: ','}
	g.rows = g.csvRows(f)
	return g
}

func (g *grid) csvRows(f *file) func(context.Context, func(text.Row) error) error {
	return func(ctx context.Context, visit func(text.Row) error) error {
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
}

// hasRowNames reports whether every row begins with a name that has no header,
// as R's write.table leaves them. A decimal comma also adds a cell to every row,
// so among commas the names must be both quoted and numbered.
func (g *grid) hasRowNames(ctx context.Context, quotedHeader bool) bool {
	quoted, numbered, lastFilled, previous := quotedHeader, true, false, 0
	err := g.rows(ctx, func(row text.Row) error {
		if len(row.Cells) != len(g.header)+1 {
			return errEnough
		}
		number, _ := strconv.Atoi(row.Cells[0]) // What is no number does not rise.
		numbered = numbered && number > previous
		previous = number
		quoted = quoted && row.Quoted
		lastFilled = lastFilled || row.Cells[len(g.header)] != ""
		return nil
	})
	if g.delimiter == ',' {
		return err == nil && lastFilled && quoted && numbered
	}
	return err == nil && lastFilled && (quoted || numbered)
}
