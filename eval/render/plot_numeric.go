package render

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

func pitPlot(number int, c analysis.Calibration) Plot {
	bars := &plotter.Histogram{FillColor: palette[5], LineStyle: draw.LineStyle{Color: palette[0], Width: 0.3}}
	for _, bin := range c.PIT {
		bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: bin.Low, Max: bin.High, Weight: bin.Density.Value})
	}
	p := newPlot(shorten(c.Name(), 28), "where the outcome fell (PIT)", "density")
	p.Add(bars, guide(func(float64) float64 { return 1 }))
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, max(p.Y.Max, 2)
	return Plot{Name: fmt.Sprintf("pit-%02d-%s", number, slug(c.Name())), Title: "PIT of " + c.Name(), plot: p, width: 200, height: 200}
}

// drawNumbers adds the plots that only forecasts of numbers have.
func (c *content) drawNumbers(leader analysis.Picked) error {
	components, err := componentPlot(c.leaders(20))
	if err != nil {
		return err
	}
	c.Figures = slices.Concat(c.Figures, components, c.bandPlot(leader))
	return nil
}

func componentPlot(leaders []*profile) ([]Plot, error) {
	leaders = slices.DeleteFunc(leaders, func(p *profile) bool { return !isFinite(p.Dispersion) || !isFinite(p.Mean) })
	if len(leaders) == 0 {
		return nil, nil
	}
	var drawn legend
	n := len(leaders)
	names, parts := make([]string, n), [3]plotter.Values{make([]float64, n), make([]float64, n), make([]float64, n)}
	for i, p := range leaders {
		row := n - 1 - i // The first is at the top.
		names[row] = drawn.add(p.Name())
		parts[0][row], parts[1][row], parts[2][row] = p.Dispersion.Value, p.Overprediction.Value, p.Underprediction.Value
	}
	p := newPlot("", "mean loss", "")
	var below *plotter.BarChart
	for k, name := range []string{"dispersion", "overprediction", "underprediction"} {
		bars, err := plotter.NewBarChart(parts[k], 10)
		if err != nil {
			return nil, err
		}
		bars.Horizontal, bars.Color, bars.LineStyle.Width = true, palette[k], 0
		if below != nil {
			bars.StackOn(below)
		}
		below = bars
		p.Add(bars)
		p.Legend.Add(name, bars)
	}
	p.NominalY(names...)
	p.X.Max *= 1.45 // This is room for the legend.
	return []Plot{{"components", "Mean loss by component", drawn.caption(), p, 440, vg.Length(70 + 16*n)}}, nil
}

// A band is a forecast's middle, and its intervals nearest to 50% and to 90%.
type band struct {
	middle       float64
	inner, outer [2]float64
}

func bandOf(q record.Quantiles) band {
	nearest := func(wanted float64) float64 {
		level := slices.MinFunc(q.Levels, func(a, b float64) int { return cmp.Compare(math.Abs(a-wanted), math.Abs(b-wanted)) })
		return q.Values[slices.Index(q.Levels, level)]
	}
	n := len(q.Values)
	return band{middle: (q.Values[(n-1)/2] + q.Values[n/2]) / 2, inner: [2]float64{nearest(0.25), nearest(0.75)}, outer: [2]float64{nearest(0.05), nearest(0.95)}}
}

// seriesName names the questions that differ only in their dates, such as one place at one horizon.
func seriesName(q *record.Question) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(q.Tags)) {
		if new(record.Time).UnmarshalText([]byte(q.Tags[name])) != nil {
			parts = append(parts, name+" "+q.Tags[name])
		}
	}
	return strings.Join(parts, ", ")
}

// longestSeries returns a group's longest series of quantiles or draws. Among equals it takes the largest numbers.
func longestSeries(group analysis.Picked) (name string, rows []eval.Row) {
	bySeries, sizes := map[string][]int{}, map[string]float64{}
	for i := range group.Rows() {
		row := group.Row(i)
		if row.Question.Type != record.Numeric {
			return "", nil
		}
		if y, isNumber := row.Outcome.Answer.(record.Number); isNumber && table.QuantilesOf(row.Forecast.Output).Levels != nil {
			own := seriesName(row.Question)
			bySeries[own] = append(bySeries[own], i)
			sizes[own] += math.Abs(float64(y))
		}
	}
	if len(bySeries) == 0 {
		return "", nil
	}
	name = slices.MaxFunc(slices.Sorted(maps.Keys(bySeries)), func(a, b string) int {
		return cmp.Or(len(bySeries[a])-len(bySeries[b]), cmp.Compare(sizes[a], sizes[b]))
	})
	for _, i := range bySeries[name] {
		rows = append(rows, group.Row(i))
	}
	slices.SortFunc(rows, func(a, b eval.Row) int {
		return cmp.Or(a.Question.PeriodEnd.Compare(b.Question.PeriodEnd), cmp.Compare(a.Question.Key, b.Question.Key))
	})
	const most = 120
	return name, rows[max(len(rows)-most, 0):]
}

// bandPlot sets a series of the group's forecasts against the observations, as first and as last reported.
func (c *content) bandPlot(group analysis.Picked) []Plot {
	name, rows := longestSeries(group)
	if rows == nil {
		return nil
	}
	isDated := !rows[0].Question.PeriodEnd.IsZero()
	p := newPlot("", "questions, in order of key", "")
	var first, last plotter.XYs
	var q ledger.Question
	for i, row := range rows {
		x := float64(i + 1)
		if isDated {
			x = float64(row.Question.PeriodEnd.Earliest().Unix())
		}
		b := bandOf(table.QuantilesOf(row.Forecast.Output))
		for k, ends := range [][2]float64{b.outer, b.inner} {
			stroke := &plotter.Line{XYs: plotter.XYs{{X: x, Y: ends[0]}, {X: x, Y: ends[1]}}}
			stroke.Color = []color.Color{color.RGBA{0xc4, 0xe2, 0xf5, 0xff}, palette[5]}[k]
			stroke.Width = vg.Length(min(12, 240/len(rows)))
			p.Add(stroke)
			if i == 0 {
				p.Legend.Add([]string{"90% interval", "50% interval"}[k], stroke)
			}
		}
		y, _ := row.Outcome.Answer.(record.Number)
		last = append(last, plotter.XY{X: x, Y: float64(y)})
		table.RowsOf(c.Report).Ledger.ReadAsFirstAnswered(int32(row.QuestionIndex), &q)
		if y, isNumber := q.Outcome.Answer.(record.Number); isNumber {
			first = append(first, plotter.XY{X: x, Y: float64(y)})
		}
	}
	asFirst := &plotter.Scatter{XYs: first, GlyphStyle: draw.GlyphStyle{Color: palette[1], Radius: 4, Shape: draw.BoxGlyph{}}}
	asLast := &plotter.Scatter{XYs: last, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 2, Shape: draw.CircleGlyph{}}}
	p.Add(asFirst, asLast)
	p.Legend.Add("as first reported", asFirst)
	p.Legend.Add("as last reported", asLast)
	span := max(p.X.Max-p.X.Min, 1)
	p.X.Min, p.X.Max = p.X.Min-span/15, p.X.Max+span/2 // This is room for the legend.
	if isDated {
		p.X.Label.Text = ""
		markDates(p)
	}
	caption := strings.TrimSuffix(shorten(group.Name(), 160)+": "+shorten(name, 300), ": ")
	return []Plot{{"bands", "The leader's intervals against the observations", caption, p, 440, 260}}
}
