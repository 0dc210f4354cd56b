package analysis_test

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
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// reference holds values that scikit-learn, statsmodels, SciPy, scoringutils and
// comparecast gave on FiveThirtyEight's forecasts. Their standard errors are CR1,
// as are those of the first release's methods.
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
			parts, grouping, i := strings.Split(set, "/"), analysis.Grouping{Pick: analysis.All, Unit: analysis.Pooled}, 0
			if parts[0] != file {
				continue
			}
			if len(parts) > 1 {
				grouping, i = analysis.Grouping{Pick: analysis.Pick(parts[2])}, map[string]int{"classic": 1, "deluxe": 2, "lite": 3}[parts[1]]
			}
			s, c := byMethod(t, 1, brier, analysis.SummarySpec{Grouping: grouping})[i], byMethod(t, 1, brier, analysis.CalibrationSpec{Grouping: grouping})[i]
			r.want("sets "+set, 1e-9, map[string]eval.Figure{
				"n": whole(s.N), "brier value": s.Mean, "skill_vs_quarter value": s.Skill,
				"skill_vs_base_rate value": must(analysis.Summarize(ctx, brier, analysis.SummarySpec{Grouping: grouping, Baseline: analysis.BaseRate}))[i].Skill,
				"log_score value":          must(analysis.Summarize(ctx, log, analysis.SummarySpec{Grouping: grouping}))[i].Mean,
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
			c := byMethod(t, 1, report, analysis.ComparisonSpec{Names: strings.Split(names, "-"), Pick: analysis.Pick(pick)})[0]
			r.want("paired "+name+" by_"+by+" value", 1e-9, map[string]eval.Figure{
				"clusters": whole(c.Clusters), "mean": c.Difference, "se": c.SE, "p": c.PValue, "ci95 0": c.Interval[0], "ci95 1": c.Interval[1]})
			r.want("paired "+name+" bootstrap_"+by+" value percentile_200k", 4e-4, map[string]eval.Figure{"0": c.Bootstrap[0], "1": c.Bootstrap[1]})
		}
	}
}

func TestReferenceLeaderboards(t *testing.T) {
	r := newReference(t)
	places := must(figures(t.Context(), r.evaluate("governors_unbalanced", rules.BinaryBrierV1, ingest.Options{}), analysis.LeaderboardSpec{}))
	for _, p := range places {
		r.want("difficulty_adjusted value", 1e-9, map[string]eval.Figure{"raw " + p.Forecaster: p.Mean, "adjusted " + p.Forecaster: p.Adjusted})
	}
	if lite := places[2]; lite.Forecaster != "lite" || lite.RawRank != whole(1) || lite.Rank != whole(3) {
		t.Errorf("last is %+v", lite)
	}
	report := r.evaluate("governors", rules.BinaryBrierV1, ingest.Options{})
	for _, pick := range []analysis.Pick{analysis.All, analysis.Latest} {
		relative := map[any]eval.Figure{}
		for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{Grouping: analysis.Grouping{Pick: pick}})) {
			relative[p.Forecaster] = p.Relative
		}
		for i := range 9 {
			line := fmt.Sprintf("scoringutils_pairwise %v value %d", pick, i)
			r.want(line, 1e-9, map[string]eval.Figure{"brier_score_relative_skill": relative[r.at(line+" model")]})
		}
	}
}

// nflAgainst returns the NFL forecasts, and a forecaster who always says p.
func (r reference) nflAgainst(p record.Probability, games int, spec eval.Spec) *eval.Report {
	var records []record.Record
	for row := range r.evaluate("nfl_long", rules.BinaryBrierV1, ingest.Options{}).Rows() {
		elo, constant := row.Forecast, row.Forecast
		elo.Forecaster = "elo"
		constant.Forecaster, constant.Output = "constant", p
		if len(records) < 4*games {
			records = append(records, *row.Question, *row.Outcome, elo, constant)
		}
	}
	return evaluateRecords(r.T, spec, records...)
}

func TestReferenceJackknifeAndFloor(t *testing.T) {
	r, spec := newReference(t), analysis.ComparisonSpec{Names: []string{"elo", "constant"}}
	c := byMethod(t, 2, r.nflAgainst(0.57, math.MaxInt32, lenient), spec)[0]
	if !near(c.Difference, -0.027453055515826) || !near(c.SE, 0.003904057802065) || !near(c.EffectiveClusters, 175.96999205087) ||
		math.Abs(c.PValue.Value/4.399317397823e-11-1) > 1e-9 {
		t.Errorf("%+v", c)
	}
	byCategory := lenient
	byCategory.ClusterTag = "category"
	c = byMethod(t, 2, r.nflAgainst(0.57, math.MaxInt32, byCategory), spec)[0]
	if !near(c.EffectiveClusters, 6.99619961127) || !near(c.PValue, 0.00041430496095) {
		t.Errorf("%+v", c)
	}
	// The floor is the greater above, so the jackknife is checked on the differences alone.
	picked := must(analysis.PickRows(t.Context(), r.evaluate("nfl_long", rules.BinaryBrierV1, ingest.Options{}), analysis.Grouping{}))[0]
	e := picked.Estimate(func(row eval.Row) float64 {
		return row.Loss - rules.BinaryBrierV1.Loss(record.Probability(0.57), row.Outcome.Answer)
	})
	if !near(e.SE, 0.003744114903102) {
		t.Errorf("%+v", e)
	}
}

func TestReferenceConfidenceSequence(t *testing.T) {
	r := newReference(t)
	for name, games := range map[string]int{"cs_final": math.MaxInt32, "cs_at_500": 500} {
		c := byMethod(t, 1, r.nflAgainst(0.5, games, lenient), analysis.ComparisonSpec{Names: []string{"constant", "elo"}})[0]
		r.want("sequential nfl_long value "+name, 1e-9, map[string]eval.Figure{"0": c.Anytime[0], "1": c.Anytime[1]})
	}
}
