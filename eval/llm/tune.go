package llm

import (
	"context"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/study"
)

// A TuneSpec says whose forecasts to fit a calibration to.
type TuneSpec struct {
	Forecaster string
	ByCategory bool // also fit each value of the tag "category" that has ten clusters
}

// A Tuning is a fitted calibration, and what it gains on clusters that it has not seen.
type Tuning struct {
	Calibration study.Calibration `json:"calibration"` // fitted to all the rows
	N           int               `json:"n"`
	Skipped     int               `json:"skipped"` // scored rows that are fallbacks or have no raw output
	Clusters    int               `json:"clusters"`
	Folds       int               `json:"folds"`

	Raw            eval.Figure `json:"raw_loss"`
	CrossValidated eval.Figure `json:"cross_validated_loss"`
	Gain           eval.Figure `json:"gain"`    // Raw − CrossValidated; below zero, calibrating hurts
	SE             eval.Figure `json:"gain_se"` // by cluster; it takes the folds' fits as given
}

// Tune fits a calibration to the raw outputs of a forecaster's scored rows, by
// the report's rule, so any calibration that they already had is ignored. The
// gain is cross-validated, holding out whole clusters; it needs five of them.
// To save a tuning, run an [analysis.TuningSpec], which is what this does.
func Tune(ctx context.Context, report *eval.Report, spec TuneSpec) (Tuning, error) {
	result, err := analysis.Run(ctx, report, analysis.TuningSpec{Forecaster: spec.Forecaster, ByCategory: spec.ByCategory})
	if err != nil {
		return Tuning{}, err
	}
	t := result.Figures[0]
	return Tuning{
		Calibration:    calibrationOf(t.Calibration),
		N:              t.N,
		Skipped:        t.Skipped,
		Clusters:       t.Clusters,
		Folds:          t.Folds,
		Raw:            t.Raw,
		CrossValidated: t.CrossValidated,
		Gain:           t.Gain,
		SE:             t.SE,
	}, nil
}

func calibrationOf(s analysis.Shrinkage) study.Calibration {
	c := study.Calibration{Base: s.Base, Slope: s.Slope, Categories: map[string]study.Calibration{}}
	for name, own := range s.Categories {
		c.Categories[name] = study.Calibration{Base: own.Base, Slope: own.Slope}
	}
	return c
}
