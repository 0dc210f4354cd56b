// Package workbook reads one sheet of an xlsx file as rows of text. A cell gives
// the value that it holds, and not the rounded one that it shows.
package workbook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// maxCells counts the blank cells to the left of a filled one too, since they take memory.
const maxCells = 20_000_000

// Read returns the rows of a sheet that are not blank, of which there is at least
// one. With no name, it reads the only visible sheet that has any. Limit bounds
// what the file unpacks to.
func Read(ctx context.Context, r io.Reader, name string, limit int64) (rows []text.Row, err error) {
	defer text.Recover("the workbook", &err)
	book, err := excelize.OpenReader(r, excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, text.Errorf("the workbook cannot be read, or is over the limit of %d MiB when unpacked: %v", limit>>20, err)
	}
	defer book.Close()
	s := sheet{book: book, name: name, displays: map[int]display{}}
	switch names := book.GetSheetList(); {
	case name == "":
		filled := slices.DeleteFunc(names, func(name string) bool { return !isFilled(book, name) })
		if len(filled) != 1 {
			return nil, text.Errorf("the workbook has %d sheets with cells, %.500q: name one with %w", len(filled), filled, option.Sheet.To("NAME"))
		}
		s.name = filled[0]
	case !slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(own, name) }):
		return nil, text.Errorf("%w names no sheet: they are %.500q", option.Sheet.To(name), names)
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, damaged(err)
	}
	s.from1904 = properties.Date1904 != nil && *properties.Date1904
	return s.rows(ctx)
}

func isFilled(book *excelize.File, name string) bool {
	visible, _ := book.GetSheetVisible(name)
	rows, err := book.Rows(name)
	if err != nil || !visible {
		return false
	}
	defer rows.Close()
	for rows.Next() {
		if cells, _ := rows.Columns(excelize.Options{RawCellValue: true}); len(cells) > 0 {
			return true
		}
	}
	return false
}

type sheet struct {
	book     *excelize.File
	name     string
	from1904 bool
	displays map[int]display // by style
}

func (s *sheet) rows(ctx context.Context) ([]text.Row, error) {
	rows, err := s.rawRows(ctx)
	if err != nil {
		return nil, err
	}
	merged, err := s.unmerge()
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		for i, raw := range row.Cells {
			name, _ := excelize.CoordinatesToCellName(i+1, row.Line) // The library gave these.
			row.Cells[i], err = s.value(name, raw)
			if err != nil {
				return nil, report.Place{Position: row.Position}.Faultf("cell %s: %v", name, err)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	rows = slices.DeleteFunc(rows, func(row text.Row) bool { return strings.Join(row.Cells, "") == "" })
	if len(rows) == 0 {
		return nil, text.Errorf("the sheet %q is empty", s.name)
	}
	return rows, fillDown(rows, merged)
}

// A mergedCell covers some rows of a column, and perhaps columns to the right of it.
type mergedCell struct{ column, top, bottom int }

// unmerge returns the merged cells, and splits them. Otherwise the library would
// answer for every cell that one covers with the formula of the first.
func (s *sheet) unmerge() (merged []mergedCell, err error) {
	areas, err := s.book.GetMergeCells(s.name, true)
	if err != nil {
		return nil, damaged(err)
	}
	for _, area := range areas {
		column, top, errStart := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, bottom, errEnd := excelize.CellNameToCoordinates(area.GetEndAxis())
		if err := cmp.Or(errStart, errEnd); err != nil {
			return nil, damaged(err)
		}
		merged = append(merged, mergedCell{column - 1, top, bottom})
	}
	if err := s.book.UnmergeCell(s.name, "A1", "XFD1048576"); err != nil {
		return nil, damaged(err)
	}
	return merged, nil
}

// fillDown gives a merged cell's value to every row that it covers.
func fillDown(rows []text.Row, merged []mergedCell) error {
	added := 0
	for _, m := range merged {
		first, found := slices.BinarySearchFunc(rows, m.top, func(row text.Row, line int) int { return row.Line - line })
		if !found || m.column >= len(rows[first].Cells) {
			continue
		}
		for i := first + 1; i < len(rows) && rows[i].Line <= m.bottom; i++ {
			lacking := max(m.column+1-len(rows[i].Cells), 0)
			if added += lacking; added > maxCells {
				return errTooLarge
			}
			rows[i].Cells = append(rows[i].Cells, make([]string, lacking)...)
			rows[i].Cells[m.column] = rows[first].Cells[m.column]
		}
	}
	return nil
}

var errTooLarge = text.Errorf("the sheet is over the limit of %d cells or %d columns: save it as CSV", maxCells, text.MaxColumns)

func damaged(err error) error { return text.Errorf("the workbook is damaged: %v", err) }

// rawRows streams the sheet, so that its size is known before styles need all of it in memory.
func (s *sheet) rawRows(ctx context.Context) (rows []text.Row, err error) {
	stream, err := s.book.Rows(s.name)
	if err != nil {
		return nil, damaged(err)
	}
	defer stream.Close()
	total := 0
	for line := 1; stream.Next() && ctx.Err() == nil; line++ {
		cells, err := stream.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, damaged(err)
		}
		total += len(cells)
		if total > maxCells || len(cells) > text.MaxColumns {
			return nil, errTooLarge
		}
		if len(cells) > 0 {
			rows = append(rows, text.Row{Position: report.Position{Line: line}, Cells: cells})
		}
	}
	if err := stream.Error(); err != nil {
		return nil, damaged(err)
	}
	return rows, ctx.Err()
}

// value returns a cell as a text file would spell it.
func (s *sheet) value(name, raw string) (string, error) {
	if raw == "" {
		return "", s.checkComputed(name)
	}
	x, notNumber := strconv.ParseFloat(raw, 64)
	if notNumber != nil {
		return text.Tidy(raw), nil
	}
	shown, err := s.displayOf(name)
	if err != nil || shown != asNumber {
		return s.spell(x, shown), err
	}
	// A spreadsheet saves 1.1 as 1.1000000000000001, and 0.001 as 1E-3. A text that looks like those stays as it is.
	if typed := cell.Format(x, 64); typed != raw && (strings.Contains(raw, "E") || (strings.Contains(raw, ".") && len(raw) > 16)) {
		kind, err := s.book.GetCellType(s.name, name)
		if kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber {
			return typed, err
		}
	}
	return raw, nil
}

// checkComputed refuses a formula that was written by a program and never worked out.
func (s *sheet) checkComputed(name string) error {
	formula, err := s.book.GetCellFormula(s.name, name)
	if formula == "" {
		return err
	}
	if kind, err := s.book.GetCellType(s.name, name); kind == excelize.CellTypeFormula {
		return err // Its result is an empty text.
	}
	return fmt.Errorf("the formula %.60q has no saved result: open the workbook in a spreadsheet, and save it", formula)
}

// A display is what a cell's format says that its number is.
type display int

const (
	asNumber display = iota
	asPercent
	asDate
	asDateAndTime
	asTimeOfDay
)

func (s *sheet) displayOf(name string) (display, error) {
	id, err := s.book.GetCellStyle(s.name, name)
	if known, ok := s.displays[id]; ok || err != nil || id == 0 {
		return known, err
	}
	style, err := s.book.GetStyle(id)
	if err != nil {
		return asNumber, err
	}
	s.displays[id] = builtInDisplay(style.NumFmt)
	if style.CustomNumFmt != nil {
		s.displays[id] = customDisplay(*style.CustomNumFmt)
	}
	return s.displays[id], nil
}

// builtInDisplay follows the numbered formats of ECMA-376, part 1, 18.8.30.
func builtInDisplay(format int) display {
	switch {
	case format == 9, format == 10:
		return asPercent
	case format == 22:
		return asDateAndTime
	case 18 <= format && format <= 21:
		return asTimeOfDay
	case 14 <= format && format <= 17, 27 <= format && format <= 31, format == 36, 50 <= format && format <= 58:
		return asDate
	}
	return asNumber
}

// literals matches what a format shows as it is: quoted and escaped text, colours and locales.
var literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)

func customDisplay(format string) display {
	codes := strings.ToLower(literals.ReplaceAllString(format, ""))
	hasDate, hasTime := strings.ContainsAny(codes, "yd"), strings.Contains(codes, "h")
	switch {
	case hasDate && hasTime:
		return asDateAndTime
	case hasDate:
		return asDate
	case hasTime:
		return asTimeOfDay
	case strings.Contains(codes, "%"):
		return asPercent
	}
	return asNumber
}

func (s *sheet) spell(x float64, shown display) string {
	plain := strconv.FormatFloat(x, 'f', -1, 64)
	if exact, ok := new(big.Rat).SetString(plain); ok && shown == asPercent {
		exact.Mul(exact, big.NewRat(100, 1))
		digits, _ := exact.FloatPrec()
		return exact.FloatString(digits) + "%"
	}
	at, err := excelize.ExcelDateToTime(x, s.from1904)
	at = at.Round(time.Second) // A day's fraction holds little more.
	switch {
	case err != nil || at.Year() > 9999:
		return plain
	case shown == asTimeOfDay && x < 1:
		return at.Format(time.TimeOnly)
	case shown == asDate && x == float64(int64(x)):
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime)
}
