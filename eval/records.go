package eval

import (
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// Method is the method of a saved evaluation.
const Method = "evaluation-v1"

// parameters is a spec as it is pinned.
type parameters struct {
	Rule string `json:"rule"`
	Spec
}

type figures struct {
	Counts  Counts               `json:"counts"`
	Reasons map[rules.Reason]int `json:"reasons"`
	Waived  map[rules.Reason]int `json:"waived"`
	Mean    Figure               `json:"mean"`
}

func (r *Report) describe() (result record.Result, err error) {
	descriptor := r.Spec.Rule.Descriptor
	result = record.Result{Method: Method, Descriptor: descriptor.Digest(), Prefix: r.Prefix}
	for i := range r.sheets {
		if s := &r.sheets[i]; len(s.rows) > 0 {
			result.References = append(result.References, s.blockID)
		}
	}
	if result.Parameters, err = record.NewBody(parameters{descriptor.Name, r.Spec}); err != nil {
		return result, err
	}
	result.Figures, err = record.NewBody(figures{r.Counts, r.Reasons, r.Waived, r.Mean})
	return result, err
}

// ID returns the ID that the report has when it is saved.
func (r *Report) ID() record.ID { return r.result.ID() }

// Records returns what to append in order to save the report: its blocks of
// rows, then its [record.Result]. Saving a report twice appends nothing.
func (r *Report) Records() []record.Record {
	var records []record.Record
	for i := range r.sheets {
		if s := &r.sheets[i]; len(s.rows) > 0 {
			records = append(records, r.block(s))
		}
	}
	return append(records, r.result)
}

// SpecOf returns the spec that a saved evaluation pins. Its rule must be built
// in or among own, with the same descriptor; otherwise the error is [rules.ErrNotFound].
func SpecOf(saved record.Result, own ...rules.Rule) (Spec, error) {
	if saved.Method != Method {
		return Spec{}, fmt.Errorf("the result is a %s, not an evaluation", saved.Method)
	}
	p, err := record.ReadBody[parameters](saved.Parameters)
	if err != nil {
		return Spec{}, fmt.Errorf("the spec (%w): %w", err, record.ErrNewerVersion)
	}
	detail := "is not built in"
	for _, p.Spec.Rule = range slices.Concat(own, rules.Builtin()) {
		if d := p.Spec.Rule.Descriptor; d.Digest() == saved.Descriptor {
			return p.Spec, nil
		} else if d.Name == p.Rule {
			detail = "is here with another descriptor than the one pinned"
		}
	}
	return Spec{}, fmt.Errorf("%w: %s %s", rules.ErrNotFound, p.Rule, detail)
}
