package render

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store/record"
)

// A rowWriter writes rows in one format. It does not keep the cells that it is given.
type rowWriter interface {
	write([]cell) error
	finish() error
}

var rowWriters = map[RowFormat]func(io.Writer, []column) rowWriter{
	CSV:       newCSVWriter,
	JSONLines: newJSONWriter,
	Parquet:   newParquetWriter,
}

func timeText(t record.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.String()
}

type csvWriter struct {
	out     *csv.Writer
	columns []column
	texts   []string
}

func newCSVWriter(w io.Writer, columns []column) rowWriter {
	out := &csvWriter{out: csv.NewWriter(w), columns: columns}
	for _, c := range columns {
		out.texts = append(out.texts, c.name)
	}
	_ = out.out.Write(out.texts) // The writer keeps its error for finish.
	return out
}

func (w *csvWriter) write(cells []cell) error {
	for k, c := range cells {
		w.texts[k] = csvText(w.columns[k].columnType, c)
	}
	return w.out.Write(w.texts)
}

func (w *csvWriter) finish() error {
	w.out.Flush()
	return w.out.Error()
}

func csvText(t columnType, c cell) string {
	switch {
	case t == textType:
		return inert(c.text)
	case t == codeType:
		return c.text
	case t == timeTextType || t == timestampType:
		return timeText(c.time)
	case !c.present:
		return ""
	case t == booleanType:
		return strconv.FormatBool(c.number == 1)
	case t == integerType:
		return strconv.Itoa(int(c.number))
	case math.IsInf(c.number, 0):
		return eval.FigureOf(c.number).String()
	}
	return strconv.FormatFloat(c.number, 'g', -1, 64)
}

// inert stops a spreadsheet from running text as a formula. Text that looks as if
// it had been through here gets an apostrophe too, so that it can be undone.
func inert(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " \n'"), "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

type jsonWriter struct {
	out     io.Writer
	columns []column
	keys    []string // each with its colon
	line    []byte
}

func newJSONWriter(w io.Writer, columns []column) rowWriter {
	out := &jsonWriter{out: w, columns: columns}
	for _, c := range columns {
		out.keys = append(out.keys, string(appendJSONText(nil, c.name))+":")
	}
	return out
}

func (w *jsonWriter) write(cells []cell) error {
	w.line = append(w.line[:0], '{')
	for k, c := range cells {
		if k > 0 {
			w.line = append(w.line, ',')
		}
		w.line = append(w.line, w.keys[k]...)
		w.line = appendJSON(w.line, w.columns[k].columnType, c)
	}
	w.line = append(w.line, '}', '\n')
	_, err := w.out.Write(w.line)
	return err
}

func (*jsonWriter) finish() error { return nil }

func appendJSON(line []byte, t columnType, c cell) []byte {
	switch {
	case t == textType || t == codeType:
		return appendJSONText(line, c.text)
	case t == timeTextType || (t == timestampType && !c.time.IsZero()):
		return appendJSONText(line, timeText(c.time))
	case !c.present:
		return append(line, "null"...)
	case math.IsInf(c.number, 0):
		return appendJSONText(line, csvText(t, c))
	}
	return append(line, csvText(t, c)...)
}

func appendJSONText(line []byte, text string) []byte {
	if text == "" {
		return append(line, `""`...) // Most cells are empty.
	}
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return append(line, quoted...)
}
