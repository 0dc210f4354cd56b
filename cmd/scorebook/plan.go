package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/plan"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
)

func (a *app) plan() *cobra.Command {
	return parent("plan", "Preregister an analysis before its outcomes are known, so that its result is confirmatory",
		`  scorebook plan register spring.yaml
  scorebook compare --plan spring --save`,
		a.planRegister(), a.planList())
}

func (a *app) planRegister() *cobra.Command {
	return a.command("register FILE", "Add a plan to the log; it cannot be changed afterwards",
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
				request, err := registered.Request(now())
				if err != nil {
					return err
				}
				request.Analysis = analysis.SummarySpec(request.View())
				today, err := request.Run(ctx, book.Snapshot())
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
					look = "at " + words.Plural(p.Look.Resolved, "resolved question")
				}
				return []any{p.Name, p.ID.Short(), p.Recorded.Format(time.RFC3339), strings.Join(p.Forecasters, " "), p.Rule, p.Pick, look}
			})
		})
}
