//go:build !js

package render

import (
	"fmt"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scorebook/scorebook/internal/words"
)

// Plots returns, for each target, a plot of the table's first thirty estimates with their
// intervals. It returns none if the table has no such column.
func (t Table) Plots() (plots []Plot) {
	const most = 30
	var targets []string
	byTarget := map[string][]estimateLine{}
	for _, l := range t.drawn {
		if !isFinite(l.Figure) || len(byTarget[l.target]) == most {
			continue
		}
		if byTarget[l.target] == nil {
			targets = append(targets, l.target)
		}
		byTarget[l.target] = append(byTarget[l.target], l)
	}
	for i, target := range targets[:min(len(targets), maxTargets)] {
		p := t.estimatesPlot(byTarget[target])
		if i > 0 {
			p.Name += fmt.Sprintf("-%d-%s", i+1, words.Slug(target))
		}
		plots = append(plots, p)
	}
	return plots
}

func (t Table) estimatesPlot(lines []estimateLine) Plot {
	p := newPlot(shorten(lines[0].target, 50), lines[0].header+", with its 95% interval", "")
	top := float64(len(lines)) - 0.5
	if t.neutral.Defined {
		ends := plotter.XYs{{X: t.neutral.Value, Y: -0.5}, {X: t.neutral.Value, Y: top}}
		p.Add(&plotter.Line{XYs: ends, LineStyle: guideStyle})
	}
	points := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: palette[0], Radius: 2.5, Shape: draw.CircleGlyph{}}}
	names := make([]string, len(lines))
	var drawn legend
	for i, l := range lines {
		y := len(lines) - 1 - i // The first is at the top.
		names[y] = drawn.add(l.name)
		points.XYs = append(points.XYs, plotter.XY{X: l.Value, Y: float64(y)})
		if low, high := l.interval[0], l.interval[1]; isFinite(low) && isFinite(high) {
			ends := plotter.XYs{{X: low.Value, Y: float64(y)}, {X: high.Value, Y: float64(y)}}
			p.Add(&plotter.Line{XYs: ends, LineStyle: draw.LineStyle{Color: palette[0], Width: 1}})
		}
	}
	p.Add(points)
	p.NominalY(names...)
	p.Y.Min, p.Y.Max = -0.5, top
	return Plot{Name: "estimates", Title: t.Title, Caption: drawn.caption(), plot: p, width: 400, height: vg.Length(64 + 16*len(lines))}
}
