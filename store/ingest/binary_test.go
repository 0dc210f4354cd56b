package ingest_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func TestMergedCellsAreReadInEveryRow(t *testing.T) {
	sheet := frame{
		header: []string{"cluster", "question", "p", "note", "y"},
		rows:   [][]any{{"north", "a", 0.8, nil, 1}, {nil, "b", nil, nil, 0}, {"south", "c", 0.5, nil, 1}, {nil, "d", 0.5, nil, 1}},
	}.sheet()
	must(0, sheet.MergeCell("Sheet1", "A2", "A3"))
	must(0, sheet.MergeCell("Sheet1", "C2", "C3"))
	book := newBook(t)
	must(load(t, book, ingest.Options{}, must(sheet.WriteToBuffer()).String()))
	var got []string
	for row := range must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{})).Rows() {
		got = append(got, fmt.Sprint(row.Question.Cluster, ":", row.Forecast.Output))
	}
	if fmt.Sprint(got) != "[north:0.8 north:0.8 south:0.5 :0.5]" {
		t.Error(got)
	}
}

// withSheetData returns a workbook whose sheet has these rows, as a spreadsheet would save them.
func withSheetData(rows, after string) string {
	blank := frame{header: []string{"x"}}.workbook()
	var members []string
	for _, m := range must(zip.NewReader(strings.NewReader(blank), int64(len(blank)))).File {
		content := string(must(io.ReadAll(must(m.Open()))))
		if m.Name == "xl/worksheets/sheet1.xml" {
			content = `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>` + rows + `</sheetData>` + after + `</worksheet>`
		}
		members = append(members, m.Name, content)
	}
	return zipOf(members...)
}

func TestAWorkbookAsASpreadsheetSavesIt(t *testing.T) {
	word := func(cell, s string) string { return `<c r="` + cell + `" t="inlineStr"><is><t>` + s + `</t></is></c>` }
	rows := `<row r="1">` + word("A1", "question") + word("B1", "p") + word("D1", "note") + `</row>` +
		`<row r="2"><c r="A2"><v>1.1000000000000001</v></c><c r="B2"><f>4/5</f><v>0.8</v></c><c r="C2"/>` + word("D2", "x") + `</row>` +
		`<row r="3">` + word("A3", "2.2000000000000002") + `<c r="B3"><v>0.3</v></c></row>` +
		`<row r="4"><c r="A4"><v>7.0000000000000007E-2</v></c><c r="B4"><v>0.5</v></c></row>`
	book := newBook(t)
	must(load(t, book, ingest.Options{}, withSheetData(rows, `<mergeCells><mergeCell ref="B2:C2"/></mergeCells>`), "question,y\n1.1,1\n2.2000000000000002,0\n0.07,1\n"))
	if got := scores(t, book, rules.BinaryBrierV1); got != "t 0.1267/3" { // (0.04 + 0.09 + 0.25) / 3
		t.Error(got)
	}
}

func TestAWorkbooksOwnFormats(t *testing.T) {
	// The number 45658.5 is noon on 1 January 2025.
	for format, want := range map[string]string{
		`dd/mm/yyyy\ hh:mm`: "2025-01-01 12:00:00", `0.0" days"`: "45658.5", `[Red]0.00`: "45658.5", `0.0%`: "4565850%",
	} {
		sheet := frame{header: []string{"question", "p"}, rows: [][]any{{45658.5, 0.8}}}.sheet()
		must(0, sheet.SetCellStyle("Sheet1", "A2", "A2", must(sheet.NewStyle(&excelize.Style{CustomNumFmt: &format}))))
		book := newBook(t)
		must(load(t, book, ingest.Options{}, must(sheet.WriteToBuffer()).String()))
		if got := recordsOf[record.Question](t, book)[0].Key; got != want {
			t.Errorf("with %s the cell is %q, want %q", format, got, want)
		}
	}
}

func TestASheetIsChosenAsTheRefusalSays(t *testing.T) {
	sheets := frame{header: []string{"question", "p", "y"}, rows: [][]any{{"a", 0.8, 1}}}.sheet()
	must(sheets.NewSheet("Notes"))
	must(0, sheets.SetCellValue("Notes", "A1", "draft"))
	book, file := newBook(t), must(sheets.WriteToBuffer()).String()
	_, err := load(t, book, ingest.Options{}, file)
	wantRefusal(t, `["Sheet1" "Notes"]: name one with Options.Sheet`, err)
	must(load(t, book, ingest.Options{Sheet: "Sheet1"}, file))
	if got := scores(t, book, rules.BinaryBrierV1); got != "t 0.04/1" {
		t.Error(got)
	}
}

func TestParquetsUnsignedKeysAndShortFloats(t *testing.T) {
	type row struct {
		Question   uint64  `parquet:"question"`
		Forecaster uint32  `parquet:"forecaster"`
		P          float32 `parquet:"p"`
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, []row{{math.MaxUint64, math.MaxUint32, 0.1}}))
	book, q := newBook(t), record.Question{Key: "18446744073709551615"}
	must(load(t, book, ingest.Options{}, file.String()))
	wantExactly(t, "Parquet", book, q, record.Forecast{Question: q.ID(), Forecaster: "4294967295", Output: record.Probability(0.1)})
}

func TestParquetsUUIDsAndListsOfStructs(t *testing.T) {
	type bet struct {
		Model string  `parquet:"model"`
		P     float64 `parquet:"p"`
	}
	type market struct {
		Question [16]byte `parquet:"question,uuid"`
		Bets     []bet    `parquet:"bets,list"`
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, []market{{[16]byte{0xab, 15: 1}, []bet{{"a", 0.8}, {"b", 0.6}}}, {Question: [16]byte{2}}}))
	book := newBook(t)
	must(load(t, book, ingest.Options{Explode: []string{"bets"}}, file.String(), "question,y\nab000000-0000-0000-0000-000000000001,1\n"))
	if got := scores(t, book, rules.BinaryBrierV1); got != "a 0.04/1, b 0.16/1" {
		t.Error(got)
	}
}

func TestZstdMayBeginWithASkippableFrame(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{}, "\x5a\x2a\x4d\x18\x03\x00\x00\x00abc"+packed(zstdWriter, "question,p,y\nq,0.8,1\n", 1)))
	if got := scores(t, book, rules.BinaryBrierV1); got != "t 0.04/1" {
		t.Error(got)
	}
}

func TestUTF16WithNoMarkIsReadAsTheRefusalSays(t *testing.T) {
	table := must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("question,p,y\nq,0.8,1\n"))
	book := newBook(t)
	_, err := load(t, book, ingest.Options{}, table)
	refusal, _ := errors.AsType[*ingest.RefusedError](err)
	must(load(t, book, give(ingest.Options{}, refusal.Faults[0].Options[0]), table))
	if got := scores(t, book, rules.BinaryBrierV1); got != "t 0.04/1" {
		t.Error(got)
	}
}

func TestAWorkbookMayCountItsDaysFrom1904(t *testing.T) {
	const shortDate = 14
	sheet := frame{header: []string{"question", "p"}, rows: [][]any{{366, 0.8}}}.sheet() // 1904 was a leap year, and its first day is 0.
	must(0, sheet.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	must(0, sheet.SetCellStyle("Sheet1", "A2", "A2", must(sheet.NewStyle(&excelize.Style{NumFmt: shortDate}))))
	book := newBook(t)
	must(load(t, book, ingest.Options{}, must(sheet.WriteToBuffer()).String()))
	if got := recordsOf[record.Question](t, book)[0].Key; got != "1905-01-01" {
		t.Error(got)
	}
}
