package main

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func importFlags(flags *pflag.FlagSet, o *ingest.Options) {
	pairsFlag(flags, &o.Columns, "column", "take a column, or tag.NAME, from a header, a path into JSON, or several joined by +: `COLUMN=HEADER`")
	flags.Func("set", "give a column one value in every row, or with no value, leave its header unread: `COLUMN=VALUE`", func(pair string) error {
		return addPair(&o.Set, pair)
	})
	flags.StringArrayVar(&o.Where, "where", nil, "keep only the rows where this `EXPR` holds; the log records it")
	layoutFlags(flags, o)
	hubFlags(flags, o)
	spellingFlags(flags, o)
	revisionFlags(flags, o)
}

func layoutFlags(to *pflag.FlagSet, o *ingest.Options) {
	flags := newFlagSet()
	stringFlag(flags, &o.Format, "format", "the `FORMAT`, if it is not to be told from the content: csv, tsv, jsonl, json, parquet, xlsx, forecastbench or prophet")
	flags.StringVar(&o.Encoding, "encoding", "", "the `ENCODING` of text with no byte-order mark, such as windows-1252 (default UTF-8)")
	flags.StringVar(&o.Sheet, "sheet", "", "the `NAME` of the sheet to read, in a workbook that has several")
	pairsFlag(flags, &o.Derive, "derive", "compute a column from the file's headers, as in probability=1/odds: `COLUMN=EXPR`")
	flags.StringArrayVar(&o.Melt, "melt", nil, "read a wide table by a `PATTERN` that its headers fit, such as q{quantile_level}, m{draw} or {forecaster}")
	flags.StringArrayVar(&o.Explode, "explode", nil, "read a row for each element of the JSON list at this `PATH`")
	flags.StringArrayVar(&o.Missing, "missing", nil, "read this `VALUE`, such as -99, as a blank")
	pairsFlag(flags, &o.Labels, "label", "take a label's probability from a column of its own, or from an expression: `NAME=HEADER`")
	flags.StringSliceVar(&o.ForecasterColumns, "forecaster-columns", nil, "the `HEADERS` that each hold one forecaster's forecasts, separated by commas")
	addGroup(to, layoutGroup, flags)
}

func hubFlags(to *pflag.FlagSet, o *ingest.Options) {
	flags := newFlagSet()
	flags.StringArrayVar(&o.TargetData, "target-data", nil, "take a hub's outcomes from this `FILE`, whose columns --column and --set may name; may be repeated")
	flags.IntVar(&o.DateOffset, "date-offset", 0, "add so many `DAYS` to a date that follows from a hub's round and horizon")
	flags.BoolFunc("times-from-git", "take each file of a hub as issued when its content reached the main branch, and so hold it to its deadline", func(value string) error {
		isSet, err := strconv.ParseBool(value)
		if o.HubHistory = nil; isSet {
			o.HubHistory = historyFromGit
		}
		return err
	})
	textFlag(flags, &o.Vintage, "vintage", "take a hub's outcomes from the last snapshot of its time series up to this `DATE`")
	flags.BoolVar(&o.SkipBadFiles, "skip-bad-files", false, "go on without a hub's forecast files that cannot be read; the log records each")
	addGroup(to, hubGroup, flags)
}

func spellingFlags(to *pflag.FlagSet, o *ingest.Options) {
	o.Spell = flagFor
	flags := newFlagSet()
	flags.BoolVar(&o.Percent, "percent", false, "bare probabilities are percentages")
	stringFlag(flags, &o.DateOrder, "date-order", "the `ORDER` in dates like 03/04/25: dmy, mdy or ymd")
	stringFlag(flags, &o.Decimal, "decimal", "the decimal `MARK` in numbers like 1,234: point or comma")
	flags.Func("zone", "the `ZONE` of times that name none, such as America/New_York (default UTC)", func(name string) (err error) {
		o.Zone, err = time.LoadLocation(name)
		return err
	})
	addGroup(to, spellingGroup, flags)
}

func revisionFlags(to *pflag.FlagSet, o *ingest.Options) {
	flags := newFlagSet()
	flags.StringVar(&o.Correct, "correct", "", "accept rows that differ from the store, as corrections with this `REASON`")
	flags.BoolVar(&o.WithdrawMissing, "withdraw-missing", false, "withdraw stored outcomes that have vanished from the file, and forecasts that have vanished from a hub")
	flags.BoolVar(&o.Force, "force", false, "let --withdraw-missing withdraw most of the outcomes in a file's scope")
	textFlag(flags, &o.SourceDate, "source-date", "record that the source published the files on this `DATE`, to show beside their corrections")
	newMeaningFlag(flags, o)
	addGroup(to, revisionGroup, flags)
}

func newMeaningFlag(flags *pflag.FlagSet, o *ingest.Options) {
	flags.BoolVar(&o.NewMeaning, "new-meaning", false, "a corrected question now asks something else")
}

var (
	wordStart = regexp.MustCompile(`\B[A-Z]`)
	plainWord = regexp.MustCompile(`^[\w=+.,:-]+$`)
)

// flagOf returns the name and the value of the flag for one of the import's options.
func flagOf(s ingest.Setting) (name, value string) {
	name = strings.ToLower(wordStart.ReplaceAllString(s.Option, "-$0"))
	if name == "columns" || name == "labels" {
		name = strings.TrimSuffix(name, "s") // Each flag gives one.
	}
	if name == "hub-history" {
		name = "times-from-git"
	}
	if s.Key != "" {
		return name, s.Key + "=" + s.Value
	}
	return name, s.Value
}

// flagFor spells one of the import's options as its flag, ready to paste into a shell.
func flagFor(s ingest.Setting) string {
	name, value := flagOf(s)
	switch {
	case value == "":
		return "--" + name
	case !plainWord.MatchString(value):
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return "--" + name + " " + value
}

// withImport reads the files before it opens the store, so that a slow pipe keeps nobody
// from it. It prints on standard error what there is to note, and calls use with how the import went.
func (a *app) withImport(ctx context.Context, how access, opts ingest.Options, paths []string, use func(*store.Book, ingest.Account, error) error) error {
	if a.reply != nil {
		opts.Spell = quotedFlagFor
	}
	sources := make([]ingest.Source, len(paths))
	for i, path := range paths {
		sources[i] = ingest.File(path)
		if path == "-" {
			sources[i] = ingest.Reader("stdin", a.input(ctx))
		}
	}
	prepared, err := ingest.Prepare(ctx, opts, sources...)
	if err != nil {
		return err
	}
	defer prepared.Close()
	return a.withBook(ctx, how, func(book *store.Book) error {
		account, err := prepared.Import(book)
		notes := account.Notes
		if isKept := how != scratch || opts.DryRun; isKept && err == nil {
			notes = slices.Concat(notes, account.Cautions)
		}
		for _, note := range notes {
			a.warn("note: %s", note)
		}
		for _, warning := range account.Warnings {
			a.warn("warning: %s", warning)
		}
		return use(book, account, err)
	})
}

func (a *app) importFiles() *cobra.Command {
	var opts ingest.Options
	c := a.command("import FILE...", "Append what files or a hub hold; - is standard input",
		`  scorebook import questions.csv forecasts.csv
  scorebook import games.csv --column question=date+home+away --set forecaster=elo
  scorebook import odds.xlsx --where 'league == "NFL"' --derive 'probability=1/odds'
  scorebook import colleague.jsonl
  scorebook import flu-hub --correct "the weekly revision"
  scorebook import resolution_set.json --correct "the source revised it" --dry-run`,
		cobra.MinimumNArgs(1), func(ctx context.Context, paths []string) error {
			how := creating
			if opts.DryRun {
				how = reading
				if a.requireStore() != nil {
					how = scratch
				}
			}
			return a.withImport(ctx, how, opts, paths, func(_ *store.Book, account ingest.Account, err error) error {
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
	p.line("read %s: %s appended, %d already present, %d corrected, %d withdrawn", words.Plural(account.Rows, "row"),
		words.Plural(account.Appended, "record"), account.Present, account.Corrected, account.Withdrawn)
	for _, why := range slices.Sorted(maps.Keys(account.Skipped)) {
		p.line("skipped %d: %s", account.Skipped[why], why)
	}
	if len(account.Changes) > 0 {
		p.line("changes:")
		firstFew(p, account.Changes, func(c ingest.Change) { p.line("  %v", c) })
	}
	fate := "kept: --withdraw-missing withdraws them"
	if opts.WithdrawMissing {
		fate = "withdrawn"
	}
	if models := slices.Sorted(maps.Keys(account.MissingForecasts)); models != nil {
		p.line("stored forecasts missing from the hub (%s):", fate)
		firstFew(p, models, func(model string) { p.line("  %d by %s", account.MissingForecasts[model], model) })
	}
	if n := len(account.Missing); n > 0 {
		p.line("%s missing from the file (%s):", words.Plural(n, "stored outcome"), fate)
		firstFew(p, account.Missing, func(key string) { p.line("  %s", key) })
	}
}
