package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/plan"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
)

// requestFlags holds the flags that make up a request, and say what to do with its result.
type requestFlags struct {
	spec    eval.Spec
	lenient bool
	crowd   crowdFlags
	view    analysis.View

	saved    string // a result whose evaluation, pick and baseline to take
	planName string // of a plan to take in place of the flags

	save  bool
	name  string             // to save the result under
	table render.TableFormat // to print it in, in place of the usual text

	listsRows bool           // whether there is something to print although no row is scored
	specFlags *pflag.FlagSet // those that a saved evaluation pins
	allFlags  *pflag.FlagSet
}

// plannedFlags are those that a plan fixes, besides the spec's.
var plannedFlags = []string{"evaluation", "pick", "by", "baseline", "min-n", "min-share", "score"}

// addSpecFlags adds the flags that score shares with the rest.
func (f *requestFlags) addSpecFlags(to *pflag.FlagSet) {
	f.specFlags = newFlagSet()
	f.specFlags.Func("rule", "the scoring `RULE`: "+ruleNames()+" (default: binary-brier-v1, or if that scores nothing, the rule that fits)", func(name string) (err error) {
		f.spec.Rule, err = rules.Named(name)
		return err
	})
	cohortFlags(f.specFlags, &f.spec.Cohort)
	f.addEligibilityFlags()
	f.allFlags = to
	to.AddFlagSet(f.specFlags)
}

func (f *requestFlags) addEligibilityFlags() {
	flags := newFlagSet()
	flags.Func("waive", "score forecasts that only this `REASON` would exclude: incomplete_question, missing_time or indeterminate_time", f.waive)
	textFlag(flags, &f.spec.AsOf, "as-of", "the `TIME` at which unresolved questions are judged overdue (default: that of the last record); to leave out later outcomes, give --known-to")
	flags.BoolVar(&f.spec.AcceptLateCorrections, "accept-late-corrections", false, "apply corrections of forecasts and questions even if they were made after the deadline or the outcome")
	addGroup(f.specFlags, eligibilityGroup, flags)
}

// addCrowdFlags adds aggregates and weights to the spec's flags, which must have been added.
func (f *requestFlags) addCrowdFlags(to *pflag.FlagSet) {
	flags := newFlagSet()
	f.crowd.addFlags(flags)
	flags.StringVar(&f.spec.Balance, "balance", "", "give the same total weight to each value of this `TAG`, or to each cluster if it is \"cluster\"")
	flags.StringVar(&f.spec.AlsoCluster, "also-cluster", "", "widen intervals if the questions that share a value of this `TAG`, such as a round, move together")
	addGroup(f.specFlags, crowdsGroup, flags)
	to.AddFlagSet(f.specFlags)
}

func ruleNames() string {
	var names []string
	for _, rule := range rules.Builtin() {
		names = append(names, rule.Descriptor.Name)
	}
	return strings.Join(names, ", ")
}

func (f *requestFlags) addFlags(to *pflag.FlagSet) {
	f.addSpecFlags(to)
	f.specFlags.BoolVar(&f.lenient, "lenient", false, "also score forecasts that lack the times to show that they met their deadline")
	to.AddFlagSet(f.specFlags)
	to.BoolVar(&f.save, "save", false, "append the result to the store, so that it can be reproduced")
	f.addNameFlag(to)
	pinned := newFlagSet()
	pinned.StringVar(&f.saved, "evaluation", "", "use the same forecasts, rule, pick and baseline as the saved result with this `ID` or name")
	addGroup(to, pinnedGroup, pinned)
}

func (f *requestFlags) addNameFlag(to *pflag.FlagSet) {
	to.Func("name", "save the result under this `NAME`, which then works wherever an ID does", func(name string) error {
		f.name = name
		return store.CheckName(name)
	})
}

func (f *requestFlags) addTableFlag(to *pflag.FlagSet) {
	to.Func("table", "print only a table for a paper, in this `FORMAT`: latex, markdown or csv", func(format string) error {
		f.table = render.TableFormat(format)
		if !slices.Contains([]render.TableFormat{render.LaTeXTable, render.MarkdownTable, render.CSVTable}, f.table) {
			return errors.New("want latex, markdown or csv")
		}
		return nil
	})
}

// addAnalysisFlags is addFlags for a command that groups and picks, and so can follow a plan.
func (f *requestFlags) addAnalysisFlags(to *pflag.FlagSet) {
	f.addFlags(to)
	f.addCrowdFlags(to)
	groupingFlags(to, &f.view.Grouping)
	f.addPlanFlag(to)
}

func (f *requestFlags) addPlanFlag(to *pflag.FlagSet) {
	pinned := newFlagSet()
	pinned.StringVar(&f.planName, "plan", "", "follow the registered plan or prospective study with this `NAME`, in place of the flags that it fixes")
	addGroup(to, pinnedGroup, pinned)
}

func (f *requestFlags) waive(list string) error {
	for code := range strings.SplitSeq(list, ",") {
		var reason rules.Reason
		if reason.UnmarshalText([]byte(code)) != nil || !rules.Waivable.Has(reason) {
			return fmt.Errorf("only these reasons can be waived: %v", rules.Waivable)
		}
		f.spec.Waive |= rules.Set(reason)
	}
	return nil
}

// checkFlags refuses a flag that a saved evaluation or a plan would leave unused.
func (f *requestFlags) checkFlags() (clash error) {
	if f.allFlags.Changed("json") && f.table != "" {
		return misuse("give --table or --json, and not both")
	}
	f.allFlags.Visit(func(flag *pflag.Flag) {
		isPinned := f.specFlags.Lookup(flag.Name) != nil
		switch {
		case f.planName != "" && (isPinned || slices.Contains(plannedFlags, flag.Name)):
			clash = misuse("--%s cannot go with --plan, which fixes the analysis", flag.Name)
		case f.saved != "" && isPinned:
			clash = misuse("--%s cannot go with --evaluation, which takes the rule and the filters of a saved result", flag.Name)
		}
	})
	return clash
}

// request returns what the flags ask for, with the given analysis.
func (f *requestFlags) request(ctx context.Context, log store.Snapshot, spec analysis.Spec) (r analysis.Request, err error) {
	view := f.view
	switch {
	case f.saved != "":
		earlier, err := reproduce.Load(ctx, log, f.saved)
		if err != nil {
			return r, err
		}
		r.Report, view = earlier.Report, f.viewAfter(earlier.Request.View())
	case f.planName != "":
		if r, err = plannedRequest(ctx, log, f.planName); err != nil {
			return r, err
		}
		view = r.View()
	default:
		r.Evaluation = f.spec
		if f.lenient {
			r.Evaluation.Waive = rules.Waivable
		}
		r.Evaluation.Aggregates, err = f.crowd.aggregates()
	}
	planned, _ := r.Analysis.(analysis.ComparisonSpec)
	if comparison, isComparison := spec.(analysis.ComparisonSpec); isComparison && len(comparison.Names) == 0 {
		comparison.Names = planned.Names
		spec = comparison
	}
	r.Analysis = spec
	r.Evaluation.FitRule = !f.listsRows || r.Evaluation.Rule.Takes == nil
	return r.WithView(view), err
}

// viewAfter returns the flags' view, with an earlier result's pick and baseline where no flag gives one.
func (f *requestFlags) viewAfter(earlier analysis.View) analysis.View {
	view := f.view
	if !f.allFlags.Changed("pick") {
		view.Pick = earlier.Pick
	}
	// A baseline is a forecaster or a family, and so goes with its unit.
	if !f.allFlags.Changed("baseline") && earlier.Baseline != analysis.Uniform && !f.listsRows {
		if !f.allFlags.Changed("by") && f.allFlags.Lookup("baseline") != nil {
			view.Unit = earlier.Unit
		}
		view.Baseline = earlier.Baseline
	}
	return view
}

func plannedRequest(ctx context.Context, log store.Snapshot, name string) (analysis.Request, error) {
	registered, err := plan.Find(ctx, log, name)
	if errors.Is(err, store.ErrNotFound) {
		return analysis.Request{}, fmt.Errorf("no plan or prospective study is registered as %q: 'scorebook plan list' lists them", name)
	}
	if err != nil {
		return analysis.Request{}, err
	}
	return registered.Request(now())
}
