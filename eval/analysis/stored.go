package analysis

import (
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/store/record"
)

// These types are the stored form of each method's figures, and doc/format.md
// lists them. Once released, one may only gain a field that old methods leave out. They hold no sentences, so
// that better wording in a later release is no mismatch.

type (
	figure = eval.Figure
	ends   = [2]eval.Figure
)

type storedCode struct {
	Code string `json:"code"`
}

type storedGroup struct {
	Forecaster string       `json:"forecaster"`
	Tag        string       `json:"tag,omitempty"`
	Pick       string       `json:"pick"`
	N          int          `json:"n"`
	Scored     int          `json:"scored"`
	NotPicked  int          `json:"not_picked"`
	Unresolved int          `json:"unresolved"`
	Excluded   int          `json:"excluded"`
	Warnings   []storedCode `json:"warnings,omitempty"`
}

type storedSummaryV1 struct {
	storedGroup
	Mean     figure `json:"mean"`
	SE       figure `json:"se"`
	Interval ends   `json:"interval"`
	Clusters int    `json:"clusters"`
	Skill    figure `json:"skill"`
	Coverage figure `json:"coverage"`
}

type storedSummaryV2 struct {
	storedSummaryV1
	storedClustering
	SkillInterval ends `json:"skill_interval"`

	Members               int               `json:"members,omitzero"`
	FewestMembers         int               `json:"fewest_members,omitzero"`
	TimeCoverage          figure            `json:"time_coverage,omitzero"`
	Dispersion            figure            `json:"dispersion,omitzero"`
	Overprediction        figure            `json:"overprediction,omitzero"`
	Underprediction       figure            `json:"underprediction,omitzero"`
	Bias                  figure            `json:"bias,omitzero"`
	AbsoluteErrorOfMedian figure            `json:"ae_median,omitzero"`
	SquaredErrorOfMean    figure            `json:"se_mean,omitzero"`
	Components            map[string]figure `json:"components,omitempty"`
	IntervalCoverage      map[string]figure `json:"interval_coverage,omitempty"`
}

type storedClustering struct {
	EffectiveClusters figure `json:"effective_clusters"`
	SECR1             figure `json:"se_cr1"`
	DecidedBy         string `json:"decided_by,omitempty"`
}

type storedRanks struct {
	Answered         figure `json:"answered"`
	League           int    `json:"league"`
	Rank             figure `json:"rank"`
	RawRank          figure `json:"raw_rank"`
	Adjusted         figure `json:"adjusted"`
	AdjustedInterval ends   `json:"adjusted_interval"`
	Relative         figure `json:"relative_skill"`
}

type storedPlaceV1 struct {
	storedSummaryV1
	storedRanks
}

type storedPlaceV2 struct {
	storedSummaryV2
	storedRanks
	RankInterval     ends   `json:"rank_interval"`
	FirstPlaceShare  figure `json:"first_place_share"`
	RelativeInterval ends   `json:"relative_skill_interval"`
	ByRelative       bool   `json:"ranked_by_relative_skill,omitzero"`
	ScaledRelative   figure `json:"scaled_relative_skill,omitzero"`
	RankingDecidedBy string `json:"ranking_decided_by,omitempty"`

	RelativeError       figure `json:"ae_median_relative_skill,omitzero"`
	ScaledRelativeError figure `json:"ae_median_scaled_relative_skill,omitzero"`
}

type storedCalibration struct {
	storedGroup
	Bins []struct {
		Low         float64 `json:"low"`
		High        float64 `json:"high"`
		N           int     `json:"n"`
		Probability figure  `json:"mean_probability"`
		Frequency   figure  `json:"frequency"`
		Interval    ends    `json:"interval"`
	} `json:"bins"`
	ECE              figure `json:"ece"`
	ECEFloor         figure `json:"ece_floor"`
	AUC              figure `json:"auc"`
	Brier            figure `json:"brier"`
	MCB              figure `json:"mcb"`
	DSC              figure `json:"dsc"`
	UNC              figure `json:"unc"`
	Reliability      figure `json:"reliability"`
	Resolution       figure `json:"resolution"`
	WithinVariance   figure `json:"within_bin_variance"`
	WithinCovariance figure `json:"within_bin_covariance"`
}

type storedCalibrationV2 struct {
	storedCalibration
	IntervalCoverage map[string]figure `json:"interval_coverage,omitempty"`
	QuantileCoverage map[string]figure `json:"quantile_coverage,omitempty"`
	PIT              []struct {
		Low     float64 `json:"low"`
		High    float64 `json:"high"`
		Density figure  `json:"density"`
	} `json:"pit,omitempty"`
}

type storedStandingV1 struct {
	Forecaster   string       `json:"forecaster"`
	Rank         figure       `json:"rank"`
	N            int          `json:"n"`
	Total        figure       `json:"total"`
	Interval     ends         `json:"interval"`
	DecidedBy    string       `json:"decided_by,omitempty"`
	TimeCoverage figure       `json:"time_coverage"`
	Unresolved   int          `json:"unresolved"`
	Excluded     int          `json:"excluded"`
	Members      int          `json:"members,omitzero"`
	Warnings     []storedCode `json:"warnings,omitempty"`
}

type storedSide struct {
	storedGroup
	Mean      figure `json:"mean"`
	Unmatched int    `json:"unmatched"`
	Attempted int    `json:"attempted"`
	Issued    int    `json:"issued"`
	Coverage  figure `json:"coverage"`
	Failed    int    `json:"failed"`
	Abstained int    `json:"abstained"`
	Fallbacks int    `json:"fallbacks"`
	Errors    []struct {
		Error string `json:"error"`
		N     int    `json:"n"`
	} `json:"errors,omitempty"`
	Cost          figure `json:"cost"`
	CostUnknown   int    `json:"cost_unknown"`
	MedianLatency figure `json:"median_latency_ms"`
	NotAttempted  int    `json:"not_attempted,omitzero"` // always zero in comparison-v1
}

type storedComparisonV1 struct {
	A            storedSide `json:"a"`
	B            storedSide `json:"b"`
	Pairs        int        `json:"pairs"`
	Prospective  int        `json:"prospective"`
	Clusters     int        `json:"clusters"`
	Difference   figure     `json:"difference"`
	SE           figure     `json:"se"`
	PValue       figure     `json:"p_value"`
	HolmPValue   figure     `json:"holm_p_value"`
	Interval     ends       `json:"interval"`
	Bootstrap    ends       `json:"bootstrap_interval"`
	Anytime      ends       `json:"anytime_interval"`
	Bounds       ends       `json:"bounds"`
	Contributors []struct {
		Question   string `json:"question"`
		Difference figure `json:"difference"`
	} `json:"contributors"`
	Better   string       `json:"better,omitempty"`
	Warnings []storedCode `json:"warnings,omitempty"`
}

type storedComparisonV2 struct {
	storedComparisonV1
	storedClustering
	Witnessed       int    `json:"witnessed"`
	Detectable      figure `json:"detectable_difference"`
	QuestionsNeeded figure `json:"questions_needed"`
}

type storedAuditV1 struct {
	Names        []string `json:"names"`
	Tag          string   `json:"tag,omitempty"`
	Alternatives []struct {
		Code           string `json:"code"`
		N              int    `json:"n"`
		Difference     figure `json:"difference"`
		Mean           figure `json:"mean"`
		Interval       ends   `json:"interval"`
		PValue         figure `json:"p_value"`
		Better         string `json:"better,omitempty"`
		Rank           figure `json:"rank,omitzero"`
		RankingScore   figure `json:"ranking_score,omitzero"`
		ChangesVerdict bool   `json:"changes_verdict"`
	} `json:"alternatives"`
}

type storedShrinkage struct {
	Base       float64                    `json:"base"`
	Slope      float64                    `json:"slope"`
	Categories map[string]storedShrinkage `json:"categories,omitempty"`
}

type storedTuningV1 struct {
	Calibration    storedShrinkage `json:"calibration"`
	N              int             `json:"n"`
	Skipped        int             `json:"skipped"`
	Clusters       int             `json:"clusters"`
	Folds          int             `json:"folds"`
	Raw            figure          `json:"raw_loss"`
	CrossValidated figure          `json:"cross_validated_loss"`
	Gain           figure          `json:"gain"`
	SE             figure          `json:"gain_se"`
}

// storedWithBasis is the form of every method since the first release's.
type storedWithBasis[Stored any] struct {
	Figures      []Stored     `json:"figures"`
	Findings     []storedCode `json:"findings"`
	Confirmatory bool         `json:"confirmatory"`
	OtherPlans   int          `json:"other_plans"`
}

// storedFigures returns the result's figures in the form of its method.
func (r *Result) storedFigures() (record.Body, error) {
	isFirst := r.method.release == superseded.First
	switch r.Request.Analysis.(type) {
	case SummarySpec:
		return storeAs[storedSummaryV1, storedSummaryV2](isFirst, r.Summaries, r.Basis)
	case CalibrationSpec:
		return storeAs[storedCalibration, storedCalibrationV2](isFirst, r.Calibrations, r.Basis)
	case ComparisonSpec:
		return storeAs[storedComparisonV1, storedComparisonV2](isFirst, r.Comparisons, r.Basis)
	case LeaderboardSpec:
		return storeAs[storedPlaceV1, storedPlaceV2](isFirst, r.Places, r.Basis)
	case TournamentSpec:
		return storeWithBasis[storedStandingV1](r.Standings, r.Basis)
	case AuditSpec:
		return storeWithBasis[storedAuditV1](r.Audits, r.Basis)
	}
	return storeWithBasis[storedTuningV1](r.Tunings, r.Basis)
}

// storeAs stores a bare list for the first release, which had no basis.
func storeAs[First, Later, Public any](isFirst bool, figures []Public, basis Basis) (record.Body, error) {
	if isFirst {
		return saved.As[[]First](figures)
	}
	return storeWithBasis[Later](figures, basis)
}

// storeWithBasis leaves out [Stale], which is about the log after the pinned prefix.
func storeWithBasis[Stored, Public any](figures []Public, basis Basis) (record.Body, error) {
	basis.Findings = slices.DeleteFunc(slices.Clone(basis.Findings), func(f Finding) bool { return f.Code == Stale })
	return saved.As[storedWithBasis[Stored]](struct {
		Figures []Public
		Basis
	}{figures, basis})
}
