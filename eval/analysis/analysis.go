// Package analysis draws conclusions from a log: summaries, calibration, paired
// comparisons, leaderboards, tournaments and audits. doc/statistics.md defines
// every figure.
//
// Start with a [Request], which holds every choice. [Request.Run] takes it to a
// [Result], and [Request.Save] also keeps that in the log. To ask "what if", change
// one field of the result's request, run it, and give both results to [Diff].
//
// A figure that the data cannot support is withheld, with a [Warning] that says
// why. Standard errors count clusters of questions, not rows. Whatever is
// random is seeded, and is the same on any number of cores.
//
// Every conclusion comes with its [Basis]: the filter that chose its rows,
// whether a [Plan] foresaw it, and a [Finding] for each way in which the log
// may flatter it.
package analysis

import (
	"context"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Spec is a [SummarySpec], [CalibrationSpec], [ComparisonSpec],
// [LeaderboardSpec], [TournamentSpec], [AuditSpec] or [TuningSpec].
type Spec interface {
	// String says in words what is asked.
	String() string

	// run fills in a result's figures and basis, and returns the groups that they are about.
	run(context.Context, *analyser, *Result) ([]member, error)
	// claims returns only the headline figures, for a what-if.
	claims(context.Context, *analyser) ([]claim, error)
}

// A SpecFor is a [Spec] whose analysis gives figures of type T.
type SpecFor[T any] interface {
	Spec
	// FiguresOf returns the list that the analysis fills in.
	FiguresOf(*Result) []T
}

// A ResultOf is a result whose figures are known to be of type T.
type ResultOf[T any] struct {
	*Result
	Figures []T
}

// Run runs an analysis of a report that is in hand.
func Run[T any](ctx context.Context, report *eval.Report, spec SpecFor[T]) (ResultOf[T], error) {
	result, err := Request{Report: report, Analysis: spec}.Run(ctx, store.Snapshot{})
	if err != nil {
		return ResultOf[T]{}, err
	}
	return ResultOf[T]{result, spec.FiguresOf(result)}, nil
}

// Records is [Run] and then [Result.Records], for a caller who does not need the figures.
func Records(ctx context.Context, report *eval.Report, spec Spec) ([]record.Record, error) {
	result, err := Request{Report: report, Analysis: spec}.Run(ctx, store.Snapshot{})
	if err != nil {
		return nil, err
	}
	return result.Records()
}
