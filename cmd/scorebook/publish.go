package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
)

func (a *app) publish() *cobra.Command {
	var publisher publish.Publisher
	c := a.command("publish DIR", "Write a folder with every named result and the whole log, for a reviewer to check",
		`  scorebook compare careful bold --lenient --name main
  scorebook publish paper && scorebook reproduce --all paper
  scorebook publish revised --since paper`,
		cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			collectSooner()
			return a.withLog(ctx, func(log store.Snapshot) error {
				account, err := publisher.Write(ctx, log, args[0])
				if err != nil {
					return err
				}
				for _, warning := range account.Warnings {
					a.warn("warning: %s", warning)
				}
				if len(account.Stale) > 0 {
					a.warn("warning: the log now gives other figures for %s: the folder says so, and its erratum says what would change; 'refresh' computes them again", strings.Join(account.Stale, ", "))
				}
				return a.emit(account, func(p *printer) {
					p.line("published %s in %s: %s", strings.Join(account.Names, ", "), args[0], words.Plural(len(account.Files), "file"))
					if slices.Contains(account.Files, "erratum.md") {
						p.line("erratum.md says which figures have changed")
					}
					p.beyond(account.Beyond)
					p.line("a reviewer checks it with: scorebook reproduce --all %s", shellescape.Quote(args[0]))
				})
			})
		})
	explain(c, `The folder has a web page, and each result's table, plots and LaTeX macros. Give a result a name with --name.
Publishing again replaces only the files that were published before, and adds an erratum if figures have changed.`)
	c.Flags().StringVar(&publisher.Since, "since", "", "write the erratum for the readers of this earlier `FOLDER` (default: the one that is replaced)")
	return c
}

// collectSooner keeps memory near what the work needs, where by default it would double. The
// log and the rows hold no pointers, so collecting more often costs little time. $GOGC overrides it.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
	}
}

// beyond tells an author what else they are about to make public.
func (p *printer) beyond(b publish.Beyond) {
	var lines []string
	add := func(n int, format string, args ...any) {
		if n > 0 {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	names := b.Forecasters
	if len(names) > roomInList {
		names = append(names[:roomInList:roomInList], "and others, whom --json lists")
	}
	add(b.Forecasts, "%s by %s whom no named result shows: %s", words.Plural(b.Forecasts, "forecast"), words.Plural(len(b.Forecasters), "forecaster"), strings.Join(names, ", "))
	add(b.Results, "%s that no named result rests on, which 'results' lists", words.Plural(b.Results, "result"))
	add(b.Corrections, "%s, each with its reason and the version that it replaced", words.Plural(b.Corrections, "correction"))
	add(b.Evidence, "%s of evidence, such as a source's page or a model's reply", words.Plural(b.Evidence, "piece"))
	for _, kind := range slices.Sorted(maps.Keys(b.Documents)) {
		add(b.Documents[kind], "%s of the type %s", words.Plural(b.Documents[kind], "document"), kind)
	}
	if len(lines) == 0 {
		p.line("the folder holds the whole log, with every question, forecast and outcome")
		return
	}
	p.line("the folder holds the whole log, so it also makes these public:")
	for _, line := range lines {
		p.line("  %s", line)
	}
}

func (a *app) results() *cobra.Command {
	return a.command("results", "List the saved results, and say which are out of date", "  scorebook results",
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withLog(ctx, func(log store.Snapshot) error {
				listings, err := reproduce.List(ctx, log, now())
				if err != nil {
					return err
				}
				return a.emit(listings, func(p *printer) { p.results(listings) })
			})
		})
}

func (p *printer) results(results []reproduce.Listing) {
	if len(results) == 0 {
		p.line("no result has been saved: --name NAME or --save saves one")
	}
	table(p, "name, id, saved, result, state", results, func(r reproduce.Listing) []any {
		names := slices.Clone(r.Names)
		for _, former := range r.FormerNames {
			names = append(names, "(formerly "+former+")")
		}
		state := "current"
		if r.Stale {
			state = "stale"
		} else if r.Undecided != "" && r.InputsAfter > 0 {
			state = "unknown: " + r.Undecided
		}
		return []any{strings.Join(names, " "), r.ID.Short(), r.Recorded.Format(time.DateOnly), r.Description, state}
	})
}
