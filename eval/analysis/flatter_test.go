package analysis_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A game is one question, with the forecasts of f0, f1 and so on.
type game struct {
	question record.Question
	outcome  record.Answer   // nil if it is left unresolved
	says     []record.Output // nil where one is left out
}

func (g game) gap() float64 {
	return rules.BinaryBrierV1.Loss(g.says[0], g.outcome) - rules.BinaryBrierV1.Loss(g.says[1], g.outcome)
}

// games returns 120 questions, the worst for f0 first. Each forecaster adds its own noise to the truth.
func games(random *rand.Rand, noises ...float64) (all []game) {
	for i := range 120 {
		truth := 0.2 + 0.6*random.Float64()
		g := game{question: record.Question{Key: fmt.Sprint(i), Tags: record.Tags{"half": fmt.Sprint(i % 2), "twelfth": fmt.Sprint(i % 12)}}, outcome: happens(random, truth)}
		for _, noise := range noises {
			g.says = append(g.says, clip(truth+noise*random.NormFloat64()))
		}
		all = append(all, g)
	}
	slices.SortFunc(all, func(a, b game) int { return cmp.Compare(b.gap(), a.gap()) })
	return all
}

func recordsOf(all []game) (records []record.Record) {
	for _, g := range all {
		records = append(records, slices.DeleteFunc(asked(g.question, g.outcome, g.says...), func(r record.Record) bool {
			outcome, isOutcome := r.(record.Outcome)
			forecast, isForecast := r.(record.Forecast)
			return (isOutcome && outcome.Answer == nil) || (isForecast && forecast.Output == nil)
		})...)
	}
	return records
}

func codesOf(b analysis.Basis) string {
	var codes []string
	for _, f := range b.Findings {
		codes = append(codes, string(f.Code))
	}
	return strings.Join(codes, " ")
}

// Each way is used on the worst fifth of an equal pair's questions. Its honest twin
// uses it on two questions that were chosen blind, where f0 is truly better.
func TestWaysToFlatterAreFoundAndTheirHonestTwinsAreNot(t *testing.T) {
	for name, way := range map[string]struct {
		change func(*game)
		spec   eval.Spec
		code   analysis.FindingCode
	}{
		"never resolve them":         {change: func(g *game) { g.outcome = nil }, code: analysis.UnresolvedMatter},
		"omit the rival's best":      {change: func(g *game) { g.says[1] = nil }, code: analysis.MissingMatter},
		"omit one's own worst":       {change: func(g *game) { g.says[0] = nil }, code: analysis.MissingMatter},
		"annul them at once":         {change: func(g *game) { g.outcome = record.Annulled }, code: analysis.ExcludedMatter},
		"give them no weight":        {change: func(g *game) { g.question.Weight = new(0.0) }, code: analysis.WeightsMatter},
		"look at the first resolved": {change: func(g *game) { g.outcome = nil }, spec: eval.Spec{Cohort: eval.Cohort{FirstResolved: 96}}, code: analysis.UnresolvedMatter},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, wins, caught := rand.New(rand.NewPCG(24, 2)), 0, 0
			for range 20 {
				flattered := games(random, 0.15, 0.15)
				for i := range 24 {
					way.change(&flattered[i])
				}
				if c := compareIn(t, way.spec, recordsOf(flattered)); c.Better == "f0" {
					wins++
					if found(c.Findings, way.code) && strings.Contains(c.Conclusion, string(way.code)) {
						caught++
					}
				}
			}
			// An equal pair gives f0 a true win once in forty runs.
			if wins < 18 || caught < wins-2 {
				t.Errorf("it wins %d times, and is caught %d times", wins, caught)
			}
			honest := games(rand.New(rand.NewPCG(1, 2)), 0.02, 0.6)
			way.change(&honest[40])
			way.change(&honest[80])
			if c := compareIn(t, eval.Spec{}, recordsOf(honest)); c.Better != "f0" || len(c.Findings) > 0 {
				t.Error(c.Conclusion)
			}
		})
	}
}

func TestQuestionsThatAreStillOpenAreNotHeldAgainstAVerdict(t *testing.T) {
	for year, want := range map[int]string{2020: "unresolved_matter", 2200: ""} {
		all := games(rand.New(rand.NewPCG(24, 2)), 0.15, 0.15)
		for i := range 24 {
			all[i].outcome, all[i].question.PeriodEnd = nil, record.Day(year, 1, 1)
		}
		// No as-of time hides them.
		wantText(t, want, "%s", codesOf(compareIn(t, eval.Spec{AsOf: record.Day(2019, 1, 1)}, recordsOf(all)).Basis))
	}
}

func TestOneGapUnderAnUnboundedRuleMattersOnlyIfASeenScoreWouldDo(t *testing.T) {
	for skipped, want := range map[int]string{1: "", 25: "missing_matter"} {
		var all []game
		for i := range 50 {
			g := game{numeric(fmt.Sprint(i)), record.Number(0), []record.Output{record.Point(10 + i%5), record.Point(12 + i%7)}}
			if i < skipped {
				g.says[0] = nil
			}
			all = append(all, g)
		}
		wantText(t, want, "%s", codesOf(compareIn(t, byAbsolute, recordsOf(all)).Basis))
	}
}

func TestABalanceOnATagThatWasMadeAfterwardsMatters(t *testing.T) {
	all := games(rand.New(rand.NewPCG(24, 3)), 0.15, 0.15)
	for i := range all {
		all[i].question.Tags["made"] = fmt.Sprint(max(i, 60))
	}
	report := evaluateRecords(t, eval.Spec{Waive: rules.Waivable, Balance: "made"}, recordsOf(all)...)
	for _, spec := range []analysis.Spec{pair, analysis.SummarySpec{}, analysis.LeaderboardSpec{}} {
		wantText(t, "weights_matter", "%s", codesOf(must(analysis.Request{Report: report, Analysis: spec}.Run(t.Context(), store.Snapshot{})).Basis))
	}
	wantText(t, "", "%s", codesOf(compareIn(t, eval.Spec{Balance: "half"}, recordsOf(all)).Basis))
}

// On the large places f0 is a little better, and on the small ones it is off by much more, or by nothing.
func TestASisterRuleThatFavoursTheOtherSideMatters(t *testing.T) {
	for small, want := range map[float64]string{9: "rule_matters", 2: ""} {
		median := func(x float64) record.Output { return record.Quantiles{Levels: []float64{0.5}, Values: []float64{x}} }
		c := compareIn(t, byWIS, logOf(40, func(i int, key string) []record.Record {
			if i%2 == 0 {
				return asked(numeric(key), record.Number(1000), median(1010), median(1100+float64(i)))
			}
			return asked(numeric(key), record.Number(1), median(small), median(2))
		}))
		wantText(t, "f0 "+want, "%s %s", c.Better, codesOf(c.Basis))
	}
}

func TestTheBestOfManyVariantsIsFound(t *testing.T) {
	random, wins, caught := rand.New(rand.NewPCG(24, 4)), 0, 0
	for range 25 {
		report := evaluateRecords(t, lenient, recordsOf(games(random, slices.Repeat([]float64{0.1}, 21)...))...)
		variants := slices.DeleteFunc(must(analysis.Summarize(t.Context(), report, analysis.SummarySpec{})), func(s analysis.Summary) bool { return s.Forecaster == "f0" })
		best := slices.MinFunc(variants, func(a, b analysis.Summary) int { return cmp.Compare(a.Mean.Value, b.Mean.Value) })
		c := must(analysis.Compare(t.Context(), report, analysis.ComparisonSpec{Names: []string{best.Forecaster, "f0"}, Resamples: 100}))[0]
		wins += int(indicator(c.Better != ""))
		caught += int(indicator(found(c.Findings, analysis.BestOfMany)))
	}
	if wins < 3 || caught < wins-1 || caught > wins {
		t.Errorf("it wins %d times, and is caught %d times", wins, caught)
	}
	if c := compareIn(t, eval.Spec{}, recordsOf(games(rand.New(rand.NewPCG(1, 2)), 0.02, 0.6, 0.1, 0.1, 0.1, 0.1))); c.Better != "f0" || len(c.Findings) > 0 {
		t.Error(c.Conclusion)
	}
}

func TestAClusterTagIsRefusedOrAudited(t *testing.T) {
	// Twelve clusters have ten copies each of a question, under tags that tell all the copies apart.
	var copies []game
	for i := range 120 {
		q, cluster := numeric(fmt.Sprint(i)), i/10
		q.Cluster, q.Tags = fmt.Sprint(cluster), record.Tags{"copy": q.Key, "same": fmt.Sprint(cluster)}
		copies = append(copies, game{q, record.Number(0), []record.Output{record.Point(5 + 3*math.Sin(float64(cluster*cluster))), record.Point(6)}})
	}
	spec := eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}
	for tag, want := range map[string]string{"copy": "clusters_matter", "same": ""} {
		spec.ClusterTag = tag
		wantText(t, want, "%s", codesOf(compareIn(t, spec, recordsOf(copies)).Basis))
	}
	spec.ClusterTag = "absent"
	if _, err := analysis.Compare(t.Context(), evaluateRecords(t, spec, recordsOf(copies)...), pair); err == nil || !strings.Contains(err.Error(), `"absent"`) {
		t.Error(err)
	}
}

func TestAnAuditTriesEachChoiceOfTheRequest(t *testing.T) {
	spec := eval.Spec{Waive: rules.Waivable, AcceptLateCorrections: true, ClusterTag: "twelfth", AlsoCluster: "half", Balance: "half"}
	report := evaluateRecords(t, spec, recordsOf(games(rand.New(rand.NewPCG(1, 2)), 0.02, 0.6))...)
	audit := must(figures(t.Context(), report, analysis.AuditSpec{Of: analysis.LeaderboardSpec{MinN: 500}}))[0]
	var codes []string
	for _, alt := range audit.Alternatives[6:] {
		codes = append(codes, alt.Code)
	}
	wantText(t, "[unweighted sister_rule without_waive without_accept_late_corrections without_cluster_tag without_also_cluster without_min_n] n/a 1",
		"%v %v %v", codes, audit.Alternatives[0].Rank, audit.Alternatives[len(audit.Alternatives)-1].Rank)
}

func TestATournamentsFirstTwoAreAudited(t *testing.T) {
	for hidden, want := range map[int]string{0: "", 24: "unresolved_matter"} {
		all := games(rand.New(rand.NewPCG(24, 2)), 0.15, 0.15)
		for i := range all {
			all[i].question.OpensAt, all[i].question.Deadline = week(0), week(1)
			if i < hidden {
				all[i].outcome = nil
			}
		}
		records := recordsOf(all)
		for i, r := range records {
			if f, isForecast := r.(record.Forecast); isForecast {
				f.IssuedAt = week(0)
				records[i] = f
			}
		}
		standings := must(figures(t.Context(), evaluateRecords(t, lenient, records...), analysis.TournamentSpec{Score: analysis.PeerScore}))
		wantText(t, want, "%s", codesOf(standings[0].Basis))
	}
}

func TestTheWholeLogKeepsToTheCohortsTarget(t *testing.T) {
	spec := eval.Spec{Rule: rules.AbsoluteErrorV1, Cohort: eval.Cohort{Tags: record.Tags{"target": "0"}}}
	c := compareIn(t, spec, logOf(40, func(i int, key string) []record.Record {
		q := numeric(key)
		q.Tags = record.Tags{"target": fmt.Sprint(i % 2)}
		return asked(q, record.Number(0), record.Point(1+1000*(i%2)), record.Point(3+i%3))
	}))
	wantText(t, "f0 []", "%s %v", c.Better, c.Findings)
}

func TestRoundsThatLeaveAWindowAreNoCorrection(t *testing.T) {
	book := must(store.OpenTemp())
	defer book.Close()
	request := analysis.Request{Evaluation: eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable, Cohort: eval.Cohort{Last: eval.Last{Tag: "week", N: 2}}}}
	var results []*analysis.Result
	for week, miss := range []float64{10, 2, 4} {
		q := numeric(fmt.Sprint(week))
		q.Tags = record.Tags{"week": q.Key}
		must(book.Append(t.Context(), asked(q, record.Number(0), record.Point(miss))...))
		results = append(results, must(request.Run(t.Context(), book.Snapshot())))
	}
	move := must(analysis.Diff(t.Context(), results[1], results[2])).Moves[0]
	wantText(t, "6 3 0 -3", "%v %v %v %v", move.From, move.To, move.ByCorrections, move.ByNewRows)

	// The first week has left the window. Had it been right at first, the earlier figure would have been (4 + 2) / 2.
	must(book.Resolve(t.Context(), "0", record.Outcome{Answer: record.Number(6)}, "revised"))
	d := must(analysis.Diff(t.Context(), results[1], must(request.Run(t.Context(), book.Snapshot()))))
	move = d.Moves[0]
	wantText(t, "6 3 -3 0", "%v %v %v %v", move.From, move.To, move.ByCorrections, move.ByNewRows)
	wantText(t, "10 4 []", "%v %v %v", d.Corrected[0].Before.Loss, d.Corrected[0].After.Loss, d.NoLongerScored[0].Corrections)
}
