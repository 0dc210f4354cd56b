package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store/record"
)

// conclusions returns the commands that draw conclusions from an evaluation.
func (a *app) conclusions() []*cobra.Command {
	return []*cobra.Command{a.calibration(), a.compare(), a.leaderboard(), a.report(), a.rows()}
}

// conclude saves an analysis if that was asked for, and prints it under its evaluation.
func (a *app) conclude(ctx context.Context, e *evaluation, spec analysis.Spec, value any, text func(p *printer, saved record.ID)) error {
	id, err := e.keep(ctx, spec)
	if err != nil {
		return err
	}
	if a.advise(e.report); a.json && e.save {
		a.warn("saved as %s", id)
	}
	return a.emit(value, func(p *printer) {
		p.evaluation(e)
		text(p, id)
	})
}

func (a *app) calibration() *cobra.Command {
	var e evaluation
	var spec analysis.CalibrationSpec
	c := a.command("calibration", "Say whether probabilities mean what they say",
		"  scorebook calibration --lenient --forecaster elo", cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withReport(ctx, &e, func() error {
				all, err := analysis.Calibrate(ctx, e.report, spec)
				if err != nil {
					return err
				}
				return a.conclude(ctx, &e, spec, all, func(p *printer, saved record.ID) {
					for _, c := range all {
						p.calibration(c)
					}
					footnotes(p, all, saved, func(c analysis.Calibration) (analysis.Group, []analysis.Warning) { return c.Group, c.Warnings })
				})
			})
		})
	e.addFlags(c.Flags())
	groupingFlags(c.Flags(), &spec.Grouping)
	seedFlag(c.Flags(), &spec.Seed)
	return c
}

func (p *printer) calibration(c analysis.Calibration) {
	p.line("")
	p.line("%s: n %d, unresolved %d, excluded %d", c.Name(), c.N, c.Unresolved, c.Excluded)
	if c.N == 0 {
		return
	}
	p.line("ECE %v (perfect calibration would show %v), AUC %v", c.ECE, c.ECEFloor, c.AUC)
	p.line("CORP: Brier %v = MCB %v - DSC %v + UNC %v", c.Brier, c.MCB, c.DSC, c.UNC)
	p.line("Murphy: reliability %v, resolution %v, within-bin variance %v and covariance %v", c.Reliability, c.Resolution, c.WithinVariance, c.WithinCovariance)
	table(p, "bin, n, mean probability, frequency, 95% interval", c.Bins, func(b analysis.Bin) []any {
		return []any{fmt.Sprintf("%.1f to %.1f", b.Low, b.High), b.N, b.Probability, b.Frequency, b.Interval}
	})
}

func (a *app) leaderboard() *cobra.Command {
	var e evaluation
	var spec analysis.LeaderboardSpec
	c := a.command("leaderboard", "Rank forecasters, allowing for the difficulty of what they answered",
		"  scorebook leaderboard --lenient --min-n 20", cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withReport(ctx, &e, func() error {
				places, err := analysis.Leaderboard(ctx, e.report, spec)
				if err != nil {
					return err
				}
				return a.conclude(ctx, &e, spec, places, func(p *printer, saved record.ID) {
					header := "rank, " + groupHeader(spec.Grouping) + ", n, adjusted, mean, raw rank, 95% interval of mean, relative, answered, coverage, unresolved, excluded"
					leagues := slices.ContainsFunc(places, func(place analysis.Place) bool { return place.League > 1 })
					table(p, header, places, func(l analysis.Place) []any {
						rank := l.Rank.String()
						if leagues && l.Rank.Defined {
							rank += fmt.Sprintf(" in league %d", l.League)
						}
						return []any{rank, l.Name(), l.N, l.Adjusted, l.Mean, l.RawRank, l.Interval, l.Relative, l.Answered, l.Coverage, l.Unresolved, l.Excluded}
					})
					footnotes(p, places, saved, func(l analysis.Place) (analysis.Group, []analysis.Warning) { return l.Group, l.Warnings })
				})
			})
		})
	e.addFlags(c.Flags())
	leaderboardFlags(c, &spec)
	return c
}

func leaderboardFlags(c *cobra.Command, spec *analysis.LeaderboardSpec) {
	groupingFlags(c.Flags(), &spec.Grouping)
	c.Flags().IntVar(&spec.MinN, "min-n", 0, "rank only those with at least `N` losses")
}

func (a *app) compare() *cobra.Command {
	var e evaluation
	var spec analysis.ComparisonSpec
	var grouping analysis.Grouping
	c := a.command("compare A B [C...]", "Say whether one forecaster or family is better than another",
		`  scorebook compare harness direct --lenient
  scorebook compare llama qwen --by family --pick all --save`,
		cobra.MinimumNArgs(2), func(ctx context.Context, names []string) error {
			if grouping.Tag != "" || grouping.Unit == analysis.Pooled {
				return misuse("compare takes --by forecaster or --by family: to keep to one tag, give --tag NAME=VALUE")
			}
			spec.Names, spec.Pick, spec.Families = names, grouping.Pick, grouping.Unit == analysis.Family
			return a.withReport(ctx, &e, func() error {
				all, err := analysis.Compare(ctx, e.report, spec)
				if err != nil {
					a.advise(e.report)
					return err
				}
				var value any = all
				if len(all) == 1 {
					value = all[0]
				}
				return a.conclude(ctx, &e, spec, value, func(p *printer, saved record.ID) {
					footnotes[analysis.Comparison](p, nil, saved, nil)
					for _, c := range all {
						p.comparison(c)
					}
				})
			})
		})
	e.addFlags(c.Flags())
	groupingFlags(c.Flags(), &grouping)
	seedFlag(c.Flags(), &spec.Seed)
	c.Flags().IntVar(&spec.Resamples, "resamples", 0, "resample `N` times in the bootstrap (default 10000)")
	return c
}

func (p *printer) comparison(c analysis.Comparison) {
	sides := []analysis.Side{c.A, c.B}
	table(p, "side, mean on pairs, issued, failed, abstained, fallbacks, unresolved, excluded, unmatched, not picked, cost ($), median latency (ms)",
		sides, func(s analysis.Side) []any {
			cost := s.Cost.String()
			if s.Cost.Defined && s.CostUnknown > 0 {
				cost += fmt.Sprintf(" + %d unknown", s.CostUnknown)
			}
			return []any{s.Forecaster, s.Mean, fmt.Sprintf("%d of %d", s.Issued, s.Attempted), s.Failed, s.Abstained, s.Fallbacks,
				s.Unresolved, s.Excluded, s.Unmatched, s.NotPicked, cost, s.MedianLatency}
		})
	for _, s := range sides {
		for _, failure := range s.Errors {
			p.line("%s failed %s: %s", s.Forecaster, plural(failure.N, "time"), failure.Error)
		}
	}
	p.line("")
	p.line("loss of %s less loss of %s: %v, on %s in %s (pick: %v)", c.A.Forecaster, c.B.Forecaster, c.Difference,
		plural(c.Pairs, "pair"), plural(c.Clusters, "cluster"), c.A.Pick)
	p.line("  standard error %v, p %v", c.SE, c.PValue)
	p.line("  95%% intervals: clustered %v, bootstrap %v, anytime-valid %v", c.Interval, c.Bootstrap, c.Anytime)
	p.line("  if every missing loss were at its best or worst: %v", c.Bounds)
	table(p, "question, part of the difference", c.Contributors, func(part analysis.Contribution) []any { return []any{part.Question, part.Difference} })
	p.line("")
	for _, w := range c.Warnings {
		p.line("warning: %s", w.Message)
	}
	p.line("%s", c.Conclusion)
}
