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

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/store/record"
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
			page := productOutput(render.PageProduct)
			if err := a.checkOutput(output, page); err != nil {
				return err
			}
			return a.withReport(ctx, &e, func() error {
				if err := e.keepReport(ctx); err != nil {
					return err
				}
				spec.Leaderboard.Grouping = e.grouping
				spec.Saved = e.isSaved
				spec.Command = reportCommand(&e, spec)
				spec.Rankings = e.book.Snapshot()
				document, err := render.Compose(ctx, e.report, spec)
				if err != nil {
					return err
				}
				if err := a.writeFile(output, page, document.Write); err != nil {
					return err
				}
				if err := a.writePlots(document.Plots(), plots, format); err != nil {
					return err
				}
				return a.wrote(&e, output, document.Basis())
			})
		})
	e.addAnalysisFlags(c.Flags())
	minNFlag(c.Flags(), &spec.Leaderboard.MinN)
	a.forceFlag(c.Flags())
	seedFlag(c.Flags(), &spec.Seed)
	c.Flags().StringVar(&spec.Title, "title", "", "the page's `TITLE`")
	c.Flags().StringVarP(&output, "output", "o", "report.html", "the `FILE` to write, or - for standard output")
	c.Flags().StringVar(&plots, "plots", "", "also save each plot in this `FOLDER`")
	stringFlag(c.Flags(), &format, "plot-format", "the plots' `FORMAT`: svg (the default), png or pdf")
	return c
}

func (a *app) writePlots(plots []render.Plot, folder string, format render.ImageFormat) error {
	if folder == "" {
		return nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, plot := range plots {
		path := filepath.Join(folder, plot.Name+"."+string(format))
		if err := a.writeFile(path, productOutput(render.PlotProduct), func(w io.Writer) error { return plot.Write(w, format) }); err != nil {
			return err
		}
	}
	return nil
}

var shellSafe = regexp.MustCompile(`^[\w.,=-]+$`)

// reportCommand returns the command that makes the same page from the same log.
func reportCommand(e *evaluation, spec render.PageSpec) string {
	board := spec.Leaderboard
	by := strings.Join(append([]string{cmp.Or(string(board.Unit), "forecaster")}, board.Tags()...), ",")
	if !shellSafe.MatchString(by) {
		by = "'" + strings.ReplaceAll(by, "'", `'\''`) + "'"
	}
	return fmt.Sprintf("scorebook report --evaluation %s --pick %v --by %s --min-n %d --seed %d", e.report.ID(), board.Pick, by, board.MinN, spec.Seed)
}

// wrote says that a file is written, and on what it rests.
func (a *app) wrote(e *evaluation, path string, basis analysis.Basis) error {
	a.advise(e.report)
	if path == "-" {
		for _, f := range basis.Findings {
			a.warn("finding %s: %s", f.Code, visible(f.Message, ""))
		}
	}
	return a.emit(struct {
		ID     record.ID   `json:"id"`
		File   string      `json:"file"`
		Counts eval.Counts `json:"counts"`
		analysis.Basis
	}{e.report.ID(), path, e.report.Counts, basis}, func(p *printer) {
		p.evaluation(e)
		p.basis(basis)
		p.line("wrote %s", path)
	})
}
