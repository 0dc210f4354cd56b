package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/render"
)

func (a *app) report() *cobra.Command {
	var (
		e             evaluation
		spec          render.PageSpec
		output, plots string
		format        = render.SVG
	)
	c := a.command("report", "Write one HTML page that works offline",
		"  scorebook report --lenient --save -o report.html --plots figures --plot-format pdf",
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			if !slices.Contains([]render.ImageFormat{render.SVG, render.PNG, render.PDF}, format) {
				return misuse("--plot-format is svg, png or pdf, not %q", format)
			}
			return a.withReport(ctx, &e, func() error {
				spec.Saved, spec.Command, spec.Rankings = e.isSaved(), reportCommand(&e, spec), e.book.Snapshot()
				if _, err := e.keep(ctx, nil); err != nil {
					return err
				}
				if err := a.writeFile(output, func(w io.Writer) error { return render.Page(ctx, w, e.report, spec) }); err != nil {
					return err
				}
				if plots != "" {
					if err := a.writePlots(ctx, &e, spec, plots, format); err != nil {
						return err
					}
				}
				return a.wrote(&e, output)
			})
		})
	e.addFlags(c.Flags())
	leaderboardFlags(c, &spec.Leaderboard)
	seedFlag(c.Flags(), &spec.Seed)
	c.Flags().StringVar(&spec.Title, "title", "", "the page's `TITLE`")
	c.Flags().StringVarP(&output, "output", "o", "report.html", "the `FILE` to write, or - for standard output")
	c.Flags().StringVar(&plots, "plots", "", "also save each plot in this `FOLDER`")
	stringFlag(c.Flags(), &format, "plot-format", "the plots' `FORMAT`: svg (the default), png or pdf")
	return c
}

func (a *app) writePlots(ctx context.Context, e *evaluation, spec render.PageSpec, folder string, format render.ImageFormat) error {
	plots, err := render.Plots(ctx, e.report, spec)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, plot := range plots {
		path := filepath.Join(folder, plot.Name+"."+string(format))
		if err := a.writeFile(path, func(w io.Writer) error { return plot.Write(w, format) }); err != nil {
			return err
		}
	}
	return nil
}

var shellSafe = regexp.MustCompile(`^[\w.,=-]+$`)

// reportCommand returns the command that makes the same page from the same log.
func reportCommand(e *evaluation, spec render.PageSpec) string {
	board := spec.Leaderboard
	by := strings.TrimSuffix(cmp.Or(string(board.Unit), "forecaster")+","+board.Tag, ",")
	if !shellSafe.MatchString(by) {
		by = "'" + strings.ReplaceAll(by, "'", `'\''`) + "'"
	}
	return fmt.Sprintf("scorebook report --evaluation %s --pick %v --by %s --min-n %d --seed %d", e.report.ID(), board.Pick, by, board.MinN, spec.Seed)
}

func (a *app) wrote(e *evaluation, path string) error {
	a.advise(e.report)
	return a.emit(map[string]any{"id": e.report.ID(), "file": path, "counts": e.report.Counts}, func(p *printer) {
		p.evaluation(e)
		p.line("wrote %s", path)
	})
}
