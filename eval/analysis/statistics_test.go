package analysis_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
)

// These tests hold the figures to those that scikit-learn, statsmodels and SciPy
// give on a synthetic table. fixtures/statistics/README.md says how they were made.
// Their intervals are by cluster alone, as the second methods' are. Today's must hold those.

func forEachCase(t *testing.T, section string, check func(r reference, path string, report *eval.Report, grouping analysis.Grouping)) {
	r := reference{T: t, folder: "../../fixtures/statistics"}
	must(0, json.Unmarshal(must(os.ReadFile(r.folder+"/expected.json")), &r.values))
	byRule := map[string]string{"binary-brier-v1": section + " binary-brier-v1", "binary-log-v1": section + " binary-log-v1"}
	if section == "calibration" {
		byRule = map[string]string{"binary-brier-v1": section}
	}
	for rule, path := range byRule {
		report := r.evaluate("forecasts", must(rules.Named(rule)), ingest.Options{})
		for name := range r.at(path).(map[string]any) {
			var grouping analysis.Grouping
			must(0, grouping.Pick.UnmarshalText([]byte(name)))
			check(r, path+" "+name, report, grouping)
		}
	}
}

func mustHold(t *testing.T, path string, today, byCluster analysis.Interval) {
	t.Helper()
	if today[0].Value > byCluster[0].Value+1e-12 || today[1].Value < byCluster[1].Value-1e-12 {
		t.Errorf("%s: %v is narrower than %v", path, today, byCluster)
	}
}

func TestSummariesAgreeWithOtherLibraries(t *testing.T) {
	forEachCase(t, "summary", func(r reference, path string, report *eval.Report, grouping analysis.Grouping) {
		spec := analysis.SummarySpec{Grouping: grouping}
		today := must(analysis.Summarize(t.Context(), report, spec))
		for i, s := range byMethod(t, 2, report, spec) {
			mustHold(t, path, today[i].Interval, s.Interval)
			r.want(path+" "+s.Forecaster, 1e-9, map[string]eval.Figure{
				"n": whole(s.N), "mean": s.Mean, "clusters": whole(s.Clusters), "effective_clusters": s.EffectiveClusters,
				"se": s.SE, "se_cr1": s.SECR1, "interval 0": s.Interval[0], "interval 1": s.Interval[1], "skill_uniform": s.Skill,
			})
		}
		for _, s := range byMethod(t, 1, report, spec) {
			r.want(path+" "+s.Forecaster, 1e-9, map[string]eval.Figure{"se_cr1": s.SE, "interval_cr1 0": s.Interval[0], "interval_cr1 1": s.Interval[1]})
		}
	})
}

func TestComparisonsAgreeWithOtherLibraries(t *testing.T) {
	forEachCase(t, "comparison", func(r reference, path string, report *eval.Report, grouping analysis.Grouping) {
		spec := analysis.ComparisonSpec{Names: []string{"careful", "drifting", "noisy", "picky"}, Pick: grouping.Pick, Resamples: 100}
		today := must(analysis.Compare(t.Context(), report, spec))
		for i, c := range byMethod(t, 2, report, spec) {
			mustHold(t, path, today[i].Interval, c.Interval)
			r.want(fmt.Sprint(path, " ", i), 1e-9, map[string]eval.Figure{
				"n": whole(c.Pairs), "mean": c.Difference, "effective_clusters": c.EffectiveClusters, "se": c.SE, "se_cr1": c.SECR1,
				"interval 0": c.Interval[0], "interval 1": c.Interval[1], "p_value": c.PValue, "p_value_holm": c.HolmPValue,
			})
			if report.Spec.Rule.Max == 1 {
				r.want(fmt.Sprint(path, " ", i, " anytime_by_cluster"), 1e-9, map[string]eval.Figure{"0": c.Anytime[0], "1": c.Anytime[1]})
			}
		}
		for i, c := range byMethod(t, 1, report, spec) {
			r.want(fmt.Sprint(path, " ", i), 1e-9, map[string]eval.Figure{"se_cr1": c.SE, "p_value_cr1": c.PValue, "p_value_cr1_holm": c.HolmPValue})
			if report.Spec.Rule.Max == 1 {
				r.want(fmt.Sprint(path, " ", i, " anytime"), 1e-9, map[string]eval.Figure{"0": c.Anytime[0], "1": c.Anytime[1]})
			}
		}
	})
}

func TestCalibrationAgreesWithOtherLibraries(t *testing.T) {
	forEachCase(t, "calibration", func(r reference, path string, report *eval.Report, grouping analysis.Grouping) {
		spec := analysis.CalibrationSpec{Grouping: grouping}
		first, second := byMethod(t, 1, report, spec), byMethod(t, 2, report, spec)
		for i, c := range must(figures(t.Context(), report, spec)) {
			own := path + " " + c.Forecaster
			r.want(own, 1e-9, map[string]eval.Figure{"n": whole(c.N), "brier": c.Brier, "auc": c.AUC, "ece": c.ECE, "mcb": c.MCB, "dsc": c.DSC, "unc": c.UNC})
			for k, b := range c.Bins {
				want := map[string]eval.Figure{"n": whole(b.N), "mean_probability": b.Probability, "frequency": b.Frequency, "effective_n": b.EffectiveN}
				if b.N > 0 {
					want["interval 0"], want["interval 1"] = second[i].Bins[k].Interval[0], second[i].Bins[k].Interval[1]
					mustHold(t, own, b.Interval, second[i].Bins[k].Interval)
					want["interval_independent 0"], want["interval_independent 1"] = first[i].Bins[k].Interval[0], first[i].Bins[k].Interval[1]
				}
				r.want(fmt.Sprint(own, " bins ", k), 1e-9, want)
			}
		}
	})
}

func TestLeaderboardsAgreeWithOtherLibraries(t *testing.T) {
	forEachCase(t, "leaderboard", func(r reference, path string, report *eval.Report, grouping analysis.Grouping) {
		for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{Grouping: grouping})) {
			r.want(path+" "+p.Forecaster, 1e-9, map[string]eval.Figure{"adjusted": p.Adjusted, "relative_skill": p.Relative})
		}
	})
}

// Where everyone answers everything, an adjusted score is a plain mean.
func TestAFullPanelsAdjustedIntervalIsThatOfItsMean(t *testing.T) {
	d := design{clusters: harmonic(), noises: []float64{0.1, 0.2, 0.3}}
	for _, p := range must(figures(t.Context(), d.evaluate(t, d.draw(rand.New(rand.NewPCG(2, 2)))), analysis.LeaderboardSpec{})) {
		if !near(p.AdjustedInterval[0], p.Interval[0].Value) || !near(p.AdjustedInterval[1], p.Interval[1].Value) {
			t.Errorf("%s: %v and %v", p.Forecaster, p.AdjustedInterval, p.Interval)
		}
	}
}

func TestAClearLeaderIsFirstInEveryResample(t *testing.T) {
	d := design{clusters: sizes(600, 1), noises: []float64{0.02, 0.4, 0.4}, skips: 0.1}
	places := must(figures(t.Context(), d.evaluate(t, d.draw(rand.New(rand.NewPCG(2, 2)))), analysis.LeaderboardSpec{}))
	if got := fmt.Sprint(places[0].RankInterval, places[0].FirstPlaceShare, places[1].RankInterval, places[2].RankInterval); got != "[1, 1] 1 [2, 3] [2, 3]" {
		t.Error(got)
	}
}
