package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

var errPartOfFolder = misuse("a published folder is checked as a whole: give --all")

func (a *app) reproduce() *cobra.Command {
	var all bool
	c := a.command("reproduce {ID | NAME | --all} [FILE | DIR]", "Compute saved results again, from a store, an export or a published folder",
		`  scorebook reproduce 9c41d7
  scorebook reproduce --all study.jsonl
  scorebook reproduce --all paper`,
		cobra.MaximumNArgs(2), func(ctx context.Context, args []string) error {
			if all {
				args = append([]string{""}, args...)
			}
			if len(args) == 0 || len(args) > 2 {
				return misuse("give a result's ID or --all, and then a file if it is not the store")
			}
			if len(args) == 1 && isPublished(args[0]) && a.requireStore() != nil {
				return errPartOfFolder
			}
			a.takeStoreFrom(args[1:])
			if info, err := os.Stat(a.storePath()); err == nil && info.IsDir() {
				if !all {
					return errPartOfFolder
				}
				return a.checkFolder(ctx, a.storePath())
			}
			return a.withLog(ctx, func(log store.Snapshot) error {
				if !all {
					return a.reproduceOne(ctx, log, args[0])
				}
				return a.reproduceAll(ctx, log)
			})
		})
	explain(c, `Each result is a match, a mismatch, or unavailable if this release cannot compute it.
The exit status is 0 if all match, 1 if any is a mismatch, and otherwise 3.`)
	c.Flags().BoolVar(&all, "all", false, "reproduce every saved result")
	c.Flags().StringVar(&a.roots, "roots", "", "also check who signed the log's time-stamps, against the root certificates in this PEM `FILE`")
	return c
}

// A listedFinding is a finding as --json gives it.
type listedFinding struct {
	ID    string   `json:"id"` // as it was given, if it was not found
	Names []string `json:"names"`
	reproduce.Finding
	Unchecked []string `json:"unchecked,omitempty"` // the other files of a folder
}

// listFindings gives each finding the names that now lead to its result.
func listFindings(ctx context.Context, log store.Snapshot, findings []reproduce.Finding) []listedFinding {
	named, _ := folder.Named(ctx, log) // A log that is too damaged to give names still has findings.
	names := folder.NamesByResult(named)
	listed := make([]listedFinding, len(findings))
	for i, f := range findings {
		listed[i] = listedFinding{ID: f.ID.String(), Names: append([]string{}, names[f.ID]...), Finding: f}
	}
	return listed
}

// A shownFinding is a finding with the start of the table that it has checked.
type shownFinding struct {
	reproduce.Finding
	lines []string
}

func (a *app) withTable(f reproduce.Finding) shownFinding {
	result := f.Result
	f.Result = nil
	if result == nil || a.json {
		return shownFinding{Finding: f}
	}
	t, _ := render.TableOf(result) // It was saved, so it has a record.
	return shownFinding{f, startOf(t, f.ID)}
}

func startOf(t render.Table, id record.ID) []string {
	var text strings.Builder
	_ = t.Write(&text, render.TextTable) // A builder takes anything.
	lines := strings.Split(strings.TrimSuffix(t.Title+"\n"+text.String(), "\n"), "\n")
	if len(lines) > roomInList {
		return append(lines[:roomInList:roomInList], fmt.Sprintf("and %d more: 'show %s' has them all", len(lines)-roomInList, id.Short()))
	}
	return lines
}

func (a *app) reproduceAll(ctx context.Context, log store.Snapshot) error {
	findings := []shownFinding{}
	for f, err := range (reproduce.Checker{}).Each(ctx, log) {
		if err != nil {
			return err
		}
		findings = append(findings, a.withTable(f))
	}
	if len(findings) == 0 {
		a.warn("note: no result has been saved: 'evaluate --save' saves one")
		return cmp.Or[error](a.emit([]listedFinding{}, func(*printer) {}), unavailable) // nothing checked is no pass
	}
	stamps, err := a.stampFindings(ctx, log)
	if err != nil {
		return err
	}
	for _, f := range stamps {
		findings = append(findings, shownFinding{Finding: f})
	}
	listed := listFindings(ctx, log, plainFindings(findings))
	for i := range findings {
		if len(findings) > roomInList && len(listed[i].Names) == 0 { // The tables of a long history would bury those that matter.
			findings[i].lines = nil
		}
	}
	return a.reportFindings(listed, findings)
}

func (a *app) reproduceOne(ctx context.Context, log store.Snapshot, digits string) error {
	id, err := log.Find(digits)
	finding := reproduce.Finding{Status: reproduce.Unavailable}
	switch {
	case err != nil && isPublished(digits):
		return errPartOfFolder
	case errors.Is(err, store.ErrNotFound):
		finding.Reason, finding.Detail = reproduce.ResultNotFound, err.Error()
	case errors.Is(err, store.ErrDamaged):
		finding.Reason, finding.Detail = reproduce.InputDamaged, err.Error()
	case err != nil:
		return err
	default:
		if finding, err = reproduce.Result(ctx, log, id); err != nil {
			return err
		}
		digits = id.String()
	}
	stamps, err := a.stampFindings(ctx, log)
	if err != nil {
		return err
	}
	shown := []shownFinding{a.withTable(finding)}
	for _, f := range stamps {
		shown = append(shown, shownFinding{Finding: f})
	}
	listed := listFindings(ctx, log, plainFindings(shown))
	listed[0].ID = digits
	return a.reportFindings(listed, shown)
}

// checkFolder reports on a folder's files as one more finding, or one for each problem.
func (a *app) checkFolder(ctx context.Context, dir string) error {
	collectSooner()
	checked, err := publish.Check(ctx, dir)
	if errors.Is(err, record.ErrNewerVersion) {
		return statusError{err, unavailable}
	}
	if err != nil {
		return err
	}
	defer checked.Close()
	stamps, err := a.stampFindings(ctx, checked.Log())
	if err != nil {
		return err
	}
	findings := slices.Concat(stamps, checked.Findings())
	listed := listFindings(ctx, checked.Log(), findings)
	listed[len(listed)-1].Unchecked = checked.Skipped
	return cmp.Or[error](a.emit(listed, func(p *printer) { p.folder(findings, checked) }), statusOf(findings...))
}

// folder prints the results that a paper names, and of the others only those that do not match.
func (p *printer) folder(findings []reproduce.Finding, checked *publish.Checked) {
	others := 0
	for _, f := range findings {
		switch names := checked.Names[f.ID]; {
		case len(names) > 0:
			p.line("%s:", strings.Join(names, ", "))
			shown := shownFinding{Finding: f}
			if t, isDrawn := checked.Tables[f.ID]; isDrawn {
				shown.lines = startOf(t, f.ID)
			}
			p.finding(shown)
		case f.Status == reproduce.Match && !f.ID.IsZero() && f.Detail == "":
			others++
		default:
			p.finding(shownFinding{Finding: f})
		}
	}
	p.line("other results that match, which have no name: %d ('results' lists them)", others)
	if len(checked.Stale) > 0 {
		p.line("the log now gives other figures for %s: erratum.md says what would change", strings.Join(checked.Stale, ", "))
	}
	if since := checked.Manifest.Since; since.Size > 0 {
		p.line("according to its authors, this replaces a publication made when the log had %s; if you have that one, 'verify --checkpoint' checks it", words.Plural(since.Size, "record"))
	} else if checked.Manifest.Files != nil {
		p.line("according to its authors, this is the first publication of these results")
	}
	if len(checked.Skipped) > 0 {
		p.line("not checked: %s", words.Plural(len(checked.Skipped), "file"))
	}
	for _, name := range checked.Skipped {
		p.line("  %s", name)
	}
}

func statusOf(findings ...reproduce.Finding) (worst status) {
	for _, f := range findings {
		if f.Status == reproduce.Mismatch {
			return refused
		}
		if f.Status != reproduce.Match {
			worst = unavailable
		}
	}
	return worst
}

func plainFindings(shown []shownFinding) (findings []reproduce.Finding) {
	for _, f := range shown {
		findings = append(findings, f.Finding)
	}
	return findings
}

func (a *app) reportFindings(listed []listedFinding, shown []shownFinding) error {
	return cmp.Or[error](a.emit(listed, func(p *printer) {
		for _, f := range shown {
			p.finding(f)
		}
	}), statusOf(plainFindings(shown)...))
}

func (p *printer) finding(f shownFinding) {
	name, note := f.ID.Short(), string(f.Reason)
	if f.ID.IsZero() {
		name = "-"
	}
	if f.InputsAfter > 0 && f.Reason == "" {
		note = "since then: " + words.Plural(f.InputsAfter, "input") + ", " + words.Plural(f.CorrectionsAfter, "correction") + " among them"
	}
	p.line("%s", strings.TrimSpace(fmt.Sprintf("%-12s  %-14s  %-11s  %s", name, f.Method, f.Status, note)))
	if f.Detail != "" {
		p.lines("  " + strings.NewReplacer("\t", "  ", "\n", "\n  ").Replace(f.Detail))
	}
	if s := f.Superseded; s.By != "" {
		p.line("  superseded by %s: %s", s.By, s.Why)
	}
	firstFew(p, f.Rows, func(d reproduce.RowDifference) {
		p.line("  row %d: saved %s, computed %s", cmp.Or(d.Saved, d.Computed).Position, describeRetained(d.Saved), describeRetained(d.Computed))
	})
	for _, line := range f.lines {
		p.line("  %s", line)
	}
}

func describeRetained(row *eval.RetainedRow) string {
	switch {
	case row == nil:
		return "nothing"
	case row.Loss.Defined:
		return fmt.Sprint("loss ", row.Loss.Value)
	}
	return fmt.Sprintf("%v (%v)", row.Status, row.Reasons)
}

func isPublished(dir string) bool { return fileSize(filepath.Join(dir, folder.LogFile)) > 0 }
