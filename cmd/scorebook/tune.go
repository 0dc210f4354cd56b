package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
)

func (a *app) studyTune() *cobra.Command {
	var e evaluation
	var spec analysis.TuningSpec
	c := a.command("tune FORECASTER", "Fit a calibration to a forecaster's raw outputs, and cross-validate it",
		"  scorebook study tune direct --run pilot --rule categorical-brier-v1 --by-category", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			spec.Forecaster = args[0]
			return a.withReport(ctx, &e, func() error {
				return conclude(ctx, a, &e, spec, true, func(p *printer, result *analysis.Result[analysis.Tuning]) { p.tuning(result.Figures[0]) })
			})
		})
	e.addFlags(c.Flags())
	c.Flags().BoolVar(&spec.ByCategory, "by-category", false, "also fit each value of the tag \"category\" that has ten clusters")
	return c
}

func (p *printer) tuning(t analysis.Tuning) {
	p.line("")
	p.line("fitted to %s in %s; %d skipped as fallbacks or for want of one", plural(t.N, "raw output"), plural(t.Clusters, "cluster"), t.Skipped)
	p.line("mean loss: raw %v, calibrated %v on held-out clusters (%d folds)", t.Raw, t.CrossValidated, t.Folds)
	p.line("cross-validated gain: %v, standard error %v", t.Gain, t.SE)
	if t.Gain.Value <= 2*t.SE.Value {
		p.line("that is under two standard errors, so calibrating has not been shown to help")
	}
	p.lines(fmt.Sprintf("\ncalibration:\n  base: %g\n  slope: %g", t.Calibration.Base, t.Calibration.Slope))
	for i, name := range slices.Sorted(maps.Keys(t.Calibration.Categories)) {
		if i == 0 {
			p.line("  categories:")
		}
		own := t.Calibration.Categories[name]
		p.line("    %q: {base: %g, slope: %g}", name, own.Base, own.Slope)
	}
}
