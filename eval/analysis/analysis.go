// Package analysis draws conclusions from an evaluation: summaries,
// calibration, paired comparisons, leaderboards, tournaments and audits. doc/statistics.md
// defines every figure.
//
// A figure that the data cannot support is withheld, with a [Warning] that says
// why. Standard errors count clusters of questions, not rows. Whatever is
// random is seeded, and is the same on any number of cores.
//
// Every conclusion comes with its [Basis]: the filter that chose its rows,
// whether a [Plan] foresaw it, and a [Finding] for each way in which the log
// may flatter it. [Run] returns both, and what to append in order to save them.
package analysis

import (
	"cmp"
	"context"
	"sync"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Spec is a [SummarySpec], [CalibrationSpec], [ComparisonSpec],
// [LeaderboardSpec], [TournamentSpec], [AuditSpec] or [TuningSpec].
type Spec interface {
	// Descriptor names the method.
	Descriptor() rules.Descriptor
	records(context.Context, *eval.Report) ([]record.Record, error)
}

// A SpecFor is a [Spec] whose analysis gives figures of type T.
type SpecFor[T any] interface {
	Spec
	// run returns the figures and the basis of them all.
	run(context.Context, *analyser) ([]T, Basis, error)
	// stored returns them as they are saved.
	stored([]T, Basis) (record.Body, error)
}

// The linter for unused code cannot follow a call through a generic interface.
var _ = []any{
	SummarySpec.run, CalibrationSpec.run, ComparisonSpec.run, LeaderboardSpec.run, AuditSpec.run, TuningSpec.run, TournamentSpec.run,
	SummarySpec.stored, CalibrationSpec.stored, ComparisonSpec.stored, LeaderboardSpec.stored, AuditSpec.stored, TuningSpec.stored, TournamentSpec.stored,
}

// A Result is an analysis that has been run.
type Result[T any] struct {
	Figures []T
	// Basis is that of the whole result. Where the figures have one of their
	// own, it holds the findings of them all, one for each code.
	Basis

	report *eval.Report
	spec   SpecFor[T]
}

// Run runs any analysis. The error is [rules.ErrPanic] if the report's rule panics.
func Run[T any](ctx context.Context, report *eval.Report, spec SpecFor[T]) (*Result[T], error) {
	a := newAnalyser(report)
	figures, basis, err := spec.run(ctx, a)
	if err := cmp.Or(a.rows.RuleFault(), err); err != nil {
		return nil, err
	}
	return &Result[T]{Figures: figures, Basis: basis, report: report, spec: spec}, nil
}

// Records returns what to append in order to save the result: the report's
// records, then a [record.Result] that pins the report, the method, its
// parameters and its figures.
func (r *Result[T]) Records() ([]record.Record, error) {
	figures, err := r.spec.stored(r.Figures, r.Basis)
	if err != nil {
		return nil, err
	}
	parameters, err := record.NewBody(r.spec)
	if err != nil {
		return nil, err
	}
	descriptor := r.spec.Descriptor()
	return append(r.report.Records(), record.Result{
		Method:     descriptor.Name,
		Descriptor: descriptor.Digest(),
		Prefix:     r.report.Prefix,
		Parameters: parameters,
		Figures:    figures,
		References: []record.ID{r.report.ID()},
	}), nil
}

// Records is [Run] and then [Result.Records], for a caller who does not need the figures.
func Records(ctx context.Context, report *eval.Report, spec Spec) ([]record.Record, error) {
	return spec.records(ctx, report)
}

func recordsOf[T any](ctx context.Context, report *eval.Report, spec SpecFor[T]) ([]record.Record, error) {
	result, err := Run(ctx, report, spec)
	if err != nil {
		return nil, err
	}
	return result.Records()
}

func figuresOf[T any](ctx context.Context, report *eval.Report, spec SpecFor[T]) ([]T, error) {
	result, err := Run(ctx, report, spec)
	if err != nil {
		return nil, err
	}
	return result.Figures, nil
}

// An analyser holds what the parts of one analysis share.
type analyser struct {
	report   *eval.Report
	rows     *rowset.Set
	clusters rowset.Clusters

	// These are worked out when they are first needed.
	losses     func() lossRange
	uniform    func() []float64 // the loss of a uniform forecast on each question, or NaN
	duplicates func() map[int32]int32
	plan       func() planStanding
}

// mean returns the mean of points, weighted as the report is.
func (a *analyser) mean(points []table.Point) float64 { return table.Mean(a.rows, points) }

func newAnalyser(report *eval.Report) *analyser {
	a := &analyser{report: report, rows: table.RowsOf(report)}
	a.clusters = a.rows.Clusters()
	a.losses = sync.OnceValue(a.findLossRange)
	a.uniform = sync.OnceValue(a.findUniformLosses)
	a.duplicates = sync.OnceValue(a.findDuplicates)
	a.plan = sync.OnceValue(a.findPlanStanding)
	return a
}
