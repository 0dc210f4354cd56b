package analysis_test

import (
	"encoding/csv"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func realData(t *testing.T, path string) string {
	data := os.Getenv("SCOREBOOK_REFERENCE_DATA")
	if data == "" {
		t.Skip("SCOREBOOK_REFERENCE_DATA is not set")
	}
	return filepath.Join(data, path)
}

func readJSON[T any](path string) (value T) {
	must(0, json.Unmarshal(must(os.ReadFile(path)), &value))
	return value
}

func bookOf(t *testing.T, opts ingest.Options, sources ...ingest.Source) *store.Book {
	book := must(store.OpenTemp())
	t.Cleanup(func() { book.Close() })
	must(ingest.Import(t.Context(), book, opts, sources...))
	return book
}

// hubFigures holds scoringutils' figures by target, model and name.
type hubFigures map[string]map[string]map[string]any

// checkHub compares every figure of one kind, and returns how many there were.
func checkHub(t *testing.T, book *store.Book, rule rules.Rule, loss string, baseline analysis.Baseline, expected hubFigures) (n int) {
	for target, models := range expected {
		spec := eval.Spec{Rule: rule, Waive: rules.Waivable, Cohort: eval.Cohort{Tags: record.Tags{"target": target}}}
		report := must(eval.Evaluate(t.Context(), book.Snapshot(), spec))
		calibrations := must(figures(t.Context(), report, analysis.CalibrationSpec{}))
		for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{Baseline: baseline})) {
			got := map[string]eval.Figure{
				"n": eval.FigureOf(float64(p.N)), loss: p.Mean, loss + "_relative_skill": p.Relative, loss + "_scaled_relative_skill": p.ScaledRelative,
				"dispersion": p.Dispersion, "overprediction": p.Overprediction, "underprediction": p.Underprediction,
				"bias": p.Bias, "ae_median": p.AbsoluteErrorOfMedian, "se_mean": p.SquaredErrorOfMean,
			}
			for level, share := range p.IntervalCoverage {
				got["interval_coverage_"+level] = share
			}
			own := calibrations[slices.IndexFunc(calibrations, func(c analysis.Calibration) bool { return c.Forecaster == p.Forecaster })]
			maps.Copy(got, own.QuantileCoverage)
			for name, value := range models[p.Forecaster] {
				want, isFinite := value.(float64)
				if !isFinite {
					want = math.Inf(1)
				}
				if isOtherRules := name != "n" && (name == "log_score") != (loss == "log_score"); isOtherRules {
					continue
				}
				n++
				if x := got[name]; !x.Defined || (x.Value != want && math.Abs(x.Value-want) > 1e-9*max(1, math.Abs(want))) {
					t.Errorf("%s of %s under %s: %v, want %v", name, p.Forecaster, rule.Descriptor.Name, x, want)
				}
			}
		}
	}
	return n
}

func TestFluSightMatchesScoringutils(t *testing.T) {
	folder := realData(t, "flusight")
	expected := readJSON[struct {
		Vintages map[string]struct {
			File                  string
			AsOf                  record.Time `json:"as_of"`
			Quantile, Sample, PMF hubFigures
			Log                   hubFigures `json:"quantile_log"`
			Coverage              hubFigures `json:"quantile_coverage"`
		}
	}](filepath.Join(folder, "expected.json"))
	for name, v := range expected.Vintages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hub, opts := filepath.Join(folder, "hub"), ingest.Options{}
			if strings.HasPrefix(name, "series") {
				opts.Vintage = v.AsOf
			} else {
				hub = hubWithOracle(t, folder, v.File)
			}
			book := bookOf(t, opts, ingest.File(hub))
			n := checkHub(t, book, rules.WISV1, "wis", "FluSight-baseline", v.Quantile) +
				checkHub(t, book, rules.WISV1, "wis", "FluSight-baseline", v.Coverage) +
				checkHub(t, book, rules.LogWISV1, "wis", "FluSight-baseline", v.Log) +
				checkHub(t, book, rules.CRPSV1, "crps", "FluSight-baseline", v.Sample) +
				checkHub(t, book, rules.RPSV1, "rps", "FluSight-baseline_cat", v.PMF) +
				checkHub(t, book, rules.CategoricalLogV1, "log_score", "", v.PMF)
			if t.Log(n, "figures"); n < 200 {
				t.Errorf("only %d figures were compared", n)
			}
		})
	}
}

func hubWithOracle(t *testing.T, folder, oracle string) string {
	hub := t.TempDir()
	must(0, os.CopyFS(hub, os.DirFS(filepath.Join(folder, "hub"))))
	must(0, os.WriteFile(filepath.Join(hub, "target-data/oracle-output.csv"), must(os.ReadFile(filepath.Join(folder, oracle))), 0o600))
	return hub
}

func TestFluSightsRevisionIsAReplay(t *testing.T) {
	ctx, folder := t.Context(), realData(t, "flusight")
	book := bookOf(t, ingest.Options{}, ingest.File(hubWithOracle(t, folder, "earlier/oracle-output.csv")))
	save := func() *eval.Report {
		report := must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Rule: rules.WISV1, Waive: rules.Waivable}))
		must(book.Append(ctx, report.Records()...))
		return report
	}
	before := save()
	must(ingest.Import(ctx, book, ingest.Options{Correct: "revised"}, ingest.File(filepath.Join(folder, "hub"))))
	d := eval.Diff(before, save())
	if len(d.Corrected) != 692 || 2*len(d.Revisions) > len(d.Corrections) {
		t.Errorf("%d rows changed, by %d revisions in %d corrections", len(d.Corrected), len(d.Revisions), len(d.Corrections))
	}
	if found := must(reproduce.All(ctx, book.Snapshot())); len(found) != 2 || found[0].Status != reproduce.Match || found[1].Status != reproduce.Match {
		t.Errorf("%+v", found)
	}
}

func TestSuperforecastersAggregates(t *testing.T) {
	folder := realData(t, "forecastbench/2024-07-21")
	file := func(name string) ingest.Source { return ingest.File(filepath.Join(folder, name+".json")) }
	book := bookOf(t, ingest.Options{}, file("question_set"), file("resolution_set"), file("forecast_set_super"))
	for name, want := range readJSON[map[string]map[string]float64](filepath.Join(folder, "aggregates.json")) {
		method := eval.AggregateMethod(strings.Replace(name, ", extremized by ", ":", 1))
		summarize := func(balance, tag string) []analysis.Summary {
			spec := eval.Spec{Waive: rules.Waivable, Balance: balance, Aggregates: []eval.Aggregate{{Name: "~", Method: method, Members: []string{"Superforecaster forecasts"}}}}
			all := must(analysis.Summarize(t.Context(), must(eval.Evaluate(t.Context(), book.Snapshot(), spec)), analysis.SummarySpec{Grouping: analysis.Grouping{Tags: strings.Fields(tag)}}))
			return slices.DeleteFunc(all, func(s analysis.Summary) bool { return s.Members == 0 })
		}
		whole, balanced, split := summarize("", "")[0], summarize("type", "")[0], summarize("", "type")
		if !near(whole.Mean, want["mean"]) || !near(balanced.Mean, want["balanced"]) || !near(split[0].Mean, want["dataset"]) || !near(split[1].Mean, want["market"]) ||
			float64(whole.N) != want["n"] || float64(split[1].N) != want["n_market"] || whole.Members != 40 {
			t.Errorf("%s: %v, %v, %+v; want %v", name, whole.Mean, balanced.Mean, split, want)
		}
	}
}

func TestMetaculusScoresAreTheSites(t *testing.T) {
	ctx, folder := t.Context(), realData(t, "metaculus")
	book := bookOf(t, ingest.Options{}, ingest.File(folder))
	play := func(cohort eval.Cohort, score string) map[string]analysis.Standing {
		byName := map[string]analysis.Standing{}
		report := must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Cohort: cohort}))
		for _, s := range must(analysis.Run(ctx, report, analysis.TournamentSpec{Score: analysis.Score(strings.ReplaceAll(score, "_", "-"))})).Figures {
			byName[s.Forecaster] = s
		}
		return byName
	}
	differ := func(got eval.Figure, want float64) bool { return !got.Defined || math.Abs(got.Value-want) > 1e-6 }
	for score, totals := range readJSON[map[string]map[string]struct {
		Coverage, Total float64
		Questions       int
	}](filepath.Join(folder, "expected.json")) {
		standings := play(eval.Cohort{}, score)
		for name, want := range totals {
			if s := standings[name]; differ(s.Total, want.Total) || differ(s.TimeCoverage, want.Coverage) || s.N != want.Questions || has(s.Warnings, analysis.SiteDiffers) {
				t.Errorf("%s of %s: %+v, want %+v", score, name, s, want)
			}
		}
	}
	rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(filepath.Join(folder, "score_data.csv")))))).ReadAll())[1:]
	for _, row := range rows {
		question, _ := must(book.Snapshot().Current(record.SlotOf(record.Question{Key: row[0]}))).Value.(record.Question)
		s := play(eval.Cohort{Questions: row[:1]}, row[3])[row[2]]
		if differ(s.Total, *question.Weight*must(strconv.ParseFloat(row[4], 64))) {
			t.Errorf("%v: %v", row, s.Total)
		}
	}
	if alone := play(eval.Cohort{Forecasters: []string{"user-1", "user-2"}}, "peer"); len(rows) != 416 || !has(alone["user-1"].Warnings, analysis.SiteDiffers) {
		t.Errorf("%d scores; with only some forecasters, %+v", len(rows), alone)
	}
}
