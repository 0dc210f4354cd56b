package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func (a *app) score() *cobra.Command {
	var (
		f      requestFlags
		opts   ingest.Options
		strict bool
		board  analysis.LeaderboardSpec
	)
	c := a.command("score FILE...", "Score a table of forecasts, or rank a forecast hub, in one step",
		`  scorebook score forecasts.csv
  scorebook score flu-hub --times-from-git --min-share 0.5
  scorebook score games.csv --store games.book --column probability=prob1 --column outcome=won`,
		cobra.MinimumNArgs(1), func(ctx context.Context, paths []string) error {
			how := scratch
			f.save = a.storeFlag != ""
			f.lenient = f.lenient || (!strict && f.spec.Waive == 0)
			switch {
			case f.name != "" && !f.save:
				return misuse("--name needs --store, or there is nowhere to keep the result")
			case a.flags.Changed("json") && f.table != "":
				return misuse("give --table or --json, and not both")
			case f.save:
				how = creating
			default:
				a.warnOfUnused("without --store", "wait")
			}
			return a.withImport(ctx, how, opts, paths, func(book *store.Book, account ingest.Account, err error) error {
				if err != nil {
					return err
				}
				var spec analysis.Spec = analysis.SummarySpec{}
				if account.Hubs > 0 && f.view.Unit != analysis.Pooled && !slices.Contains(f.view.Tags, analysis.ByLead) {
					spec = board
				} else {
					a.warnOfUnused("unless a hub is ranked", "min-share")
				}
				result, err := a.ask(ctx, book, &f, spec)
				if err != nil {
					return err
				}
				if counts := result.Report.Counts; counts.Scored == 0 && counts.Unresolved > 0 && account.Hubs == 0 {
					a.warn("note: no forecast has an outcome: if a header holds them, give --column outcome=HEADER; if another file does, give that file too")
				}
				type scored struct {
					analysis.Overview
					Leaderboard []analysis.Place `json:"leaderboard,omitempty"`
					Import      ingest.Account   `json:"import"`
				}
				return a.emitResult(&f, result, scored{result.Overview(), result.Places, account}, func(p *printer) { p.account(account, opts) })
			})
		})
	explain(c, `A table needs the columns question, forecaster, probability and outcome. If yours has other headers,
the error says which flags would read it. Nothing is kept unless you give --store.`)
	importFlags(c.Flags(), &opts)
	f.addSpecFlags(c.Flags())
	f.addCrowdFlags(c.Flags())
	c.Flags().BoolVar(&strict, "strict", false, "exclude forecasts that lack the times to show that they met their deadline")
	c.Flags().BoolVar(&f.lenient, "lenient", false, "score such forecasts; this is the default, unless --strict or --waive is given")
	groupingFlags(c.Flags(), &f.view.Grouping)
	baselineFlag(c.Flags(), &f.view.Baseline)
	minShareFlag(c.Flags(), &board.MinShare)
	f.addNameFlag(c.Flags())
	f.addTableFlag(c.Flags())
	c.MarkFlagsMutuallyExclusive("strict", "lenient")
	return c
}
