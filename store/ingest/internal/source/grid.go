package source

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/columnar"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/ingest/internal/workbook"
)

// A Grid is a file as a header and rows of cells.
type Grid struct {
	File   *File
	Header []string
	Line   int  // of the header, if it has one
	Titles int  // rows above that
	Named  bool // whether the header has a name that its reader knows
	// Delimiter is zero unless the file is delimited text.
	Delimiter rune

	rows  func(visit func(text.Row) error) error
	found map[string]int // by [Grid.Find]
}

// A Row is one of a grid's rows after the header. It is good until the next is read.
type Row struct {
	At     report.Place
	Number int      // from 1
	Cells  []string // one for each header

	Skip string // why the row is no data, if it is none
	Err  error  // why it cannot be read, if it cannot
	// Lacking counts the cells by which a row of text stops short of the last column that has a name.
	Lacking int
	Unended bool // whether the file stops with no line end after it
}

// ErrEnough ends a pass over rows that has found what it was looking for.
var ErrEnough = errors.New("enough rows")

// Grid finds the file's header, which is the row with the most names that are
// known. In a workbook it reads the given sheet, or else the only one.
func (f *File) Grid(names Names, sheet string) (g *Grid, err error) {
	switch f.Syntax {
	case CSV:
		g, err = f.delimitedGrid(",;\t| ", names)
	case TSV:
		g, err = f.delimitedGrid("\t ", names)
	case JSON:
		g, err = f.jsonGrid()
	case Parquet:
		g, err = f.parquetGrid()
	case Arrow:
		g, err = f.arrowGrid()
	case Workbook:
		g, err = f.sheetGrid(names, sheet)
	case Folder:
		err = f.Faultf("this is a folder, and is neither a hub nor Metaculus's export: name the files in it")
		if entries, _ := os.ReadDir(f.Name); len(entries) == 1 && f.Holds(".git") {
			err = f.Faultf("this clone has no files checked out: run 'git checkout' in it")
		}
	default:
		err = f.Faultf("this is a binary file of no format that can be read: save it as CSV "+
			"(if it is UTF-16 with no byte-order mark, give %w)", option.Encoding.To("utf-16le"))
	}
	if err != nil {
		return nil, f.blame(err)
	}
	g.File, g.found = f, map[string]int{}
	return g, nil
}

// Rows visits every row, from the first.
func (g *Grid) Rows(visit func(*Row) error) error {
	named := len(g.Header)
	for named > 0 && g.Header[named-1] == "" {
		named--
	}
	var row Row
	padded := make([]string, len(g.Header))
	return g.File.blame(g.rows(func(raw text.Row) error {
		row = Row{At: g.File.At(raw.Position), Number: row.Number + 1, Cells: raw.Cells, Unended: raw.Unended}
		g.screen(&row)
		if g.Delimiter != 0 && row.Skip == "" {
			row.Lacking = max(named-len(raw.Cells), 0)
		}
		if len(raw.Cells) != len(padded) {
			clear(padded[copy(padded, raw.Cells):])
			row.Cells = padded
		}
		return visit(&row)
	}))
}

// screen says why a row is to be skipped, or refused, whatever its values.
func (g *Grid) screen(row *Row) {
	cells, n := row.Cells, len(g.Header)
	switch {
	case g.Line == 0:
	case g.Delimiter != 0 && len(cells) > n && filled(cells[n:]) > 0:
		row.Err = row.At.Faultf("the row has %d cells and the header %d: put quotes around a cell that holds %q", len(cells), n, g.Delimiter)
	case len(cells) == n && cells[n-1] == g.Header[n-1] && slices.Equal(cells[1:], g.Header[1:]) && text.Bare(cells[0]) == text.Bare(g.Header[0]):
		row.Skip = "repeated header"
	case len(cells) == 1 && n > 1 && strings.HasPrefix(cells[0], "#"):
		row.Skip = "comment"
	case g.Delimiter != 0 && len(cells) == 1 && n > 2:
		row.Err = row.At.Faultf("the row has one cell, %.60q, and the header %d: remove it, or begin it with # if it is a note", cells[0], n)
	}
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// CutOff returns a fault if the row is short, and the file ends in the middle of its line.
func (r *Row) CutOff() error {
	if r.Lacking == 0 || !r.Unended {
		return nil
	}
	return r.At.Faultf("the file looks cut off: its last row is %d short of the header's cells, and no line end follows; "+
		"if the row is whole, end its line", r.Lacking)
}

// Find returns the cell under a header, or −1. An exact match wins over one that differs in case, spacing or punctuation.
func Find(header []string, name string) int {
	if i := slices.Index(header, name); i >= 0 {
		return i
	}
	bare := text.Bare(name)
	return slices.IndexFunc(header, func(own string) bool { return bare != "" && text.Bare(own) == bare })
}

// Find is [Find] in the grid's header. It remembers its answers, and so is for one goroutine.
func (g *Grid) Find(name string) int {
	i, isKnown := g.found[name]
	if !isKnown {
		i = Find(g.Header, name)
		g.found[name] = i
	}
	return i
}

func (f *File) parquetGrid() (*Grid, error) {
	table, err := columnar.Open(f.Bytes(), f.mostUnpacked())
	if err != nil {
		return nil, err
	}
	rows := func(visit func(text.Row) error) error {
		return table.Rows(func(row text.Row) error {
			if row.Object%(1<<14) == 0 {
				if err := f.progress(int64(row.Object), table.Len()); err != nil {
					return err
				}
			}
			return visit(row)
		})
	}
	return &Grid{Header: table.Header(), Named: true, rows: rows}, nil
}

func (f *File) arrowGrid() (*Grid, error) {
	file := columnar.ArrowFile{Content: f.Bytes(), Limit: f.mostUnpacked()}
	header, err := file.Header()
	rows := func(visit func(text.Row) error) error {
		return file.Rows(func(row text.Row) error { return cmp.Or(visit(row), f.ctx.Err()) })
	}
	return &Grid{Header: header, Named: true, rows: rows}, err
}

// maxWorkbook bounds what a workbook unpacks to, since it is held in memory.
const maxWorkbook = 256 << 20

func (f *File) sheetGrid(names Names, sheet string) (*Grid, error) {
	all, err := workbook.Read(f.ctx, f.Bytes(), sheet, min(f.mostUnpacked(), maxWorkbook))
	if err != nil {
		return nil, err
	}
	g := findHeader(all[:min(len(all), maxTitleRows+1)], names).grid()
	g.rows = func(visit func(text.Row) error) error {
		for _, row := range all[g.Titles+1:] {
			if err := visit(row); err != nil {
				return err
			}
		}
		return f.ctx.Err()
	}
	return g, nil
}
