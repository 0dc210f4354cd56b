package analysis

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A CalibrationSpec says how to measure calibration.
type CalibrationSpec struct {
	Grouping
	Seed uint32 `json:"seed"` // of the simulation behind the noise floor
}

// Descriptor implements [Spec].
func (CalibrationSpec) Descriptor() rules.Descriptor {
	return rules.Descriptor{Name: "calibration-v1", Formula: "ten bins, Wilson intervals, ECE and its simulated floor; Murphy; CORP; AUC", Tolerance: tolerance}
}

func (s CalibrationSpec) figures(ctx context.Context, report *eval.Report) (record.Body, error) {
	return retain(Calibrate(ctx, report, s))
}

// A Calibration says whether one group's probabilities mean what they say. Its
// N counts probabilities, and its scores are Brier scores whatever the rule.
type Calibration struct {
	Group
	Bins []Bin       `json:"bins"`
	ECE  eval.Figure `json:"ece"` // the bins' mean gap, weighted by count
	// ECEFloor is the ECE that perfect calibration would show on these probabilities.
	ECEFloor eval.Figure `json:"ece_floor"`
	AUC      eval.Figure `json:"auc"`
	Brier    eval.Figure `json:"brier"`

	// CORP: Brier = MCB − DSC + UNC.
	MCB eval.Figure `json:"mcb"`
	DSC eval.Figure `json:"dsc"`
	UNC eval.Figure `json:"unc"`

	// Murphy: Brier = Reliability − Resolution + UNC + WithinVariance − 2·WithinCovariance.
	Reliability      eval.Figure `json:"reliability"`
	Resolution       eval.Figure `json:"resolution"`
	WithinVariance   eval.Figure `json:"within_bin_variance"`
	WithinCovariance eval.Figure `json:"within_bin_covariance"`

	Warnings []Warning `json:"warnings,omitempty"`
}

// A Bin holds the probabilities from Low up to High. Only the last includes High.
type Bin struct {
	Low         float64     `json:"low"`
	High        float64     `json:"high"`
	N           int         `json:"n"`
	Probability eval.Figure `json:"mean_probability"`
	Frequency   eval.Figure `json:"frequency"`
	Interval    Interval    `json:"interval"` // Wilson's, which takes the rows as independent
}

const binCount = 10

// Calibrate returns the calibration of each group, in order of name. Every
// picked row counts once, so the pick cannot be [TimeAverage].
func Calibrate(ctx context.Context, report *eval.Report, spec CalibrationSpec) ([]Calibration, error) {
	if spec.Pick == TimeAverage {
		return nil, errors.New("calibration counts rows and cannot weight them by time: choose another pick")
	}
	t, err := tabulate(ctx, report, spec.Grouping)
	if err != nil {
		return nil, err
	}
	calibrations := make([]Calibration, len(t.groups))
	return calibrations, parallel(ctx, len(t.groups), func(i int) { calibrations[i] = t.calibrate(t.groups[i], spec.Seed) })
}

// An event is a probability, with 1 if the thing happened and 0 if not.
type event struct{ p, y float64 }

func (e event) probability() float64 { return e.p }
func (e event) outcome() float64     { return e.y }

func indicator(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

// events returns a group's picked probabilities, sorted.
func (t *table) events(g *group, w *warnings) (events []event) {
	pooled := false
	for row := range t.pickedRows(g) {
		switch output := row.Forecast.Output.(type) {
		case record.Probability:
			events = append(events, event{float64(output), indicator(row.Outcome.Answer == record.Yes)})
		case record.Distribution:
			winners, _ := row.Outcome.Answer.(record.Labels)
			for _, label := range row.Question.Labels {
				events, pooled = append(events, event{output[label], indicator(slices.Contains(winners, label))}), true
			}
		}
	}
	if pooled {
		w.add(PooledLabels, "each label of a distribution counts as one event")
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.p, b.p), cmp.Compare(a.y, b.y)) })
	return events
}

func (t *table) calibrate(g *group, seed uint32) Calibration {
	w := slices.Clone(g.warnings)
	events := t.events(g, &w)
	c := Calibration{Group: g.Group}
	c.N = len(events)
	bins := split(events)
	for k, bin := range bins {
		c.Bins = append(c.Bins, describeBin(k, bin))
	}
	if c.N == 0 {
		w.add(NoRows, "there are no scored probabilities to take figures from")
	} else {
		rate := exact.Mean(events, event.outcome)
		brier := exact.Mean(events, func(e event) float64 { return (e.p - e.y) * (e.p - e.y) })
		uncertainty, recalibrated := rate*(1-rate), isotonicBrier(events)
		c.Brier, c.UNC = eval.FigureOf(brier), eval.FigureOf(uncertainty)
		c.MCB, c.DSC = eval.FigureOf(max(brier-recalibrated, 0)), eval.FigureOf(max(uncertainty-recalibrated, 0))
		c.ECEFloor = eval.FigureOf(noiseFloor(bins, c.N, seed))
		c.decompose(bins, rate)
		if c.AUC = auc(events); !c.AUC.Defined {
			w.add(OneClass, "AUC is withheld: every outcome is the same")
		}
	}
	c.Warnings = w
	return c
}

func edge(k int) float64 { return float64(k) / binCount }

// split cuts sorted events at the edges. Comparing with k/10, where multiplying
// by ten would round, keeps 0.3 and its neighbours on the sides that people expect.
func split(events []event) (bins [binCount][]event) {
	for k := range binCount - 1 {
		n, _ := slices.BinarySearchFunc(events, edge(k+1), func(e event, p float64) int { return cmp.Compare(e.p, p) })
		bins[k], events = events[:n], events[n:]
	}
	bins[binCount-1] = events
	return bins
}

func describeBin(k int, events []event) Bin {
	n, f := float64(len(events)), exact.Mean(events, event.outcome)
	bin := Bin{Low: edge(k), High: edge(k + 1), N: len(events),
		Probability: eval.FigureOf(exact.Mean(events, event.probability)), Frequency: eval.FigureOf(f)}
	if n > 0 {
		z := distuv.UnitNormal.Quantile(1 - alpha/2)
		centre, margin := f+z*z/(2*n), z*math.Sqrt(f*(1-f)/n+z*z/(4*n*n))
		bin.Interval = interval(max((centre-margin)/(1+z*z/n), 0), min((centre+margin)/(1+z*z/n), 1))
	}
	return bin
}

// decompose fills in ECE and Murphy's terms.
func (c *Calibration) decompose(bins [binCount][]event, rate float64) {
	var gap, reliability, resolution, variance, covariance float64
	for k, events := range bins {
		share, p, f := float64(len(events))/float64(c.N), c.Bins[k].Probability.Value, c.Bins[k].Frequency.Value
		gap += share * math.Abs(p-f)
		reliability += share * (p - f) * (p - f)
		resolution += share * (f - rate) * (f - rate)
		for _, e := range events {
			variance += (e.p - p) * (e.p - p)
			covariance += (e.p - p) * (e.y - f)
		}
	}
	c.ECE, c.Reliability, c.Resolution = eval.FigureOf(gap), eval.FigureOf(reliability), eval.FigureOf(resolution)
	c.WithinVariance, c.WithinCovariance = ratio(variance, float64(c.N)), ratio(covariance, float64(c.N))
}

// noiseFloor returns the mean ECE of outcomes drawn from the probabilities
// themselves. The floor falls as n grows, and so does the number of draws.
func noiseFloor(bins [binCount][]event, n int, seed uint32) float64 {
	draws := min(max(1_000_000/n, 50), 1000)
	random, gaps := rand.NewPCG(uint64(seed), 1), 0.0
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
