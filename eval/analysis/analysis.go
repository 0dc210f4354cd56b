// Package analysis draws conclusions from an evaluation: summaries,
// calibration, paired comparisons and leaderboards. doc/statistics.md defines
// every figure.
//
// A figure that the data cannot support is withheld, with a [Warning] that says
// why. Standard errors count clusters of questions, not rows. Whatever is
// random is seeded, and is the same on any number of cores.
//
// [Records] saves an analysis, so that package reproduce can check it.
package analysis

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// tolerance allows for distribution functions, which differ between processors.
const tolerance = 1e-9

// A Spec is a [SummarySpec], [CalibrationSpec], [ComparisonSpec] or [LeaderboardSpec].
type Spec interface {
	// Descriptor names the method.
	Descriptor() rules.Descriptor
	figures(context.Context, *eval.Report) (record.Body, error)
}

// A Warning is something that a reader of a figure needs to know.
type Warning struct {
	Code    WarningCode `json:"code"`
	Message string      `json:"message"` // the wording may change between releases
}

// A WarningCode names a sort of [Warning].
type WarningCode string

// The sorts of warning.
const (
	NoRows       WarningCode = "no_rows"       // nothing is scored, picked or shared
	FewClusters  WarningCode = "few_clusters"  // too few for a standard error
	OneClass     WarningCode = "one_class"     // every outcome is the same
	InfiniteLoss WarningCode = "infinite_loss" // a loss is infinite
	NoBaseline   WarningCode = "no_baseline"   // skill has nothing to be measured against
	Unpicked     WarningCode = "unpicked"      // rows lack the times that the pick needs
	Leakage      WarningCode = "leakage"       // the score is implausibly good, and hindsight is not ruled out
	Sequence     WarningCode = "sequence"      // the anytime-valid interval's assumptions do not hold
	Unranked     WarningCode = "unranked"      // too few rows, or none shared with the others
	PooledLabels WarningCode = "pooled_labels" // each label of a distribution counts as an event
)

type warnings []Warning

func (w *warnings) add(code WarningCode, format string, args ...any) {
	*w = append(*w, Warning{code, fmt.Sprintf(format, args...)})
}

// Records runs an analysis and returns what to append in order to save it: the
// report's records, then a [record.Result] that pins the report, the method,
// its parameters and its figures.
func Records(ctx context.Context, report *eval.Report, spec Spec) ([]record.Record, error) {
	figures, err := spec.figures(ctx, report)
	if err != nil {
		return nil, err
	}
	parameters, err := record.NewBody(spec)
	if err != nil {
		return nil, err
	}
	return append(report.Records(), record.Result{
		Method: spec.Descriptor().Name, Descriptor: spec.Descriptor().Digest(), Prefix: report.Prefix,
		Parameters: parameters, Figures: figures, References: []record.ID{report.ID()},
	}), nil
}

// SpecOf returns the spec that a saved analysis pins. The error is
// [record.ErrNewerVersion] for a method that this release lacks, and
// [rules.ErrNotFound] for another descriptor under a known name.
func SpecOf(saved record.Result) (Spec, error) {
	var spec Spec
	var err error
	switch saved.Method {
	case SummarySpec{}.Descriptor().Name:
		spec, err = record.ReadBody[SummarySpec](saved.Parameters)
	case CalibrationSpec{}.Descriptor().Name:
		spec, err = record.ReadBody[CalibrationSpec](saved.Parameters)
	case ComparisonSpec{}.Descriptor().Name:
		spec, err = record.ReadBody[ComparisonSpec](saved.Parameters)
	case LeaderboardSpec{}.Descriptor().Name:
		spec, err = record.ReadBody[LeaderboardSpec](saved.Parameters)
	default:
		return nil, fmt.Errorf("method %q: %w", saved.Method, record.ErrNewerVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("the parameters (%w): %w", err, record.ErrNewerVersion)
	}
	if spec.Descriptor().Digest() != saved.Descriptor {
		return nil, fmt.Errorf("%w: %s is here with another descriptor than the one pinned", rules.ErrNotFound, saved.Method)
	}
	return spec, nil
}

// retain returns figures as they are saved: without messages, so that better
// wording in a later release is no mismatch.
func retain[T any](figures []T, err error) (record.Body, error) {
	if err != nil {
		return record.Body{}, err
	}
	text, err := json.Marshal(figures)
	if err != nil {
		return record.Body{}, err
	}
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return record.Body{}, err
	}
	dropMessages(tree)
	return record.NewBody(tree)
}

func dropMessages(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, child := range node {
			dropMessages(child)
		}
	case map[string]any:
		delete(node, "message")
		delete(node, "conclusion")
		for _, child := range node {
			dropMessages(child)
		}
	}
}
