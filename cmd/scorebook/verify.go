package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
)

func (a *app) verify() *cobra.Command {
	var (
		paths   []string
		keys    keyFiles
		reindex bool
	)
	c := a.command("verify [FILE]", "Check that no record of a store or an export is damaged or changed",
		`  scorebook verify
  scorebook verify study.jsonl --checkpoint june.checkpoint --public-key study.pub`,
		cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
			if len(keys) > 0 && len(paths) == 0 {
				return misuse("--public-key needs a --checkpoint to check")
			}
			a.takeStoreFrom(args)
			checkpoints, err := a.readCheckpoints(keys, paths...)
			if err != nil {
				return err
			}
			size, problems := int64(0), []store.Problem{}
			err = a.withBook(ctx, appendingIf(reindex), func(book *store.Book) error {
				size = book.Snapshot().Size()
				if !reindex {
					a.warnIfAhead(book)
				} else if err := book.Reindex(ctx); err != nil {
					return err
				}
				found, err := book.Verify(ctx, checkpoints...)
				problems = append(problems, found...)
				return err
			})
			if unreadable, ok := errors.AsType[store.Problem](err); ok {
				problems = append(problems, unreadable)
			} else if err != nil {
				return err
			}
			return a.reportProblems(size, problems, len(checkpoints))
		})
	c.Flags().StringArrayVar(&paths, "checkpoint", nil, "also check that the log extends the checkpoint in this `FILE`")
	keys.addFlag(c)
	c.Flags().BoolVar(&reindex, "reindex", false, "first rebuild the index from the log, which mends index_damaged")
	return c
}

func (a *app) reportProblems(size int64, problems []store.Problem, checkpoints int) error {
	err := a.emit(map[string]any{"records": size, "problems": problems}, func(p *printer) {
		p.line("%s, %s", words.Plural(size, "record"), words.Plural(len(problems), "problem"))
		firstFew(p, problems, func(problem store.Problem) { p.line("  %v", problem) })
		if len(problems) == 0 && checkpoints > 0 {
			p.line("the log extends %s", words.Plural(checkpoints, "checkpoint"))
		}
	})
	other := func(codes ...store.Code) bool {
		return slices.ContainsFunc(problems, func(p store.Problem) bool { return !slices.Contains(codes, p.Code) })
	}
	switch {
	case err != nil || len(problems) == 0:
		return err
	case !other(store.UnsupportedVersion):
		return unavailable
	case !other(store.IndexDamaged):
		a.warn("note: 'verify --reindex' mends this")
	case other(store.CheckpointMismatch, store.ExportDamaged):
		a.warn("note: 'export --rescue FILE' saves the records before the first damage")
	}
	return refused
}
