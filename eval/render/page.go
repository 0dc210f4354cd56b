//go:build !js

package render

import (
	"context"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store"
)

// A PageSpec says what a page shows, besides the result that it is about.
type PageSpec struct {
	Title string
	// MinN and MinShare are as in a leaderboard.
	MinN     int
	MinShare float64
	Bins     analysis.Bins
	Seed     uint32

	// Log, if given, is the file of the store or the export that the page's commands name.
	Log string
	// Rankings, if given, is a log whose last saved ranking is shown, with a year of history.
	Rankings store.Snapshot
}

// A page is what the template is given.
type page struct {
	Title    string
	Sections []*Section
	Details  []template.HTML
	Ranking  *rankingContent // nil if there is none

	InFolder, HasErratum bool
	// Commands check a page that is in no folder. There are none if its evaluation was not saved.
	Commands []string

	plots []Plot
}

// A Document is a page that is ready to be written.
type Document struct{ page page }

// Write writes one HTML page that loads nothing, and can be read without its script.
func (d Document) Write(w io.Writer) error { return pageTemplate.Execute(w, d.page) }

// Plots returns the figures of a page that [Compose] made.
func (d Document) Plots() []Plot { return d.page.plots }

// Basis returns the basis of the result that the page opens with.
func (d Document) Basis() analysis.Basis { return d.page.Sections[0].Basis }

// Compose makes the page of a result's evaluation. It opens with the leaderboard
// that the result's own pick, grouping and baseline give.
func Compose(ctx context.Context, r *analysis.Result, spec PageSpec) (_ Document, err error) {
	view, board := r.Request.View(), r
	grouping, isByLead := view.WithoutLead(r.Report)
	if r.Places == nil {
		if board, err = ask(ctx, r, analysis.LeaderboardSpec{Grouping: grouping, Baseline: view.Baseline, MinN: spec.MinN, MinShare: spec.MinShare}); err != nil {
			return Document{}, err
		}
	}
	first := sectionOf("", board)
	if i := slices.IndexFunc(r.Findings, func(f analysis.Finding) bool { return f.Code == analysis.Stale }); i >= 0 && board != r {
		first.Stale, first.Findings = true, append(slices.Clip(first.Findings), r.Findings[i])
	}
	d, err := outline(ctx, first, board)
	if err != nil {
		return Document{}, err
	}
	details, err := d.fill(ctx, spec, 0)
	if err != nil {
		return Document{}, err
	}
	d.link()
	p := page{Title: spec.Title, Sections: []*Section{first}, Details: []template.HTML{details}, plots: slices.Concat(d.figures(), d.diagrams)}
	if isByLead && r.Summaries != nil {
		byLead := sectionOf("", r)
		byLead.Anchor, byLead.Pictures = "by-lead", d.leadPlot(r)
		p.Sections, p.plots = append(p.Sections, byLead), append(p.plots, byLead.Pictures...)
	}
	if r.Overview().Saved {
		p.Commands = commandsFor(r, spec)
	}
	p.Ranking, err = loadRanking(ctx, spec.Rankings)
	return Document{p}, err
}

// ask runs another analysis of a result's evaluation.
func ask(ctx context.Context, r *analysis.Result, spec analysis.Spec) (*analysis.Result, error) {
	return analysis.Request{Report: r.Report, Analysis: spec}.Run(ctx, store.Snapshot{})
}

// commandsFor returns the command lines that check the log, and then make the page again and compare it.
func commandsFor(r *analysis.Result, spec PageSpec) []string {
	view := r.Request.View()
	by := strings.Join(append([]string{unitName(view.Unit)}, view.Tags...), ",")
	report := []string{"scorebook", "report", "--evaluation", r.Overview().ID.String(), "--pick", view.Pick.String(), "--by", by}
	add := func(isSet bool, flag string, value any) {
		if isSet {
			report = append(report, flag, fmt.Sprint(value))
		}
	}
	add(view.Baseline != "", "--baseline", view.Baseline)
	add(spec.MinN != 0, "--min-n", spec.MinN)
	add(spec.MinShare != 0, "--min-share", spec.MinShare)
	add(spec.Seed != 0, "--seed", spec.Seed)
	add(spec.Bins != analysis.Bins{}, "--bins", spec.Bins)
	add(spec.Title != "", "--title", spec.Title)
	add(spec.Log != "", "--store", spec.Log)
	verify := "scorebook verify"
	if spec.Log != "" {
		verify += " --store " + shellescape.Quote(spec.Log)
	}
	return []string{verify, shellescape.QuoteCommand(report) + " -o - | cmp - report.html"}
}

func unitName(unit analysis.Unit) string {
	if unit == analysis.Forecaster {
		return "forecaster"
	}
	return string(unit)
}
