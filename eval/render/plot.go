package render

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"math"
	"strings"
	"time"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

// An ImageFormat is a file format for plots, named by its usual extension.
type ImageFormat string

// The formats for plots.
const (
	SVG ImageFormat = "svg"
	PNG ImageFormat = "png"
	PDF ImageFormat = "pdf"
)

// A Plot is one of the page's figures.
type Plot struct {
	Name  string // safe as a file's name, and unique among a report's plots
	Title string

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
	plots := append([]Plot(nil), c.OverTime...)
	for _, d := range c.Diagrams {
		plots = append(plots, d.Plot)
	}
	return plots
}

// Write draws the plot.
func (p Plot) Write(w io.Writer, format ImageFormat) error {
	var canvas vg.CanvasWriterTo
	switch format {
	case SVG:
		canvas = vgsvg.New(p.width, p.height)
	case PDF:
		canvas = vgpdf.New(p.width, p.height)
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(p.width, p.height), vgimg.UseDPI(300))}
	default:
		return fmt.Errorf("%q is not a format for plots: use svg, png or pdf", format)
	}
	p.plot.Draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// Okabe and Ito's colours, which people with any common colour vision tell apart.
var palette = []color.Color{
	color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff},
	color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, color.RGBA{0x56, 0xb4, 0xe9, 0xff},
}

// shorten makes a name fit, and drops what XML cannot hold.
func shorten(name string, length int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, name))
	if len(runes) > length {
		runes = append(runes[:length-1], '…')
	}
	return string(runes)
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	for _, style := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle,
		&p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	p.Title.TextStyle.Font.Size = 11
	return p
}

func reliabilityPlot(number int, c analysis.Calibration) (Plot, error) {
	var bins struct {
		plotter.XYs
		plotter.YErrors
	}
	for _, bin := range c.Bins {
		if f := bin.Frequency.Value; bin.N > 0 {
			bins.XYs = append(bins.XYs, plotter.XY{X: bin.Probability.Value, Y: f})
			var bar struct{ Low, High float64 }
			if bin.Interval[0].Defined {
				bar.Low, bar.High = f-bin.Interval[0].Value, bin.Interval[1].Value-f
			}
			bins.YErrors = append(bins.YErrors, bar)
		}
	}
	line, points, err := plotter.NewLinePoints(bins)
	if err != nil {
		return Plot{}, err
	}
	bars, err := plotter.NewYErrorBars(bins)
	if err != nil {
		return Plot{}, err
	}
	line.Color, bars.Color, points.Color, points.Shape = palette[0], palette[5], palette[0], draw.CircleGlyph{}
	diagonal := plotter.NewFunction(func(x float64) float64 { return x })
	diagonal.Samples, diagonal.Color, diagonal.Dashes = 2, color.Gray{0xa0}, plotutil.Dashes(2)
	p := newPlot(shorten(c.Name(), 28), "forecast probability", "observed frequency")
	p.Add(diagonal, bars, line, points)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	return Plot{fmt.Sprintf("reliability-%02d-%s", number, slug(c.Name())), "Reliability of " + c.Name(), p, 200, 200}, nil
}

func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return fmt.Sprintf("%.40s", strings.Join(words, "-"))
}

// A series is a named line whose X is in Unix seconds.
type series struct {
	name   string
	points plotter.XYs
}

func (s *series) add(at time.Time, y eval.Figure) {
	if y.Defined && !math.IsInf(y.Value, 0) {
		s.points = append(s.points, plotter.XY{X: float64(at.Unix()), Y: y.Value})
	}
}

// timePlot returns one plot, or none if there is nothing to draw.
func timePlot(name, title, y string, all []series) ([]Plot, error) {
	p, drawn := newPlot("", "", y), 0
	for _, s := range all {
		if len(s.points) == 0 {
			continue
		}
		line, points, err := plotter.NewLinePoints(s.points)
		if err != nil {
			return nil, err
		}
		line.Color, line.Width = palette[drawn%len(palette)], 1.5
		points.Color, points.Shape, points.XYs = line.Color, draw.CircleGlyph{}, points.XYs[len(points.XYs)-1:]
		p.Add(line, points)
		p.Legend.Add(shorten(s.name, 24), line)
		drawn++
	}
	if drawn == 0 {
		return nil, nil
	}
	const day = 24 * 60 * 60
	if p.X.Max-p.X.Min < 4*day {
		p.X.Min, p.X.Max = p.X.Min-2*day, p.X.Max+2*day
	}
	p.X.Tick.Marker, p.Legend.Top = plot.TickerFunc(dateTicks), true
	p.Legend.Padding = 3
	span := max(p.Y.Max-p.Y.Min, 0.01)
	p.Y.Min, p.Y.Max = p.Y.Min-span/20, p.Y.Max+span*(0.1+0.08*float64(drawn)) // room for the legend
	return []Plot{{name, title, p, 440, 260}}, nil
}

func dateTicks(first, last float64) (ticks []plot.Tick) {
	for i := range 4 {
		at := first + (last-first)*(float64(i)+0.5)/4
		ticks = append(ticks, plot.Tick{Value: at, Label: time.Unix(int64(at), 0).UTC().Format(time.DateOnly)})
	}
	return ticks
}
