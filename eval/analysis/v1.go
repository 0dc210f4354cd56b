package analysis

import (
	"context"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// This file holds what is particular to the methods of the first release. They
// run only on a request from [RequestOf]. Package superseded says what was wrong with each.

func pickWarningsV1(t *table.Table, g *table.Group) warnings {
	if _, isLead := t.Spec.Pick.Lead(); isLead && len(g.Points) > 0 {
		return nil
	}
	return leftOutWarnings(t, g)
}

func (z *summariser) summarizeV1(g *table.Group) Summary {
	w := pickWarningsV1(z.table, g)
	s := z.describe(g, z.estimate(g.Points, &w).byCR1())
	if s.N > 0 {
		uniform := z.besideUniform(g, z.mean(g.Points))
		s.Skill = z.against(g, uniform, &w).skill(&w)
		z.checkLeakage(g, uniform, g.BeforeOutcome, &w)
	}
	s.Warnings = w
	return s
}

func (s CalibrationSpec) calibrateV1(t *table.Table, g *table.Group) Calibration {
	w := pickWarningsV1(t, g)
	events := eventsOf(t, g, &w)
	c, bins := calibrationOf(describeGroup(t, g), events, Bins{}.assignBins(events), &w)
	for k := range c.Bins {
		if bin := &c.Bins[k]; bin.N > 0 {
			bin.Interval = interval(stat.Wilson(bin.Frequency.Value, float64(bin.N)))
		}
	}
	if c.N > 0 {
		c.ECEFloor = eval.FigureOf(superseded.NoiseFloor(bins, c.N, s.Seed))
	}
	c.Warnings = w
	return c
}

func (s ComparisonSpec) compareV1(ctx context.Context, a *analyser, r *Result) error {
	tests, _, err := s.test(ctx, a)
	for _, t := range tests {
		comparison, err := s.detailV1(ctx, a, t)
		if err != nil {
			return err
		}
		r.Comparisons = append(r.Comparisons, comparison)
	}
	decideByHolm(tests)
	for i, t := range tests {
		t.explainWithheld()
		r.Comparisons[i].HolmPValue, r.Comparisons[i].Better = t.holm, t.better
		r.Comparisons[i].Conclusion = a.conclusion(t, &r.Comparisons[i])
	}
	return err
}

func (s ComparisonSpec) detailV1(ctx context.Context, a *analyser, t *test) (_ Comparison, err error) {
	var w warnings
	p := a.pair(t.a, t.b)
	*t = test{a: t.a, b: t.b, estimate: a.estimate(p.differences, &w).byCR1()}
	greatest := a.losses().greatest
	result := a.describe(p, t.estimate, rowset.BeforeOutcome, lossRange{greatest: greatest})
	result.Interval = t.interval()
	if t.se.Defined {
		result.Anytime = sequenceInterval(a.stepsByPair(p), greatest, alpha, &w)
		var low, high float64
		low, high, err = stat.Bootstrap(ctx, a.totals(p.differences), alpha/2, s.Resamples, s.Seed)
		result.Bootstrap = interval(low, high)
	}
	for _, side := range []*comparedGroup{t.a, t.b} {
		own := pickWarningsV1(side.Table, side.Group)
		a.checkLeakage(side.Group, a.besideUniform(side.Group, a.mean(side.Group.Points)), side.Group.BeforeOutcome, &own)
		w.addAbout(side.Name, own)
	}
	result.Warnings = w
	return result, err
}

func (b *board) addIntervalsV1() {
	sizes := b.leagueSizes()
	for i, g := range b.table.Groups {
		if p := &b.places[i]; sizes[p.League] > 1 {
			p.AdjustedInterval = b.estimate(b.adjusted(g), new(warnings)).byCR1().interval()
		}
	}
}
