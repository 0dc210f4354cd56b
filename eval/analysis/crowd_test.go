package analysis_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// evaluateAll reads a table in which even the columns that need mapping go by their own names.
func evaluateAll(t testing.TB, spec eval.Spec, table string) *eval.Report {
	opts := ingest.Options{Columns: map[ingest.Column]string{}}
	header, _, _ := strings.Cut(table, "\n")
	for name := range strings.SplitSeq(header, ",") {
		opts.Columns[ingest.Column(name)] = name
	}
	book := must(store.OpenTemp())
	defer book.Close()
	must(ingest.Import(t.Context(), book, opts, ingest.Reader("t", strings.NewReader(table))))
	spec.Waive = rules.Waivable
	return must(eval.Evaluate(t.Context(), book.Snapshot(), spec))
}

func summaryOf(t testing.TB, report *eval.Report, name string, pick analysis.Pick) analysis.Summary {
	all := must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Pick: pick}}))
	return all[slices.IndexFunc(all, func(s analysis.Summary) bool { return s.Forecaster == name })]
}

func aggregated(method eval.AggregateMethod, members ...string) eval.Spec {
	return eval.Spec{Aggregates: []eval.Aggregate{{Name: "crowd", Method: method, Members: members}}}
}

// days spells the days of January 2025, written as #1, as instants.
func days(table string) string {
	for day := 31; day > 0; day-- {
		table = strings.ReplaceAll(table, fmt.Sprint("#", day), fmt.Sprintf("2025-01-%02dT00:00:00Z", day))
	}
	return table
}

func TestWindowsWorkedByHand(t *testing.T) {
	const header = "question,opens_at,deadline,known_at,y,issued_at,expires_at,p,status\n"
	early := "a,#1,#11,#2,1,#1,,P,\nb,#1,#11,#12,0,#1,,P,\nb,,,,,#2,,0,"
	for rows, want := range map[string][2]float64{
		strings.ReplaceAll(early, "P", "0.5"):                                        {0.1375, 0.55},
		strings.ReplaceAll(early, "P", "0.9"):                                        {0.1535, 0.55},
		"a,#1,#11,#12,1,#1,,0.2,\na,,,,,#2,,,abstained\na,,,,,#10,,0.8,":             {0.268, 0.2},
		"a,#1,#11,#12,1,#1,#2,0.2,\na,,,,,#10,#20,0.8,":                              {0.268, 0.2},
		"a,#8,#10,#12,1,#1,,0.2,\na,,,,,#9,,0.8,":                                    {0.34, 1},
		"a,,#11,#12,1,#7,,0.2,\na,,,,,#10,,0.8,\nb,#1,#11,#12,1,#11,,1,\nb,,,,,,,0,": {(0.49 + 0.25) / 2, 0.5},
	} {
		if s := summaryOf(t, evaluateAll(t, eval.Spec{}, days(header+rows)), "t", analysis.Window); !near(s.Mean, want[0]) || !near(s.TimeCoverage, want[1]) {
			t.Errorf("%s: %v and %v, want %v", rows, s.Mean, s.TimeCoverage, want)
		}
	}
	s := summaryOf(t, evaluateAll(t, eval.Spec{}, days(header+strings.ReplaceAll(early, "P", "0.9"))), "t", analysis.TimeAverage)
	if !near(s.Mean, 0.0455) || !has(s.Warnings, analysis.ResolvedEarly) {
		t.Errorf("time-average: %+v", s)
	}
}

// The event comes on a day of its own with the true probability, and otherwise everyone learns that it will not.
func TestHonestyWinsAWindowInExpectation(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 20 {
		truth, day := 0.05+0.8*random.Float64(), 2+random.IntN(9)
		said := map[string]float64{"honest": truth, "inflated": truth + (1-truth)*(0.05+0.9*random.Float64())}
		table := "question,weight,forecaster,opens_at,deadline,known_at,y,issued_at,p\n"
		for name, p := range said {
			table += fmt.Sprintf("yes,%v,%s,#1,#21,#%d,1,#1,%v\nno,%v,%[2]s,#1,#21,#22,0,#1,%[4]v\nno,,%[2]s,,,,,#%[3]d,0\n", truth, name, day, p, 1-truth)
		}
		report := evaluateAll(t, eval.Spec{}, days(table))
		if honest, inflated := summaryOf(t, report, "honest", analysis.Window), summaryOf(t, report, "inflated", analysis.Window); honest.Mean.Value >= inflated.Mean.Value {
			t.Errorf("%v: %v against %v", said, honest.Mean, inflated.Mean)
		}
	}
}

func TestAggregatesWorkedByHand(t *testing.T) {
	// The samples of a are averaged first, so the members say 0.3, 0.5 and 1.
	const binary = "question,forecaster,family,sample,p,y\nq,a,f,1,0.2,0\nq,a,f,2,0.4,0\nq,b,f,,0.5,0\nq,c,f,,1,0\nq,outsider,,,0,0"
	const labelled = "question,forecaster,family,label,p,y\nq,a,f,x,0.8,y\nq,a,f,y,0.2,y\nq,b,f,x,0.5,y\nq,b,f,y,0.5,y"
	const quantiles = "question,forecaster,family,quantile_level,value,y\nq,a,f,0.1,0,9\nq,a,f,0.5,2,9\nq,a,f,0.9,3,9\nq,b,f,0.5,4,9"
	odds := math.Cbrt(0.3 / 0.7 * 999)
	for _, c := range []struct {
		table  string
		rule   rules.Rule
		method eval.AggregateMethod
		want   float64
	}{
		{binary, rules.BinaryBrierV1, eval.Mean, 0.36},
		{binary, rules.BinaryBrierV1, eval.Median, 0.25},
		{binary, rules.BinaryLogV1, eval.LogitMean, math.Log(1 + odds)},
		{binary, rules.BinaryLogV1, eval.Extremized(2), math.Log(1 + odds*odds)},
		{labelled, rules.CategoricalLogV1, eval.Median, -math.Log(0.35)},
		{labelled, rules.CategoricalLogV1, eval.Extremized(2), -math.Log(0.2)},
		{quantiles, rules.WISV1, eval.Mean, 6},
	} {
		spec := aggregated(c.method, "f")
		spec.Rule = c.rule
		if s := summaryOf(t, evaluateAll(t, spec, c.table), "crowd", analysis.Latest); !near(s.Mean, c.want) || s.Members < 2 {
			t.Errorf("%s under %s: %v of %d, want %v", c.method, c.rule.Descriptor.Name, s.Mean, s.Members, c.want)
		}
	}
	pooled := must(analysis.Summarize(t.Context(), evaluateAll(t, aggregated(eval.Mean), binary), analysis.SummarySpec{Grouping: analysis.Grouping{Unit: analysis.Pooled}}))
	if pooled[0].N != 4 {
		t.Errorf("the pooled line has %d losses", pooled[0].N)
	}
}

func TestAnAggregateHasTheTagsThatAllItsMembersHave(t *testing.T) {
	var records []record.Record
	for key, arms := range map[string][2]string{"alike": {"x", "x"}, "unlike": {"x", "y"}, "first": {"x", ""}, "second": {"", "x"}} {
		q := record.Question{Key: key}
		records = append(records, q, record.Outcome{Question: q.ID(), Answer: record.Yes})
		for i, arm := range arms {
			f := record.Forecast{Question: q.ID(), Forecaster: fmt.Sprint("f", i), Output: record.Probability(0.5)}
			if arm != "" {
				f.Tags = record.Tags{"arm": arm, "own": f.Forecaster}
			}
			records = append(records, f)
		}
	}
	spec := aggregated(eval.Mean)
	spec.Waive = rules.Waivable
	report := evaluateRecords(t, spec, records...)
	for tag, want := range map[string]map[string]int{"arm": {"x": 1, "": 3}, "own": {"": 4}} {
		got := map[string]int{}
		for _, s := range must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Tags: strings.Fields(tag)}})) {
			if s.Forecaster == "crowd" {
				got[s.Tag] = s.N
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("by %s: %v, want %v", tag, got, want)
		}
	}
}

func TestAnAggregateFollowsThePick(t *testing.T) {
	// The mean is 0.2, from day 3 it is 0.4, and from day 5 it is 0.8. On day 9, b's expires.
	report := evaluateAll(t, aggregated(eval.Mean), days("question,forecaster,deadline,y,issued_at,expires_at,p\nq,a,#11,1,#1,,0.2\nq,b,,,#3,#9,0.6\nq,a,,,#5,,1"))
	for pick, want := range map[analysis.Pick]float64{
		analysis.Latest: 0.04, analysis.First: 0.36, "lead=9d": 0.64, analysis.All: (0.64 + 0.36 + 0.04) / 3,
		analysis.TimeAverage: 0.2*0.64 + 0.2*0.36 + 0.6*0.04, analysis.Window: 0.2*0.64 + 0.2*0.36 + 0.4*0.04,
	} {
		if s := summaryOf(t, report, "crowd", pick); !near(s.Mean, want) {
			t.Errorf("%v: %v, want %v", pick, s.Mean, want)
		}
	}
	if c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"crowd", "b"}, Pick: analysis.First}))[0]; !near(c.Difference, 0.2) || c.A.Members != 2 {
		t.Errorf("%+v", c)
	}
}

func TestAnAggregateIsProspectiveOnlyIfAllItsMembersAre(t *testing.T) {
	clock := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	book := must(store.OpenTemp(store.WithClock(func() time.Time { return clock })))
	defer book.Close()
	q := record.Question{Key: "q", Deadline: record.Day(2025, 1, 2)}
	by := func(name string) record.Record {
		return record.Forecast{Question: q.ID(), Forecaster: name, Output: record.Probability(0.5)}
	}
	must(book.Append(t.Context(), q, by("a"), by("b")))
	clock = clock.AddDate(0, 1, 0)
	must(book.Append(t.Context(), by("late"), record.Outcome{Question: q.ID(), Answer: record.Yes, KnownAt: record.Day(2025, 1, 9)}))
	for member, want := range map[string]int{"b": 1, "late": 0} {
		spec := aggregated(eval.Median, "a", member)
		spec.Waive = rules.Waivable
		report := must(eval.Evaluate(t.Context(), book.Snapshot(), spec))
		if c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"crowd", "a"}}))[0]; c.Prospective != want {
			t.Errorf("with %s, %d pairs are prospective", member, c.Prospective)
		}
	}
}

// A whole weight is so many copies of a question in one cluster, which needs no weights.
func TestAWeightIsLikeCopiesOfAQuestion(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	weighted, copied := "question,cluster,weight,forecaster,p,y\n", "question,cluster,forecaster,p,y\n"
	for q := range 30 {
		weight, y := random.IntN(4), random.IntN(2)
		for _, name := range []string{"a", "b", "c"} {
			if p := 0.2 + 0.6*random.Float64(); random.IntN(5) > 0 {
				weighted += fmt.Sprintf("%d,c%d,%d,%s,%v,%d\n", q, q/2, weight, name, p, y)
				for k := range weight {
					copied += fmt.Sprintf("%d.%d,c%d,%s,%v,%d\n", q, k, q/2, name, p, y)
				}
			}
		}
	}
	figures := func(table string) (all []eval.Figure) {
		report := evaluateAll(t, eval.Spec{}, table)
		for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{Baseline: "a"})) {
			all = append(all, p.Mean, p.SE, p.SECR1, p.EffectiveClusters, p.Skill, p.Adjusted, p.AdjustedInterval[0], p.Relative, p.ScaledRelative)
		}
		c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]
		return append(all, report.Mean, c.Difference, c.SECR1, c.A.Mean, c.Bounds[0], c.Bounds[1])
	}
	want := figures(copied)
	for i, got := range figures(weighted) {
		if !near(got, want[i].Value) {
			t.Errorf("figure %d is %v, want %v", i, got, want[i])
		}
	}
}

func TestBalancingHoldsWithinEachMean(t *testing.T) {
	const table = "question,category,cluster,forecaster,p,y\n1,x,k,a,0.9,1\n2,x,k,a,0.7,1\n3,y,l,a,0.5,1\n1,x,k,b,0.8,1\n3,y,l,b,1,1"
	for _, balance := range []string{"category", "cluster"} {
		report := evaluateAll(t, eval.Spec{Balance: balance}, table)
		c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]
		if !near(summaryOf(t, report, "a", "").Mean, 0.15) || !near(c.Difference, 0.11) || !strings.Contains(c.Conclusion, "weighted") {
			t.Errorf("by %s: %+v", balance, c)
		}
	}
}

func TestASplitByLeadKeepsToTheSameQuestions(t *testing.T) {
	report := evaluateAll(t, eval.Spec{}, days("question,deadline,y,issued_at,p\na,#11,1,#7,0.5\na,,,#9,0.8\na,,,#11,1\nb,#11,1,#11,0"))
	var got []string
	for _, s := range must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{Grouping: analysis.Grouping{Tags: []string{analysis.ByLead}}})) {
		got = append(got, fmt.Sprintf("%s %d %v", s.Tag, s.N, s.Skill))
	}
	if want := []string{"0d 1 1", "1d 1 0.84", "3d 1 0"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestChosenBins(t *testing.T) {
	report := brier(t, "question,p,y\n1,0.1,0\n2,0.1,0\n3,0.1,1\n4,0.2,0\n5,0.3,1\n6,0.9,1")
	for text, want := range map[string][]int{"2": {5, 1}, "4": {4, 1, 0, 1}, "equal:2": {3, 3}, "equal:6": {3, 1, 1, 1}} {
		var got []int
		for _, bin := range must(figures(t.Context(), report, analysis.CalibrationSpec{Bins: must(analysis.ParseBins(text))}))[0].Bins {
			got = append(got, bin.N)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", text, got, want)
		}
	}
}

func TestPeerScoresSumToZeroAtEachInstant(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	hour := func(h int) record.Time { return record.At(time.Date(2025, 1, 1, h, 0, 0, 0, time.UTC)) }
	for spot := 1; spot < 40; spot++ {
		q := record.Question{Key: "q", OpensAt: hour(0), SpotAt: hour(spot), Deadline: hour(40)}
		records := []record.Record{q, record.Outcome{Question: q.ID(), Answer: record.Number(spot % 2)}}
		for i, at := range random.Perm(40)[:20] {
			f := record.Forecast{Question: q.ID(), Forecaster: fmt.Sprint(i % 6), IssuedAt: hour(at), ExpiresAt: hour(at + 1 + random.IntN(30)), Output: record.Probability(random.Float64())}
			if i%7 == 6 {
				f.Output = record.Abstention("")
			}
			records = append(records, f)
		}
		report := evaluateRecords(t, lenient, records...)
		for _, score := range []analysis.Score{analysis.SpotPeerScore, analysis.PeerScore} {
			var sum, size float64
			for _, s := range must(analysis.Run(t.Context(), report, analysis.TournamentSpec{Score: score})).Figures {
				sum += s.Total.Value
				size += math.Abs(s.Total.Value)
			}
			if math.Abs(sum) > 1e-9 || (size == 0 && score == analysis.PeerScore) {
				t.Errorf("%s at hour %d: the sum is %v, of sizes %v", score, spot, sum, size)
			}
		}
	}
}

func TestNumericCalibrationAndDetails(t *testing.T) {
	ctx := t.Context()
	quantiles := evaluateAll(t, eval.Spec{Rule: rules.WISV1}, "question,forecaster,quantile_level,value,y\n1,a,0.25,1,4\n1,a,0.75,4,\n2,a,0.25,1,0\n2,a,0.75,4,\n1,b,0.5,1,")
	c := must(figures(ctx, quantiles, analysis.CalibrationSpec{}))[0]
	if !near(c.IntervalCoverage["50"], 0.5) || !near(c.QuantileCoverage["0.75"], 1) || fmt.Sprint(c.PIT) != "[{0 0.25 2} {0.25 0.75 1} {0.75 1 0}]" {
		t.Errorf("%+v", c)
	}
	compared := must(analysis.Compare(ctx, quantiles, analysis.ComparisonSpec{Names: []string{"a", "b"}}))[0]
	if s := summaryOf(t, quantiles, "a", ""); !has(s.Warnings, analysis.MixedLevels) || !has(compared.Warnings, analysis.MixedLevels) || s.AbsoluteErrorOfMedian.Defined || !near(s.Dispersion, 0.75) {
		t.Errorf("%+v", s)
	}
	// The ties spread the first from 0.25 to 0.75, and the second is at 1.
	draws := evaluateAll(t, eval.Spec{Rule: rules.CRPSV1}, "question,draw,value,y\n1,a,1,2\n1,b,2,\n1,c,2,\n1,d,3,\n2,a,1,5")
	if pit := must(figures(ctx, draws, analysis.CalibrationSpec{Bins: analysis.Bins{N: 4}}))[0].PIT; fmt.Sprint(pit) != "[{0 0.25 0} {0.25 0.5 1} {0.5 0.75 1} {0.75 1 2}]" {
		t.Errorf("%v", pit)
	}
}

func TestARuleCanSeeTheQuestionAndGiveComponents(t *testing.T) {
	scaled := func(q record.Question, o record.Output, a record.Answer) float64 {
		return rules.AbsoluteErrorV1.Loss(o, a) / float64(len(q.Key))
	}
	rule := rules.Rule{
		Descriptor: rules.Descriptor{Name: "scaled", Formula: "|x - y| / scale"}, Takes: []rules.Form{rules.Points},
		LossOn: scaled, Components: []rules.Component{{Name: "again", Of: scaled}},
	}
	if s := summaryOf(t, evaluateAll(t, eval.Spec{Rule: rule}, "question,point,y\nfour,2,10"), "t", ""); !near(s.Mean, 2) || !near(s.Components["again"], 2) {
		t.Errorf("%+v", s)
	}
}
