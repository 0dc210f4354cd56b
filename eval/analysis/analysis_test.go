package analysis_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func TestPicks(t *testing.T) {
	// Sample 1 loses 0.64 for eight days, then 0.04 for two. Sample 2 loses 0.16 throughout.
	report := brier(t, "question,sample,issued_at,deadline,p,y\nq,1,2025-01-09,2025-01-10,0.8,1\nq,1,2025-01-01,,0.2,\nq,2,2025-01-01,,0.6,")
	for pick, want := range map[analysis.Pick]struct {
		mean         float64
		n, notPicked int
	}{
		analysis.Latest: {0.1, 1, 1}, analysis.First: {0.4, 1, 1}, analysis.All: {0.28, 3, 0}, analysis.TimeAverage: {0.34, 1, 0}, analysis.Lead(24 * time.Hour): {0.1, 1, 1}, "lead=2d": {0.4, 1, 1},
	} {
		if s := must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Pick: pick}}))[0]; !near(s.Mean, want.mean) || s.N != want.n || s.NotPicked != want.notPicked {
			t.Errorf("%v: %+v", pick, s)
		}
	}
	if s := must(analysis.Summarize(t.Context(), brier(t, "question,run,p,y\nq,a,0.1,1\nq,b,0.9,1"), analysis.SummarySpec{}))[0]; !near(s.Mean, 0.41) {
		t.Errorf("with a tie: %+v", s)
	}
	if s := must(analysis.Summarize(t.Context(), brier(t, "question,p,y\nq,0.8,1"), analysis.SummarySpec{Grouping: analysis.Grouping{Pick: analysis.TimeAverage}}))[0]; s.Mean.Defined || !has(s.Warnings, analysis.Unpicked) {
		t.Errorf("with no times: %+v", s)
	}
}

func TestFamiliesTagsAndBaselines(t *testing.T) {
	report := brier(t, "question,category,forecaster,family,p,y\nq,x,a1,a,0.9,1\nq,x,a2,a,0.7,1\nq,x,b,,0.5,1\nr,y,a1,a,0.6,0")
	if c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]; !near(c.Difference, 0.05-0.25) || c.A.Unmatched != 1 {
		t.Errorf("%+v", c)
	}
	s := must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Unit: analysis.Family, Tags: []string{"category"}}, Baseline: "b"}))
	if len(s) != 3 || s[0].Name() != "a / x" || !near(s[0].Skill, 0.8) || s[1].Skill.Defined || !has(s[1].Warnings, analysis.NoBaseline) {
		t.Errorf("%+v", s)
	}
}

func TestWhatCannotBeComputedIsWithheld(t *testing.T) {
	const header = "question,forecaster,p,y\n"
	for text, code := range map[string]analysis.WarningCode{
		"q,a,0.5,\nq,b,0.5,": analysis.NoRows, "q,a,0.5,1\nr,b,0.5,1": analysis.NoRows, "q,a,0.5,1\nq,b,0.6,1": analysis.FewClusters, "q,a,0,1\nq,b,0,1": analysis.InfiniteLoss,
	} {
		ctx, report := t.Context(), evaluate(t, ingest.Reader("t", strings.NewReader(header+text)), rules.BinaryLogV1, ingest.Options{})
		c := must(analysis.Compare(ctx, report, analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]
		if !has(c.Warnings, code) || c.PValue.Defined || !strings.Contains(c.Conclusion, "No test is possible") {
			t.Errorf("%q: %+v", text, c)
		}
		calibration, summary := must(figures(ctx, report, analysis.CalibrationSpec{}))[0], must(analysis.Summarize(ctx, report, analysis.SummarySpec{Baseline: analysis.BaseRate}))[0]
		all := must(json.Marshal([]any{c, calibration, summary, must(figures(ctx, report, analysis.LeaderboardSpec{}))}))
		if calibration.AUC.Defined || summary.Skill.Defined || len(calibration.Warnings) == 0 || strings.Contains(string(all), "NaN") {
			t.Errorf("%q: %s", text, all)
		}
	}
}

func TestConclusionsLeakageAndCores(t *testing.T) {
	report, spec := brier(t, crowd(8, 40, 1)), analysis.ComparisonSpec{Names: []string{"f7", "f0", "f6"}, Seed: 1}
	all := must(analysis.Compare(t.Context(), report, spec))
	if c := all[0]; c.Better != "f0" || !strings.HasPrefix(c.Conclusion, "f0 is better than f7") || !has(c.Warnings, analysis.Leakage) || has(all[1].Warnings, analysis.Leakage) {
		t.Errorf("%+v", c)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if again := must(analysis.Compare(t.Context(), report, spec)); again[0].Bootstrap != all[0].Bootstrap {
		t.Error("the bootstrap depends on the cores")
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
	for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{MinN: 2})) {
		if p.Forecaster == "loner" {
			if p.League != 2 || p.Rank.Defined || !near(p.Adjusted, 0.25) {
				t.Errorf("%+v", p)
			}
		} else if want := fitted.AtVec(int(p.Forecaster[1]-'0')) + difficulty; !near(p.Adjusted, want) {
			t.Errorf("%s: %v, want %v", p.Forecaster, p.Adjusted, want)
		}
	}
}

func TestALeadTimeSaysHowManyQuestionsItLost(t *testing.T) {
	report := brier(t, "question,issued_at,deadline,p,y\nq,2025-01-01,2025-03-01,0.8,1\nr,2025-01-01,2025-01-05,0.1,1\ns,2025-01-01,2025-01-05,0.1,1")
	s := must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Pick: "lead=30d"}}))[0]
	if !near(s.Mean, 0.04) || !strings.HasPrefix(s.Warnings[0].Message, "2 of 3 questions are left out") {
		t.Errorf("%+v", s)
	}
}

func TestSeveralTagsSplitAGroup(t *testing.T) {
	var records []record.Record
	for i, tags := range []record.Tags{{"a": "x", "b": "1"}, {"a": "x", "b": "2"}, {"a": "y", "b": "1"}, {"a": "x", "b": "1"}} {
		q := record.Question{Key: fmt.Sprint(i), Tags: tags}
		records = append(records, q, record.Outcome{Question: q.ID(), Answer: record.No}, record.Forecast{Question: q.ID(), Forecaster: "f", Output: record.Probability(0.5)})
	}
	report, got := evaluateRecords(t, lenient, records...), map[string]int{}
	for _, s := range must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Tags: []string{"a", "b"}}})) {
		got[s.Name()] = s.N
	}
	if diff := cmp.Diff(map[string]int{"f / x / 1": 2, "f / x / 2": 1, "f / y / 1": 1}, got); diff != "" {
		t.Error(diff)
	}
	if _, err := analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Tags: []string{"a", "c"}}}); err == nil {
		t.Error("a tag that nothing has was accepted")
	}
}

func TestPickedRowsGiveOurOwnFigures(t *testing.T) {
	report := brier(t, "question,sample,issued_at,deadline,p,y\nq,1,2025-01-09,2025-01-10,0.8,1\nq,1,2025-01-01,,0.2,\nq,2,2025-01-01,,0.6,")
	picked := must(analysis.PickRows(t.Context(), report, analysis.Grouping{Pick: analysis.TimeAverage}))[0]
	if diff := cmp.Diff(map[int]float64{0: 0.1, 1: 0.4, 2: 0.5}, maps.Collect(picked.Rows())); diff != "" {
		t.Error(diff)
	}
	report = evaluate(t, ingest.File("../../fixtures/statistics/forecasts.csv"), rules.BinaryBrierV1, ingest.Options{})
	doubled := must(analysis.PickRows(t.Context(), report, analysis.Grouping{}))[0].Estimate(func(row eval.Row) float64 { return 2 * row.Loss })
	if !near(doubled.Mean, 2*0.1606023809523809) || !near(doubled.SE, 2*0.02329434409469938) { // These are in expected.json.
		t.Errorf("%+v", doubled)
	}
}

func TestNegativeLossesHaveNoRatios(t *testing.T) {
	for _, least := range []float64{0, -1} { // A rule from before there was a Min cannot state it.
		reward := rules.BinaryBrierV1
		reward.Min, reward.Max = least, 0
		reward.Loss = func(o record.Output, a record.Answer) float64 { return rules.BinaryBrierV1.Loss(o, a) - 1 }
		report := scoreTable(t, reward, crowd(3, 30, 0.8))
		for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{})) {
			if p.Skill.Defined || p.Relative.Defined || has(p.Warnings, analysis.Leakage) || !has(p.Warnings, analysis.NegativeLoss) || p.Interval[0].Value > p.Mean.Value {
				t.Errorf("%+v", p)
			}
		}
		c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"f0", "f2"}}))[0]
		if c.Better != "f0" || c.Bounds[0].Value > c.Difference.Value || has(c.Warnings, analysis.Leakage) {
			t.Errorf("%+v", c)
		}
	}
}

func TestARuleThatPanicsIsAnError(t *testing.T) {
	fussy := rules.BinaryBrierV1
	fussy.Loss = func(o record.Output, a record.Answer) float64 {
		if a == record.No {
			panic("only yes")
		}
		return rules.BinaryBrierV1.Loss(o, a)
	}
	// Every outcome is yes, so only the comparison asks about no.
	_, err := analysis.Compare(t.Context(), scoreTable(t, fussy, crowd(2, 10, 1)), analysis.ComparisonSpec{Names: []string{"f0", "f1"}})
	if !errors.Is(err, rules.ErrPanic) || !strings.Contains(err.Error(), "only yes") {
		t.Error(err)
	}
}

func TestDifferencesThatDoNotVary(t *testing.T) {
	compare := func(rule rules.Rule, question record.Question, answer record.Answer, a, b record.Output) analysis.Comparison {
		var records []record.Record
		for i := range 20 {
			question.Key = fmt.Sprint(i)
			id := question.ID()
			records = append(records, question, record.Outcome{Question: id, Answer: answer},
				record.Forecast{Question: id, Forecaster: "a", Output: a}, record.Forecast{Question: id, Forecaster: "b", Output: b})
		}
		report := evaluateRecords(t, eval.Spec{Rule: rule, Waive: rules.Waivable}, records...)
		return must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]
	}
	// Each difference is -0.0008 under no, and 0.0392 under yes.
	if c := compare(rules.BinaryBrierV1, record.Question{}, record.No, record.Probability(0.01), record.Probability(0.03)); !near(c.SE, math.Sqrt(0.0008*0.0392/20)) || c.Better != "" {
		t.Errorf("rare: %+v", c)
	}
	if c := compare(rules.BinaryBrierV1, record.Question{}, record.No, record.Probability(0.3), record.Probability(0.3)); !near(c.PValue, 1) {
		t.Errorf("the same forecasts: %+v", c)
	}
	if c := compare(rules.BinaryLogV1, record.Question{}, record.No, record.Probability(0), record.Probability(0.3)); c.PValue.Defined || !has(c.Warnings, analysis.InfiniteLoss) {
		t.Errorf("certainty: %+v", c)
	}
	labelled := record.Question{Type: record.Categorical, Labels: []string{"x", "y"}}
	c := compare(rules.CategoricalBrierV1, labelled, record.Labels{"x"}, record.Distribution{"x": 0.99, "y": 0.01}, record.Distribution{"x": 0.97, "y": 0.03})
	if !near(c.SE, 2*math.Sqrt(0.0008*0.0392/20)) || c.Better != "" { // This rule is twice the binary one.
		t.Errorf("categorical: %+v", c)
	}
	c = compare(rules.AbsoluteErrorV1, record.Question{Type: record.Numeric}, record.Number(1), record.Point(2), record.Point(3))
	if c.PValue.Defined || c.Better != "" || !has(c.Warnings, analysis.NoVariation) || !strings.HasPrefix(c.Conclusion, "No test is possible") {
		t.Errorf("numeric: %+v", c)
	}
}

func TestFewEffectiveClustersAreNamed(t *testing.T) {
	d := design{clusters: append(sizes(5, 4), 100)}
	c := must(analysis.Compare(t.Context(), d.evaluate(t, d.draw(rand.New(rand.NewPCG(1, 1)))), pair))[0]
	if !near(c.EffectiveClusters, 120.0*120/(100*100+5*16)) || !strings.Contains(c.Conclusion, "too few effective clusters to tell: 1.4, of 6") {
		t.Errorf("%+v", c)
	}
}

func TestBoundsTakeEachMissingLossAtItsEnds(t *testing.T) {
	report := brier(t, "question,forecaster,p,status,y\nq,a,0.8,,1\nq,b,0.5,,\nr,b,0.4,,1\ns,a,,abstained,1\nt,a,,abstained,")
	// The known losses differ by 0.04 - 0.25 - 0.36. Of three questions a lacks two, and b one.
	if c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]; !near(c.Bounds[0], -1.57/3) || !near(c.Bounds[1], 1.43/3) {
		t.Error(c.Bounds)
	}
}

func TestTheFloorOfECEIsAboutATenthAtAHundred(t *testing.T) {
	text := "question,p,y\n"
	for i := range 100 {
		text += fmt.Sprintf("%d,%v,1\n", i, (float64(i)+0.5)/100)
	}
	if floor := must(figures(t.Context(), brier(t, text), analysis.CalibrationSpec{}))[0].ECEFloor; math.Abs(floor.Value-0.10) > 0.01 {
		t.Error(floor)
	}
}

func TestFiguresRoundTripThroughJSON(t *testing.T) {
	report := scoreTable(t, rules.BinaryLogV1, crowd(3, 30, 0.8)+"0,certain,0,1\n")
	places := must(figures(t.Context(), report, analysis.LeaderboardSpec{}))
	var again []analysis.Place
	must(0, json.Unmarshal(must(json.Marshal(places)), &again))
	if diff := cmp.Diff(places, again); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkCompare(b *testing.B) {
	report := brier(b, crowd(2, 10_000, 1))
	for b.Loop() {
		must(analysis.Compare(b.Context(), report, analysis.ComparisonSpec{Names: []string{"f0", "f1"}}))
	}
}

// BenchmarkLeaderboard has 1,000 forecasters, each answering a tenth of 10,000 questions.
func BenchmarkLeaderboard(b *testing.B) {
	report := brier(b, crowd(1000, 10_000, 0.1))
	b.ReportAllocs()
	for b.Loop() {
		must(figures(b.Context(), report, analysis.LeaderboardSpec{}))
	}
}

func ExampleCompare() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	must(ingest.Import(ctx, book, ingest.Options{}, ingest.File("../../fixtures/synthetic/forecasts.csv")))
	report := must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Waive: rules.Waivable}))

	c := must(analysis.Compare(ctx, report, analysis.ComparisonSpec{Names: []string{"picky", "careful"}}))[0]
	fmt.Printf("%d pairs, difference %.4f\n", c.Pairs, c.Difference.Value)
	fmt.Println("reliable:", c.Better != "")
	// Output:
	// 59 pairs, difference 0.0051
	// reliable: false
}

// With one surprise between them, the difference rests on nothing that resampling can see.
func TestRanksAreNotToldApartOnTooFewSurprises(t *testing.T) {
	for surprises, want := range map[int]string{1: "[1, 2]", 9: "[1, 1]"} {
		text := "question,forecaster,p,y\n"
		for i := range 100 {
			text += fmt.Sprintf("%d,a,0.09,%[2]d\n%[1]d,b,0.45,%[2]d\n", i, int(indicator(i < surprises)))
		}
		if got := must(figures(t.Context(), brier(t, text), analysis.LeaderboardSpec{}))[0].RankInterval; got.String() != want {
			t.Errorf("with %d surprises, the leader's rank is in %v", surprises, got)
		}
	}
}

func TestAnUpdateThatIsNotPickedIsNoWarning(t *testing.T) {
	report := brier(t, "question,forecaster,issued_at,p,y\nq,a,2025-01-01,0.5,1\nq,a,2025-01-02,0.6,1\n")
	if s := must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{}))[0]; s.NotPicked != 1 || has(s.Warnings, analysis.Unpicked) {
		t.Errorf("%+v", s)
	}
}

func ExampleRequest() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	table := "question,forecaster,issued_at,p,y\nrain,me,2025-01-01,0.6,1\nrain,me,2025-01-02,0.9,1"
	must(ingest.Import(ctx, book, ingest.Options{}, ingest.Reader("table", strings.NewReader(table))))

	request := analysis.Request{Evaluation: eval.Spec{Waive: rules.Waivable}, Analysis: analysis.SummarySpec{}}
	latest := must(request.Run(ctx, book.Snapshot()))
	request.Analysis = analysis.SummarySpec{Grouping: analysis.Grouping{Pick: analysis.First}}
	first := must(request.Run(ctx, book.Snapshot()))

	d := must(analysis.Diff(ctx, latest, first))
	fmt.Printf("%s: %.2f → %.2f\n", d.Spec[0], d.Moves[0].From, d.Moves[0].To)
	// Output: pick "latest" → "first": 0.01 → 0.16
}
