package analysis

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// This file holds what is particular to the methods of the first release. They
// run only on a spec from [SpecOf], so that saved results still reproduce.
// Package reproduce says why each was superseded.

func (a *analyser) estimateV1(points []table.Point, w *warnings) estimate {
	e := a.estimate(points, w)
	e.se = e.seCR1()
	e.freedom = float64(e.Clusters - 1)
	return e
}

func pickWarningsV1(t *table.Table, g *table.Group, pick Pick) warnings {
	if t.Spec.Pick.Kind == table.Lead && len(g.Points) > 0 {
		return nil
	}
	return leftOutWarnings(t, g, pick)
}

func (z *summariser) summarizeV1(g *table.Group) Summary {
	w := pickWarningsV1(z.table, g, z.pick)
	s := z.describe(g, z.estimateV1(g.Points, &w))
	if s.N > 0 {
		s.Skill = z.against(g, &w).skill(&w)
		z.checkLeakage(g, g.BeforeOutcome, &w)
	}
	s.Warnings = w
	return s
}

func (s CalibrationSpec) calibrateV1(t *table.Table, g *table.Group) Calibration {
	w := pickWarningsV1(t, g, s.Pick)
	events := eventsOf(t, g, &w)
	c, bins := calibrationOf(describeGroup(t, g, s.Pick), events, Bins{}.assignBins(events), &w)
	for k := range c.Bins {
		if bin := &c.Bins[k]; bin.N > 0 {
			bin.Interval = wilson(bin.Frequency.Value, float64(bin.N))
		}
	}
	if c.N > 0 {
		c.ECEFloor = eval.FigureOf(noiseFloorV1(bins, c.N, s.Seed))
	}
	c.Warnings = w
	return c
}

func noiseFloorV1(bins [][]event, n int, seed uint32) float64 {
	draws := floorDraws(n)
	random := rand.NewPCG(uint64(seed), 1)
	gaps := 0.0
	for range draws {
		for _, events := range bins {
			surplus := 0.0
			for _, e := range events {
				surplus += indicator(float64(random.Uint64()>>11) < e.p*(1<<53)) - e.p
			}
			gaps += math.Abs(surplus)
		}
	}
	return gaps / float64(draws) / float64(n)
}

func (s ComparisonSpec) compareV1(ctx context.Context, c *contest) ([]Comparison, error) {
	var tests []*test
	var comparisons []Comparison
	for i, a := range c.sides {
		for _, b := range c.sides[i+1:] {
			t := &test{a: a, b: b}
			comparison, err := s.detailV1(ctx, c, t)
			if err != nil {
				return nil, err
			}
			tests = append(tests, t)
			comparisons = append(comparisons, comparison)
		}
	}
	decideByHolm(tests)
	for i, t := range tests {
		t.explainWithheld()
		comparisons[i].HolmPValue, comparisons[i].Better = t.holm, t.better
		comparisons[i].Conclusion = conclusion(t, &comparisons[i])
	}
	return comparisons, nil
}

func (s ComparisonSpec) detailV1(ctx context.Context, c *contest, t *test) (_ Comparison, err error) {
	var w warnings
	p := c.pair(t.a, t.b)
	t.estimate = c.estimateV1(p.differences, &w)
	greatest := c.losses().greatest
	result := c.describe(p, t.estimate, rowset.BeforeOutcome, lossRange{greatest: greatest})
	result.Interval = t.interval()
	if t.se.Defined {
		result.Anytime = sequenceInterval(c.stepsByPair(p), greatest, alpha, &w)
		result.Bootstrap, err = bootstrap(ctx, c.totals(p.differences), alpha/2, s.Resamples, s.Seed)
	}
	for _, side := range []*comparedGroup{t.a, t.b} {
		own := pickWarningsV1(side.table, side.group, c.pick)
		c.checkLeakage(side.group, side.group.BeforeOutcome, &own)
		w.addAbout(side.name, own)
	}
	result.Warnings = w
	return result, err
}

func (b *board) addIntervalsV1() {
	sizes := b.leagueSizes()
	for i, g := range b.table.Groups {
		if p := &b.places[i]; sizes[p.League] > 1 {
			p.AdjustedInterval = b.estimateV1(b.adjusted(g), new(warnings)).interval()
		}
	}
}
