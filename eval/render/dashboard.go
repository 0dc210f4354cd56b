//go:build !js

package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A skillStrip is a group's skill against the baseline on each value of one tag.
type skillStrip struct {
	Tag     string
	Cells   []skillCell
	Omitted int
}

type skillCell struct {
	Value string
	Skill eval.Figure
}

// Shade goes from 0, for far worse than the baseline, through 3, for much the same, to 6.
func (c skillCell) Shade() int {
	shade, _ := slices.BinarySearch([]float32{-0.5, -0.2, -0.05, 0.05, 0.2, 0.5}, settled(c.Skill.Value))
	return shade
}

// dimensionsOf returns the tags that tell a report's scored questions apart. Those that are no dates, such as the
// location and the horizon, make a series. Of the dates it returns one, or none: that which the forecast is for, if it can tell.
func dimensionsOf(report *eval.Report) (series []string, date string) {
	const most = 4
	values := map[string]map[string]bool{}
	for _, question := range report.Judged.ScoredQuestions() {
		for tag, value := range report.Judged.Ledger.Tags(question) {
			if values[tag] == nil {
				values[tag] = map[string]bool{}
			}
			values[tag][value] = true
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(values)) {
		isTarget := tag == rowset.TargetTag && report.Judged.MixesTargets // Every analysis splits by it.
		switch {
		case len(values[tag]) < 2 || isTarget || strings.Contains(tag, ","):
		case slices.ContainsFunc(slices.Collect(maps.Keys(values[tag])), func(value string) bool { return dateIn(value).IsZero() }):
			series = append(series, tag)
		case !strings.HasPrefix(date, "target"):
			date = tag
		}
	}
	return series[:min(len(series), most)], date
}

// dateIn returns the date that a text begins with, or zero.
func dateIn(text string) time.Time {
	date, _ := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	return date
}

// diagnose shows each of a hub's models where it does well and badly against the baseline.
func (d *details) diagnose(ctx context.Context) error {
	if !d.IsHub {
		return nil
	}
	view := d.Request.View()
	d.Baseline = cmp.Or(view.Baseline, analysis.Baseline(table.BaselineOf(d.Report.Judged, view.Unit)))
	series, date := dimensionsOf(d.Report)
	for _, tag := range append(slices.Clip(series), date) {
		if tag == "" || d.Baseline == analysis.Uniform {
			continue
		}
		split, err := d.splitBy(ctx, tag)
		if err != nil {
			return err
		}
		for p, summaries := range split {
			p.addStrip(tag, tag == date, summaries)
		}
	}
	if !d.Report.Judged.HasUnits() {
		return nil
	}
	return d.drawSeries(ctx, series, date)
}

func (d *details) groupingBy(tags ...string) analysis.Grouping {
	grouping := d.Request.View().Grouping
	grouping.Tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(grouping.Tags, tags))))
	return grouping
}

// splitBy summarises each profile's rows by some more tags. It leaves out the parts that have no scored row.
func (d *details) splitBy(ctx context.Context, tags ...string) (map[*profile][]analysis.Summary, error) {
	r, err := ask(ctx, d.Result, analysis.SummarySpec{Grouping: d.groupingBy(tags...), Baseline: d.Baseline})
	if err != nil {
		return nil, err
	}
	split := map[*profile][]analysis.Summary{}
	for _, s := range r.Summaries {
		whole := analysis.Group{Forecaster: s.Forecaster}
		if slices.Contains(d.Splits, rowset.TargetTag) {
			whole.Tag = s.Split[rowset.TargetTag]
		}
		if p := d.profiles[whole.Name()]; p != nil && s.N > 0 {
			split[p] = append(split[p], s)
		}
	}
	return split, nil
}

// addStrip keeps the last of too many dates, and the best and the worst of too many other values.
func (p *profile) addStrip(tag string, isDate bool, summaries []analysis.Summary) {
	const most = 120
	var cells []skillCell
	for _, s := range summaries {
		if s.Skill.Defined && s.Split[tag] != "" {
			cells = append(cells, skillCell{s.Split[tag], s.Skill})
		}
	}
	omitted, from := max(len(cells)-most, 0), 0
	if omitted > 0 && !isDate {
		slices.SortStableFunc(cells, func(a, b skillCell) int { return bySkill(a.Skill, b.Skill) })
		from = most / 2
	}
	cells = slices.Delete(cells, from, from+omitted)
	slices.SortFunc(cells, func(a, b skillCell) int {
		x, _ := strconv.Atoi(a.Value) // What is no number goes by its text.
		y, _ := strconv.Atoi(b.Value)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a.Value, b.Value))
	})
	if cells != nil {
		p.Skills = append(p.Skills, skillStrip{tag, cells, omitted})
	}
}

func bySkill(a, b eval.Figure) int { return cmp.Compare(settled(a.Value), settled(b.Value)) }

// drawSeries draws each model's largest series, and its best and its worst against the baseline.
func (d *details) drawSeries(ctx context.Context, tags []string, date string) error {
	split, err := d.splitBy(ctx, tags...)
	if err != nil {
		return err
	}
	groups, err := analysis.PickRows(ctx, d.Report, d.groupingBy(tags...))
	if err != nil {
		return err
	}
	picked := map[string]analysis.Picked{}
	for _, group := range groups {
		picked[group.Name()] = group
	}
	for p, all := range split {
		draw := func(title string, s analysis.Summary) {
			rows := rowsOf(picked[s.Name()])
			caption := fmt.Sprintf("%s (n = %d)", cmp.Or(splitName(s.Split, tags), "all questions"), s.N)
			if s.Skill.Defined {
				caption += ", skill " + decimals(2).figure(s.Skill)
			}
			p.Series = append(p.Series, bandPlot(d.Report, rows, date, Plot{Title: title, Caption: caption, width: 250, height: 160})...)
		}
		sizes := map[string]float32{}
		for _, s := range all {
			sizes[s.Name()] = sizeOf(rowsOf(picked[s.Name()]))
		}
		draw("Largest series", slices.MaxFunc(all, func(a, b analysis.Summary) int { return cmp.Compare(sizes[a.Name()], sizes[b.Name()]) }))

		// A series with a few forecasts would be the best or the worst by chance.
		longest := slices.MaxFunc(all, func(a, b analysis.Summary) int { return a.N - b.N }).N
		all = slices.DeleteFunc(all, func(s analysis.Summary) bool { return 2*s.N < longest || !s.Skill.Defined })
		if len(all) > 1 && p.Forecaster != string(d.Baseline) {
			slices.SortStableFunc(all, func(a, b analysis.Summary) int { return bySkill(a.Skill, b.Skill) })
			draw("Best against the baseline", all[len(all)-1])
			draw("Worst against the baseline", all[0])
		}
	}
	return nil
}
