//go:build !js

package render

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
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

// A RowsOption changes what [Rows] writes.
type RowsOption struct{ pick analysis.Pick }

// WithPick says which rows are marked as picked, and how aggregates are made. The default is the latest.
func WithPick(pick analysis.Pick) RowsOption { return RowsOption{pick} }

// Rows writes every row of a report and of its aggregates, with its status, reasons and loss,
// every field of its records, and whether the pick uses it. doc/rows.md lists the columns.
func Rows(ctx context.Context, w io.Writer, report *eval.Report, format RowFormat, options ...RowsOption) error {
	write := rowWriters[format]
	if write == nil {
		return fmt.Errorf("%q is not a format for rows: use csv, jsonl or parquet", format)
	}
	columns, err := columnsOf(report)
	if err != nil {
		return err
	}
	rows, err := analysis.WeighRows(ctx, report, cmp.Or(options...).pick)
	if err != nil {
		return err
	}
	cells := func(yield func([]cell) bool) {
		cells := make([]cell, len(columns))
		progress := store.Progress{Task: "writing rows", Total: int64(report.Counts.Candidates)}
		var row outputRow
		for row.Row, row.weight = range rows {
			if progress.Done++; progress.Done%4096 == 0 || progress.Done == progress.Total {
				progress.Total = max(progress.Total, progress.Done)
				progress.Report(ctx)
			}
			for k, c := range columns {
				cells[k] = c.of(&row)
			}
			if ctx.Err() != nil || !yield(cells) {
				return
			}
		}
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := cmp.Or(write(buffered, columns, cells), ctx.Err(), report.Judged.RuleFault()); err != nil {
		return err
	}
	return buffered.Flush()
}

// rowWriters write rows in each format. A row's cells are good only until the next row.
var rowWriters = map[RowFormat]func(io.Writer, []column, iter.Seq[[]cell]) error{
	CSV:       writeCSV,
	JSONLines: writeJSONLines,
	Parquet:   writeParquet,
}
