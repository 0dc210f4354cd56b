package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
)

func (a *app) study() *cobra.Command {
	return parent("study", "Run forecasters over questions, under a protocol registered in advance",
		`  scorebook study register protocol.yaml && scorebook study run pilot
  scorebook compare harness direct --run pilot`,
		a.studyCheck(), a.studyRegister(), a.studyRun(), a.studyStatus(), a.studyTune())
}

func (a *app) studyRegister() *cobra.Command {
	return a.command("register FILE", "Add a protocol to the log, and fix its questions, without calling any forecaster",
		"  scorebook study register protocol.yaml", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			protocol, err := study.ReadProtocol(args[0])
			if err != nil {
				return err
			}
			return a.withBook(ctx, appending, func(book *store.Book) error {
				status, err := study.Register(ctx, book, protocol)
				if err != nil {
					return err
				}
				return a.emit(status, func(p *printer) { p.study(status) })
			})
		})
}

func (a *app) studyRun() *cobra.Command {
	return a.command("run NAME", "Put a study's questions to its forecasters, or resume a run that stopped",
		"  scorebook study run pilot", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			if err := a.requireStore(); err != nil {
				return err
			}
			a.checkClock()
			status, err := study.Run(ctx, a.lender(defaultWait), args[0], llm.Build)
			if err != nil && !errors.Is(err, study.ErrStopped) {
				return err
			}
			for _, arm := range status.Arms {
				if !issuedNothing(arm) {
					continue
				}
				complaint := fmt.Errorf("arm %s has issued no forecast: %d cells failed, %d fell back and %d abstained; 'study status %s --cells' says why",
					arm.Arm, arm.Failed, arm.Fallbacks, arm.Abstained, args[0])
				if err == nil && arm.Failed+arm.Fallbacks > 0 {
					err = complaint
				} else {
					a.warn("warning: %v", complaint)
				}
			}
			return errors.Join(unavailableIfTemporary(err), a.emit(status, func(p *printer) { p.study(status) }))
		})
}

// issuedNothing reports whether an arm has closed some cells, and given no forecast of its own in any.
func issuedNothing(arm study.Tally) bool {
	closed := arm.Issued + arm.Failed + arm.Abstained
	return closed > 0 && arm.Issued == arm.Fallbacks
}

func unavailableIfTemporary(err error) error {
	if fault, ok := errors.AsType[*study.CallError](err); ok && (fault.Transport || fault.Temporary) {
		return statusError{err, unavailable}
	}
	return err
}

func (a *app) studyStatus() *cobra.Command {
	var listCells bool
	c := a.command("status [NAME]", "Show how far a study has come and what it has cost, or list the studies",
		"  scorebook study status pilot --cells", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
			if len(args) == 0 && listCells {
				return misuse("--cells needs the name of a study")
			}
			return a.withLog(ctx, func(log store.Snapshot) error {
				if len(args) == 0 {
					return a.listStudies(ctx, log)
				}
				return a.showStudy(ctx, log, args[0], listCells)
			})
		})
	c.Flags().BoolVar(&listCells, "cells", false, "list every cell, which is one forecaster on one question, with its attempts, cost, latency and error")
	return c
}

func (a *app) showStudy(ctx context.Context, log store.Snapshot, name string, listCells bool) (err error) {
	var result struct {
		study.Status
		Cells []study.Cell `json:"cells,omitempty"`
	}
	var each func(study.Cell)
	if listCells {
		each = func(c study.Cell) { result.Cells = append(result.Cells, c) }
	}
	if result.Status, err = study.ReadStatus(ctx, log, name, each); err != nil {
		return err
	}
	return a.emit(result, func(p *printer) {
		p.study(result.Status)
		table(p, "question, arm, state, attempts, cost ($), latency (ms), note", result.Cells, func(c study.Cell) []any {
			cost, latency := "unknown", "unknown"
			if c.Attempts == 0 {
				cost, latency = "-", "-"
			}
			if c.Cost != nil {
				cost = fmt.Sprintf("%.6g", *c.Cost)
			}
			if c.Latency != nil {
				latency = fmt.Sprint(c.Latency.Milliseconds())
			}
			return []any{c.Question, c.Arm, c.State, c.Attempts, cost, latency, fmt.Sprintf("%.200s", c.Note)}
		})
	})
}

func (a *app) listStudies(ctx context.Context, log store.Snapshot) error {
	names, err := study.Names(ctx, log)
	all := make([]study.Status, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		all[i], err = study.ReadStatus(ctx, log, names[i], nil)
	}
	if err != nil {
		return err
	}
	return a.emit(all, func(p *printer) {
		p.line("studies registered: %d", len(all))
		table(p, "study, mode, cells, issued, remaining", all, func(s study.Status) []any {
			return []any{s.Protocol.Name, s.Protocol.Mode, s.Total.Cells, s.Total.Issued, s.Remaining}
		})
	})
}

func (p *printer) study(s study.Status) {
	protocol := s.Protocol
	p.line("%s study %s (protocol %s): %s × %s, baseline %s", protocol.Mode, protocol.Name, s.ID.Short(),
		words.Plural(s.Questions, "question"), words.Plural(len(s.Arms), "arm"), protocol.Baseline)
	if protocol.Mode == study.Historical {
		p.line("the issue time, %v, is simulated, and web search is off", protocol.IssuedAt)
	}
	s.Total.Arm = "(all)"
	table(p, "arm, cells, issued, abstained, failed, not attempted, unfinished, fallbacks, attempts, interrupted, cost ($)",
		slices.Concat(s.Arms, []study.Tally{s.Total}), func(t study.Tally) []any {
			cost := fmt.Sprintf("%.6g", t.Cost)
			if t.CostUnknown > 0 {
				cost += fmt.Sprintf(" + %d unknown", t.CostUnknown)
			}
			if t.CostComputed > 0 {
				cost += " (computed)"
			}
			return []any{t.Arm, t.Cells, t.Issued, t.Abstained, t.Failed, t.NotAttempted, t.Unfinished, t.Fallbacks, t.Attempts, t.Interrupted, cost}
		})
	p.line("")
	p.line("budget: $%g of $%g charged, counting the reserve for each unknown cost", s.Charged, protocol.Limits.Budget)
	if s.Foreign > 0 {
		p.line("warning: the log has %s that the study did not make, but with its run and an arm's name", words.Plural(s.Foreign, "forecast"))
	}
	if s.Stopped != "" {
		p.line("run %d stopped: %s", s.Runs, s.Stopped)
	}
	if s.Remaining > 0 {
		p.line("%s to go: scorebook study run %s", words.Plural(s.Remaining, "cell"), protocol.Name)
		return
	}
	names := ""
	for _, arm := range s.Arms {
		if arm.Arm != protocol.Baseline {
			names += arm.Arm + " "
		}
	}
	command := "evaluate"
	if names != "" {
		command = "compare " + names + protocol.Baseline
	}
	if s.Categorical < s.Questions {
		p.line("read the result: scorebook %s --run %s", command, protocol.Name)
	}
	if s.Categorical > 0 {
		p.line("read the result: scorebook %s --run %s --rule %s", command, protocol.Name, rules.CategoricalBrierV1.Descriptor.Name)
	}
}
