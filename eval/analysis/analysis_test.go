package analysis

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func evaluate(t testing.TB, source ingest.Source, rule rules.Rule, opts ingest.Options) *eval.Report {
	book := must(store.OpenTemp())
	defer book.Close()
	must(ingest.Import(t.Context(), book, opts, source))
	return must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Rule: rule, Waive: rules.Waivable}))
}

func brier(t testing.TB, csv string) *eval.Report {
	return evaluate(t, ingest.Reader("t", strings.NewReader(csv)), rules.BinaryBrierV1, ingest.Options{})
}

func near(got eval.Figure, want float64) bool { return got.Defined && math.Abs(got.Value-want) < 1e-9 }

func has(warnings []Warning, code WarningCode) bool {
	return slices.ContainsFunc(warnings, func(w Warning) bool { return w.Code == code })
}

func TestPicks(t *testing.T) {
	// Sample 1 loses 0.64 for eight days, then 0.04 for two. Sample 2 loses 0.16 throughout.
	report := brier(t, "question,sample,issued_at,deadline,p,y\nq,1,2025-01-09,2025-01-10,0.8,1\nq,1,2025-01-01,,0.2,\nq,2,2025-01-01,,0.6,")
	for pick, want := range map[Pick]struct {
		mean         float64
		n, notPicked int
	}{
		Latest: {0.1, 1, 1}, First: {0.4, 1, 1}, All: {0.28, 3, 0}, TimeAverage: {0.34, 1, 0}, Lead(24 * time.Hour): {0.1, 1, 1}, "lead=2d": {0.4, 1, 1},
	} {
		if s := must(Summarize(t.Context(), report, SummarySpec{Grouping: Grouping{Pick: pick}}))[0]; !near(s.Mean, want.mean) || s.N != want.n || s.NotPicked != want.notPicked {
			t.Errorf("%v: %+v", pick, s)
		}
	}
	if s := must(Summarize(t.Context(), brier(t, "question,run,p,y\nq,a,0.1,1\nq,b,0.9,1"), SummarySpec{}))[0]; !near(s.Mean, 0.41) {
		t.Errorf("with a tie: %+v", s)
	}
	if s := must(Summarize(t.Context(), brier(t, "question,p,y\nq,0.8,1"), SummarySpec{Grouping: Grouping{Pick: TimeAverage}}))[0]; s.Mean.Defined || !has(s.Warnings, Unpicked) {
		t.Errorf("with no times: %+v", s)
	}
}

func TestFamiliesTagsAndBaselines(t *testing.T) {
	report := brier(t, "question,category,forecaster,family,p,y\nq,x,a1,a,0.9,1\nq,x,a2,a,0.7,1\nq,x,b,,0.5,1\nr,y,a1,a,0.6,0")
	if c := must(Compare(t.Context(), report, ComparisonSpec{Names: []string{"a", "b"}}))[0]; !near(c.Difference, 0.05-0.25) || c.A.Unmatched != 1 {
		t.Errorf("%+v", c)
	}
	s := must(Summarize(t.Context(), report, SummarySpec{Grouping{Unit: Family, Tag: "category"}, "b"}))
	if len(s) != 3 || s[0].Name() != "a / x" || !near(s[0].Skill, 0.8) || s[1].Skill.Defined || !has(s[1].Warnings, NoBaseline) {
		t.Errorf("%+v", s)
	}
}

func TestWhatCannotBeComputedIsWithheld(t *testing.T) {
	const header = "question,forecaster,p,y\n"
	for text, code := range map[string]WarningCode{
		"q,a,0.5,\nq,b,0.5,": NoRows, "q,a,0.5,1\nr,b,0.5,1": NoRows, "q,a,0.5,1\nq,b,0.6,1": FewClusters, "q,a,0,1\nq,b,0,1": InfiniteLoss,
	} {
		ctx, report := t.Context(), evaluate(t, ingest.Reader("t", strings.NewReader(header+text)), rules.BinaryLogV1, ingest.Options{})
		c := must(Compare(ctx, report, ComparisonSpec{Names: []string{"a", "b"}}))[0]
		if !has(c.Warnings, code) || c.PValue.Defined || !strings.Contains(c.Conclusion, "no reliable difference") {
			t.Errorf("%q: %+v", text, c)
		}
		calibration, summary := must(Calibrate(ctx, report, CalibrationSpec{}))[0], must(Summarize(ctx, report, SummarySpec{Baseline: BaseRate}))[0]
		all := must(json.Marshal([]any{c, calibration, summary, must(Leaderboard(ctx, report, LeaderboardSpec{}))}))
		if calibration.AUC.Defined || summary.Skill.Defined || len(calibration.Warnings) == 0 || strings.Contains(string(all), "NaN") {
			t.Errorf("%q: %s", text, all)
		}
	}
}

// crowd returns a table in which forecasters answer each question with the given chance.
func crowd(forecasters, questions int, chance float64) string {
	random, text := rand.New(rand.NewPCG(3, 3)), []byte("question,forecaster,p,y\n")
	for q := range questions {
		for f := range forecasters {
			if random.Float64() < chance {
				text = fmt.Appendf(text, "%d,f%d,%.4f,1\n", q, f, 1-random.Float64()*float64(f+1)/float64(forecasters))
			}
		}
	}
	return string(text)
}

func TestConclusionsLeakageAndCores(t *testing.T) {
	report, spec := brier(t, crowd(8, 40, 1)), ComparisonSpec{Names: []string{"f7", "f0", "f6"}, Seed: 1}
	all := must(Compare(t.Context(), report, spec))
	if c := all[0]; c.Better != "f0" || !strings.HasPrefix(c.Conclusion, "f0 is better than f7") || !has(c.Warnings, Leakage) || has(all[1].Warnings, Leakage) {
		t.Errorf("%+v", c)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if again := must(Compare(t.Context(), report, spec)); again[0].Bootstrap != all[0].Bootstrap {
		t.Error("the bootstrap depends on the cores")
	}
	tested := []Comparison{{PValue: eval.FigureOf(0.04)}, {PValue: eval.FigureOf(0.01)}, {}, {PValue: eval.FigureOf(0.03)}}
	if holm(tested); !near(tested[0].HolmPValue, 0.06) || !near(tested[1].HolmPValue, 0.03) || !near(tested[3].HolmPValue, 0.06) {
		t.Errorf("Holm: %+v", tested)
	}
}

func TestAdjustmentIsLeastSquares(t *testing.T) {
	const forecasters, questions = 9, 30
	report := brier(t, crowd(forecasters, questions, 0.5)+"apart,loner,0.5,1\n")
	n := report.Counts.Scored - 1
	design, losses := mat.NewDense(n, forecasters+questions-1, nil), mat.NewVecDense(n, nil)
	for i := range n {
		var f, q int
		row := report.Row(i)
		must(fmt.Sscanf(row.Forecast.Forecaster+" "+row.Question.Key, "f%d %d", &f, &q))
		if design.Set(i, f, 1); q > 0 {
			design.Set(i, forecasters+q-1, 1)
		}
		losses.SetVec(i, row.Loss)
	}
	var fitted mat.VecDense
	must(0, fitted.SolveVec(design, losses))
	difficulty := mat.Sum(fitted.SliceVec(forecasters, fitted.Len())) / questions
	for _, p := range must(Leaderboard(t.Context(), report, LeaderboardSpec{MinN: 2})) {
		if p.Forecaster == "loner" {
			if p.League != 2 || p.Rank.Defined || !near(p.Adjusted, 0.25) {
				t.Errorf("%+v", p)
			}
		} else if want := fitted.AtVec(int(p.Forecaster[1]-'0')) + difficulty; !near(p.Adjusted, want) {
			t.Errorf("%s: %v, want %v", p.Forecaster, p.Adjusted, want)
		}
	}
}

func TestIntervalsCoverAsPromised(t *testing.T) {
	const trials, clusters, size, truth = 1000, 50, 4, 0.02
	random, covered := rand.New(rand.NewPCG(4, 4)), map[string]int{}
	tally := func(name string, i Interval) {
		if i[0].Value <= truth && truth <= i[1].Value {
			covered[name]++
		}
	}
	for trial := range trials {
		tab, points, shared := new(table), []point(nil), 0.0
		for i := range int32(clusters * size) {
			if i%size == 0 {
				shared = 0.1 * random.NormFloat64()
			}
			tab.questions = append(tab.questions, question{cluster: i / size})
			points = append(points, point{i, i, truth + shared + 0.05*random.NormFloat64()})
		}
		tally("clustered", tab.estimate(points, new(warnings)).interval)
		tally("bootstrap", must(bootstrap(t.Context(), tab.totals(points), 400, uint32(trial))))

		differences, always := []float64(nil), interval(-1, 1)
		for i := range 200 {
			if differences = append(differences, truth+1.6*(random.Float64()-0.5)); i%20 == 19 {
				mean, margin := confidenceSequence(differences)
				always = interval(max(always[0].Value, mean-margin), min(always[1].Value, mean+margin))
			}
		}
		tally("anytime", always)
	}
	if t.Log(covered); covered["clustered"] < 930 || covered["clustered"] > 970 || covered["bootstrap"] < 915 || covered["bootstrap"] > 970 || covered["anytime"] < 950 {
		t.Errorf("of %d, these were covered: %v", trials, covered)
	}
}

func TestNoiseFloorIsAboutATenthAtAHundred(t *testing.T) {
	var events []event
	for i := range 100 {
		events = append(events, event{p: (float64(i) + 0.5) / 100})
	}
	if floor := noiseFloor(split(events), 100, 0); math.Abs(floor-0.10) > 0.01 {
		t.Error(floor)
	}
}

func BenchmarkBootstrap(b *testing.B) {
	clusters := make([]total, 10_000)
	for i := range clusters {
		clusters[i] = total{math.Sin(float64(i)), 1}
	}
	for b.Loop() {
		must(bootstrap(b.Context(), clusters, 10_000, 0))
	}
}

// BenchmarkLeaderboard has 1,000 forecasters, each answering a tenth of 10,000 questions.
func BenchmarkLeaderboard(b *testing.B) {
	report := brier(b, crowd(1000, 10_000, 0.1))
	b.ReportAllocs()
	for b.Loop() {
		must(Leaderboard(b.Context(), report, LeaderboardSpec{}))
	}
}

func ExampleCompare() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	must(ingest.Import(ctx, book, ingest.Options{}, ingest.File("../../fixtures/synthetic/forecasts.csv")))
	report := must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Waive: rules.Waivable}))

	c := must(Compare(ctx, report, ComparisonSpec{Names: []string{"picky", "careful"}}))[0]
	fmt.Printf("%d pairs, difference %.4f\n", c.Pairs, c.Difference.Value)
	fmt.Println("reliable:", c.Better != "")
	// Output:
	// 59 pairs, difference 0.0051
	// reliable: false
}
