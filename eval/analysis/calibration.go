package analysis

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A CalibrationSpec says how to measure calibration.
type CalibrationSpec struct {
	Grouping
	Seed uint32 `json:"seed"` // of the simulation behind the noise floor
	Bins Bins   `json:"bins,omitzero"`

	v1 bool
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
	Interval   Interval    `json:"interval"`
	EffectiveN eval.Figure `json:"effective_n"` // as many equal clusters would be worth as much as the bin's
}

// Calibrate returns the calibration of each group, in order of name. Every
// picked row counts once, so the pick cannot be [TimeAverage] or [Window].
func Calibrate(ctx context.Context, report *eval.Report, spec CalibrationSpec) ([]Calibration, error) {
	return figuresOf(ctx, report, spec)
}

// Descriptor implements [Spec].
func (s CalibrationSpec) Descriptor() rules.Descriptor {
	if s.v1 {
		return calibrationV1
	}
	return calibrationV2
}

func (s CalibrationSpec) records(ctx context.Context, report *eval.Report) ([]record.Record, error) {
	return recordsOf(ctx, report, s)
}

func (s CalibrationSpec) stored(calibrations []Calibration, basis Basis) (record.Body, error) {
	if s.v1 {
		return saved.As[[]storedCalibration](calibrations)
	}
	return storeWithBasis[storedCalibrationV2](calibrations, basis)
}

func (s CalibrationSpec) run(ctx context.Context, a *analyser) ([]Calibration, Basis, error) {
	if err := s.check(a.rows.Rule); err != nil {
		return nil, Basis{}, err
	}
	t, err := a.tabulate(ctx, s.Grouping)
	if err != nil {
		return nil, Basis{}, err
	}
	calibrations := make([]Calibration, len(t.Groups))
	if s.v1 {
		return calibrations, Basis{}, table.Each(ctx, len(t.Groups), func(i int) { calibrations[i] = s.calibrateV1(t, t.Groups[i]) })
	}
	basis := a.basis(a.plan().fits(s.Grouping), groupsOf(t)...)
	return calibrations, basis, table.Each(ctx, len(t.Groups), func(i int) {
		if givesBands(t.Rule) {
			calibrations[i] = s.calibrateNumbers(t, t.Groups[i])
		} else {
			calibrations[i] = s.calibrate(a, t, t.Groups[i])
		}
		calibrations[i].Basis = basis
	})
}

func (s CalibrationSpec) check(rule rules.Rule) error {
	switch {
	case s.Pick == TimeAverage || s.Pick == Window:
		return errors.New("calibration counts rows and cannot weight them by time: choose another pick")
	case s.Bins.N < 0 || s.Bins.N > maxBins:
		return fmt.Errorf("there can be from 1 to %d bins", maxBins)
	case s.Bins != Bins{} && givesBands(rule) && (s.Bins.EqualCount || !slices.Contains(rule.Takes, rules.Draws)):
		return errors.New("the bins of quantiles are between their levels, and those of draws are of equal width")
	}
	return nil
}

func (s CalibrationSpec) calibrate(a *analyser, t *table.Table, g *table.Group) Calibration {
	w := pickWarnings(t, g, s.Pick)
	events := eventsOf(t, g, &w)
	if t.Weighted() {
		w.add(Unweighted, "calibration counts each probability once, whatever its weight")
	}
	edges := s.Bins.assignBins(events)
	effective := effectiveCounts(events, a.clusters, len(edges)-1)
	floor := noiseFloor(events, len(edges)-1, len(t.Rows), s.Seed)
	c, _ := calibrationOf(describeGroup(t, g, s.Pick), events, edges, &w)
	c.ECEFloor = eval.FigureOf(floor)
	isEarly := a.warnBeforeLook(&w)
	for k := range c.Bins {
		bin := &c.Bins[k]
		bin.EffectiveN = eval.FigureOf(effective[k])
		if bin.N > 0 && !isEarly {
			bin.Interval = wilson(bin.Frequency.Value, effective[k])
		}
	}
	c.Warnings = w
	return c
}

// calibrationOf returns the figures that every method shares. It sorts the events into bins.
func calibrationOf(group Group, events []event, edges []float64, w *warnings) (Calibration, [][]event) {
	c := Calibration{Group: group}
	c.N = len(events)
	bins := sortIntoBins(events, len(edges)-1)
	for k, own := range bins {
		c.Bins = append(c.Bins, Bin{
			Low:         edges[k],
			High:        edges[k+1],
			N:           len(own),
			Probability: eval.FigureOf(exact.Mean(own, event.probability)),
			Frequency:   eval.FigureOf(exact.Mean(own, event.outcome)),
		})
	}
	if c.N == 0 {
		w.add(NoRows, "there are no scored probabilities to take figures from")
		return c, bins
	}
	rate := exact.Mean(events, event.outcome)
	brier := exact.Mean(events, func(e event) float64 { return (e.p - e.y) * (e.p - e.y) })
	uncertainty := rate * (1 - rate)
	recalibrated := isotonicBrier(events)
	c.Brier = eval.FigureOf(brier)
	c.UNC = eval.FigureOf(uncertainty)
	c.MCB = eval.FigureOf(max(brier-recalibrated, 0))
	c.DSC = eval.FigureOf(max(uncertainty-recalibrated, 0))
	c.decompose(bins, rate)
	c.AUC = auc(events)
	if !c.AUC.Defined {
		w.add(OneClass, "AUC is withheld: every outcome is the same")
	}
	return c, bins
}

// decompose fills in ECE and Murphy's terms.
func (c *Calibration) decompose(bins [][]event, rate float64) {
	var gap, reliability, resolution, variance, covariance float64
	for k, events := range bins {
		share := float64(len(events)) / float64(c.N)
		p, f := c.Bins[k].Probability.Value, c.Bins[k].Frequency.Value
		gap += share * math.Abs(p-f)
		reliability += share * (p - f) * (p - f)
		resolution += share * (f - rate) * (f - rate)
		for _, e := range events {
			variance += (e.p - p) * (e.p - p)
			covariance += (e.p - p) * (e.y - f)
		}
	}
	c.ECE = eval.FigureOf(gap)
	c.Reliability = eval.FigureOf(reliability)
	c.Resolution = eval.FigureOf(resolution)
	c.WithinVariance = ratio(variance, float64(c.N))
	c.WithinCovariance = ratio(covariance, float64(c.N))
}
