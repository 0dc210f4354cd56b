package render

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A profile is all that a page says of one group.
type profile struct {
	analysis.Place
	Number  int      // its place on the page, from 1
	Digits  Decimals // of its league's losses
	Bar     bar
	IsRoomy bool // whether the page has room for all that can be said of it
	// These give its place under each other order of the leaderboard.
	ByName, ByMean, ByN int

	Calibration analysis.Calibration
	Diagram     []Plot // one, or none
	Best, Worst []extreme
}

// A bar draws an interval and its figure, in percent of the room.
type bar struct {
	Low, Width, At float64
	IsShown        bool
}

// An extreme is one of a group's best or worst forecasts.
type extreme struct {
	Key, Text, Said, Happened string
	Loss                      eval.Figure
}

func (c *content) addProfiles(places []analysis.Place) {
	c.Groups = len(places)
	leagues := map[int][]*profile{}
	for i, place := range places {
		if place.Members == 0 {
			c.NotPicked += place.NotPicked
		}
		c.IsSplit = c.IsSplit || place.Tag != ""
		if i < maxPlaces {
			p := &profile{Place: place, Number: i + 1, IsRoomy: len(places) <= maxRoomy || i < maxLines}
			c.Profiles = append(c.Profiles, p)
			leagues[p.League] = append(leagues[p.League], p)
		}
	}
	for _, league := range leagues {
		scale(league)
	}
	for i, p := range c.Index() {
		p.ByName = i
	}
	mean := func(p *profile) float64 { return cmp.Or(indicator(p.N == 0)*math.MaxFloat64, p.Mean.Value) }
	for i, p := range c.sorted(func(a, b *profile) int { return cmp.Compare(mean(a), mean(b)) }) {
		p.ByMean = i
	}
	for i, p := range c.sorted(func(a, b *profile) int { return b.N - a.N }) {
		p.ByN = i
	}
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (c *content) sorted(compare func(a, b *profile) int) []*profile {
	return slices.SortedStableFunc(slices.Values(c.Profiles), compare)
}

// Picked counts the scored rows that the pick uses.
func (c *content) Picked() int { return c.Report.Counts.Scored - c.NotPicked }

// Index returns the profiles in order of name.
func (c *content) Index() []*profile {
	return c.sorted(func(a, b *profile) int { return cmp.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name())) })
}

// Score returns the figure that ranks the group.
func (p *profile) Score() eval.Figure {
	if p.ByRelative {
		return p.Relative
	}
	return p.Adjusted
}

// ScoreDigits returns the decimals of that figure.
func (p *profile) ScoreDigits() Decimals {
	if p.ByRelative {
		return 2
	}
	return p.Digits
}

// Shown returns its interval. Alone in a league, an adjusted loss is a mean.
func (p *profile) Shown() analysis.Interval {
	if p.ByRelative {
		return p.RelativeInterval
	}
	if !p.AdjustedInterval[0].Defined && math.Abs(p.Adjusted.Value-p.Mean.Value) < 1e-9 {
		return p.Interval
	}
	return p.AdjustedInterval
}

// scale gives a league's profiles their digits, and their bars on one axis.
func scale(league []*profile) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range league {
		for _, f := range []eval.Figure{p.Score(), p.Shown()[0], p.Shown()[1]} {
			if isFinite(f) {
				low, high = min(low, f.Value), max(high, f.Value)
			}
		}
	}
	shared := DecimalsOf(league, func(p *profile) (eval.Figure, analysis.Interval) { return p.Mean, p.Interval })
	percent := func(f eval.Figure) float64 { return math.Round(1000*(f.Value-low)/(high-low)) / 10 }
	for _, p := range league {
		p.Digits = shared
		if !isFinite(p.Score()) || high <= low {
			continue
		}
		p.Bar = bar{Low: percent(p.Score()), At: percent(p.Score()), IsShown: true}
		if ends := p.Shown(); isFinite(ends[0]) && isFinite(ends[1]) {
			p.Bar.Low, p.Bar.Width = percent(ends[0]), math.Round(10*(percent(ends[1])-percent(ends[0])))/10
		}
	}
}

func (c *content) byName() map[string]*profile {
	profiles := map[string]*profile{}
	for _, p := range c.Profiles {
		profiles[p.Name()] = p
	}
	return profiles
}

// findExtremes gives each profile its best and worst forecasts, and draws the leader's bands.
func (c *content) findExtremes(ctx context.Context) error {
	groups, err := analysis.PickRows(ctx, c.Report, c.Leaderboard.Grouping)
	if err != nil {
		return err
	}
	each, room := 3, 300
	if len(c.Profiles) > maxRoomy {
		each, room = 1, 120
	}
	profiles := c.byName()
	for _, group := range groups {
		p := profiles[group.Name()]
		if p == nil {
			continue
		}
		best, worst := c.extremesOf(group, each)
		for _, row := range best {
			p.Best = append(p.Best, describeExtreme(row, room))
		}
		for _, row := range worst {
			p.Worst = append(p.Worst, describeExtreme(row, room))
		}
		if p.Number == 1 {
			if err := c.drawNumbers(group); err != nil {
				return err
			}
		}
	}
	return nil
}

// extremesOf returns up to n of the lowest losses, and up to n others that are the highest.
func (c *content) extremesOf(group analysis.Picked, n int) (best, worst []eval.Row) {
	var kept []eval.Row // the lowest n, and then the highest n
	logged := table.RowsOf(c.Report).Rows
	for i := range group.Rows() {
		if len(kept) == 2*n && i < len(logged) && kept[n-1].Loss <= logged[i].Loss && logged[i].Loss <= kept[n].Loss {
			continue // Putting every row together would take longer than the rest.
		}
		row := group.Row(i)
		place, _ := slices.BinarySearchFunc(kept, row.Loss, func(own eval.Row, loss float64) int { return cmp.Compare(own.Loss, loss) })
		if kept = slices.Insert(kept, place, row); len(kept) > 2*n {
			kept = slices.Delete(kept, n, n+1)
		}
	}
	half := (len(kept) + 1) / 2
	slices.Reverse(kept[half:])
	return kept[:half], kept[half:]
}

func describeExtreme(row eval.Row, room int) extreme {
	return extreme{
		Key: shorten(row.Question.Key, room), Text: shorten(row.Question.Text, room), Loss: eval.FigureOf(row.Loss),
		Said: shorten(outputText(row), room), Happened: shorten(answerText(row.Question, row.Outcome.Answer), room),
	}
}

// calibrate gives each profile its calibration, and draws the first few.
func (c *content) calibrate(ctx context.Context) error {
	grouping := c.Leaderboard.Grouping
	if grouping.Pick == analysis.TimeAverage || grouping.Pick == analysis.Window {
		grouping.Pick = analysis.All
	}
	all, err := analysis.Calibrate(ctx, c.Report, analysis.CalibrationSpec{Grouping: grouping, Seed: c.Seed, Bins: c.Bins})
	if err != nil {
		return err
	}
	profiles := c.byName()
	for _, calibration := range all {
		if p := profiles[calibration.Name()]; p != nil {
			calibration.Bins = slices.DeleteFunc(calibration.Bins, func(b analysis.Bin) bool { return b.N == 0 })
			p.Calibration = calibration
		}
	}
	drawn := 0
	for _, p := range c.Profiles {
		if drawn < maxDiagrams {
			if p.Diagram, err = calibrationPlot(drawn+1, p.Calibration); err != nil {
				return err
			}
			drawn += len(p.Diagram)
		}
	}
	return c.overlay()
}

// A layer is one group's curve, which the reader can lay over others.
type layer struct {
	*profile
	Points  string // as SVG has them, in a square of 100
	Colour  int
	Checked bool
}

// overlay makes a layer of each of the first curves, and one plot of the leaders' for a paper.
func (c *content) overlay() (err error) {
	const mostLayers = 120
	var lines []series
	x, y := "forecast probability", "observed frequency"
	for _, p := range c.Profiles {
		line := curveOf(p.Calibration)
		if len(line.points) == 0 || len(c.Overlay) == mostLayers {
			continue
		}
		var points []string
		for _, at := range line.points {
			points = append(points, fmt.Sprintf("%.1f,%.1f", 100*at.X, 100-100*at.Y))
		}
		c.Overlay = append(c.Overlay, layer{p, strings.Join(points, " "), len(c.Overlay) % len(palette), len(c.Overlay) < 3})
		if len(lines) < maxLines {
			lines = append(lines, line)
		}
	}
	if len(c.Overlay) == 0 || len(c.Overlay[0].Calibration.Bins) > 0 {
		c.overlaid, err = squarePlot("reliability", "Reliability of the leaders", newPlot("", x, y), lines)
		return err
	}
	plots, err := squarePlot("coverage-by-level", "Coverage by level", newPlot("", "level", "observed coverage"), lines)
	c.Figures = append(c.Figures, plots...)
	return err
}
