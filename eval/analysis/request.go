package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Request holds every choice behind a result. The zero value is a strict
// evaluation of everyone by the Brier score, with no analysis.
type Request struct {
	// Evaluation gives the rule, the waivers, the cohort, the weights, the aggregates and the plan.
	Evaluation eval.Spec
	// Analysis gives the analysis, with its pick, its grouping and its baseline.
	// If it is nil, the result is the evaluation alone.
	Analysis Spec

	// Report, if set, takes the place of Evaluation. It may be of an earlier
	// part of the log, and the result then says whether it is stale.
	Report *eval.Report
	// Method is empty for the analysis's newest method. [RequestOf] sets it.
	Method string
}

// ErrAsOf means that an evaluation's as-of time would do nothing, or would not do
// what it seems to. To leave out later outcomes, set the cohort's KnownTo.
var ErrAsOf = errors.New("the as-of time only decides which unresolved questions are overdue")

// Run computes the result that the request gives on a log. It never writes.
// The error is [rules.ErrPanic] if the rule panics.
func (r Request) Run(ctx context.Context, log store.Snapshot) (*Result, error) {
	return r.run(ctx, log, false)
}

// Save is [Request.Run] on a book's log, and then appends the result, so that it
// can be reproduced. It gives the result the name, unless that is empty. Saving
// the same result again appends nothing.
//
// A summary that adds no choice to its evaluation follows from that. Unless it is
// named, only the evaluation is saved.
func (r Request) Save(ctx context.Context, book *store.Book, name string) (*Result, error) {
	if name != "" {
		if err := store.CheckName(name); err != nil {
			return nil, err
		}
	}
	savesAnalysis := name != "" || !r.isPlainSummary()
	result, err := r.run(ctx, book.Snapshot(), savesAnalysis)
	if err != nil {
		return nil, err
	}
	var records []record.Record
	if savesAnalysis {
		records, err = result.Records()
	} else {
		records = result.Report.Records()
	}
	switch {
	case err != nil:
	case name == "":
		_, err = book.Append(ctx, records...)
	default:
		_, err = book.Save(ctx, name, records...)
	}
	if err != nil {
		return nil, err
	}
	saved, _ := records[len(records)-1].(record.Result)
	result.Saved, result.isReportSaved = &saved, true
	return result, nil
}

func (r Request) isPlainSummary() bool {
	_, isSummary := r.Analysis.(SummarySpec)
	view := r.View()
	hasChoices := view.Pick != Latest || view.Unit != Forecaster || len(view.Tags) > 0 || view.Baseline != Uniform
	return isSummary && !hasChoices && r.Report == nil && r.Evaluation.Plan.IsZero() && len(r.Evaluation.Aggregates) == 0
}

func (r Request) run(ctx context.Context, log store.Snapshot, isSaving bool) (*Result, error) {
	if view := r.View(); view.Pick == "latest" { // That is how the zero value is printed.
		view.Pick = Latest
		r = r.WithView(view)
	}
	report, err := r.evaluate(ctx, log)
	if err != nil {
		return nil, err
	}
	result := &Result{Request: Request{Evaluation: report.Spec, Analysis: r.Analysis}, Report: report, Score: scoreOf(report), Baseline: r.View().Baseline}
	result.Request.Evaluation.Method = ""
	_, errAbsent := log.Get(report.ID())
	result.isReportSaved = errAbsent == nil // An index that is damaged is no reason to withhold a score.

	if r.Analysis == nil {
		result.Basis = newAnalyser(report, superseded.Current).basis(false)
	} else if err := r.analyse(ctx, result, isSaving); err != nil {
		return nil, err
	}
	if r.Report != nil {
		err = result.CheckStale(ctx, log, time.Time{})
	}
	return result, err
}

func (r Request) evaluate(ctx context.Context, log store.Snapshot) (*eval.Report, error) {
	if r.Report != nil {
		return r.Report, nil
	}
	spec := r.Evaluation
	if _, isTournament := r.Analysis.(TournamentSpec); isTournament {
		spec.Rule, spec.FitRule = rules.Rule{}, false // A tournament has scores of its own.
	}
	report, err := eval.Evaluate(ctx, log, spec)
	if baseline := string(r.View().Baseline); err == nil && baseline != "" && report.LeavesOut(baseline) {
		spec.Cohort.Baseline = baseline
		report, err = eval.Reevaluate(ctx, report, log, spec)
	}
	if err != nil || spec.AsOf.IsZero() || !spec.Plan.IsZero() {
		return report, err
	}
	return report, checkAsOf(report)
}

func checkAsOf(report *eval.Report) error {
	asOf, hasEffect := report.Spec.AsOf, false
	for row := range report.Rows() {
		if row.Status == rules.Scored && row.Outcome.KnownAt.Earliest().After(asOf.Latest()) {
			return fmt.Errorf("%w: it would not leave out the outcome of %s, which was known on %v", ErrAsOf, row.Question.Key, row.Outcome.KnownAt)
		}
		hasEffect = hasEffect || (row.Outcome == nil && !row.Question.GradingDeadline.IsZero())
	}
	if !hasEffect {
		return fmt.Errorf("%w, and none of them has a grading deadline", ErrAsOf)
	}
	return nil
}

func (r Request) analyse(ctx context.Context, result *Result, isSaving bool) (err error) {
	if result.method, err = methodOf(r.Analysis, r.Method); err != nil {
		return err
	}
	a := newAnalyser(result.Report, result.method.release)
	a.isSaving = isSaving
	_, err = a.run(ctx, result)
	return cmp.Or(a.rows.RuleFault(), err)
}

// String says in words what is asked, such as "careful against bold, on the latest forecasts".
func (r Request) String() string {
	if r.Analysis == nil {
		return "evaluation by " + cmp.Or(r.Evaluation.Rule.Descriptor.Name, rules.BinaryBrierV1.Descriptor.Name)
	}
	return r.Analysis.String()
}
