package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
)

// conclusions returns the commands that draw conclusions from an evaluation.
func (a *app) conclusions() []*cobra.Command {
	return []*cobra.Command{a.calibration(), a.compare(), a.leaderboard(), a.audit(), a.plan(), a.report(), a.rows()}
}

func (a *app) evaluate() *cobra.Command {
	var f requestFlags
	c := a.command("evaluate", "Score the forecasts in the store",
		`  scorebook evaluate --save
  scorebook evaluate --lenient --pick all --by category`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error { return a.conclude(ctx, &f, analysis.SummarySpec{}) })
	explain(c, `It prints each forecaster's mean score, and counts the forecasts that are not scored, by reason.
A forecast is excluded unless its times show that it was issued by its question's deadline.
If your data has no such times, give --lenient.`)
	f.addAnalysisFlags(c.Flags())
	f.addTableFlag(c.Flags())
	baselineFlag(c.Flags(), &f.view.Baseline)
	return c
}

func (a *app) calibration() *cobra.Command {
	var f requestFlags
	var spec analysis.CalibrationSpec
	c := a.command("calibration", "Check whether what is forecast at 70% happens 70% of the time",
		"  scorebook calibration --lenient --forecaster elo",
		cobra.NoArgs, func(ctx context.Context, _ []string) error { return a.conclude(ctx, &f, spec) })
	f.addAnalysisFlags(c.Flags())
	f.addTableFlag(c.Flags())
	seedFlag(c.Flags(), &spec.Seed)
	binsFlag(c.Flags(), &spec.Bins)
	return c
}

func (a *app) compare() *cobra.Command {
	var f requestFlags
	var spec analysis.ComparisonSpec
	c := a.command("compare A B [C...]", "Say whether one forecaster or family is better than another",
		`  scorebook compare harness direct --lenient
  scorebook compare llama qwen --by family,category --pick all --save
  scorebook compare --plan spring`,
		cobra.ArbitraryArgs, func(ctx context.Context, names []string) error {
			if len(names) == 1 || (len(names) == 0 && f.planName == "") {
				return misuse("name at least two forecasters or families, or give --plan")
			}
			if f.view.Unit == analysis.Pooled {
				return misuse("compare sets forecasters or families against each other, and cannot pool them")
			}
			spec.Names = names
			return a.conclude(ctx, &f, spec)
		})
	explain(c, `It takes the questions that both answered, and tests the difference in their scores.
With more than two names, it compares every pair and corrects the p-values for that.`)
	f.addAnalysisFlags(c.Flags())
	f.addTableFlag(c.Flags())
	seedFlag(c.Flags(), &spec.Seed)
	c.Flags().IntVar(&spec.Resamples, "resamples", 0, "resample `N` times in the bootstrap (default 10000)")
	return c
}

func (a *app) leaderboard() *cobra.Command {
	var f requestFlags
	var spec analysis.LeaderboardSpec
	var score analysis.Score
	c := a.command("leaderboard", "Rank forecasters, allowing for the difficulty of what they answered",
		`  scorebook leaderboard --lenient --min-n 20
  scorebook leaderboard --lenient --min-share 0.5 --last reference_date=4 --by horizon
  scorebook leaderboard --score peer`, cobra.NoArgs, func(ctx context.Context, _ []string) error {
			if score == "" {
				return a.conclude(ctx, &f, spec)
			}
			a.warnOfUnused("on a tournament's scores", "rule")
			return a.conclude(ctx, &f, analysis.TournamentSpec{Score: score, MinN: spec.MinN})
		})
	f.addAnalysisFlags(c.Flags())
	f.addTableFlag(c.Flags())
	minNFlag(c.Flags(), &spec.MinN)
	minShareFlag(c.Flags(), &spec.MinShare)
	baselineFlag(c.Flags(), &f.view.Baseline)
	stringFlag(c.Flags(), &score, "score", "rank by the total of a tournament's `SCORE`: baseline, peer, spot-baseline or spot-peer")
	c.Flags().BoolVar(&spec.AllPairs, "all-pairs", false, "with over 1,000 forecasters, still compute relative skill, and intervals for up to 5,000; this is slow")
	for _, other := range []string{"pick", "by", "baseline", "all-pairs", "min-share"} {
		c.MarkFlagsMutuallyExclusive("score", other)
	}
	return c
}

func (a *app) audit() *cobra.Command {
	var f requestFlags
	c := a.command("audit [RESULT | A [B]]", "Show whether a conclusion would change under other reasonable choices",
		`  scorebook audit main
  scorebook audit harness direct --lenient
  scorebook audit --tag category=sport --save`,
		cobra.MaximumNArgs(2), func(ctx context.Context, names []string) error {
			if len(f.view.Tags) > 0 || f.view.Unit == analysis.Pooled {
				return misuse("audit takes --by forecaster or --by family: to audit a result that is split, save it with --name NAME, and run 'audit NAME'")
			}
			return a.withRequestBook(ctx, &f, func(book *store.Book) error {
				request, err := f.auditRequest(ctx, book.Snapshot(), names)
				if err != nil {
					return err
				}
				result, err := a.runRequest(ctx, book, &f, request)
				if err != nil {
					return err
				}
				return a.emitResult(&f, result, result.JSON(), nil)
			})
		})
	explain(c, `It runs the analysis again with one thing changed each time, such as the outcomes as first recorded,
no filters, or a related scoring rule. It marks each change that would alter the verdict.

Given a saved result's name or ID, it audits exactly that result. Given two forecasters, it audits
their comparison, and given one, its score. Given none, it takes the first two on the leaderboard.`)
	f.addAnalysisFlags(c.Flags())
	f.addTableFlag(c.Flags())
	return c
}

// auditRequest takes a lone name for a saved result's if there is one, and no flag makes a choice of its own.
func (f *requestFlags) auditRequest(ctx context.Context, log store.Snapshot, names []string) (analysis.Request, error) {
	makesChoice := f.planName != ""
	f.allFlags.Visit(func(flag *pflag.Flag) {
		makesChoice = makesChoice || f.specFlags.Lookup(flag.Name) != nil || slices.Contains(plannedFlags, flag.Name)
	})
	if len(names) == 1 && !makesChoice {
		audited, err := reproduce.Load(ctx, log, names[0])
		if err == nil {
			return audited.Audit(), nil
		}
		if failure, isSaved := errors.AsType[*reproduce.Error](err); !errors.Is(err, store.ErrNotFound) && (!isSaved || failure.Reason != reproduce.ResultNotFound) {
			return analysis.Request{}, err
		}
	}
	return f.request(ctx, log, analysis.AuditSpec{Names: names})
}

func (a *app) studyTune() *cobra.Command {
	var f requestFlags
	var spec analysis.TuningSpec
	c := a.command("tune FORECASTER", "Fit a calibration to a forecaster's raw outputs, and cross-validate it",
		"  scorebook study tune direct --run pilot --rule categorical-brier-v1 --by-category", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			spec.Forecaster = args[0]
			return a.conclude(ctx, &f, spec)
		})
	f.addFlags(c.Flags())
	c.Flags().BoolVar(&spec.ByCategory, "by-category", false, "also fit each value of the tag \"category\" that has ten clusters")
	return c
}
