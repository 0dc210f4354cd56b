// Package llm forecasts with language models. It also speaks the protocol of
// Prophet Arena's grader, both as a client and as a server.
//
// [Build] makes a forecaster from an arm's settings. The arm may be a model behind any
// OpenAI-compatible API, an ensemble of models, or another server. Pass Build to
// [study.Run], or give the forecaster to a [Server]. To fit a calibration to scored
// forecasts, run an analysis.TuningSpec.
//
// API keys come from the environment, and are removed from replies and errors. This
// package repeats a paid call in one case only: it asks once more if a reply cannot be read.
//
// The client follows the providers' documentation. It has been tested only against local
// servers, and no live provider was called. doc/studies.md is the manual.
package llm

import (
	"cmp"
	"fmt"

	"github.com/scorebook/scorebook/eval/study"
)

// Build is the [study.Builder] of model, ensemble and endpoint arms. It reads
// their keys from the environment, and calls nothing.
func Build(arm study.Arm) (f study.Forecaster, err error) {
	err = arm.Validate()
	switch {
	case err != nil:
	case arm.Endpoint != nil:
		f, err = newEndpoint(*arm.Endpoint)
	case arm.Model != nil:
		f, err = newModel(*arm.Model)
	case len(arm.Ensemble) > 0:
		f, err = buildEnsemble(arm.Ensemble)
	default:
		err = fmt.Errorf("%s is not a model, an ensemble or an endpoint: a custom arm runs only from Go", arm.Name)
	}
	if err != nil {
		return nil, err
	}
	if arm.Calibration != nil {
		return Calibrated(f, *arm.Calibration)
	}
	return f, nil
}

func buildEnsemble(models []study.Model) (study.Forecaster, error) {
	members := make([]Member, len(models))
	for i, settings := range models {
		m, err := newModel(settings)
		if err != nil {
			return nil, err
		}
		members[i] = Member{settings.Name, m, *cmp.Or(settings.Weight, new(1.0))}
	}
	return Ensemble(members...)
}

// addSpending adds the cost and replies of a part to an answer whose cost began as zero.
func addSpending(total *study.Answer, part study.Answer) {
	total.CostFloor += *cmp.Or(part.Cost, &part.CostFloor)
	if total.Cost != nil && part.Cost != nil {
		total.Cost = new(total.CostFloor)
	} else {
		total.Cost = nil
	}
	total.CostComputed = total.CostComputed || part.CostComputed
	total.Searched = total.Searched || part.Searched
	total.Replies = append(total.Replies, part.Replies...)
}
