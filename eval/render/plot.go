package render

import (
	"context"
	"fmt"
	"image/color"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

// A Plot is one of the page's figures.
type Plot struct {
	Name  string // safe as a file's name, and unique among a report's plots
	Title string
	// Caption gives in full the names that the picture numbers, and may shorten.
	Caption string

	plot          *plot.Plot
	width, height vg.Length
}

// Plots returns the figures that [Page] shows.
func Plots(ctx context.Context, report *eval.Report, spec PageSpec) ([]Plot, error) {
	c, err := analyse(ctx, report, spec)
	if err != nil {
		return nil, err
	}
	return c.plots(), nil
}

func (c *content) plots() []Plot {
	plots := slices.Clone(c.Figures)
	for _, p := range c.Profiles {
		plots = append(plots, p.Diagram...)
	}
	return append(plots, c.overlaid...)
}

// Okabe and Ito's colours, which people with any common colour vision tell apart.
var palette = []color.Color{
	color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff},
	color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, color.RGBA{0x56, 0xb4, 0xe9, 0xff},
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	for _, style := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle,
		&p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	p.Title.TextStyle.Font.Size = 11
	p.Legend.Top, p.Legend.Padding = true, 3
	return p
}

// guide returns the dashed line on which a calibrated forecaster lies.
func guide(f func(float64) float64) *plotter.Function {
	line := plotter.NewFunction(f)
	line.Samples, line.Color, line.Dashes = 2, color.Gray{0xa0}, plotutil.Dashes(2)
	return line
}

func diagonal() *plotter.Function { return guide(func(x float64) float64 { return x }) }

// calibrationPlot returns a reliability diagram or a PIT histogram, or none if there is nothing to draw.
func calibrationPlot(number int, c analysis.Calibration) ([]Plot, error) {
	if c.PIT != nil {
		return []Plot{pitPlot(number, c)}, nil
	}
	if len(c.Bins) == 0 {
		return nil, nil
	}
	var bins struct {
		plotter.XYs
		plotter.YErrors
	}
	bins.XYs = curveOf(c).points
	for _, bin := range c.Bins {
		var bar struct{ Low, High float64 }
		if f := bin.Frequency.Value; bin.Interval[0].Defined {
			bar.Low, bar.High = f-bin.Interval[0].Value, bin.Interval[1].Value-f
		}
		bins.YErrors = append(bins.YErrors, bar)
	}
	line, points, err := plotter.NewLinePoints(bins)
	if err != nil {
		return nil, err
	}
	bars, err := plotter.NewYErrorBars(bins)
	if err != nil {
		return nil, err
	}
	line.Color, bars.Color, points.Color, points.Shape = palette[0], palette[5], palette[0], draw.CircleGlyph{}
	p := newPlot(shorten(c.Name(), 28), "forecast probability", "observed frequency")
	p.Add(diagonal(), bars, line, points)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	return []Plot{{Name: fmt.Sprintf("reliability-%02d-%s", number, slug(c.Name())), Title: "Reliability of " + c.Name(), plot: p, width: 200, height: 200}}, nil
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

func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return fmt.Sprintf("%.40s", strings.Join(words, "-"))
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

// A legend numbers names, so that those which are shortened alike stay distinct.
type legend []string

func (l *legend) add(name string) string {
	*l = append(*l, fmt.Sprintf("%d. %s", len(*l)+1, shorten(name, 160)))
	return fmt.Sprintf("%d. %s", len(*l), shorten(name, 24))
}

func (l *legend) caption() string { return strings.Join(*l, "; ") }

func addLines(p *plot.Plot, all []series) (drawn legend, err error) {
	const mostMarked = 25
	for _, s := range all {
		if len(s.points) == 0 {
			continue
		}
		line, points, err := plotter.NewLinePoints(s.points)
		if err != nil {
			return nil, err
		}
		line.Color, line.Width = palette[len(drawn)%len(palette)], 1.5
		points.Color, points.Shape, points.Radius = line.Color, draw.CircleGlyph{}, 2
		if n := len(points.XYs); n > mostMarked {
			points.XYs = points.XYs[n-1:]
		}
		p.Add(line, points)
		p.Legend.Add(drawn.add(s.name), line)
	}
	return drawn, nil
}

// linePlot returns one plot, or none if there is nothing to draw.
func linePlot(name, title string, p *plot.Plot, all []series) ([]Plot, error) {
	drawn, err := addLines(p, all)
	if len(drawn) == 0 {
		return nil, err
	}
	span := max(p.Y.Max-p.Y.Min, 0.01)
	p.Y.Min, p.Y.Max = p.Y.Min-span/20, p.Y.Max+span*(0.1+0.11*float64(len(drawn))) // This is room for the legend.
	return []Plot{{name, title, drawn.caption(), p, 440, 260}}, nil
}

// squarePlot is linePlot for shares against shares, with the diagonal.
func squarePlot(name, title string, p *plot.Plot, all []series) ([]Plot, error) {
	p.Add(diagonal())
	drawn, err := addLines(p, all)
	if len(drawn) == 0 {
		return nil, err
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	p.Legend.Top = false
	return []Plot{{name, title, drawn.caption(), p, 360, 320}}, nil
}

// timePlot is linePlot for lines whose X is in Unix seconds.
func timePlot(name, title, y string, all []series) ([]Plot, error) {
	p := newPlot("", "", y)
	plots, err := linePlot(name, title, p, all)
	markDates(p)
	return plots, err
}

func markDates(p *plot.Plot) {
	const day = 24 * 60 * 60
	if p.X.Max-p.X.Min < 4*day {
		p.X.Min, p.X.Max = p.X.Min-2*day, p.X.Max+2*day
	}
	p.X.Tick.Marker = plot.TickerFunc(func(first, last float64) (ticks []plot.Tick) {
		for i := range 4 {
			at := first + (last-first)*(float64(i)+0.5)/4
			ticks = append(ticks, plot.Tick{Value: at, Label: time.Unix(int64(at), 0).UTC().Format(time.DateOnly)})
		}
		return ticks
	})
}
