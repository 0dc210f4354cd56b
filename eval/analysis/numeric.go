package analysis

import (
	"slices"
	"strconv"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// Details are the means of a rule's components, and what else a forecast of a
// number shows. One that some forecast lacks is undefined.
type Details struct {
	Dispersion            eval.Figure `json:"dispersion,omitzero"`
	Overprediction        eval.Figure `json:"overprediction,omitzero"`
	Underprediction       eval.Figure `json:"underprediction,omitzero"`
	Bias                  eval.Figure `json:"bias,omitzero"`
	AbsoluteErrorOfMedian eval.Figure `json:"ae_median,omitzero"`
	SquaredErrorOfMean    eval.Figure `json:"se_mean,omitzero"`
	// Components holds those of a caller's rule that have other names.
	Components map[string]eval.Figure `json:"components,omitempty"`
	// IntervalCoverage is how often a central interval held the number, among the
	// forecasts that give it. A key is the interval's level in percent, such as "90".
	IntervalCoverage map[string]eval.Figure `json:"interval_coverage,omitempty"`
}

func (d *Details) set(name string, mean eval.Figure) {
	named := map[string]*eval.Figure{
		rules.Dispersion: &d.Dispersion, rules.Overprediction: &d.Overprediction, rules.Underprediction: &d.Underprediction,
		rules.Bias: &d.Bias, rules.AbsoluteErrorOfMedian: &d.AbsoluteErrorOfMedian, rules.SquaredErrorOfMean: &d.SquaredErrorOfMean,
	}
	if field := named[name]; field != nil {
		*field = mean
		return
	}
	if d.Components == nil {
		d.Components = map[string]eval.Figure{}
	}
	d.Components[name] = mean
}

// eachPicked visits a group's picked rows, each with its weight in the group's mean.
func eachPicked(t *table.Table, g *table.Group, visit func(q *ledger.Question, output record.Output, weight float64)) {
	weights := table.WeightsOf(t.Set, g.Points)
	var q ledger.Question
	for i, p := range g.Points {
		t.Read(p.Question, &q)
		for part := range g.Parts(p) {
			if part.Share > 0 {
				visit(&q, t.Output(&t.Rows[part.Row]), weights.At(i)*part.Share)
			}
		}
	}
}

func detailsOf(t *table.Table, g *table.Group) (d Details) {
	components := t.Rule.Components
	if len(g.Points) == 0 || (components == nil && !givesBands(t.Rule)) {
		return d
	}
	means := make([]stat.Total, len(components))
	var covered coverage
	eachPicked(t, g, func(q *ledger.Question, output record.Output, weight float64) {
		for k, c := range components {
			means[k].Add(c.Of(q.Fields, output, q.Outcome.Answer), weight)
		}
		covered.add(output, q.Outcome.Answer, weight)
	})
	for k, c := range components {
		d.set(c.Name, eval.FigureOf(means[k].Mean()))
	}
	d.IntervalCoverage = covered.intervals.figures(100)
	return d
}

// givesBands reports whether a rule takes an output that has intervals with levels.
func givesBands(rule rules.Rule) bool {
	return slices.ContainsFunc(rule.Takes, func(form rules.Form) bool {
		return form == rules.Quantiles || form == rules.Draws || form == rules.CentralIntervals
	})
}

// A coverage counts how often observations were within intervals, and at most quantiles.
type coverage struct {
	intervals, quantiles byLevel
	wantsQuantiles       bool
}

// A byLevel holds a mean for each level, in order.
type byLevel struct {
	levels []int64 // in billionths
	means  []stat.Total
}

const billion = 1e9

func billionths(level float64) int64 { return int64(level*billion + 0.5) }

func (b *byLevel) add(level float64, isCovered bool, weight float64) {
	key := billionths(level)
	i, found := slices.BinarySearch(b.levels, key)
	if !found {
		b.levels = slices.Insert(b.levels, i, key)
		b.means = slices.Insert(b.means, i, stat.Total{})
	}
	b.means[i].Add(stat.Indicator(isCovered), weight)
}

// figures names each mean by its level times a scale.
func (b *byLevel) figures(scale int64) map[string]eval.Figure {
	if b.levels == nil {
		return nil
	}
	figures := map[string]eval.Figure{}
	for i, level := range b.levels {
		figures[strconv.FormatFloat(float64(level*scale)/billion, 'f', -1, 64)] = eval.FigureOf(b.means[i].Mean())
	}
	return figures
}

func (c *coverage) add(output record.Output, answer record.Answer, weight float64) {
	number, _ := answer.(record.Number)
	y := float64(number)
	if band, isBand := output.(record.CentralInterval); isBand {
		c.intervals.add(band.Level, band.Lower <= y && y <= band.Upper, weight)
	}
	q := table.QuantilesOf(output)
	partner := len(q.Levels) - 1
	for i, level := range q.Levels {
		if c.wantsQuantiles {
			c.quantiles.add(level, y <= q.Values[i], weight)
		}
		for partner > i && billionths(level+q.Levels[partner]) > billion {
			partner--
		}
		if partner > i && billionths(level+q.Levels[partner]) == billion {
			c.intervals.add(1-2*level, q.Values[i] <= y && y <= q.Values[partner], weight)
		}
	}
}
