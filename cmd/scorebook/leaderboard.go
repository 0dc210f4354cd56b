package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval/analysis"
)

func (a *app) leaderboard() *cobra.Command {
	var e evaluation
	var spec analysis.LeaderboardSpec
	c := a.command("leaderboard", "Rank forecasters, allowing for the difficulty of what they answered",
		"  scorebook leaderboard --lenient --min-n 20", cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withReport(ctx, &e, func() error {
				spec.Grouping = e.grouping
				return conclude(ctx, a, &e, spec, false, func(p *printer, result *analysis.Result[analysis.Place]) { p.leaderboard(result, spec) })
			})
		})
	e.addAnalysisFlags(c.Flags())
	minNFlag(c.Flags(), &spec.MinN)
	return c
}

func minNFlag(flags *pflag.FlagSet, into *int) {
	flags.IntVar(into, "min-n", 0, "rank only those with at least `N` losses")
}

func (p *printer) leaderboard(result *analysis.Result[analysis.Place], spec analysis.LeaderboardSpec) {
	places := result.Figures
	hasLeagues := slices.ContainsFunc(places, func(place analysis.Place) bool { return place.League > 1 })
	rank := func(l analysis.Place) string {
		if hasLeagues && l.Rank.Defined {
			return fmt.Sprintf("%v in league %d", l.Rank, l.League)
		}
		return l.Rank.String()
	}
	lead := "rank, " + groupHeader(spec.Grouping)
	table(p, lead+", n, adjusted, mean, raw rank, 95% interval of mean, relative, answered, coverage, unresolved, excluded", places, func(l analysis.Place) []any {
		return []any{rank(l), l.Name(), l.N, l.Adjusted, l.Mean, l.RawRank, l.Interval, l.Relative, l.Answered, l.Coverage, l.Unresolved, l.Excluded}
	})
	sure := slices.DeleteFunc(slices.Clone(places), func(l analysis.Place) bool { return !l.AdjustedInterval[0].Defined })
	table(p, lead+", 95% interval of rank, of adjusted, of relative, share of resamples in first place", sure, func(l analysis.Place) []any {
		return []any{rank(l), l.Name(), l.RankInterval, l.AdjustedInterval, l.RelativeInterval, fmt.Sprintf("%.2f", l.FirstPlaceShare)}
	})
	footnotes(p, places, func(l analysis.Place) (analysis.Group, []analysis.Warning) { return l.Group, l.Warnings })
	p.basis(result.Basis)
}
