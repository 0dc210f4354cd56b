package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/store"
)

func (a *app) report() *cobra.Command {
	var (
		f             requestFlags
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
			if plots == "" {
				a.warnOfUnused("without --plots", "plot-format")
			}
			if err := a.checkOutput(output, pageOutput); err != nil {
				return err
			}
			return a.withResult(ctx, &f, analysis.SummarySpec{}, func(book *store.Book, result *analysis.Result) error {
				spec.Log, spec.Rankings = a.storePath(), book.Snapshot()
				document, err := render.Compose(ctx, result, spec)
				if err != nil {
					return err
				}
				if err := a.writeFile(output, pageOutput, document.Write); err != nil {
					return err
				}
				if err := a.writePlots(document.Plots(), plots, format); err != nil {
					return err
				}
				described := *result
				described.Basis = document.Basis()
				return a.wrote(&described, output)
			})
		})
	c.Flags().StringVarP(&output, "output", "o", "report.html", "the `FILE` to write, or - for standard output")
	a.forceFlag(c.Flags())
	c.Flags().StringVar(&spec.Title, "title", "", "the page's `TITLE`")
	c.Flags().StringVar(&plots, "plots", "", "also save each plot in this `FOLDER`")
	stringFlag(c.Flags(), &format, "plot-format", "the plots' `FORMAT`: svg (the default), png or pdf")
	f.addAnalysisFlags(c.Flags())
	minNFlag(c.Flags(), &spec.MinN)
	minShareFlag(c.Flags(), &spec.MinShare)
	baselineFlag(c.Flags(), &f.view.Baseline)
	binsFlag(c.Flags(), &spec.Bins)
	seedFlag(c.Flags(), &spec.Seed)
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
		if err := a.writeFile(path, plotOutput, func(w io.Writer) error { return plot.Write(w, format) }); err != nil {
			return err
		}
		if lacking := plot.Undrawable(); format != render.SVG && len(lacking) > 0 {
			a.warn("warning: %s: the font lacks %q, so each is drawn as ?; --plot-format svg keeps them", path, string(lacking))
		}
	}
	return nil
}

// wrote says that a file is written, and on what it rests.
func (a *app) wrote(result *analysis.Result, path string) error {
	if path == "-" {
		for _, f := range result.Findings {
			a.warn("finding %s: %s", f.Code, visible(f.Message, ""))
		}
	}
	return a.emit(struct {
		analysis.Overview
		File string `json:"file"`
	}{result.Overview(), path}, func(p *printer) {
		p.lines(render.Basis(result) + "wrote " + visible(path, ""))
	})
}
