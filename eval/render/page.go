package render

import (
	"bytes"
	"context"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A PageSpec says what a page shows.
type PageSpec struct {
	Title       string
	Leaderboard analysis.LeaderboardSpec // its grouping holds for the whole page
	Seed        uint32
	// Saved says that the evaluation is in the log, so that its ID can be reproduced.
	Saved bool
	// Command, if given, is shown as the command line that makes the page.
	Command string
	// Rankings, if given, is a log whose last saved ranking is shown, with a year of history.
	Rankings store.Snapshot
}

// How much a page shows, so that it stays small whatever the log's size.
const (
	maxPlaces      = 500
	maxDiagrams    = 48
	maxLines       = 6
	maxCompared    = 4
	maxCorrections = 200
)

// content is what the template is given.
type content struct {
	PageSpec
	Report      *eval.Report
	Parameters  string
	Reasons     []reasonLine
	Waivers     []reasonLine
	Basis       analysis.Basis
	Places      []analysis.Place
	Groups      int
	Leagues     bool // whether there are several
	Warnings    []warningLine
	Diagrams    []diagram
	OverTime    []Plot
	Comparisons []analysis.Comparison
	Corrections []eval.Correction // the newest
	Corrected   int
	Ranking     *rankingContent // nil if there is none
}

type reasonLine struct {
	Reason  rules.Reason
	N       int
	Example string
}

type warningLine struct {
	Message string
	Names   []string
}

type diagram struct {
	analysis.Calibration
	Plot Plot
}

//go:embed *.html
var templateFiles embed.FS

var pageTemplate = template.Must(template.New("page.html").Funcs(template.FuncMap{
	"figure":  figureText,
	"percent": func(f eval.Figure) string { return formatFigure(f, "%.0f%%", 100) },
	"interval": func(i analysis.Interval) string {
		if !i[0].Defined {
			return "n/a"
		}
		return figureText(i[0]) + " to " + figureText(i[1])
	},
	"ranks": func(i analysis.Interval) string {
		if !i[0].Defined {
			return "n/a"
		}
		return fmt.Sprintf("%v to %v", i[0], i[1])
	},
	"percentile": func(f eval.Figure) string { return formatFigure(f, "%.1f", 1) },
	"short":      func(text string) string { return shorten(text, 80) },
	"clip":       func(text string) string { return shorten(text, 300) },
	"image": func(p Plot) (template.URL, error) { // as an image, an SVG can run nothing
		var svg bytes.Buffer
		err := p.Write(&svg, SVG)
		return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
	},
}).ParseFS(templateFiles, "*.html"))

func figureText(f eval.Figure) string { return formatFigure(f, "%.4f", 1) }

func formatFigure(f eval.Figure, format string, scale float64) string {
	if !f.Defined || math.IsInf(f.Value, 0) {
		return f.String()
	}
	return fmt.Sprintf(format, f.Value*scale)
}

// Page writes a report as one HTML page that loads nothing and runs no script.
func Page(ctx context.Context, w io.Writer, report *eval.Report, spec PageSpec) error {
	document, err := Compose(ctx, report, spec)
	if err != nil {
		return err
	}
	return document.Write(w)
}

// A Document is a page that is ready to be written.
type Document struct{ content *content }

// Write writes what [Page] does.
func (d Document) Write(w io.Writer) error { return pageTemplate.Execute(w, d.content) }

// Plots returns what the function [Plots] does.
func (d Document) Plots() []Plot { return d.content.plots() }

// Basis returns the basis of the page's leaderboard, with the findings of its comparisons.
func (d Document) Basis() analysis.Basis { return d.content.Basis }

// Compose runs each of a page's analyses once, for a caller who wants more than the page.
func Compose(ctx context.Context, report *eval.Report, spec PageSpec) (Document, error) {
	c, err := analyse(ctx, report, spec)
	if err != nil {
		return Document{}, err
	}
	if err := c.compare(ctx); err != nil {
		return Document{}, err
	}
	parameters, err := record.NewBody(report.Spec)
	if err != nil {
		return Document{}, err
	}
	text, err := parameters.MarshalJSON()
	if err != nil {
		return Document{}, err
	}
	c.Parameters = string(text)
	corrections := report.Corrections()
	c.Corrected = len(corrections)
	c.Corrections = corrections[max(len(corrections)-maxCorrections, 0):]
	c.explainReasons()
	c.gatherWarnings()
	return Document{c}, nil
}

func analyse(ctx context.Context, report *eval.Report, spec PageSpec) (*content, error) {
	board, err := analysis.Run(ctx, report, spec.Leaderboard)
	if err != nil {
		return nil, err
	}
	places := board.Figures
	c := &content{PageSpec: spec, Report: report, Basis: board.Basis, Places: places[:min(len(places), maxPlaces)], Groups: len(places)}
	c.Leagues = slices.ContainsFunc(places, func(p analysis.Place) bool { return p.League > 1 })
	if err := c.drawDiagrams(ctx); err != nil {
		return nil, err
	}
	if c.Ranking, err = loadRanking(ctx, spec.Rankings); err != nil {
		return nil, err
	}
	return c, c.drawTimelines(ctx)
}

// leaders returns up to n of items, in the order of the leaderboard.
func leaders[T any](c *content, items []T, n int, group func(T) analysis.Group) (chosen []T) {
	for _, place := range c.Places {
		i := slices.IndexFunc(items, func(item T) bool { return group(item).Name() == place.Name() })
		if i >= 0 && group(items[i]).N > 0 {
			chosen = append(chosen, items[i])
		}
		if len(chosen) == n {
			break
		}
	}
	return chosen
}

func (c *content) drawDiagrams(ctx context.Context) error {
	grouping := c.Leaderboard.Grouping
	if grouping.Pick == analysis.TimeAverage {
		grouping.Pick = analysis.All
	}
	all, err := analysis.Calibrate(ctx, c.Report, analysis.CalibrationSpec{Grouping: grouping, Seed: c.Seed})
	if err != nil {
		return err
	}
	for i, calibration := range leaders(c, all, maxDiagrams, func(c analysis.Calibration) analysis.Group { return c.Group }) {
		plot, err := reliabilityPlot(i+1, calibration)
		if err != nil {
			return err
		}
		c.Diagrams = append(c.Diagrams, diagram{calibration, plot})
	}
	return nil
}

func (c *content) drawTimelines(ctx context.Context) error {
	all, err := analysis.Timelines(ctx, c.Report, c.Leaderboard.Grouping)
	if err != nil {
		return err
	}
	var lines []series
	for _, timeline := range leaders(c, all, maxLines, func(t analysis.Timeline) analysis.Group { return t.Group }) {
		line := series{name: timeline.Name()}
		for _, step := range timeline.Steps {
			line.add(step.At, step.Mean)
		}
		lines = append(lines, line)
	}
	c.OverTime, err = timePlot("score-over-time", "Mean loss over time", "mean loss so far", lines)
	return err
}

// compare sets the first few against each other. Those with nothing scored come
// last on the leaderboard, and are taken too: their failures are a finding.
func (c *content) compare(ctx context.Context) (err error) {
	grouping := c.Leaderboard.Grouping
	spec := analysis.ComparisonSpec{Families: grouping.Unit == analysis.Family, Pick: grouping.Pick, Seed: c.Seed}
	for _, place := range c.Places {
		if place.League <= 1 && len(spec.Names) < maxCompared {
			spec.Names = append(spec.Names, place.Forecaster)
		}
	}
	if len(grouping.Tags()) == 0 && len(spec.Names) > 1 {
		c.Comparisons, err = analysis.Compare(ctx, c.Report, spec)
	}
	for _, comparison := range c.Comparisons {
		for _, finding := range comparison.Findings {
			if !slices.ContainsFunc(c.Basis.Findings, func(f analysis.Finding) bool { return f.Code == finding.Code }) {
				c.Basis.Findings = append(slices.Clip(c.Basis.Findings), finding)
			}
		}
	}
	return err
}

func (c *content) explainReasons() {
	var wanted, waived rules.Reasons
	for reason := range c.Report.Reasons {
		wanted |= rules.Set(reason)
	}
	for reason := range c.Report.Waived {
		waived |= rules.Set(reason)
	}
	for row := range c.Report.Rows() {
		if wanted|waived == 0 {
			break
		}
		example := func(r rules.Reason) string { return row.Question.Key + ": " + row.Explain(r) }
		for _, r := range (row.Reasons & wanted).List() {
			c.Reasons = append(c.Reasons, reasonLine{r, c.Report.Reasons[r], example(r)})
		}
		for _, r := range (row.Waived & waived).List() {
			c.Waivers = append(c.Waivers, reasonLine{r, c.Report.Waived[r], example(r)})
		}
		wanted &^= row.Reasons
		waived &^= row.Waived
	}
	slices.SortStableFunc(c.Reasons, func(a, b reasonLine) int { return b.N - a.N })
}

func (c *content) gatherWarnings() {
	for _, place := range c.Places {
		for _, warning := range place.Warnings {
			i := slices.IndexFunc(c.Warnings, func(l warningLine) bool { return l.Message == warning.Message })
			if i < 0 {
				i = len(c.Warnings)
				c.Warnings = append(c.Warnings, warningLine{Message: warning.Message})
			}
			c.Warnings[i].Names = append(c.Warnings[i].Names, place.Name())
		}
	}
}
