package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
		table(p, "PIT bin, density (1 if calibrated)", c.PIT, func(b analysis.PITBin) []any { return []any{binName(b.Low, b.High), b.Density} })
		return
	}
	p.line("ECE %v (perfect calibration would show %v), AUC %v", c.ECE, c.ECEFloor, c.AUC)
	p.line("CORP: Brier %v = MCB %v - DSC %v + UNC %v", c.Brier, c.MCB, c.DSC, c.UNC)
	p.line("Murphy: reliability %v, resolution %v, within-bin variance %v and covariance %v", c.Reliability, c.Resolution, c.WithinVariance, c.WithinCovariance)
	table(p, "bin, n, mean probability, frequency, 95% interval, effective n", c.Bins, func(b analysis.Bin) []any {
		return []any{binName(b.Low, b.High), b.N, b.Probability, b.Frequency, b.Interval, fmt.Sprintf("%.1f", b.EffectiveN)}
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
