package main

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/render"
)

func (a *app) rows() *cobra.Command {
	var (
		e      evaluation
		output string
		format render.RowFormat
	)
	c := a.command("rows", "Write every row with its status, reasons and loss",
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
			return a.withReport(ctx, &e, func() error {
				if _, err := e.keep(ctx, nil); err != nil {
					return err
				}
				if err := a.writeFile(output, func(w io.Writer) error { return render.Rows(ctx, w, e.report, format) }); err != nil {
					return err
				}
				return a.wrote(&e, output)
			})
		})
	e.addFlags(c.Flags())
	c.Flags().StringVarP(&output, "output", "o", "-", "the `FILE` to write, or - for standard output")
	stringFlag(c.Flags(), &format, "format", "the `FORMAT`: csv, jsonl or parquet (default: by the file's extension)")
	return c
}
