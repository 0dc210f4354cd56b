package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
)

func (a *app) studyCheck() *cobra.Command {
	return a.command("check FILE", "Try each forecaster in a protocol once, and estimate the study's cost, without writing anything",
		"  scorebook study check protocol.yaml", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			protocol, err := study.ReadProtocol(args[0])
			if err != nil {
				return err
			}
			var books store.Lender
			if a.requireStore() == nil {
				books = a.lender(defaultWait, store.ReadOnly())
			} else {
				a.warn("note: there is no store at %s, so a made-up question is asked, and only a cell's cost is estimated", a.storePath())
			}
			trial, err := study.Check(ctx, books, protocol, llm.Build)
			if err != nil && !errors.Is(err, study.ErrCheck) {
				return err
			}
			return errors.Join(unavailableIfTemporary(err), a.emit(trial, func(p *printer) { p.trial(trial) }))
		})
}

func (p *printer) trial(t study.Trial) {
	table(p, "arm, cost of a cell ($), result", t.Arms, func(arm study.ArmTrial) []any {
		cost := "unknown"
		if arm.CellCost != nil {
			cost = fmt.Sprintf("%.2g", *arm.CellCost)
		}
		if arm.CostComputed {
			cost += " (computed)"
		}
		return []any{arm.Arm, cost, fmt.Sprintf("%.300s", cmp.Or(arm.Error, "works"))}
	})
	p.line("")
	if t.Cost != nil {
		p.line("%s would cost roughly $%.2f, judging by one of them. Retries and a harness's longer prompts add to that", words.Plural(t.Questions, "question"), *t.Cost)
	}
	for _, note := range t.Notes {
		p.line("note: %s", note)
	}
}
