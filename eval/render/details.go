//go:build !js

package render

import (
	"cmp"
	"context"
	"html/template"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// How much a page shows, so that it stays small whatever the log's size.
const (
	maxDiagrams    = 48
	maxLines       = 6 // There are so many colours.
	maxCorrections = 100
	maxTargets     = 20
)

// How many bytes of a page go to details, so that a hub's stays under 5 MB and any other under 2 MB.
const (
	hubRoom   = 4_200_000
	otherRoom = 1_600_000
)

// details describes what lies behind one result: each group, the corrections, and every row. It ranks
// and tests nothing. Each figure is the result's own, or comes from its request with one thing changed.
type details struct {
	Section          *Section
	*analysis.Result      // whose groups have profiles
	IsHub            bool // whether it has forecasts of numbers, or targets
	Panels           []*panel
	Groups, Roomy    int // how many groups there are, and how many of each panel have room for pictures
	Baseline         analysis.Baseline

	NotPicked        int
	Reasons, Waivers []reasonLine
	Imports          []analysis.ImportFilter
	Corrections      []*eval.Effect // those that mattered most
	Corrected        int

	of       *analysis.Result // the section's
	profiles map[string]*profile
	diagrams []Plot // of calibration
}

// A panel holds the groups of one target, or all of them if there are no targets.
type panel struct {
	Target   string
	Profiles []*profile
	Figures  []Plot
	Curves   []curve
	scored   int
}

type reasonLine struct {
	Reason  rules.Reason
	N       int
	Example string
}

// outline finds a result's groups, and draws the figures of their scores. That is all that a paper needs.
func outline(ctx context.Context, s *Section, r *analysis.Result) (_ *details, err error) {
	d := &details{Section: s, Result: r, of: r, IsHub: r.Report.Judged.HasUnits() || hasTargets(r.Report), Roomy: maxPlaces}
	view := r.Request.View()
	grouping, isByLead := view.WithoutLead(r.Report)
	isSplit := d.IsHub && slices.ContainsFunc(grouping.Tags, func(tag string) bool { return tag != rowset.TargetTag })
	if isSplit { // A hub's profile has the splits inside it.
		grouping.Tags = nil
	}
	if isSplit || isByLead || (r.Places == nil && r.Summaries == nil) {
		if d.Result, err = ask(ctx, r, analysis.SummarySpec{Grouping: grouping, Baseline: view.Baseline}); err != nil {
			return nil, err
		}
	}
	d.addProfiles()
	return d, d.followGroups(ctx)
}

func hasTargets(report *eval.Report) bool {
	rows := report.Judged
	return rows.MixesTargets || (len(rows.Rows) > 0 && rows.Tag(&rows.Rows[0], rowset.TargetTag) != "")
}

// A detailsKey is the same for results that have the same details.
type detailsKey struct {
	evaluation record.ID
	pick       analysis.Pick
	unit       analysis.Unit
	baseline   analysis.Baseline
}

func (d *details) key() detailsKey {
	view := d.Request.View()
	return detailsKey{d.Report.ID(), view.Pick, view.Unit, view.Baseline}
}

// figures returns those of the target with the most forecasts.
func (d *details) figures() []Plot {
	if len(d.Panels) == 0 {
		return nil
	}
	return d.Panels[0].Figures
}

// fill completes the details, and returns them as part of a page. The last
// groups lose their pictures until it fits beside the bytes that other details have used.
func (d *details) fill(ctx context.Context, spec PageSpec, used int) (template.HTML, error) {
	if err := d.calibrate(ctx, spec); err != nil {
		return "", err
	}
	if err := d.undoRevisions(ctx); err != nil {
		return "", err
	}
	if err := d.diagnose(ctx); err != nil {
		return "", err
	}
	effects, err := d.Report.Effects()
	if err != nil {
		return "", err
	}
	d.Corrected, d.Corrections = len(effects), effects[:min(len(effects), maxCorrections)]
	d.Imports = analysis.ImportFilters(d.Report)
	d.explainReasons()
	room := otherRoom - used
	if d.IsHub {
		room = hubRoom - used
	}
	for {
		var html strings.Builder
		err := pageTemplate.ExecuteTemplate(&html, "details.html", d)
		if err != nil || html.Len() <= room || d.Roomy == 0 {
			return template.HTML(html.String()), err // The template has escaped it.
		}
		longest := slices.MaxFunc(append(d.Panels, &panel{}), func(a, b *panel) int { return len(a.Profiles) - len(b.Profiles) })
		d.Roomy = min(d.Roomy, len(longest.Profiles)) * 4 / 5
	}
}

// link leads from each name in the section's table to its profile.
func (d *details) link() {
	for _, place := range placesOf(d.of) {
		whole := analysis.Group{Forecaster: place.Forecaster, Tag: place.Split[rowset.TargetTag]}
		p := cmp.Or(d.profiles[place.Name()], d.profiles[whole.Name()], &profile{})
		d.Section.Tables[0].links = append(d.Section.Tables[0].links, p.Anchor)
	}
}

// Picked counts the scored rows that the pick uses.
func (d *details) Picked() int { return d.Report.Counts.Scored - d.NotPicked }

// Shown counts the groups that have a profile.
func (d *details) Shown() int { return len(d.profiles) }

func (d *details) explainReasons() {
	var wanted, waived rules.Reasons
	for reason := range d.Report.Reasons {
		wanted |= rules.Set(reason)
	}
	for reason := range d.Report.Waived {
		waived |= rules.Set(reason)
	}
	for i := 0; i < d.Report.Counts.Candidates && wanted|waived != 0; i++ {
		row := d.Report.Row(i)
		example := func(r rules.Reason) string { return row.Question.Key + ": " + row.Explain(r) }
		for _, r := range (row.Reasons & wanted).List() {
			d.Reasons = append(d.Reasons, reasonLine{r, d.Report.Reasons[r], example(r)})
		}
		for _, r := range (row.Waived & waived).List() {
			d.Waivers = append(d.Waivers, reasonLine{r, d.Report.Waived[r], example(r)})
		}
		wanted &^= row.Reasons
		waived &^= row.Waived
	}
	slices.SortStableFunc(d.Reasons, func(a, b reasonLine) int { return b.N - a.N })
}
