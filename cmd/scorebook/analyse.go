package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// conclusions returns the commands that draw conclusions from an evaluation.
func (a *app) conclusions() []*cobra.Command {
	return []*cobra.Command{a.calibration(), a.compare(), a.leaderboard(), a.audit(), a.plan(), a.report(), a.rows()}
}

// conclude runs an analysis, saves it if that was asked for, and prints it under
// its evaluation. With --json it prints the figures, and one that is alone as itself.
func conclude[T any](ctx context.Context, a *app, e *evaluation, spec analysis.SpecFor[T], isAlone bool, text func(*printer, *analysis.Result[T])) error {
	a.advise(e.report)
	result, err := analysis.Run(ctx, e.report, spec)
	if err != nil {
		return err
	}
	id, err := e.keep(ctx, result.Records)
	if err != nil {
		return err
	}
	if a.json && e.save {
		a.warn("saved as %s", id)
	}
	var value any = result.Figures
	if isAlone {
		value = result.Figures[0]
	}
	return a.emit(value, func(p *printer) {
		p.evaluation(e)
		p.savedAs(id)
		text(p, result)
	})
}

// evaluation prints what every analysis rests on.
func (p *printer) evaluation(e *evaluation) {
	report, state := e.report, "not saved"
	if e.isSaved {
		state = "saved"
	}
	p.line("evaluation %s (%s), rule %s", report.ID().Short(), state, report.Spec.Rule.Descriptor.Name)
	p.line("cohort: %v", report.Spec.Cohort)
	p.lines(report.Counts.String())
	if len(report.Reasons) > 0 {
		p.line("not scored: %s", tally(report.Reasons))
	}
	if len(report.Waived) > 0 {
		p.line("scored unchecked, by waiver: %s (score --strict, or evaluate with no waiver, excludes them)", tally(report.Waived))
	}
	if report.Spec.AcceptLateCorrections {
		p.line("late corrections are accepted")
	}
	if report.Mean.Defined {
		p.line("mean loss of all scored rows: %.15g", report.Mean)
	}
}

func tally(counts map[rules.Reason]int) string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%v %d", reason, counts[reason]))
	}
	return strings.Join(parts, ", ")
}

func (p *printer) savedAs(id record.ID) {
	if !id.IsZero() {
		p.line("this analysis is saved as %s", id.Short())
	}
}

// basis prints a line for each finding, and how the result stands to the plans.
func (p *printer) basis(b analysis.Basis) {
	for _, f := range b.Findings {
		p.line("finding %s: %s", f.Code, f.Message)
	}
	p.line("the result is %s", b.PlanNote)
}

func groupHeader(g analysis.Grouping) string {
	unit := "forecaster"
	if g.Unit == analysis.Family {
		unit = "family"
	}
	return visible(strings.Join(append([]string{unit}, g.Tags()...), " / "), "")
}

// footnotes prints, under a table of groups, what the pick left out and each warning once.
func footnotes[T any](p *printer, rows []T, of func(T) (analysis.Group, []analysis.Warning)) {
	var pick analysis.Pick
	var messages []string
	notPicked, names := 0, map[string][]string{}
	for _, row := range rows {
		group, warnings := of(row)
		pick = group.Pick
		notPicked += group.NotPicked
		for _, w := range warnings {
			if names[w.Message] == nil {
				messages = append(messages, w.Message)
			}
			names[w.Message] = append(names[w.Message], group.Name())
		}
	}
	if len(rows) > 0 {
		p.line("")
		p.line("pick: %v; %s not picked (see --pick)", pick, plural(notPicked, "scored row"))
	}
	firstFew(p, messages, func(message string) {
		who := names[message]
		if len(who) > 3 {
			who = append(who[:2], fmt.Sprintf("%d others", len(who)-2))
		}
		p.line("warning: %s: %s", strings.Join(who, ", "), message)
	})
}
