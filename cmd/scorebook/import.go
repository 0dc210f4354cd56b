package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func spellingFlags(flags *pflag.FlagSet, o *ingest.Options) {
	flags.BoolVar(&o.Percent, "percent", false, "bare probabilities are percentages")
	stringFlag(flags, &o.DateOrder, "date-order", "the `ORDER` in dates like 03/04/25: dmy, mdy or ymd")
	stringFlag(flags, &o.Decimal, "decimal", "the decimal `MARK` in numbers like 1,234: point or comma")
	flags.Func("zone", "the `ZONE` of times that name none, such as America/New_York (default UTC)", func(name string) (err error) {
		o.Zone, err = time.LoadLocation(name)
		return err
	})
	flags.BoolVar(&o.NewMeaning, "new-meaning", false, "a corrected question now asks something else")
}

func importFlags(flags *pflag.FlagSet, o *ingest.Options) {
	stringFlag(flags, &o.Format, "format", "the `FORMAT`, if it is not to be told from the content: csv, tsv, jsonl, json, forecastbench or prophet")
	pairsFlag(flags, &o.Columns, "column", "take a column from a header, or from several joined by +: `COLUMN=HEADER`")
	pairsFlag(flags, &o.Set, "set", "give a column one value in every row: `COLUMN=VALUE`")
	flags.StringVar(&o.Encoding, "encoding", "", "the `ENCODING` of text with no byte-order mark, such as windows-1252 (default UTF-8)")
	flags.StringVar(&o.Correct, "correct", "", "accept rows that differ from the store, as corrections with this `REASON`")
	flags.BoolVar(&o.WithdrawMissing, "withdraw-missing", false, "withdraw stored outcomes that have vanished from the file")
	spellingFlags(flags, o)
}

// ingest imports the files, and prints on standard error what there is to note.
func (a *app) ingest(ctx context.Context, book *store.Book, opts ingest.Options, paths []string, kept bool) (ingest.Account, error) {
	sources := make([]ingest.Source, len(paths))
	for i, path := range paths {
		if sources[i] = ingest.File(path); path == "-" {
			sources[i] = ingest.Reader("stdin", a.stdin)
		}
	}
	account, err := ingest.Import(ctx, book, opts, sources...)
	notes := account.Notes
	if kept && err == nil {
		notes = slices.Concat(notes, account.Cautions)
	}
	for _, note := range notes {
		a.warn("note: %s", note)
	}
	return account, err
}

func (a *app) importFiles() *cobra.Command {
	var opts ingest.Options
	c := a.command("import FILE...", "Append what files hold; - is standard input",
		`  scorebook import questions.csv forecasts.csv
  scorebook import games.csv --column question=date+home+away --set forecaster=elo
  scorebook import resolution_set.json --correct "the source revised it" --dry-run`,
		cobra.MinimumNArgs(1), func(ctx context.Context, paths []string) error {
			how := creating
			if opts.DryRun {
				if how = reading; a.requireStore() != nil {
					how = scratch
				}
			}
			return a.withBook(ctx, how, func(book *store.Book) error {
				account, err := a.ingest(ctx, book, opts, paths, true)
				refusal, _ := errors.AsType[*ingest.RefusedError](err)
				if err != nil && (refusal == nil || !opts.DryRun || len(account.Changes) == 0) {
					return err
				}
				result := struct {
					ingest.Account
					DryRun bool           `json:"dry_run"`
					Faults []ingest.Fault `json:"faults,omitempty"`
				}{Account: account, DryRun: opts.DryRun}
				if refusal != nil {
					result.Faults = refusal.Faults
				}
				return errors.Join(err, a.emit(result, func(p *printer) { p.account(account, opts) }))
			})
		})
	importFlags(c.Flags(), &opts)
	c.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would happen, and write nothing")
	return c
}

func (p *printer) account(account ingest.Account, opts ingest.Options) {
	if opts.DryRun {
		p.line("dry run: nothing was written")
	}
	p.line("read %s: %s appended, %d already present, %d corrected, %d withdrawn", plural(account.Rows, "row"),
		plural(account.Appended, "record"), account.Present, account.Corrected, account.Withdrawn)
	for _, why := range slices.Sorted(maps.Keys(account.Skipped)) {
		p.line("skipped %d: %s", account.Skipped[why], why)
	}
	if len(account.Changes) > 0 {
		p.line("changes:")
		firstFew(p, account.Changes, func(c ingest.Change) { p.line("  %v", c) })
	}
	if n := len(account.Missing); n > 0 {
		fate := "kept: --withdraw-missing withdraws them"
		if opts.WithdrawMissing {
			fate = "withdrawn"
		}
		p.line("%s missing from the file (%s):", plural(n, "stored outcome"), fate)
		firstFew(p, account.Missing, func(key string) { p.line("  %s", key) })
	}
}
