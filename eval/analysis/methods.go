package analysis

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// tolerance allows for distribution functions, which differ between processors.
const tolerance = 1e-9

// A descriptor's formula is part of its digest, and so never changes.
var (
	summaryV1     = descriptor("summary-v1", "mean loss; CR1 standard error, t on G - 1; skill = 1 - mean / baseline")
	summaryV2     = descriptor("summary-v2", "mean loss; cluster jackknife, t on G* - 1; skill = 1 - mean / baseline")
	calibrationV1 = descriptor("calibration-v1", "ten bins, Wilson intervals, ECE and its simulated floor; Murphy; CORP; AUC")
	calibrationV2 = descriptor("calibration-v2", "bins, Wilson intervals on effective clusters, ECE and its floor by question; Murphy; CORP; AUC")
	comparisonV1  = descriptor("comparison-v1", "paired loss(A) - loss(B); CR1 t, cluster bootstrap and Choe-Ramdas intervals; Holm")
	comparisonV2  = descriptor("comparison-v2", "paired loss(A) - loss(B); max(cluster jackknife, floor), t on G* - 1; expanded bootstrap; Choe-Ramdas by cluster; Holm")
	leaderboardV1 = descriptor("leaderboard-v1", "least squares loss_ij = a_i + b_j; geometric mean of pairwise ratios")
	leaderboardV2 = descriptor("leaderboard-v2", "least squares loss_ij = a_i + b_j; geometric mean of pairwise ratios; linearised cluster jackknife")
	auditV1       = descriptor("audit-v1", "comparison-v2 or summary-v2 under each alternative")
	tournamentV1  = descriptor("tournament-v1", "weighted totals of time-averaged or spot log scores, against uniform or peers; cluster jackknife")
	tuningV1      = descriptor("tuning-v1", "shrink by base + slope * distance; grid search; ten folds of clusters")
)

func descriptor(name, formula string) rules.Descriptor {
	return rules.Descriptor{Name: name, Formula: formula, Tolerance: tolerance}
}

// A method is a version of an analysis, with the reader of its parameters.
type method struct {
	name string
	read func(record.Body) (Spec, error)
}

// methodOf returns the method of a spec that has no parameters set.
func methodOf[S Spec](blank S) method {
	return method{blank.Descriptor().Name, func(parameters record.Body) (Spec, error) {
		spec := blank
		err := readInto(parameters, &spec)
		return spec, err
	}}
}

var methods = []method{
	methodOf(SummarySpec{v1: true}), methodOf(SummarySpec{}),
	methodOf(CalibrationSpec{v1: true}), methodOf(CalibrationSpec{}),
	methodOf(ComparisonSpec{v1: true}), methodOf(ComparisonSpec{}),
	methodOf(LeaderboardSpec{v1: true}), methodOf(LeaderboardSpec{}),
	methodOf(AuditSpec{}),
	methodOf(TuningSpec{}),
	methodOf(TournamentSpec{}),
}

// Methods returns the name of every method that [SpecOf] knows.
func Methods() []string {
	names := make([]string, len(methods))
	for i, m := range methods {
		names[i] = m.name
	}
	return names
}

// SpecOf returns the spec that a saved analysis pins, which runs by the method
// that it was saved with. The error is [record.ErrNewerVersion] for a method
// that this release lacks, and [rules.ErrNotFound] for another descriptor under
// a known name.
func SpecOf(result record.Result) (Spec, error) {
	i := slices.IndexFunc(methods, func(m method) bool { return m.name == result.Method })
	if i < 0 {
		return nil, fmt.Errorf("method %q: %w", result.Method, record.ErrNewerVersion)
	}
	spec, err := methods[i].read(result.Parameters)
	if err != nil {
		return nil, fmt.Errorf("the parameters (%w): %w", err, record.ErrNewerVersion)
	}
	if spec.Descriptor().Digest() != result.Descriptor {
		return nil, fmt.Errorf("%w: %s is here with another descriptor than the one pinned", rules.ErrNotFound, result.Method)
	}
	return spec, nil
}

// readInto is [record.ReadBody] for a value that keeps its unexported fields.
func readInto[S Spec](parameters record.Body, spec *S) error {
	text, err := parameters.MarshalJSON()
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(spec)
}
