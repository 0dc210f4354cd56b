package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// pythonMode, as the only argument, makes the command read a [call] and print a [reply]. Only the
// package in cmd/python gives it. Each wheel holds its own command, so both may change freely.
const pythonMode = "--python"

// A reply is all that one run of the command has to say. With it, the Python package
// needs no knowledge of any command, and parses no text. Its messages name keyword arguments.
type reply struct {
	Value   any      `json:"value"`   // what --json prints
	Columns []column `json:"columns"` // the parts of the value
	Figures string   `json:"figures"` // the path of the value's main list, if it has one
	Text    string   `json:"text"`    // what is printed for people

	// These are set for an evaluation or an analysis.
	Saved      record.ID          `json:"saved,omitzero"`
	Conclusion string             `json:"conclusion"`
	HTML       string             `json:"html"`
	Findings   []analysis.Finding `json:"findings,omitempty"`
	Plots      []drawnPlot        `json:"plots,omitempty"`

	Notes    []string       `json:"notes,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	Error    string         `json:"error"`
	Faults   []keywordFault `json:"faults,omitempty"`
	Failures []string       `json:"failures,omitempty"` // each thing that a check did not pass

	keywords keywords
	mu       sync.Mutex // Remarks may come from several goroutines.
}

type drawnPlot struct {
	Title   string `json:"title"`
	Caption string `json:"caption"`
	SVG     string `json:"svg"`
}

// A keywordFault has the keyword arguments that its message names, in place of the options.
type keywordFault struct {
	ingest.Fault
	Options []string `json:"options,omitempty"`
}

// answerPython runs a call as --json would, and prints its reply.
func (a *app) answerPython(ctx context.Context) status {
	var c call
	if err := json.NewDecoder(a.stdin).Decode(&c); err != nil {
		a.warn("scorebook: %s is only for the Python package: %v", pythonMode, err)
		return misused
	}
	root, out := a.root(), a.stdout
	var printed bytes.Buffer
	a.reply, a.json, a.stdout = &reply{}, true, &printed
	code := a.runCall(ctx, root, c)
	// A proof, and a table for a paper, are printed without emit.
	if a.reply.Value == nil && json.Valid(printed.Bytes()) {
		a.reply.Value = json.RawMessage(printed.Bytes())
	}
	a.reply.Text += printed.String()
	a.reply.Columns = columnsOf(a.reply.Value)
	if err := writeJSON(out, a.reply); err != nil {
		a.reply = nil
		a.warn("scorebook: %v", err)
		return refused
	}
	return code
}

func (a *app) runCall(ctx context.Context, root *cobra.Command, c call) status {
	command, _, err := root.Find(c.Command)
	a.reply.keywords = keywordsOf(command)
	if err != nil {
		a.fail(err)
		return misused
	}
	line, err := c.commandLine(command)
	if err != nil {
		a.fail(err)
		return misused
	}
	root.SetHelpFunc(func(*cobra.Command, []string) { a.reply.Text = pythonHelp(command, a.reply.keywords) })
	return a.execute(ctx, root, line)
}

// take keeps what a command would have printed.
func (r *reply) take(value any, text func(*printer)) error {
	var printed strings.Builder
	p := printer{out: bufio.NewWriter(&printed)}
	text(&p)
	err := p.out.Flush()
	r.Value, r.Text = value, printed.String()
	if r.HTML == "" { // The table of a result gives no advice, and may hold a name that looks like a flag.
		r.Text = r.keywords.respell(r.Text)
	}
	switch value := value.(type) {
	case analysis.Difference:
		r.Figures = "moves"
	case []reproduce.Refreshed:
		r.Figures = "changes.moves"
		for _, each := range value {
			if each.Error != "" {
				r.addFailure(each.Name + " cannot be refreshed: " + each.Error)
			}
		}
	case []listedFinding:
		r.addFailures(value)
	}
	return err
}

// addFailures lists the findings that are a mismatch, and then those that are unavailable.
func (r *reply) addFailures(findings []listedFinding) {
	for _, status := range []reproduce.Status{reproduce.Mismatch, reproduce.Unavailable} {
		for _, f := range findings {
			if f.Status != status {
				continue
			}
			name := f.Method
			if !f.Finding.ID.IsZero() {
				name = cmp.Or(strings.Join(f.Names, ", "), f.Finding.ID.Short())
			}
			why := cmp.Or(f.Detail, string(f.Reason), words.Plural(f.RowsDiffering, "row")+" came out differently")
			r.addFailure(fmt.Sprintf("%s (%s): %s", status, cmp.Or(name, f.ID), why))
		}
	}
}

func (r *reply) addFailure(message string) {
	r.Failures = append(r.Failures, visible(r.keywords.respell(message), "\n\t"))
}

// takeLog keeps the records that the command would have printed one at a time. A limit of zero is none.
func (r *reply) takeLog(records iter.Seq2[store.Listed, error], limit int64) error {
	entries := []listed{}
	for l, err := range records {
		if err != nil {
			return err
		}
		entries = append(entries, list(l.Entry, l.Record))
		if int64(len(entries)) == limit {
			break
		}
	}
	r.Value = entries
	return nil
}

// describe keeps what a notebook shows of a result.
func (r *reply) describe(result *analysis.Result, value any) error {
	display, err := render.DisplayOf(result)
	if err != nil {
		return err
	}
	r.Value, r.Conclusion, r.HTML, r.Findings = value, display.Conclusion, display.HTML, result.Findings
	for _, warning := range display.Warnings {
		r.remark("warning: " + warning)
	}
	if result.Saved != nil {
		r.Saved = result.Saved.ID()
	}
	switch result.Request.Analysis.(type) {
	case analysis.SummarySpec:
		r.Figures = "summary"
	case analysis.LeaderboardSpec:
		if _, isList := value.([]analysis.Place); !isList { // It is that of score.
			r.Figures = "leaderboard"
		}
	case analysis.AuditSpec:
		r.Figures = "alternatives"
	}
	return r.draw(result)
}

// draw draws the plots now, because a result that was not saved cannot be asked for again.
func (r *reply) draw(result *analysis.Result) error {
	plots, err := render.PlotsOf(result)
	if err != nil {
		return err
	}
	for _, plot := range plots {
		var svg strings.Builder
		if err := plot.Write(&svg, render.SVG); err != nil {
			return err
		}
		r.Plots = append(r.Plots, drawnPlot{Title: plot.Title, Caption: plot.Caption, SVG: svg.String()})
	}
	return nil
}

// remark keeps a line that would have gone to standard error.
func (r *reply) remark(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	line = visible(r.keywords.respell(line), "\n")
	if warning, isWarning := strings.CutPrefix(line, "warning: "); isWarning {
		r.Warnings = append(r.Warnings, warning)
	} else {
		r.Notes = append(r.Notes, strings.TrimPrefix(line, "note: "))
	}
}

func (r *reply) fail(err error) {
	r.Error = visible(r.keywords.explain(err), "\n")
	refusal, isRefusal := errors.AsType[*ingest.RefusedError](err)
	if !isRefusal {
		return
	}
	for _, fault := range refusal.Faults {
		fault.Message = r.keywords.respell(fault.Message)
		r.Faults = append(r.Faults, keywordFault{fault, keywordsFor(fault.Options)})
	}
}
