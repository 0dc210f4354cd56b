package analysis

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Result is what a request gives on a log. Do not change it.
type Result struct {
	// Request gives this result again. To ask what if, change a field of a copy.
	Request Request
	Report  *eval.Report
	// Score is the field's word for the figures, such as "Brier score" or "WIS".
	Score string
	// RankedBy is the name of the figure that a leaderboard's ranks go by, such as "relative WIS".
	RankedBy string
	// Splits names the tags by which the figures are split, in order.
	Splits []string
	// Baseline is the request's, or the one that a leaderboard has found by its name.
	Baseline Baseline

	// The analysis fills in one of these.
	Summaries    []Summary
	Calibrations []Calibration
	Comparisons  []Comparison
	Places       []Place
	Standings    []Standing
	Audits       []Audit
	Tunings      []Tuning

	// Basis is that of the whole result. Where the figures have one of their
	// own, it holds the findings of them all, one for each code.
	Basis
	// Stale says that [Result.CheckStale] found other figures on a later log.
	Stale bool
	// Saved is the result as the log holds it. It is nil unless the result was saved, or loaded.
	Saved *record.Result

	// totals holds a tournament's claims, and extremes what each comparison's missing rows could have given.
	totals   []claim
	extremes [][]Alternative

	method        method
	isReportSaved bool
}

// Record returns the record that holds the result's request and figures.
func (r *Result) Record() (record.Result, error) {
	if r.Saved != nil {
		return *r.Saved, nil
	}
	if r.Request.Analysis == nil {
		return r.Report.Record(), nil
	}
	own, err := r.method.pin(r.Request.Analysis)
	if err != nil {
		return own, err
	}
	own.Prefix = r.Report.Prefix
	own.References = []record.ID{r.Report.ID()}
	own.Figures, err = r.storedFigures()
	return own, err
}

// Records returns what to append in order to save the result: the report's records, and then [Result.Record].
func (r *Result) Records() ([]record.Record, error) {
	own, err := r.Record()
	if err != nil || eval.IsEvaluation(own) {
		return r.Report.Records(), err
	}
	return append(r.Report.Records(), own), checkSize(own.Figures)
}

// An Overview is an evaluation with its summary, as JSON has them.
type Overview struct {
	ID        record.ID            `json:"id"`    // of the evaluation
	Saved     bool                 `json:"saved"` // whether the log holds that
	Rule      string               `json:"rule"`
	Spec      eval.Spec            `json:"spec"`
	Prefix    record.Prefix        `json:"prefix"`
	Counts    eval.Counts          `json:"counts"`
	Reasons   map[rules.Reason]int `json:"reasons"`
	Waived    map[rules.Reason]int `json:"waived"`
	Mean      eval.Figure          `json:"mean"`
	Summary   []Summary            `json:"summary"`
	SummaryID record.ID            `json:"summary_id,omitzero"` // if the analysis is saved too
	Basis
}

// Overview returns the result's evaluation, with its summaries, or those of its places, in order of name.
func (r *Result) Overview() Overview {
	report := r.Report
	o := Overview{
		ID: report.ID(), Saved: r.isReportSaved || r.Saved != nil, Rule: report.Spec.Rule.Descriptor.Name, Spec: report.Spec, Prefix: report.Prefix,
		Counts: report.Counts, Reasons: report.Reasons, Waived: report.Waived, Mean: report.Mean, Summary: r.Summaries, Basis: r.Basis,
	}
	if r.Places != nil {
		o.Summary = make([]Summary, len(r.Places))
		for i, p := range r.Places {
			o.Summary[i] = p.Summary
		}
		slices.SortFunc(o.Summary, func(a, b Summary) int {
			return cmp.Or(cmp.Compare(a.Forecaster, b.Forecaster), cmp.Compare(a.Tag, b.Tag))
		})
	}
	if r.Saved != nil && !eval.IsEvaluation(*r.Saved) {
		o.ID, o.SummaryID = r.Saved.References[0], r.Saved.ID()
	}
	return o
}

// JSON returns the value that the command prints for --json. That is a list of the
// figures, except for a summary, and for a request that can have only one.
func (r *Result) JSON() any {
	switch s := r.Request.Analysis.(type) {
	case CalibrationSpec:
		return r.Calibrations
	case LeaderboardSpec:
		return r.Places
	case TournamentSpec:
		return r.Standings
	case TuningSpec:
		return r.Tunings[0]
	case ComparisonSpec:
		if len(s.Names) == 2 && len(s.Tags) == 0 {
			return r.Comparisons[0]
		}
		return r.Comparisons
	case AuditSpec:
		if len(r.Audits) == 1 {
			return r.Audits[0]
		}
		return r.Audits
	}
	return r.Overview()
}

// add gives findings to the result, and to each of its figures that has a basis.
func (r *Result) add(findings ...Finding) {
	r.Basis.add(findings...)
	for i := range r.Calibrations {
		r.Calibrations[i].add(findings...)
	}
	for i := range r.Places {
		r.Places[i].add(findings...)
	}
	for i := range r.Standings {
		r.Standings[i].add(findings...)
	}
	for i := range r.Comparisons {
		r.Comparisons[i].qualify(&r.Comparisons[i].Conclusion, findings...)
	}
	for i := range r.Audits {
		r.Audits[i].qualify(&r.Audits[i].Conclusion, findings...)
	}
}
