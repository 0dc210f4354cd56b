package analysis

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
)

// A CalibrationSpec says how to measure calibration. Every picked row counts
// once, so the pick cannot be [TimeAverage] or [Window].
type CalibrationSpec struct {
	Grouping
	Seed uint32 `json:"seed"` // of the simulation behind the noise floor
	Bins Bins   `json:"bins,omitzero"`
}

// A Calibration says whether one group's probabilities mean what they say. Its
// N counts probabilities, and its scores are Brier scores whatever the rule. Under
// a rule for quantiles, draws or central intervals, it has only the coverages and the PIT.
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

	// IntervalCoverage is as in [Details]. QuantileCoverage is how often the number
	// was at most the quantile of each level, such as "0.25".
	IntervalCoverage map[string]eval.Figure `json:"interval_coverage,omitempty"`
	QuantileCoverage map[string]eval.Figure `json:"quantile_coverage,omitempty"`
	PIT              []PITBin               `json:"pit,omitempty"`

	Warnings []Warning `json:"warnings,omitempty"`
	Basis
}

// A Bin holds the probabilities from Low up to High. Only the last includes High.
type Bin struct {
	Low         float64     `json:"low"`
	High        float64     `json:"high"`
	N           int         `json:"n"`
	Probability eval.Figure `json:"mean_probability"`
	Frequency   eval.Figure `json:"frequency"`
	// Interval is Wilson's on EffectiveN, so that repeats of a question are no new evidence.
	// It is wider if outcomes move together by round or by period.
	Interval   Interval    `json:"interval"`
	EffectiveN eval.Figure `json:"effective_n"` // as many equal clusters would be worth as much as the bin's
}

// String implements [Spec].
func (s CalibrationSpec) String() string { return "calibration" + s.inWords() }

// FiguresOf implements [SpecFor].
func (CalibrationSpec) FiguresOf(r *Result) []Calibration { return r.Calibrations }

func (s CalibrationSpec) run(ctx context.Context, a *analyser, r *Result) ([]member, error) {
	if err := s.check(a.rows.Rule); err != nil {
		return nil, err
	}
	t, err := a.tabulate(ctx, s.Grouping)
	if err != nil {
		return nil, err
	}
	var blank Calibration
	if !s.Bins.EqualCount && !givesBands(t.Rule) { // Bins of equal width are there even if they are empty.
		blank, _ = calibrationOf(Group{}, nil, s.Bins.assignBins(nil), new(warnings))
	}
	if err := checkRoom[storedCalibrationV2](a, t, blank); err != nil {
		return nil, err
	}
	members := groupsOf(t)
	r.Basis = a.basis(a.plan().fits(s.Grouping), members...)
	r.Calibrations, r.Splits = make([]Calibration, len(t.Groups)), t.Spec.Tags
	return members, parallel.Each(ctx, len(t.Groups), func(i int) {
		switch {
		case a.release == superseded.First:
			r.Calibrations[i] = s.calibrateV1(t, t.Groups[i])
		case givesBands(t.Rule):
			r.Calibrations[i] = s.calibrateNumbers(t, t.Groups[i])
		default:
			r.Calibrations[i] = s.calibrate(a, t, t.Groups[i])
		}
		r.Calibrations[i].Basis = r.Basis
	})
}

func (s CalibrationSpec) claims(ctx context.Context, a *analyser) ([]claim, error) {
	return meansOf(ctx, a, s)
}

func (s CalibrationSpec) check(rule rules.Rule) error {
	switch {
	case s.Pick == TimeAverage || s.Pick == Window:
		return table.Unfitf("calibration counts each forecast once, and cannot weight them by time: choose another pick")
	case s.Bins.N < 0 || s.Bins.N > maxBins:
		return fmt.Errorf("the number of bins must be from 1 to %d", maxBins)
	case s.Bins != Bins{} && givesBands(rule) && (s.Bins.EqualCount || !slices.Contains(rule.Takes, rules.Draws)):
		return errors.New("these bins cannot be used: quantiles are binned between their own levels, and draws in bins of equal width")
	}
	return nil
}

func (s CalibrationSpec) calibrate(a *analyser, t *table.Table, g *table.Group) Calibration {
	w := pickWarnings(t, g)
	events := eventsOf(t, g, &w)
	if t.Weighted() {
		w.add(Unweighted, "calibration counts each probability once, whatever its weight")
	}
	edges := s.Bins.assignBins(events)
	effective := effectiveCounts(events, a.clusters, len(edges)-1)
	gaps := a.gapsAcrossClusters(events, len(edges)-1)
	floor := stat.NoiseFloor(events, len(edges)-1, len(t.Rows), s.Seed)
	c, _ := calibrationOf(describeGroup(t, g), events, edges, &w)
	c.ECEFloor = eval.FigureOf(floor)
	isEarly := a.warnBeforeLook(&w)
	for k := range c.Bins {
		bin := &c.Bins[k]
		bin.EffectiveN = eval.FigureOf(effective[k])
		if bin.N > 0 && !isEarly {
			bin.Interval = interval(stat.Wilson(bin.Frequency.Value, effective[k])).widen(gaps[k].plus(bin.Probability.Value)).within(0, 1)
		}
	}
	c.Warnings = w
	return c
}

// calibrationOf returns the figures that every method shares. It sorts the events into bins.
func calibrationOf(group Group, events []stat.Event, edges []float64, w *warnings) (Calibration, [][]stat.Event) {
	c := Calibration{Group: group}
	c.N = len(events)
	bins := sortIntoBins(events, len(edges)-1)
	for k, own := range bins {
		c.Bins = append(c.Bins, Bin{
			Low:         edges[k],
			High:        edges[k+1],
			N:           len(own),
			Probability: eval.FigureOf(exact.Mean(own, stat.Event.Probability)),
			Frequency:   eval.FigureOf(exact.Mean(own, stat.Event.Outcome)),
		})
	}
	if c.N == 0 {
		w.add(NoRows, "no probability is scored, so there are no figures")
		return c, bins
	}
	rate := exact.Mean(events, stat.Event.Outcome)
	brier := exact.Mean(events, func(e stat.Event) float64 { return (e.P - e.Y) * (e.P - e.Y) })
	uncertainty := rate * (1 - rate)
	recalibrated := stat.IsotonicBrier(events)
	c.Brier = eval.FigureOf(brier)
	c.UNC = eval.FigureOf(uncertainty)
	c.MCB = eval.FigureOf(max(brier-recalibrated, 0))
	c.DSC = eval.FigureOf(max(uncertainty-recalibrated, 0))
	c.decompose(bins, rate)
	c.AUC = eval.FigureOf(stat.AUC(events))
	if !c.AUC.Defined {
		w.add(OneClass, "AUC is withheld: every outcome is the same")
	}
	return c, bins
}

// decompose fills in ECE and Murphy's terms.
func (c *Calibration) decompose(bins [][]stat.Event, rate float64) {
	var gap, reliability, resolution, variance, covariance float64
	for k, events := range bins {
		share := float64(len(events)) / float64(c.N)
		p, f := c.Bins[k].Probability.Value, c.Bins[k].Frequency.Value
		gap += share * math.Abs(p-f)
		reliability += share * (p - f) * (p - f)
		resolution += share * (f - rate) * (f - rate)
		for _, e := range events {
			variance += (e.P - p) * (e.P - p)
			covariance += (e.P - p) * (e.Y - f)
		}
	}
	c.ECE = eval.FigureOf(gap)
	c.Reliability = eval.FigureOf(reliability)
	c.Resolution = eval.FigureOf(resolution)
	c.WithinVariance = ratio(variance, float64(c.N))
	c.WithinCovariance = ratio(covariance, float64(c.N))
}
