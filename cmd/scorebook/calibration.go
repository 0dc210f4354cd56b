package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

func (a *app) calibration() *cobra.Command {
	var e evaluation
	var spec analysis.CalibrationSpec
	c := a.command("calibration", "Say whether probabilities and quantiles mean what they say",
		"  scorebook calibration --lenient --forecaster elo", cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withReport(ctx, &e, func() error {
				spec.Grouping = e.grouping
				return conclude(ctx, a, &e, spec, false, (*printer).calibrations)
			})
		})
	e.addAnalysisFlags(c.Flags())
	e.addTableFlag(c.Flags())
	seedFlag(c.Flags(), &spec.Seed)
	binsFlag(c.Flags(), &spec.Bins)
	return c
}

func binsFlag(flags *pflag.FlagSet, into *analysis.Bins) {
	flags.Func("bins", "divide probabilities into `N` bins of equal width (default 10), or with equal:N of equal count", func(text string) (err error) {
		*into, err = analysis.ParseBins(text)
		return err
	})
}

func (p *printer) calibrations(result *analysis.Result[analysis.Calibration]) {
	for _, c := range result.Figures {
		p.calibration(c)
	}
	footnotes(p, result.Figures, func(c analysis.Calibration) (analysis.Group, []analysis.Warning) { return c.Group, c.Warnings })
	p.basis(result.Basis)
}

func (p *printer) calibration(c analysis.Calibration) {
	p.line("")
	p.line("%s: n %d, unresolved %d, excluded %d", c.Name(), c.N, c.Unresolved, c.Excluded)
	if c.N == 0 {
		return
	}
	if len(c.Bins) == 0 {
		p.byLevel("central interval (%), share of numbers inside", c.IntervalCoverage)
		p.byLevel("quantile's level, share of numbers at or below", c.QuantileCoverage)
		table(p, "PIT bin, density (1 if calibrated)", c.PIT, func(b analysis.PITBin) []any { return []any{binName(b.Low, b.High), share.figure(b.Density)} })
		return
	}
	p.line("ECE %.3f (perfect calibration would show %.3f), AUC %.3f", c.ECE, c.ECEFloor, c.AUC)
	p.line("CORP: Brier %.3g = MCB %.3g - DSC %.3g + UNC %.3g", c.Brier, c.MCB, c.DSC, c.UNC)
	p.line("Murphy: reliability %.3g, resolution %.3g, within-bin variance %.3g and covariance %.3g", c.Reliability, c.Resolution, c.WithinVariance, c.WithinCovariance)
	d := roundingOf(c.Bins, func(b analysis.Bin) (eval.Figure, analysis.Interval) { return b.Frequency, b.Interval })
	table(p, "bin, n, mean probability, frequency, 95% interval, effective n", c.Bins, func(b analysis.Bin) []any {
		return []any{binName(b.Low, b.High), b.N, d.figure(b.Probability), d.figure(b.Frequency), d.interval(b.Interval), fmt.Sprintf("%.1f", b.EffectiveN)}
	})
}

func binName(low, high float64) string {
	edge := func(x float64) string {
		if tenths := 10 * x; tenths == math.Round(tenths) {
			return fmt.Sprintf("%.1f", x)
		}
		return fmt.Sprintf("%.4g", x)
	}
	return edge(low) + " to " + edge(high)
}
