package analysis

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
)

// reference holds values that scikit-learn, statsmodels, SciPy, scoringutils and
// comparecast gave on FiveThirtyEight's forecasts.
type reference struct {
	*testing.T
	folder string
	values any
}

func newReference(t *testing.T) reference {
	data := os.Getenv("SCOREBOOK_REFERENCE_DATA")
	if data == "" {
		t.Skip("SCOREBOOK_REFERENCE_DATA is not set")
	}
	r := reference{T: t, folder: filepath.Join(data, "538")}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(r.folder, "expected.json"))), &r.values))
	return r
}

func (r reference) evaluate(name string, rule rules.Rule, opts ingest.Options) *eval.Report {
	return evaluate(r.T, ingest.File(filepath.Join(r.folder, name+".csv")), rule, opts)
}

func (r reference) at(path string) any {
	value := r.values
	for step := range strings.FieldsSeq(path) {
		if list, ok := value.([]any); ok {
			value = list[must(strconv.Atoi(step))]
		} else {
			value = value.(map[string]any)[step]
		}
	}
	return value
}

func (r reference) want(prefix string, tolerance float64, figures map[string]eval.Figure) {
	r.Helper()
	for path, got := range figures {
		if want, ok := r.at(prefix + " " + path).(float64); ok != got.Defined || math.Abs(got.Value-want) > tolerance {
			r.Errorf("%s %s: got %v, want %v", prefix, path, got.Value, want)
		}
	}
}

func whole(n int) eval.Figure { return eval.FigureOf(float64(n)) }

func TestReferenceSummariesAndCalibration(t *testing.T) {
	r, ctx := newReference(t), t.Context()
	for _, file := range []string{"nfl_long", "governors"} {
		brier, log := r.evaluate(file, rules.BinaryBrierV1, ingest.Options{}), r.evaluate(file, rules.BinaryLogV1, ingest.Options{})
		for set := range r.at("sets").(map[string]any) {
			parts, grouping, i := strings.Split(set, "/"), Grouping{Pick: All, Unit: Pooled}, 0
			if parts[0] != file {
				continue
			}
			if len(parts) > 1 {
				grouping, i = Grouping{Pick: Pick(parts[2])}, map[string]int{"classic": 1, "deluxe": 2, "lite": 3}[parts[1]]
			}
			s, c := must(Summarize(ctx, brier, SummarySpec{Grouping: grouping}))[i], must(Calibrate(ctx, brier, CalibrationSpec{Grouping: grouping}))[i]
			r.want("sets "+set, 1e-9, map[string]eval.Figure{
				"n": whole(s.N), "brier value": s.Mean, "skill_vs_quarter value": s.Skill,
				"skill_vs_base_rate value": must(Summarize(ctx, brier, SummarySpec{grouping, BaseRate}))[i].Skill,
				"log_score value":          must(Summarize(ctx, log, SummarySpec{Grouping: grouping}))[i].Mean,
				"by_cluster value se":      s.SE, "by_cluster value ci95 0": s.Interval[0], "by_cluster value ci95 1": s.Interval[1],
				"auc value": c.AUC, "corp value mcb": c.MCB, "corp value dsc": c.DSC, "corp value unc": c.UNC,
			})
			bins := "sets " + set + " bins_left_closed value"
			r.want(bins, 1e-9, map[string]eval.Figure{"ece": c.ECE, "murphy rel": c.Reliability, "murphy res": c.Resolution,
				"murphy within_bin_variance": c.WithinVariance, "murphy within_bin_covariance_x2": eval.FigureOf(2 * c.WithinCovariance.Value)})
			for k := range r.at(bins + " table").([]any) {
				line := fmt.Sprint(bins, " table ", k)
				if b := c.Bins[int(r.at(line+" bin").(float64))]; r.at(line+" n") != 0.0 {
					r.want(line, 1e-9, map[string]eval.Figure{"n": whole(b.N), "mean_p": b.Probability, "freq": b.Frequency, "wilson95 0": b.Interval[0], "wilson95 1": b.Interval[1]})
				}
			}
		}
	}
}

func TestReferenceComparisons(t *testing.T) {
	r := newReference(t)
	for by, opts := range map[string]ingest.Options{"cluster": {}, "question": {Columns: map[ingest.Column]string{"cluster": "question"}}} {
		report := r.evaluate("governors", rules.BinaryBrierV1, opts)
		for name := range r.at("paired").(map[string]any) {
			names, pick, _ := strings.Cut(name, "/")
			c := must(Compare(t.Context(), report, ComparisonSpec{Names: strings.Split(names, "-"), Pick: Pick(pick)}))[0]
			r.want("paired "+name+" by_"+by+" value", 1e-9, map[string]eval.Figure{
				"clusters": whole(c.Clusters), "mean": c.Difference, "se": c.SE, "p": c.PValue, "ci95 0": c.Interval[0], "ci95 1": c.Interval[1]})
			r.want("paired "+name+" bootstrap_"+by+" value percentile_200k", 4e-4, map[string]eval.Figure{"0": c.Bootstrap[0], "1": c.Bootstrap[1]})
		}
	}
}

func TestReferenceConfidenceSequence(t *testing.T) {
	r := newReference(t)
	var gains []float64
	for row := range r.evaluate("nfl_long", rules.BinaryBrierV1, ingest.Options{}).Rows() {
		gains = append(gains, 0.25-row.Loss)
	}
	for name, n := range map[string]int{"cs_final": len(gains), "cs_at_500": 500} {
		mean, margin := confidenceSequence(gains[:n])
		r.want("sequential nfl_long value "+name, 1e-9, map[string]eval.Figure{"0": eval.FigureOf(mean - margin), "1": eval.FigureOf(mean + margin)})
	}
}

func TestReferenceLeaderboards(t *testing.T) {
	r := newReference(t)
	places := must(Leaderboard(t.Context(), r.evaluate("governors_unbalanced", rules.BinaryBrierV1, ingest.Options{}), LeaderboardSpec{}))
	for _, p := range places {
		r.want("difficulty_adjusted value", 1e-9, map[string]eval.Figure{"raw " + p.Forecaster: p.Mean, "adjusted " + p.Forecaster: p.Adjusted})
	}
	if lite := places[2]; lite.Forecaster != "lite" || lite.RawRank != whole(1) || lite.Rank != whole(3) {
		t.Errorf("last is %+v", lite)
	}
	report := r.evaluate("governors", rules.BinaryBrierV1, ingest.Options{})
	for _, pick := range []Pick{All, Latest} {
		relative := map[any]eval.Figure{}
		for _, p := range must(Leaderboard(t.Context(), report, LeaderboardSpec{Grouping: Grouping{Pick: pick}})) {
			relative[p.Forecaster] = p.Relative
		}
		for i := range 9 {
			line := fmt.Sprintf("scoringutils_pairwise %v value %d", pick, i)
			r.want(line, 1e-9, map[string]eval.Figure{"brier_score_relative_skill": relative[r.at(line+" model")]})
		}
	}
}
