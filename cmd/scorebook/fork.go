package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
)

const writesHeader = "write, recorded, from position, records"

func writeCells(w store.Write) []any {
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(w.Kinds)) {
		kinds = append(kinds, words.Plural(w.Kinds[kind], kind.String()))
	}
	return []any{w.Number, w.Recorded.Format(time.RFC3339), w.Position, strings.Join(kinds, ", ")}
}

func (a *app) fork() *cobra.Command {
	var before string
	c := a.command("fork NEW --before WRITE", "Copy the store up to a mistaken import or other write; the original is not changed",
		`  scorebook log --writes
  scorebook fork mended.book --before last`,
		cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			number, err := strconv.Atoi(before)
			if before != "last" && (err != nil || number < 1) {
				return misuse("--before takes the number of a write, as 'log --writes' lists it, or last")
			}
			return a.withLog(ctx, func(log store.Snapshot) error {
				writes, err := log.Writes(ctx)
				if err != nil {
					return err
				}
				if before == "last" {
					number = max(len(writes), 1)
				}
				if number > len(writes) {
					return fmt.Errorf("there is no write %d: the log has %s", number, words.Plural(len(writes), "write"))
				}
				leftOut := writes[number-1:]
				kept := log.First(leftOut[0].Position)
				if err := kept.Fork(ctx, args[0]); err != nil {
					return err
				}
				return a.emit(map[string]any{"file": args[0], "records": kept.Size(), "left_out": leftOut}, func(p *printer) {
					p.line("wrote %s, with the first %s; a checkpoint that was taken after those does not fit it", args[0], words.Plural(kept.Size(), "record"))
					p.line("left out: %s", words.Plural(len(leftOut), "write"))
					table(p, writesHeader, leftOut[:min(len(leftOut), roomInList)], writeCells)
				})
			})
		})
	c.Flags().StringVar(&before, "before", "", "the first `WRITE` to leave out: its number, or last")
	c.MarkFlagsOneRequired("before")
	return c
}
