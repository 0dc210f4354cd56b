//go:build !js

package render

import "github.com/scorebook/scorebook/eval/analysis"

// PlotsOf returns the plots of a result's own figures: its first estimates
// with their intervals or, for a calibration, its first few curves together.
func PlotsOf(r *analysis.Result) ([]Plot, error) {
	if r.Calibrations == nil {
		return bareTable(r).Plots(), nil
	}
	return curvesPlot(r.Calibrations), nil
}
