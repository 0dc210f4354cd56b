package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// parameters is a spec as it is pinned. A field that is not set is left out,
// so a spec can gain one without changing any result.
type parameters struct {
	Rule string `json:"rule"`
	Spec
}

// savedFigures is the stored form of both methods' figures. It never changes.
type savedFigures struct {
	Counts   savedCounts          `json:"counts"`
	Reasons  map[rules.Reason]int `json:"reasons"`
	Waived   map[rules.Reason]int `json:"waived"`
	Mean     Figure               `json:"mean"`
	Weighted bool                 `json:"weighted,omitzero"`
}

type savedCounts struct {
	Candidates           int `json:"candidates"`
	Forecasts            int `json:"forecasts"`
	Eligible             int `json:"eligible"`
	Scored               int `json:"scored"`
	Unresolved           int `json:"unresolved"`
	Excluded             int `json:"excluded"`
	IndependentQuestions int `json:"independent_questions"`
	ForecastFamilies     int `json:"forecast_families"`
	Clusters             int `json:"clusters,omitzero"`
	OutsideCohort        int `json:"outside_cohort,omitzero"`
	LateCorrections      int `json:"late_corrections,omitzero"`
	OutcomesCorrected    int `json:"outcomes_corrected,omitzero"`
	Fallbacks            int `json:"fallbacks,omitzero"`
	KnownAtMissing       int `json:"known_at_missing,omitzero"`
	Prospective          int `json:"prospective,omitzero"`
	Witnessed            int `json:"witnessed,omitzero"`
	Historical           int `json:"historical,omitzero"`
}

func (r *Report) parameters() (record.Body, error) {
	return record.NewBody(parameters{r.Spec.Rule.Descriptor.Name, r.Spec})
}

func (r *Report) describe(ctx context.Context, known knownBlocks) (result record.Result, err error) {
	result = record.Result{Method: r.method.name, Descriptor: r.Spec.Rule.Descriptor.Digest(), Prefix: r.Prefix}
	result.References = slices.Repeat([]record.ID{{}}, len(r.blocks))
	if err := parallel.Each(ctx, len(r.blocks), func(i int) { result.References[i] = r.blockID(r.blocks[i], &known) }); err != nil {
		return result, err
	}
	if result.Parameters, err = r.parameters(); err != nil {
		return result, err
	}
	figures := struct {
		Counts   Counts
		Reasons  map[rules.Reason]int
		Waived   map[rules.Reason]int
		Mean     Figure
		Weighted bool
	}{r.Counts, r.Reasons, r.Waived, r.Mean, r.Weighting != ""}
	result.Figures, err = saved.As[savedFigures](figures)
	return result, err
}

// ID returns the ID that the report has when it is saved.
func (r *Report) ID() record.ID { return r.result.ID() }

// Record returns the last of [Report.Records], which holds the spec and the figures.
func (r *Report) Record() record.Result { return r.result }

// Records returns what to append in order to save the report: its blocks of
// rows, then its [record.Result]. Saving a report twice appends nothing.
func (r *Report) Records() []record.Record {
	records := make([]record.Record, 0, len(r.blocks)+1)
	for _, block := range r.blocks {
		records = append(records, r.pack(block, nil))
	}
	return append(records, r.result)
}

// SpecOf returns the spec that a saved evaluation pins. Its rule must be built
// in or among own, with the same descriptor; otherwise the error is [rules.ErrNotFound].
func SpecOf(result record.Result, own ...rules.Rule) (Spec, error) {
	if !IsEvaluation(result) {
		return Spec{}, fmt.Errorf("the result is a %s, not an evaluation", result.Method)
	}
	p, err := record.ReadBody[parameters](result.Parameters)
	if err != nil {
		return Spec{}, fmt.Errorf("the spec (%w): %w", err, record.ErrNewerVersion)
	}
	spec := p.Spec
	if result.Method != newestMethod {
		spec.Method = result.Method
	}
	if spec.Rule, err = saved.Rule(p.Rule, result.Descriptor, own); err != nil {
		return Spec{}, err
	}
	return spec, nil
}
