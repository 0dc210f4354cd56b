//go:build !js

package render

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/internal/words"
)

// A Plot is a figure for a page or a paper.
type Plot struct {
	Name  string // safe as a file's name, and unique among a report's plots
	Title string
	// Caption says what the picture has no room for, such as the names that it shortens. It may be empty.
	Caption string

	plot          *plot.Plot
	width, height vg.Length
}

// Okabe and Ito's colours, which people with any common colour vision tell apart.
var palette = []color.Color{
	color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff},
	color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, color.RGBA{0x56, 0xb4, 0xe9, 0xff},
}

var plotFont = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	for _, style := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle,
		&p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font = plotFont
	}
	p.Title.TextStyle.Font.Size = 11
	p.Legend.Top, p.Legend.Padding = true, 3
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(roundTicks), plot.TickerFunc(roundTicks)
	return p
}

// roundTicks marks an axis in steps of 1, 2 or 5 times a power of ten. The library's own
// marks come from a search whose ties the processor's rounding may decide.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	const most, rounding = 6, 1e-9
	least := (high - low) / most * (1 - rounding)
	exponent := int(math.Floor(math.Log10(least)))
	steps := []float64{1, 2, 5, 10}
	step := math.Pow10(exponent) * steps[slices.IndexFunc(steps, func(s float64) bool { return s*math.Pow10(exponent) >= least })]
	for i := math.Ceil(low/step - rounding); i <= high/step+rounding; i++ {
		at := float64(int64(i)) * step
		ticks = append(ticks, plot.Tick{Value: at, Label: fmt.Sprintf("%.10g", at)})
	}
	return ticks
}

// guideStyle is that of a line to compare with, such as the one on which a calibrated forecaster lies.
var guideStyle = draw.LineStyle{Color: color.Gray{0xa0}, Width: 1, Dashes: plotutil.Dashes(2)}

func guide(f func(float64) float64) *plotter.Function {
	return &plotter.Function{F: f, Samples: 2, LineStyle: guideStyle}
}

func diagonal() *plotter.Function { return guide(func(x float64) float64 { return x }) }

// calibrationPlot returns a reliability diagram or a PIT histogram, or none if there is nothing to draw.
func calibrationPlot(number int, c analysis.Calibration) []Plot {
	if c.PIT != nil {
		return []Plot{pitPlot(number, c)}
	}
	if c = withoutEmptyBins(c); len(c.Bins) == 0 {
		return nil
	}
	intervals := bars{plotter.Line{LineStyle: draw.LineStyle{Color: palette[5], Width: 1.5}}}
	for _, bin := range c.Bins {
		if x := bin.Probability.Value; bin.Interval[0].Defined {
			intervals.XYs = append(intervals.XYs, plotter.XY{X: x, Y: bin.Interval[0].Value}, plotter.XY{X: x, Y: bin.Interval[1].Value})
		}
	}
	p := newPlot(shorten(c.Name(), 28), "forecast probability", "observed frequency")
	p.Add(diagonal(), &intervals)
	addLine(p, curveOf(c).points, palette[0])
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	return []Plot{{Name: fmt.Sprintf("reliability-%02d-%s", number, words.Slug(c.Name())), Title: "Reliability of " + c.Name(), plot: p, width: 200, height: 200}}
}

func withoutEmptyBins(c analysis.Calibration) analysis.Calibration {
	c.Bins = slices.DeleteFunc(slices.Clone(c.Bins), func(b analysis.Bin) bool { return b.N == 0 })
	return c
}

// curvesPlot lays the first few curves over one another, or returns none if there is nothing to draw.
func curvesPlot(calibrations []analysis.Calibration) []Plot {
	var lines []series
	out, p := Plot{Name: "coverage-by-level", Title: "Coverage by level", width: 360, height: 320}, newPlot("", "level", "observed coverage")
	for _, c := range calibrations {
		if line := curveOf(c); line.points != nil && len(lines) < maxLines {
			lines = append(lines, line)
		}
		if len(c.Bins) > 0 {
			out.Name, out.Title, p.X.Label.Text, p.Y.Label.Text = "reliability", "Reliability", "forecast probability", "observed frequency"
		}
	}
	if lines == nil {
		return nil
	}
	p.Add(diagonal())
	drawn := addLines(p, lines)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	p.Legend.Top = false
	out.Caption, out.plot = drawn.caption(), p
	return []Plot{out}
}

// curveOf returns what happened against what was forecast: by bin, by quantile or by interval.
func curveOf(c analysis.Calibration) series {
	line := series{name: c.Name()}
	for _, bin := range c.Bins {
		line.addAt(bin.Probability.Value, bin.Frequency)
	}
	for _, l := range levelsOf(c.QuantileCoverage) {
		line.addAt(l.At, l.Coverage)
	}
	if c.QuantileCoverage == nil {
		for _, l := range levelsOf(c.IntervalCoverage) {
			line.addAt(l.At/100, l.Coverage)
		}
	}
	return line
}

// A series is a named line.
type series struct {
	name   string
	points plotter.XYs
}

func (s *series) add(at time.Time, y eval.Figure) { s.addAt(float64(at.Unix()), y) }

func (s *series) addAt(x float64, y eval.Figure) {
	if isFinite(y) {
		s.points = append(s.points, plotter.XY{X: x, Y: y.Value})
	}
}

// A legend shortens long names and numbers those, so that two which are shortened alike stay distinct.
type legend struct {
	lines     int
	shortened []string
}

const legendRoom = 32

// add returns the label for a name.
func (l *legend) add(name string) string {
	l.lines++
	label, whole := shorten(name, legendRoom), shorten(name, 160)
	if label == whole {
		return label
	}
	number := len(l.shortened) + 1
	l.shortened = append(l.shortened, fmt.Sprintf("[%d] %s", number, whole))
	return fmt.Sprintf("%s [%d]", label, number)
}

// caption gives the names that were shortened.
func (l *legend) caption() string { return strings.Join(l.shortened, "; ") }

// addLine marks each point of a short line, and only the last of a long one.
func addLine(p *plot.Plot, points plotter.XYs, colour color.Color) *plotter.Line {
	const mostMarked = 25
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 1.5}}
	if len(points) > mostMarked {
		points = points[len(points)-1:]
	}
	p.Add(line, &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 2, Shape: draw.CircleGlyph{}}})
	return line
}

func addLines(p *plot.Plot, all []series) (drawn legend) {
	for _, s := range all {
		if len(s.points) > 0 {
			line := addLine(p, s.points, palette[drawn.lines%len(palette)])
			p.Legend.Add(drawn.add(s.name), line)
		}
	}
	return drawn
}

// linePlot returns one plot, or none if there is nothing to draw.
func linePlot(name, title string, p *plot.Plot, all []series) []Plot {
	drawn := addLines(p, all)
	if drawn.lines == 0 {
		return nil
	}
	span := max(p.Y.Max-p.Y.Min, 0.01)
	p.Y.Min, p.Y.Max = p.Y.Min-span/20, p.Y.Max+span*(0.1+0.11*float64(drawn.lines)) // This is room for the legend.
	return []Plot{{name, title, drawn.caption(), p, 440, 260}}
}

// timePlot is linePlot for lines whose X is in Unix seconds.
func timePlot(name, title, y string, all []series) []Plot {
	p := newPlot("", "", y)
	plots := linePlot(name, title, p, all)
	markDates(p, 4)
	return plots
}

// markDates marks the X axis at the start of n days.
func markDates(p *plot.Plot, n int) {
	const day = 24 * 60 * 60
	if p.X.Max-p.X.Min < 4*day {
		p.X.Min, p.X.Max = p.X.Min-2*day, p.X.Max+2*day
	}
	p.X.Tick.Marker = plot.TickerFunc(func(first, last float64) (ticks []plot.Tick) {
		for i := range n {
			at := time.Unix(int64(math.Round(first+(last-first)*(float64(i)+0.5)/float64(n))), 0).UTC().Truncate(day * time.Second)
			ticks = append(ticks, plot.Tick{Value: float64(at.Unix()), Label: at.Format(time.DateOnly)})
		}
		return ticks
	})
}
