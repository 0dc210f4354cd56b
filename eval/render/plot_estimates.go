package render

import (
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
)

// An estimateLine is a table's main figure on one row.
type estimateLine struct {
	name, of string
	figure   eval.Figure
	interval analysis.Interval
}

// Plots returns a plot of the table's first thirty estimates with their intervals, or none if it has no such column.
func (t Table) Plots() []Plot {
	lines := slices.DeleteFunc(slices.Clone(t.drawn), func(l estimateLine) bool { return !isFinite(l.figure) })
	lines = lines[:min(len(lines), 30)]
	if len(lines) == 0 {
		return nil
	}
	p := newPlot("", lines[0].of+", with its 95% interval", "")
	points := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: palette[0], Radius: 2.5, Shape: draw.CircleGlyph{}}}
	names := make([]string, len(lines))
	var drawn legend
	for i, l := range lines {
		y := len(lines) - 1 - i // The first is at the top.
		names[y] = drawn.add(l.name)
		points.XYs = append(points.XYs, plotter.XY{X: l.figure.Value, Y: float64(y)})
		if low, high := l.interval[0], l.interval[1]; isFinite(low) && isFinite(high) {
			ends := plotter.XYs{{X: low.Value, Y: float64(y)}, {X: high.Value, Y: float64(y)}}
			p.Add(&plotter.Line{XYs: ends, LineStyle: draw.LineStyle{Color: palette[0], Width: 1}})
		}
	}
	p.Add(points)
	p.NominalY(names...)
	p.Y.Min, p.Y.Max = -0.5, float64(len(lines))-0.5
	return []Plot{{"estimates", t.Title, drawn.caption(), p, 360, vg.Length(50 + 16*len(lines))}}
}
