package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// An evaluation is the flags that choose a report, and then that report.
type evaluation struct {
	spec      eval.Spec
	lenient   bool
	specFlags *pflag.FlagSet
	saved     string // the ID of one to take in place of a new one
	save      bool

	book   *store.Book
	report *eval.Report
}

// addSpecFlags adds the flags that score shares with the rest.
func (e *evaluation) addSpecFlags(to *pflag.FlagSet) {
	flags, cohort := pflag.NewFlagSet("", pflag.ContinueOnError), &e.spec.Cohort
	flags.Func("rule", "the scoring `RULE`: binary-brier-v1 (the default), binary-log-v1, categorical-brier-v1 or categorical-log-v1", func(name string) (err error) {
		e.spec.Rule, err = rules.Named(name)
		return err
	})
	flags.Func("waive", "score rows despite this `REASON`: incomplete_question, missing_time or indeterminate_time", e.waive)
	textFlag(flags, &e.spec.AsOf, "as-of", "the `TIME` against which grading deadlines are held (default: the last record's)")
	flags.BoolVar(&e.spec.AcceptLateCorrections, "accept-late-corrections", false, "let corrections of forecasts and questions stand although made with hindsight")
	flags.StringArrayVar(&cohort.Forecasters, "forecaster", nil, "take only this forecaster, by `NAME`; may be repeated")
	flags.StringArrayVar(&cohort.Families, "family", nil, "take only this family, by `NAME`; may be repeated")
	flags.StringVar(&cohort.Run, "run", "", "take only this run, by `NAME`")
	pairsFlag(flags, &cohort.Tags, "tag", "take only forecasts or questions with this tag: `NAME=VALUE`")
	textFlag(flags, &cohort.IssuedFrom, "issued-from", "take only forecasts issued at or after this `TIME`")
	textFlag(flags, &cohort.IssuedTo, "issued-to", "take only forecasts issued by this `TIME`")
	textFlag(flags, &cohort.PeriodEndedBy, "period-ended-by", "take only questions whose target period had ended by this `TIME`")
	flags.BoolVar(&cohort.ProspectiveOnly, "prospective-only", false, "take only forecasts recorded before their outcome could be known")
	e.specFlags = flags
	to.AddFlagSet(flags)
}

func (e *evaluation) addFlags(to *pflag.FlagSet) {
	e.addSpecFlags(to)
	e.specFlags.BoolVar(&e.lenient, "lenient", false, "waive all three reasons that mean \"could not be checked\"")
	to.AddFlagSet(e.specFlags)
	to.StringVar(&e.saved, "evaluation", "", "take the saved evaluation with this `ID`, in place of a new one")
	to.BoolVar(&e.save, "save", false, "append the result to the store, so that it can be reproduced")
}

func (e *evaluation) waive(list string) error {
	for code := range strings.SplitSeq(list, ",") {
		var reason rules.Reason
		if reason.UnmarshalText([]byte(code)) != nil || !rules.Waivable.Has(reason) {
			return fmt.Errorf("a known violation cannot be waived; only these can: %v", rules.Waivable)
		}
		e.spec.Waive |= rules.Set(reason)
	}
	return nil
}

// withReport opens the store, gets the report, and calls use.
func (a *app) withReport(ctx context.Context, e *evaluation, use func() error) error {
	var clash error
	e.specFlags.VisitAll(func(f *pflag.Flag) {
		if f.Changed && e.saved != "" {
			clash = misuse("--%s cannot go with --evaluation, whose spec is pinned", f.Name)
		}
	})
	if clash != nil {
		return clash
	}
	return a.withBook(ctx, appendingIf(e.save), func(book *store.Book) error {
		if err := e.load(ctx, book); err != nil {
			return err
		}
		return use()
	})
}

func (e *evaluation) load(ctx context.Context, book *store.Book) (err error) {
	if e.book = book; e.saved != "" {
		e.report, err = savedReport(ctx, book.Snapshot(), e.saved)
		return err
	}
	if e.lenient {
		e.spec.Waive = rules.Waivable
	}
	e.report, err = eval.Evaluate(ctx, book.Snapshot(), e.spec)
	return err
}

func savedReport(ctx context.Context, log store.Snapshot, digits string) (*eval.Report, error) {
	id, err := log.Find(digits)
	if err != nil {
		return nil, err
	}
	report, finding, err := reproduce.Report(ctx, log, id)
	if err == nil && report == nil {
		err = statusError{fmt.Errorf("evaluation %s does not reproduce (%s): %s", id.Short(), finding.Status, finding.Detail), statusOf(finding)}
	}
	return report, err
}

// keep saves the report if that was asked for, with the analysis if there is
// one. It returns the ID of the last result saved.
func (e *evaluation) keep(ctx context.Context, spec analysis.Spec) (id record.ID, err error) {
	if !e.save {
		return id, nil
	}
	var records []record.Record
	if spec == nil {
		records = e.report.Records()
	} else if records, err = analysis.Records(ctx, e.report, spec); err != nil {
		return id, err
	}
	receipts, err := e.book.Append(ctx, records...)
	if err != nil {
		return id, err
	}
	return receipts[len(receipts)-1].ID, nil
}

// advise names the flags that would change an empty or surprising report.
func (a *app) advise(report *eval.Report) {
	counts, waivable := report.Counts, rules.Reasons(0)
	for reason := range report.Reasons {
		waivable |= rules.Set(reason) & rules.Waivable
	}
	if waivable != 0 {
		a.warn("note: some rows could not be checked (%v): --waive REASON scores them, and --lenient waives all such reasons", waivable)
	}
	if report.Reasons[rules.UnsupportedOutput] > 0 {
		a.adviseRule(report)
	}
	if counts.LateCorrections > 0 && !report.Spec.AcceptLateCorrections {
		a.warn("note: %s made with hindsight, so the earlier version stands: --accept-late-corrections applies them", plural(counts.LateCorrections, "correction"))
	}
	switch {
	case counts.Candidates > 0:
	case counts.OutsideCohort > 0:
		a.warn("note: every forecast is outside the cohort: check --forecaster, --family, --run, --tag, --issued-from, --issued-to, --period-ended-by and --prospective-only")
	default:
		a.warn("note: there are no forecasts: if a file has them under another header, import it with --column probability=HEADER")
	}
}

func (a *app) adviseRule(report *eval.Report) {
	for row := range report.Rows() {
		if !row.Reasons.Has(rules.UnsupportedOutput) {
			continue
		}
		for _, rule := range rules.Builtin() {
			if rule.Accepts(row.Forecast.Output, row.Question.Type) {
				a.warn("note: %s does not take some of these forecasts: --rule %s would", report.Spec.Rule.Descriptor.Name, rule.Descriptor.Name)
				return
			}
		}
	}
}
