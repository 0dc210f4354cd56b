//go:build !js

package render

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store/record"
)

func timeText(t record.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.String()
}

func writeCSV(w io.Writer, columns []column, rows iter.Seq[[]cell]) error {
	out, texts := csv.NewWriter(w), make([]string, len(columns))
	for k, c := range columns {
		texts[k] = c.name
	}
	_ = out.Write(texts) // The writer keeps its error.
	for cells := range rows {
		for k, c := range cells {
			texts[k] = csvText(columns[k].columnType, c)
		}
		if err := out.Write(texts); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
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

func writeJSONLines(w io.Writer, columns []column, rows iter.Seq[[]cell]) error {
	openings := make([]string, len(columns)) // what comes before each value
	for k, c := range columns {
		openings[k] = "," + string(appendJSONText(nil, c.name)) + ":"
	}
	openings[0] = "{" + strings.TrimPrefix(openings[0], ",")
	var line []byte
	for cells := range rows {
		line = line[:0]
		for k, c := range cells {
			line = appendJSON(append(line, openings[k]...), columns[k].columnType, c)
		}
		line = append(line, "}\n"...)
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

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
