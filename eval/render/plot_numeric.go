//go:build !js

package render

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/internal/words"
)

func pitPlot(number int, c analysis.Calibration) Plot {
	bars := &plotter.Histogram{FillColor: palette[5]}
	for _, bin := range c.PIT {
		bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: bin.Low, Max: bin.High, Weight: bin.Density.Value})
	}
	p := newPlot(shorten(withoutTarget(c.Name(), c.Split[rowset.TargetTag]), 28), "where the outcome fell (PIT)", "density")
	p.Add(bars, guide(func(float64) float64 { return 1 }))
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, max(p.Y.Max, 2)
	return Plot{Name: fmt.Sprintf("pit-%02d-%s", number, words.Slug(c.Name())), Title: "PIT of " + c.Name(), plot: p, width: 200, height: 200}
}

func componentPlot(score string, leaders []*profile) []Plot {
	leaders = slices.DeleteFunc(leaders, func(p *profile) bool { return !isFinite(p.Dispersion) || !isFinite(p.Mean) })
	if len(leaders) == 0 {
		return nil
	}
	var drawn legend
	n := len(leaders)
	names, parts := make([]string, n), [3]plotter.Values{make([]float64, n), make([]float64, n), make([]float64, n)}
	for i, p := range leaders {
		row := n - 1 - i // The first is at the top.
		names[row] = drawn.add(p.label())
		parts[0][row], parts[1][row], parts[2][row] = p.Dispersion.Value, p.Overprediction.Value, p.Underprediction.Value
	}
	p := newPlot("", score, "")
	var below *plotter.BarChart
	for k, name := range []string{"dispersion", "overprediction", "underprediction"} {
		bars, err := plotter.NewBarChart(parts[k], 10)
		if err != nil { // A part is infinite.
			return nil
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
	return []Plot{{"components", score + " by component", drawn.caption(), p, 440, vg.Length(70 + 16*n)}}
}
