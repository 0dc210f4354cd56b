package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
)

func (a *app) diff() *cobra.Command {
	return a.command("diff A B", "Say what changed between two saved results, and why",
		"  scorebook diff week-07 week-08", cobra.ExactArgs(2), func(ctx context.Context, names []string) error {
			return a.withLog(ctx, func(log store.Snapshot) error {
				before, err := reproduce.Load(ctx, log, names[0])
				if err != nil {
					return err
				}
				after, err := reproduce.Load(ctx, log, names[1])
				if err != nil {
					return err
				}
				d, err := analysis.Diff(ctx, before, after)
				if err != nil {
					return err
				}
				return a.emit(d, func(p *printer) { p.difference(d) })
			})
		})
}

func (p *printer) difference(d analysis.Difference) {
	p.lines(strings.TrimSuffix(render.Difference(d, render.TextTable), "\n"))
}

func (a *app) refresh() *cobra.Command {
	c := a.command("refresh [NAME...]", "Bring named results up to date with the log, and say what changed",
		`  scorebook refresh
  scorebook refresh main board`, cobra.ArbitraryArgs, func(ctx context.Context, names []string) error {
			return a.withBook(ctx, appending, func(book *store.Book) error {
				refreshed, err := reproduce.Refresh(ctx, book, now(), names)
				if err != nil {
					return err
				}
				if err := a.emit(refreshed, func(p *printer) { p.refreshed(refreshed) }); err != nil {
					return err
				}
				if slices.ContainsFunc(refreshed, func(r reproduce.Refreshed) bool { return r.Error != "" }) {
					return refused
				}
				return nil
			})
		})
	explain(c, `A result is stale if it would have other figures on the log as it now stands. This computes each stale
result again, and moves its name to the new one. The old result stays in the log, and still reproduces.
With no name, it refreshes every name, so give the names if you keep some as an archive.`)
	return c
}

func (p *printer) refreshed(all []reproduce.Refreshed) {
	if len(all) == 0 {
		p.line("no named result is stale")
	}
	for _, r := range all {
		p.line("")
		if r.Error != "" {
			p.line("%s cannot be refreshed: %s", r.Name, r.Error)
			continue
		}
		p.line("%s has moved from the result %s to %s.", r.Name, r.Before.Short(), r.After.Short())
		p.line("")
		p.difference(*r.Changes)
	}
}
