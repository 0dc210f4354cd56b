//go:build !js

package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store/record"
)

// A profile is all that a page says of one group.
type profile struct {
	analysis.Place
	Anchor string
	Line   string // its row of the result's table, in words
	// First is its figure on the outcomes as first recorded, if any was corrected.
	First analysis.Alternative

	Calibration analysis.Calibration
	Diagram     []Plot // one, or none
	Best, Worst []extreme
	Skills      []skillStrip
	Series      []Plot
}

// label returns the profile's name without its target, which its panel gives.
func (p *profile) label() string { return withoutTarget(p.Name(), p.Split[rowset.TargetTag]) }

// An extreme is one of a group's best or worst forecasts.
type extreme struct {
	Key, Text, Said, Happened string
	Loss                      eval.Figure
}

// placesOf returns a place for each row of a leaderboard's table. A summary's groups are places with no rank.
func placesOf(r *analysis.Result) []analysis.Place {
	places, _ := scoredPlaces(r)
	places = slices.Clip(places)
	for _, s := range r.Summaries {
		places = append(places, analysis.Place{Summary: s})
	}
	return places
}

func (d *details) addProfiles() {
	table, panels := bareTable(d.Result), map[string]*panel{}
	rows := table.pageCells()
	d.profiles = map[string]*profile{}
	for i, place := range placesOf(d.Result) {
		d.Groups++
		if place.Members == 0 {
			d.NotPicked += place.NotPicked
		}
		if i >= maxPlaces {
			continue
		}
		target := place.Split[rowset.TargetTag]
		if panels[target] == nil {
			panels[target] = &panel{Target: target}
			d.Panels = append(d.Panels, panels[target])
		}
		var figures []string
		for k, cell := range rows[i+1] {
			if cell.IsNumber && cell.Text != "n/a" {
				figures = append(figures, rows[0][k].Text+" "+cell.Text)
			}
		}
		p := &profile{Place: place, Anchor: fmt.Sprintf("%s.%d", d.Section.Anchor, i+1), Line: strings.Join(figures, " · ")}
		panels[target].Profiles = append(panels[target].Profiles, p)
		panels[target].scored += place.N
	}
	slices.SortStableFunc(d.Panels, func(a, b *panel) int { return b.scored - a.scored })
	d.Panels = d.Panels[:min(len(d.Panels), maxTargets)]
	for _, panel := range d.Panels {
		for _, p := range panel.Profiles {
			d.profiles[p.Name()] = p
		}
	}
}

// leaders returns up to n profiles that have losses: the first of a leaderboard, or else those with the lowest means.
func (pn *panel) leaders(n int) []*profile {
	scored := slices.DeleteFunc(slices.Clone(pn.Profiles), func(p *profile) bool { return p.N == 0 })
	if !slices.ContainsFunc(scored, func(p *profile) bool { return p.League > 0 }) {
		slices.SortStableFunc(scored, func(a, b *profile) int { return cmp.Compare(settled(a.Mean.Value), settled(b.Mean.Value)) })
	}
	return scored[:min(len(scored), n)]
}

// followGroups goes through each group's rows, for its best and worst forecasts and for the leaders' figures.
func (d *details) followGroups(ctx context.Context) error {
	groups, err := analysis.PickRows(ctx, d.Report, d.Request.View().Grouping)
	if err != nil {
		return err
	}
	const many = 200 // Past so many groups, each gets less room.
	each, room := 3, 300
	if len(d.profiles) > many {
		each, room = 1, 120
	}
	picked := map[string]analysis.Picked{}
	for _, group := range groups {
		p := d.profiles[group.Name()]
		picked[group.Name()] = group
		if p == nil || d.Report.Judged.HasUnits() { // The largest losses would only be those of the largest numbers.
			continue
		}
		best, worst := group.Extremes(each)
		p.Best, p.Worst = describeExtremes(best, room), describeExtremes(worst, room)
	}
	for _, pn := range d.Panels {
		var lines []series
		for _, p := range pn.leaders(maxLines) {
			line := series{name: p.label()}
			for _, step := range picked[p.Name()].Timeline() {
				line.add(step.At, step.Mean)
			}
			lines = append(lines, line)
		}
		pn.Figures = slices.Concat(timePlot("score-over-time", d.Score+" over time", d.Score+" so far", lines), componentPlot(d.Score, pn.leaders(20)))
		for _, leader := range pn.leaders(1) {
			pn.Figures = append(pn.Figures, leadersBands(d.Report, picked[leader.Name()])...)
		}
	}
	return nil
}

func describeExtremes(rows []eval.Row, room int) (extremes []extreme) {
	for _, row := range rows {
		extremes = append(extremes, extreme{
			Key: shorten(row.Question.Key, room), Text: shorten(row.Question.Text, room), Loss: eval.FigureOf(row.Loss),
			Said: shorten(outputText(row), room), Happened: shorten(answerText(row.Question, row.Outcome.Answer), room),
		})
	}
	return extremes
}

// leadPlot draws the leaders' skill, if a result is a summary by lead time.
func (d *details) leadPlot(byLead *analysis.Result) []Plot {
	if len(d.Panels) == 0 {
		return nil
	}
	var lines []series
	for _, p := range d.Panels[0].leaders(maxLines) {
		line := series{name: p.Name()}
		for _, s := range byLead.Summaries {
			if s.Forecaster == p.Forecaster && strings.HasPrefix(s.Tag, p.Tag) && s.N > 0 && s.LeadDays.Defined {
				line.addAt(s.LeadDays.Value, s.Skill)
			}
		}
		lines = append(lines, line)
	}
	return linePlot("skill-by-lead", "Skill by lead time", newPlot("", "days before the deadline", "skill"), lines)
}

// undoRevisions gives each profile the figure and the rank that it had on the outcomes as first recorded.
func (d *details) undoRevisions(ctx context.Context) error {
	if d.Report.Counts.OutcomesCorrected == 0 {
		return nil
	}
	first, err := d.AsFirstRecorded(ctx)
	for name, p := range d.profiles {
		p.First = first[name]
	}
	return err
}

// A curve is one group's calibration, which the reader can lay over others.
type curve struct {
	Name   string
	Points string // as SVG has them, in a square of 100
}

// calibrate gives each profile its calibration, and draws the first few.
func (d *details) calibrate(ctx context.Context, spec PageSpec) error {
	request := analysis.CalibrationSpec{Grouping: d.Request.View().Grouping, Seed: spec.Seed, Bins: spec.Bins}
	if named, isCalibration := d.of.Request.Analysis.(analysis.CalibrationSpec); isCalibration {
		request.Seed, request.Bins = named.Seed, named.Bins
	}
	if request.Pick == analysis.TimeAverage || request.Pick == analysis.Window {
		request.Pick = analysis.All
	}
	all, err := ask(ctx, d.Result, request)
	if err != nil {
		return err
	}
	for _, c := range all.Calibrations {
		if p := d.profiles[c.Name()]; p != nil {
			p.Calibration = withoutEmptyBins(c)
		}
	}
	for _, pn := range d.Panels {
		const mostCurves = 120
		var calibrations []analysis.Calibration
		var diagrams []Plot
		for _, p := range pn.Profiles {
			calibrations = append(calibrations, p.Calibration)
			if len(diagrams) < maxDiagrams || d.IsHub {
				p.Diagram = calibrationPlot(len(diagrams)+1, p.Calibration)
				diagrams = append(diagrams, p.Diagram...)
			}
			var points []string
			for _, at := range curveOf(p.Calibration).points {
				points = append(points, coordinates(1, 100*vg.Length(at.X), 100-100*vg.Length(at.Y)))
			}
			if points != nil && len(pn.Curves) < mostCurves {
				pn.Curves = append(pn.Curves, curve{p.label(), strings.Join(points, " ")})
			}
		}
		if pn == d.Panels[0] {
			d.diagrams = slices.Concat(diagrams[:min(len(diagrams), maxDiagrams)], curvesPlot(calibrations))
		}
	}
	return nil
}

// outputText says what a scored row forecast.
func outputText(row eval.Row) string {
	switch output := row.Forecast.Output.(type) {
	case record.Probability:
		return fmt.Sprintf("%.3g%% yes", 100*output)
	case record.Distribution:
		winners, _ := row.Outcome.Answer.(record.Labels)
		return fmt.Sprintf("%.3g%% %s", 100*output[winners[0]], winners[0])
	}
	return fmt.Sprintf("%.5v", row.Forecast.Output)
}
