package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
)

func (a *app) export() *cobra.Command {
	var through string
	var compact, rescue bool
	c := a.command("export FILE", "Write the whole log to a file, to keep in git or to send",
		`  scorebook export study.jsonl
  scorebook export paper.cbor.gz --compact --through 9c41d7`,
		cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			return a.withLog(ctx, func(log store.Snapshot) (err error) {
				if through != "" {
					entry, err := find(log, through)
					if err != nil {
						return err
					}
					log = log.First(entry.Position + 1)
				}
				if whole := log.Size(); rescue {
					if log, err = log.Intact(ctx); err != nil {
						return err
					}
					a.warn("note: %d of %s are intact", log.Size(), words.Plural(whole, "record"))
				}
				export := log.Export
				if compact {
					export = log.ExportCompact
				}
				if err := a.writeFile(args[0], exportOutput(log), func(w io.Writer) error { return export(ctx, w) }); err != nil {
					if !rescue && errors.Is(err, store.ErrDamaged) {
						return fmt.Errorf("%w; export --rescue saves the records before the damage", err)
					}
					return err
				}
				return a.emit(map[string]any{"file": args[0], "records": log.Size()}, func(p *printer) {
					p.line("wrote %s to %s", words.Plural(log.Size(), "record"), args[0])
				})
			})
		})
	explain(c, `The file is JSON Lines, or with --compact, compressed CBOR. Give - for standard output.
An existing file is overwritten only if it is an earlier export of the same log.`)
	c.Flags().BoolVar(&compact, "compact", false, "write compressed CBOR, which is far smaller than JSON Lines")
	c.Flags().StringVar(&through, "through", "", "stop after the record with this `ID`, such as a result")
	c.Flags().BoolVar(&rescue, "rescue", false, "if the store is damaged, write the records that come before the damage")
	a.forceFlag(c.Flags())
	return c
}

func find(log store.Snapshot, digits string) (store.Entry, error) {
	id, err := log.Find(digits)
	if err != nil {
		return store.Entry{}, err
	}
	return log.Get(id)
}

func (a *app) restore() *cobra.Command {
	return a.command("restore FILE", "Make a new store from an export; - is standard input",
		"  scorebook restore study.jsonl --store copy.book", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			var export io.Reader
			if args[0] == "-" {
				export = a.input(ctx)
			} else {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				export = file
			}
			return a.withBook(ctx, creating, func(book *store.Book) error {
				if err := book.Restore(ctx, export); err != nil {
					return err
				}
				prefix, err := book.Snapshot().Prefix()
				if err != nil {
					return err
				}
				return a.emit(map[string]any{"records": prefix.Size, "root": prefix.Root}, func(p *printer) {
					p.line("restored %s to %s, with root %v", words.Plural(prefix.Size, "record"), a.storePath(), prefix.Root)
				})
			})
		})
}
