//go:build !js

package render

import (
	"cmp"
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A band is a forecast's middle, and its intervals nearest to 50% and to 90%.
type band struct {
	middle       float64
	inner, outer [2]float64
}

// bandOf gives a lone interval as the outer one, and a lone number as the middle. A CDF has no band.
func bandOf(output record.Output) (_ band, hasBand bool) {
	around := func(middle, low, high float64) (band, bool) {
		return band{middle, [2]float64{middle, middle}, [2]float64{low, high}}, true
	}
	switch x := output.(type) {
	case record.CentralInterval:
		return around(x.Lower/2+x.Upper/2, x.Lower, x.Upper)
	case record.Mean:
		return around(float64(x), float64(x), float64(x))
	case record.Median:
		return around(float64(x), float64(x), float64(x))
	}
	q := table.QuantilesOf(output)
	n := len(q.Values)
	if n == 0 {
		return band{}, false
	}
	nearest := func(wanted float64) float64 {
		level := slices.MinFunc(q.Levels, func(a, b float64) int { return cmp.Compare(math.Abs(a-wanted), math.Abs(b-wanted)) })
		return q.Values[slices.Index(q.Levels, level)]
	}
	return band{q.Values[(n-1)/2]/2 + q.Values[n/2]/2, [2]float64{nearest(0.25), nearest(0.75)}, [2]float64{nearest(0.05), nearest(0.95)}}, true
}

// rowsOf returns those of a group's rows whose outcome is a number.
func rowsOf(group analysis.Picked) (rows []eval.Row) {
	for i := range group.Rows() {
		if row := group.Row(i); row.Question.Type == record.Numeric {
			if _, isNumber := row.Outcome.Answer.(record.Number); isNumber {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func sizeOf(rows []eval.Row) float32 {
	sum := 0.0
	for _, row := range rows {
		y, _ := row.Outcome.Answer.(record.Number)
		sum += math.Abs(float64(y))
	}
	return settled(sum)
}

// leadersBands draws a group's largest series for a paper, with a legend.
func leadersBands(report *eval.Report, leader analysis.Picked) []Plot {
	if !report.Judged.HasUnits() {
		return nil
	}
	tags, date := dimensionsOf(report)
	bySeries := map[string][]eval.Row{"": nil}
	for _, row := range rowsOf(leader) {
		name := splitName(row.Question.Tags, tags)
		bySeries[name] = append(bySeries[name], row)
	}
	name := slices.MaxFunc(slices.Sorted(maps.Keys(bySeries)), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizeOf(bySeries[a]), sizeOf(bySeries[b])), len(bySeries[a])-len(bySeries[b]))
	})
	caption := strings.TrimSuffix(shorten(leader.Name(), 160)+": "+name, ": ")
	return bandPlot(report, bySeries[name], date, Plot{Name: "bands", Title: "Forecasts against the observations", Caption: caption, width: 440, height: 260})
}

// bars draws an upright stroke between each two points, all as one path.
type bars struct{ plotter.Line }

func (b *bars) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var path vg.Path
	for ends := range slices.Chunk(b.XYs, 2) {
		path.Move(vg.Point{X: x(ends[0].X), Y: y(ends[0].Y)})
		path.Line(vg.Point{X: x(ends[1].X), Y: y(ends[1].Y)})
	}
	c.SetLineStyle(b.LineStyle)
	c.Stroke(path)
}

// bandPlot fills in a plot with a series of forecasts, against the observations as first and as
// last reported. Only a plot with a name gets a legend. It returns none if no forecast has a band.
func bandPlot(report *eval.Report, rows []eval.Row, dateTag string, out Plot) []Plot {
	const most = 120
	when := func(row eval.Row) float64 {
		if end := row.Question.PeriodEnd; !end.IsZero() {
			return float64(end.Earliest().Unix())
		}
		return float64(dateIn(row.Question.Tags[dateTag]).Unix())
	}
	slices.SortStableFunc(rows, func(a, b eval.Row) int {
		return cmp.Or(cmp.Compare(when(a), when(b)), cmp.Compare(a.Question.Key, b.Question.Key))
	})
	rows = rows[max(len(rows)-most, 0):]
	isDated := len(rows) > 0 && when(rows[0]) != float64(dateIn("").Unix())
	var outer, inner bars
	var middle, first, last plotter.XYs
	for i, row := range rows {
		b, hasBand := bandOf(row.Forecast.Output)
		if !hasBand {
			continue
		}
		x := float64(i + 1)
		if isDated {
			x = when(row)
		}
		outer.XYs = append(outer.XYs, plotter.XY{X: x, Y: b.outer[0]}, plotter.XY{X: x, Y: b.outer[1]})
		inner.XYs = append(inner.XYs, plotter.XY{X: x, Y: b.inner[0]}, plotter.XY{X: x, Y: b.inner[1]})
		middle = append(middle, plotter.XY{X: x, Y: b.middle})
		y, _ := row.Outcome.Answer.(record.Number)
		last = append(last, plotter.XY{X: x, Y: float64(y)})
		if y, isNumber := report.FirstOutcome(row).Answer.(record.Number); isNumber {
			first = append(first, plotter.XY{X: x, Y: float64(y)})
		}
	}
	if last == nil {
		return nil
	}
	width := min(12, out.width/vg.Length(2*len(rows)))
	outer.LineStyle = draw.LineStyle{Color: color.RGBA{0xc4, 0xe2, 0xf5, 0xff}, Width: width}
	inner.LineStyle = draw.LineStyle{Color: palette[5], Width: width}
	p := newPlot("", "", "")
	add := func(label string, layer interface {
		plot.Plotter
		plot.Thumbnailer
	}) {
		p.Add(layer)
		if out.Name != "" {
			p.Legend.Add(label, layer)
		}
	}
	add("90% interval", &outer)
	add("50% interval", &inner)
	for i, points := range []plotter.XYs{middle, first, last} {
		label := []string{"median", "as first reported", "as last reported"}[i]
		colour, thickness := []color.Color{palette[0], palette[1], color.Black}[i], []vg.Length{1, 2.2, 1}[i]
		if i == 1 && slices.Equal(first, last) { // Nothing was revised.
			continue
		}
		if len(last) == 1 { // One point makes no line.
			add(label, &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 1 + thickness, Shape: draw.CircleGlyph{}}})
		} else {
			add(label, &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: thickness}})
		}
	}
	margin := max(p.X.Max-p.X.Min, 1) / 15
	p.X.Min, p.X.Max = p.X.Min-margin, p.X.Max+margin
	if out.Name != "" {
		p.X.Max += 5 * margin // This is room for the legend.
	}
	if isDated {
		markDates(p, int(out.width)/100)
	} else {
		p.X.Label.Text = "questions, in order of key"
	}
	out.plot = p
	return []Plot{out}
}
