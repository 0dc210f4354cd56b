package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func summaryFlags(flags *pflag.FlagSet, spec *analysis.SummarySpec) {
	groupingFlags(flags, &spec.Grouping)
	flags.Func("baseline", "the `BASELINE` of skill: uniform (the default), base-rate, or a forecaster's name", func(name string) error {
		if spec.Baseline = analysis.Baseline(name); name == "uniform" {
			spec.Baseline = analysis.Uniform
		}
		return nil
	})
}

func (a *app) evaluate() *cobra.Command {
	var e evaluation
	var spec analysis.SummarySpec
	c := a.command("evaluate", "Score the store's forecasts; strict unless told otherwise",
		`  scorebook evaluate --save
  scorebook evaluate --lenient --pick all --by category`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withReport(ctx, &e, func() error { return a.summarize(ctx, &e, spec, nil, ingest.Options{}) })
		})
	e.addFlags(c.Flags())
	summaryFlags(c.Flags(), &spec)
	return c
}

func (a *app) summarize(ctx context.Context, e *evaluation, spec analysis.SummarySpec, imported *ingest.Account, opts ingest.Options) error {
	report := e.report
	summaries, err := analysis.Summarize(ctx, report, spec)
	if err != nil {
		return err
	}
	// The evaluation is the result. Its summary is one too if it was given
	// parameters of its own, or is all that this command adds.
	var pinned analysis.Spec
	if spec != (analysis.SummarySpec{}) || e.saved != "" {
		pinned = spec
	}
	summaryID, err := e.keep(ctx, pinned)
	if err != nil {
		return err
	}
	if pinned == nil {
		summaryID = record.ID{}
	}
	a.advise(report)
	return a.emit(struct {
		ID        record.ID            `json:"id"`
		Saved     bool                 `json:"saved"`
		Rule      string               `json:"rule"`
		Spec      eval.Spec            `json:"spec"`
		Prefix    record.Prefix        `json:"prefix"`
		Counts    eval.Counts          `json:"counts"`
		Reasons   map[rules.Reason]int `json:"reasons"`
		Waived    map[rules.Reason]int `json:"waived"`
		Mean      eval.Figure          `json:"mean"`
		Summary   []analysis.Summary   `json:"summary"`
		SummaryID record.ID            `json:"summary_id,omitzero"`
		Import    *ingest.Account      `json:"import,omitempty"`
	}{report.ID(), e.isSaved(), report.Spec.Rule.Descriptor.Name, report.Spec, report.Prefix, report.Counts,
		report.Reasons, report.Waived, report.Mean, summaries, summaryID, imported,
	}, func(p *printer) {
		if imported != nil {
			p.account(*imported, opts)
			p.line("")
		}
		p.evaluation(e)
		table(p, groupHeader(spec.Grouping)+", n, mean, se, 95% interval, skill, unresolved, excluded", summaries, func(s analysis.Summary) []any {
			return []any{s.Name(), s.N, s.Mean, s.SE, s.Interval, s.Skill, s.Unresolved, s.Excluded}
		})
		footnotes(p, summaries, summaryID, func(s analysis.Summary) (analysis.Group, []analysis.Warning) { return s.Group, s.Warnings })
	})
}

func (e *evaluation) isSaved() bool { return e.save || e.saved != "" }

// evaluation prints what every analysis rests on.
func (p *printer) evaluation(e *evaluation) {
	report, state := e.report, "not saved"
	if e.isSaved() {
		state = "saved"
	}
	p.line("evaluation %s (%s), rule %s", report.ID().Short(), state, report.Spec.Rule.Descriptor.Name)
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
		p.line("mean loss of all scored rows: %s", strings.Replace(fmt.Sprintf("%.15g", report.Mean.Value), "+Inf", "Infinity", 1))
	}
}

func tally(counts map[rules.Reason]int) string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%v %d", reason, counts[reason]))
	}
	return strings.Join(parts, ", ")
}

func groupHeader(g analysis.Grouping) string {
	header := "forecaster"
	if g.Unit == analysis.Family {
		header = "family"
	}
	if g.Tag != "" {
		header += " / " + visible(g.Tag, "")
	}
	return header
}

// footnotes prints, under a table of groups, what the pick left out, each
// warning once, and the ID under which the analysis was saved.
func footnotes[T any](p *printer, rows []T, saved record.ID, of func(T) (analysis.Group, []analysis.Warning)) {
	var pick analysis.Pick
	var messages []string
	notPicked, names := 0, map[string][]string{}
	for _, row := range rows {
		group, warnings := of(row)
		pick, notPicked = group.Pick, notPicked+group.NotPicked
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
	if !saved.IsZero() {
		p.line("this analysis is saved as %s", saved.Short())
	}
}
