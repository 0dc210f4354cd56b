package ingest

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"lukechampine.com/blake3"

	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/record"
)

const skipFiltered = "left out by --where"

// A calculator runs a table's expressions over its rows. It is for one goroutine.
type calculator struct {
	headers             *headerSet
	conditions, derived []*formula.Formula
	numbers             []float64 // by cell: the computed number that the row in hand has there, or NaN
}

func newCalculator(headers *headerSet, readNumber func(string) (float64, error)) *calculator {
	table := formula.Table{Number: rememberingLast(readNumber), Cell: func(header string) func([]string) string {
		i := headers.indexOf[header]
		return func(row []string) string { return row[i] }
	}}
	c := &calculator{headers: headers, numbers: slices.Repeat([]float64{math.NaN()}, len(headers.names))}
	// The expressions compiled when the options were checked.
	for _, source := range headers.conditions {
		compiled, _ := formula.Condition(source, table)
		c.conditions = append(c.conditions, compiled)
	}
	for _, d := range headers.derived {
		compiled, _ := formula.Value(d.expression, table)
		c.derived = append(c.derived, compiled)
	}
	return c
}

// rememberingLast spares the second reading of a cell that two expressions name, or one names twice.
func rememberingLast(readNumber func(string) (float64, error)) func(string) (float64, error) {
	var last string
	var x float64
	var err error
	return func(s string) (float64, error) {
		if s != last {
			last = s
			x, err = readNumber(s)
		}
		return x, err
	}
}

// run reports whether a widened row is kept, and if it is fills in its derived cells.
func (c *calculator) run(cells []string) (kept bool, err error) {
	for i, condition := range c.conditions {
		holds, err := condition.Holds(cells)
		if err != nil {
			return false, fmt.Errorf("--where %.200s: %w", c.headers.conditions[i], err)
		}
		if !holds {
			return false, nil
		}
	}
	for i, d := range c.headers.derived {
		cells[d.index], c.numbers[d.index], err = c.derived[i].Text(cells)
		if err != nil {
			return false, fmt.Errorf("--derive %.200s: %w", c.headers.names[d.index], err)
		}
	}
	return true, nil
}

// lacking says which header of an unused flag the table does not have.
func (t *table) lacking(flag string) string {
	for _, expression := range t.im.opts.expressions() {
		headers, _ := formula.Headers(expression)
		i := slices.IndexFunc(headers, func(name string) bool { return t.headers.find(name) < 0 })
		if i >= 0 && strings.HasSuffix(flag, expression) {
			return fmt.Sprintf("%q, which is not among the headers (text goes in double quotes)", headers[i])
		}
	}
	return "no header"
}

// filterType is the type of the document that the audit reads as an import's filter.
const filterType = "import-filter-v1"

// A filter is the record of the expressions that chose or derived a file's rows.
type filter struct {
	File    string   `json:"file"`
	Sheet   string   `json:"sheet,omitempty"`
	Digest  string   `json:"digest"`
	Where   []string `json:"where,omitempty"`
	Derive  []string `json:"derive,omitempty"`
	Rows    int      `json:"rows"`
	LeftOut int      `json:"left_out"`
	Skipped string   `json:"skipped,omitempty"` // why the whole file was left out
}

// recordFilter puts the table's expressions in the log, once for each content that they are run on.
func (t *table) recordFilter() error {
	f := filter{Sheet: t.im.opts.Sheet, Where: t.headers.conditions, Rows: t.rows, LeftOut: t.leftOut}
	for _, d := range t.headers.derived {
		f.Derive = append(f.Derive, t.headers.names[d.index])
	}
	if f.Where == nil && f.Derive == nil {
		return nil
	}
	var err error
	if f.Digest, err = t.file.digest(); err != nil {
		return err
	}
	identity, err := json.Marshal(f) // The file's name is no part of it.
	if err != nil {
		return err
	}
	f.File = filepath.Base(t.file.name)
	added, err := addDocument(t.im, filterType, fmt.Sprintf("%x", blake3.Sum256(identity)), f)
	if added {
		t.im.notef(t.file, "the log records the expressions, and that %d of %d rows were left out", f.LeftOut, f.Rows)
	}
	return err
}

// addDocument appends a record of where rows came from, unless its slot is taken.
func addDocument[T any](im *importer, documentType, key string, content T) (added bool, err error) {
	document := record.Document{Type: documentType, Key: key}
	state, err := im.batch.Current(record.SlotOf(document))
	if err != nil || state.Value != nil {
		return false, err
	}
	if document.Body, err = record.NewBody(content); err != nil {
		return false, err
	}
	_, err = im.batch.Add(document)
	return err == nil, err
}
