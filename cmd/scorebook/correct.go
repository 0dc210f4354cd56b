package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func (a *app) correct() *cobra.Command {
	var (
		opts      ingest.Options
		outcomeOf string
		author    string
		withdraw  bool
	)
	c := a.command("correct [ID]", "Correct or withdraw a record, by appending a correction",
		`  scorebook correct --outcome-of rain-0612 --set outcome=no --reason "the gauge was misread"
  scorebook correct 3fa9c2 --set deadline=2025-07-01 --reason "extended"
  scorebook correct 81d04e --withdraw --reason "entered twice"
  scorebook correct --forecaster test-account --withdraw --reason "not a real entrant"`,
		cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
			if withdraw {
				a.warnOfUnused("with --withdraw", "new-meaning", "percent", "date-order", "decimal", "zone")
			}
			if author != "" {
				if len(args) > 0 || outcomeOf != "" || !withdraw {
					return misuse("--forecaster withdraws all of a forecaster's rows: give it with --withdraw, and name no record")
				}
				return a.withdrawForecaster(ctx, author, opts.Correct)
			}
			if (len(args) == 0) == (outcomeOf == "") {
				return misuse("name the record by its ID, or with --outcome-of KEY")
			}
			return a.withBook(ctx, appending, func(book *store.Book) error {
				log := book.Snapshot()
				id, err := target(log, args, outcomeOf)
				if err != nil {
					return err
				}
				correction := record.Withdraw(id, opts.Correct)
				if !withdraw {
					if correction, err = ingest.Amend(ctx, log, id, opts); err != nil {
						return err
					}
				}
				receipts, err := book.Append(ctx, correction)
				if err != nil {
					return err
				}
				return a.emit(receipts[0], func(p *printer) { p.receipt("correction", receipts[0]) })
			})
		})
	flags := c.Flags()
	flags.StringVar(&outcomeOf, "outcome-of", "", "correct the outcome of the question with this `KEY`")
	flags.StringVar(&author, "forecaster", "", "with --withdraw, withdraw every forecast by the forecaster with this `NAME`")
	flags.StringVar(&opts.Correct, "reason", "", "the `REASON`, which is required")
	pairsFlag(flags, &opts.Set, "set", "the new value of one of the record's columns: `COLUMN=VALUE`")
	flags.BoolVar(&withdraw, "withdraw", false, "withdraw the record")
	newMeaningFlag(flags, &opts)
	spellingFlags(flags, &opts)
	c.MarkFlagsOneRequired("reason")
	c.MarkFlagsOneRequired("set", "withdraw")
	c.MarkFlagsMutuallyExclusive("set", "withdraw")
	return c
}

func (a *app) withdrawForecaster(ctx context.Context, name, reason string) error {
	return a.withBook(ctx, appending, func(book *store.Book) error {
		n, err := book.WithdrawForecaster(ctx, name, reason)
		if err != nil {
			return err
		}
		return a.emit(map[string]int{"withdrawn": n}, func(p *printer) {
			p.line("withdrew %s by %s; a forecast whose deadline had passed, or whose outcome was known, is still scored", words.Plural(n, "forecast"), name)
		})
	})
}

func target(log store.Snapshot, args []string, outcomeOf string) (record.ID, error) {
	if len(args) > 0 {
		return log.Find(args[0])
	}
	outcome, err := log.OutcomeOf(outcomeOf)
	if errors.Is(err, store.ErrNotFound) {
		return record.ID{}, fmt.Errorf("no question has the key %q: 'scorebook log --kind question' lists them", outcomeOf)
	}
	if err == nil && outcome.Value == nil {
		err = fmt.Errorf("question %q has no outcome to correct: import one", outcomeOf)
	}
	return outcome.Newest, err
}

func (p *printer) receipt(what string, r store.Receipt) {
	if r.Added {
		p.line("appended %s %s", what, r.ID.Short())
	} else {
		p.line("%s %s was already present", what, r.ID.Short())
	}
}
