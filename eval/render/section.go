//go:build !js

package render

import (
	"context"
	"html/template"
	"slices"

	"github.com/scorebook/scorebook/eval/analysis"
)

// A Section is what a page shows of one result. It does not hold the result's rows.
type Section struct {
	*statement
	Stale bool
	// Plots holds all of the result's plots, for a paper, and Pictures those that the section shows.
	Plots, Pictures []Plot
	// Anchor is the section's ID in the page.
	Anchor string
	// Legend says how to read its table.
	Legend string
}

func sectionOf(name string, r *analysis.Result) *Section {
	s := &Section{statement: statementOf(r), Stale: r.Stale, Plots: bareTable(r).Plots(), Anchor: "result-" + name}
	s.Name, s.Pictures = name, s.Plots
	if len(r.Places) > 0 {
		s.Legend = "The adjusted score takes out each question's difficulty, so that skipping hard questions does not pay. "
		if r.Places[0].ByRelative {
			s.Legend = "A relative score is the ratio of a forecaster's score to the others', on the questions that they share. Below 1 is better. "
		}
		s.Legend += "A rank alone does not show that one forecaster is reliably better than another: 'scorebook compare' tests that."
	}
	return s
}

// SectionOfTable returns the section of a named result that is no evaluation or analysis.
func SectionOfTable(name string, t Table) *Section {
	tables := slices.DeleteFunc([]Table{t}, Table.isEmpty)
	return &Section{statement: &statement{Name: name, Title: t.Title, Tables: tables}, Anchor: "result-" + name}
}

// A FolderPage gathers the page of a published folder, one result at a time. The zero value is ready to use.
type FolderPage struct {
	details []template.HTML
	used    int   // bytes
	newest  int64 // the size of the first result's prefix
	seen    []detailsKey
}

// Add returns the section of a named result. The page goes into the details of the first that is added. While
// it has room, it does so too for each other leaderboard or summary of a hub, which a reader chooses among as evaluation sets.
func (f *FolderPage) Add(ctx context.Context, name string, r *analysis.Result) (*Section, error) {
	s := sectionOf(name, r)
	isFirst, hasGroups := f.details == nil, r.Places != nil || r.Summaries != nil
	if r.Calibrations != nil {
		if err := s.drawCalibration(ctx, r); err != nil {
			return nil, err
		}
	}
	if !isFirst && !hasGroups {
		return s, nil
	}
	d, err := outline(ctx, s, r)
	if err != nil {
		return nil, err
	}
	if hasGroups {
		s.Plots = slices.Concat(s.Plots, d.figures(), d.leadPlot(r))
	}
	if isFirst {
		f.newest = r.Report.Prefix.Size
	}
	isSuperseded := r.Stale && r.Report.Prefix.Size < f.newest
	if !isFirst && (!d.IsHub || isSuperseded || f.used >= hubRoom || slices.Contains(f.seen, d.key())) {
		return s, nil
	}
	details, err := d.fill(ctx, PageSpec{}, f.used)
	f.used += len(details)
	if d.Roomy < maxPlaces { // It had to leave out pictures, so the page is full.
		f.used = max(f.used, hubRoom)
	}
	if isFirst || d.Roomy > 0 {
		f.details, f.seen = append(f.details, details), append(f.seen, d.key())
		d.link()
	}
	return s, err
}

// drawCalibration numbers the diagrams as a leaderboard would, since papers cite their files by those numbers.
func (s *Section) drawCalibration(ctx context.Context, r *analysis.Result) error {
	board, err := ask(ctx, r, analysis.LeaderboardSpec{Grouping: r.Request.View().Grouping})
	if err != nil {
		return err
	}
	order := map[string]int{}
	for i, p := range board.Places {
		order[p.Name()] = i
	}
	ranked := slices.SortedStableFunc(slices.Values(r.Calibrations), func(a, b analysis.Calibration) int { return order[a.Name()] - order[b.Name()] })
	for _, c := range ranked {
		if len(s.Plots) < maxDiagrams {
			s.Plots = append(s.Plots, calibrationPlot(len(s.Plots)+1, c)...)
		}
	}
	s.Pictures = curvesPlot(ranked)
	s.Plots = append(s.Plots, s.Pictures...)
	return nil
}

// Document returns the page. It opens with the sections in the order given, except that stale ones come last.
func (f *FolderPage) Document(sections []*Section, hasErratum bool) Document {
	sections = slices.SortedStableFunc(slices.Values(sections), func(a, b *Section) int { return trueFirst(!a.Stale, !b.Stale) })
	return Document{page{Sections: sections, Details: f.details, InFolder: true, HasErratum: hasErratum}}
}
