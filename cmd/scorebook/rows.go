package main

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/store"
)

func (a *app) rows() *cobra.Command {
	var (
		f      requestFlags
		output string
		format render.RowFormat
	)
	c := a.command("rows", "Write a table with one row for each forecast: its score, or why it has none",
		`  scorebook rows --lenient -o rows.parquet
  scorebook rows --format jsonl | grep excluded`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			if a.json && output == "-" {
				return misuse("--json prints one value, and the rows are many: give --format jsonl, or a file with -o")
			}
			format = cmp.Or(format, render.RowFormat(strings.ToLower(strings.TrimPrefix(filepath.Ext(output), "."))), render.CSV)
			if !slices.Contains([]render.RowFormat{render.CSV, render.JSONLines, render.Parquet}, format) {
				return misuse("%q is not a format for rows: give --format csv, jsonl or parquet", format)
			}
			if err := a.checkOutput(output, rowsOutput); err != nil {
				return err
			}
			f.listsRows = true
			return a.withResult(ctx, &f, analysis.SummarySpec{}, func(_ *store.Book, result *analysis.Result) error {
				pick := render.WithPick(result.Request.View().Pick)
				write := func(w io.Writer) error { return render.Rows(ctx, w, result.Report, format, pick) }
				if err := a.writeFile(output, rowsOutput, write); err != nil {
					return err
				}
				return a.wrote(result, output)
			})
		})
	c.Flags().StringVarP(&output, "output", "o", "-", "the `FILE` to write, or - for standard output")
	stringFlag(c.Flags(), &format, "format", "the `FORMAT`: csv, jsonl or parquet (default: by the file's extension)")
	a.forceFlag(c.Flags())
	f.addFlags(c.Flags())
	f.addCrowdFlags(c.Flags())
	pickFlag(c.Flags(), &f.view.Pick)
	f.addPlanFlag(c.Flags())
	return c
}
