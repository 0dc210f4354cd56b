// Package render puts an evaluation before people and other programs: one HTML
// page that works offline, plots for a paper, and rows as CSV, JSON Lines or
// Parquet. Text from the log stays text in all of them.
package render

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store"
)

// A RowFormat is a file format for rows, named by its usual extension.
type RowFormat string

// The formats for rows.
const (
	// CSV is safe to open in a spreadsheet: text that would be a formula gets a leading apostrophe.
	CSV       RowFormat = "csv"
	JSONLines RowFormat = "jsonl"
	Parquet   RowFormat = "parquet"
)

// Rows is [RowsWithPick] with the latest pick.
func Rows(ctx context.Context, w io.Writer, report *eval.Report, format RowFormat) error {
	return RowsWithPick(ctx, w, report, format, analysis.Latest)
}

// RowsWithPick writes every row of a report and of its aggregates, with its status, reasons and loss,
// every field of its records, and whether the pick uses it. doc/rows.md lists the columns.
func RowsWithPick(ctx context.Context, w io.Writer, report *eval.Report, format RowFormat, pick analysis.Pick) error {
	newWriter := rowWriters[format]
	if newWriter == nil {
		return fmt.Errorf("%q is not a format for rows: use csv, jsonl or parquet", format)
	}
	columns, err := columnsOf(report)
	if err != nil {
		return err
	}
	rows, weights, err := pickWeights(ctx, report, pick)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	out := newWriter(buffered, columns)
	cells := make([]cell, len(columns))
	total := len(rows.Rows)
	var row outputRow
	for i := range total {
		if done := i + 1; done%4096 == 0 || done == total {
			store.Progress{Task: "writing rows", Done: int64(done), Total: int64(total)}.Report(ctx)
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		if rows.Rows[i].Marks.Has(rowset.NotAttempted) {
			continue
		}
		row = outputRow{Row: table.Show(report, rows, i), weight: weights[i]}
		for k, c := range columns {
			cells[k] = c.of(&row)
		}
		if err := out.write(cells); err != nil {
			return err
		}
	}
	if err := cmp.Or(rows.RuleFault(), out.finish()); err != nil {
		return err
	}
	return buffered.Flush()
}

// pickWeights returns the report's rows with those of its aggregates, and each one's weight in its forecaster's mean.
func pickWeights(ctx context.Context, report *eval.Report, pick analysis.Pick) (*rowset.Set, []float64, error) {
	groups, err := analysis.PickRows(ctx, report, analysis.Grouping{Pick: pick})
	if err != nil {
		return nil, nil, err
	}
	parsed, _ := table.ParsePick(string(pick)) // It has just been used.
	rows, err := table.Aggregated(ctx, report, table.RowsOf(report), parsed)
	if err != nil {
		return nil, nil, err
	}
	weights := make([]float64, len(rows.Rows))
	for _, group := range groups {
		for i, weight := range group.Rows() {
			weights[i] = weight
		}
	}
	return rows, weights, nil
}
