package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
)

// withResult opens the store, and calls use with the result that the flags and the analysis ask for.
func (a *app) withResult(ctx context.Context, f *requestFlags, spec analysis.Spec, use func(*store.Book, *analysis.Result) error) error {
	return a.withRequestBook(ctx, f, func(book *store.Book) error {
		result, err := a.ask(ctx, book, f, spec)
		if err != nil {
			return err
		}
		return use(book, result)
	})
}

func (a *app) withRequestBook(ctx context.Context, f *requestFlags, use func(*store.Book) error) error {
	if err := f.checkFlags(); err != nil {
		return err
	}
	f.save = f.save || f.name != ""
	return a.withBook(ctx, appendingIf(f.save), use)
}

// ask runs the flags' request, and saves its result if they say so.
func (a *app) ask(ctx context.Context, book *store.Book, f *requestFlags, spec analysis.Spec) (result *analysis.Result, err error) {
	request, err := f.request(ctx, book.Snapshot(), spec)
	if err != nil {
		return nil, err
	}
	return a.runRequest(ctx, book, f, request)
}

// largeLog is the number of records past which the memory of a leaderboard matters more than its time.
const largeLog = 500_000

func (a *app) runRequest(ctx context.Context, book *store.Book, f *requestFlags, request analysis.Request) (result *analysis.Result, err error) {
	if _, isBoard := request.Analysis.(analysis.LeaderboardSpec); isBoard && book.Snapshot().Size() > largeLog {
		collectSooner()
	}
	if f.save {
		result, err = request.Save(ctx, book, f.name)
	} else {
		result, err = request.Run(ctx, book.Snapshot())
	}
	unfit, isUnfit := errors.AsType[*eval.UnfitRuleError](err)
	switch {
	case isUnfit:
		return nil, fmt.Errorf("%w: give --rule %s", err, unfit.Fitting)
	case errors.Is(err, analysis.ErrAsOf):
		return nil, misuse("--as-of is refused: %v. To score only the outcomes that were known by then, give --known-to %v", err, f.spec.AsOf)
	case errors.Is(err, analysis.ErrSeveralTargets) && f.saved != "":
		return nil, fmt.Errorf("%w: 'compare A B --by target' and 'audit A B' take each target in turn, and 'audit %s' audits the saved result", err, f.saved)
	case errors.Is(err, analysis.ErrSeveralTargets):
		return nil, fmt.Errorf("%w: choose one with --tag target=NAME, or repeat that to pool several; 'compare --by target' takes each in turn", err)
	case err != nil:
		return nil, err
	}
	a.advise(result)
	return result, nil
}

// conclude is all that most analyses' commands do.
func (a *app) conclude(ctx context.Context, f *requestFlags, spec analysis.Spec) error {
	return a.withResult(ctx, f, spec, func(_ *store.Book, result *analysis.Result) error { return a.emitResult(f, result, result.JSON(), nil) })
}

// emitResult prints a result as a table for a paper, as JSON, or as text with something more after it.
func (a *app) emitResult(f *requestFlags, result *analysis.Result, value any, more func(*printer)) error {
	if a.reply != nil {
		if err := a.reply.describe(result, value); err != nil {
			return err
		}
	}
	if f.table != "" {
		return a.emitTable(result, f.table)
	}
	isAnalysisSaved := result.Saved != nil && !eval.IsEvaluation(*result.Saved)
	if _, saysSo := result.Request.Analysis.(analysis.SummarySpec); a.json && a.reply == nil && isAnalysisSaved && !saysSo {
		a.warn("saved as %s", result.Saved.ID())
	}
	return a.emit(value, func(p *printer) {
		p.lines(strings.TrimSuffix(render.Text(result), "\n"))
		if more != nil {
			more(p)
		}
		if isAnalysisSaved {
			p.line("%s", strings.TrimSuffix(fmt.Sprintf("this analysis is saved as %s, under the name %s", result.Saved.ID().Short(), f.name), ", under the name "))
		}
	})
}

func (a *app) emitTable(result *analysis.Result, format render.TableFormat) error {
	t, err := render.TableOf(result)
	if err != nil {
		return err
	}
	if result.Saved == nil {
		a.warn("note: the table names a result that this command has not saved: --name NAME saves it")
	}
	a.bar.clear()
	a.emitted = true
	return t.Write(a.stdout, format)
}

// advise names the flags that would change an empty or surprising result.
func (a *app) advise(result *analysis.Result) {
	report, advice := result.Report, result.Report.Advice()
	rule := report.Spec.Rule.Descriptor.Name
	if report.RuleFitted {
		a.warn("note: the rule is %s, which fits these forecasts: --rule chooses another", rule)
	}
	if advice.Rule != "" && result.Standings == nil {
		a.warn("note: %s does not take some of these forecasts: --rule %s would", rule, advice.Rule)
	}
	if advice.Waive != 0 {
		a.warn("note: some forecasts are excluded because they lack a time or a deadline to check (%v): --lenient scores them all, and --waive REASON scores those with one reason", advice.Waive)
	}
	if advice.LateCorrections > 0 {
		a.warn("note: %s made with hindsight, so the earlier version stands: --accept-late-corrections applies them. "+
			"If an import was a mistake, 'log --writes' finds it, and 'fork NEW --before WRITE' makes a store without it", words.Plural(advice.LateCorrections, "correction"))
	}
	for _, filter := range advice.Unmatched {
		a.warn("warning: no forecast in the log has %s: check its spelling and its capital letters", filter)
	}
	if advice.Baseline != "" && len(result.Places) > 0 && result.Places[0].ByRelative && result.Baseline == analysis.Uniform {
		a.warn("note: the filters leave out %s, so there is no skill against it: --baseline %[1]s keeps it", advice.Baseline)
	}
	if advice.EmptyCohort {
		a.warn("note: the filters leave no forecast: they take %v", report.Spec.Cohort)
	}
	if advice.EmptyLog {
		a.warn("note: there are no forecasts: if a file has them under another header, import it with --column probability=HEADER")
	}
	if report.Counts.Witnessed > 0 {
		a.warn("note: an evaluation does not check who signed a time-stamp: 'reproduce --all --roots FILE' does")
	}
}
