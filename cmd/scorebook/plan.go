package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/plan"
	"github.com/scorebook/scorebook/store"
)

func (a *app) plan() *cobra.Command {
	return parent("plan", "Fix an analysis before its outcomes, so that its result is confirmatory",
		`  scorebook plan register spring.yaml
  scorebook compare --plan spring --save`,
		a.planRegister(), a.planList())
}

func (a *app) planRegister() *cobra.Command {
	return a.command("register FILE", "Append a plan; it cannot be changed afterwards",
		"  scorebook plan register spring.yaml", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			proposed, err := plan.Read(args[0])
			if err != nil {
				return err
			}
			return a.withBook(ctx, creating, func(book *store.Book) error {
				registered, err := plan.Register(ctx, book, proposed)
				if err != nil {
					return err
				}
				e := evaluation{planName: registered.Name}
				if err := e.load(ctx, book); err != nil {
					return err
				}
				today, err := analysis.Run(ctx, e.report, analysis.SummarySpec{Grouping: e.grouping})
				if err != nil {
					return err
				}
				return a.emit(registered, func(p *printer) {
					p.line("plan %s is registered as %s", registered.Name, registered.ID.Short())
					p.line("cohort: %s", today.Filter)
					p.line("its result today is %s", today.PlanNote)
				})
			})
		})
}

func (a *app) planList() *cobra.Command {
	return a.command("list", "List the plans, and the prospective studies, which are plans too",
		"  scorebook plan list", cobra.NoArgs, func(ctx context.Context, _ []string) error {
			read := func(log store.Snapshot) ([]analysis.RegisteredPlan, error) { return analysis.Plans(ctx, log) }
			return listFromLog(ctx, a, read, "plan", "plan, id, registered, forecasters, rule, pick, look", func(p analysis.RegisteredPlan) []any {
				look := "after " + p.Look.Date.String()
				if p.Look.Date.IsZero() {
					look = "at " + plural(p.Look.Resolved, "resolved question")
				}
				return []any{p.Name, p.ID.Short(), p.Recorded.Format(time.RFC3339), strings.Join(p.Forecasters, " "), p.Rule, p.Pick, look}
			})
		})
}
