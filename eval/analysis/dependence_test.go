package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A world draws a log in which the forecasters f0 and f1 are equally skilled, unless it is given an edge for f0.
type world struct {
	name string
	spec eval.Spec
	draw func(random *rand.Rand, edge float64) []record.Record
	edge float64 // at which its power is measured, or zero
	// mean is f0's expected loss, or zero if that is not known.
	mean float64
	// limit is how often a verdict may be false, if that is not the usual.
	limit float64
}

// asked returns a question with its outcome, and a forecast by f0, by f1 and so on.
func asked(q record.Question, answer record.Answer, outputs ...record.Output) []record.Record {
	id := q.ID()
	records := []record.Record{q, record.Outcome{Question: id, Answer: answer}}
	for f, output := range outputs {
		records = append(records, record.Forecast{Question: id, Forecaster: fmt.Sprint("f", f), Output: output})
	}
	return records
}

func week(n int) record.Time { return record.Day(2020, time.January, 4+7*n) }

func happens(random *rand.Rand, chance float64) record.Answer {
	return record.Number(indicator(random.Float64() < chance))
}

func normalQuantiles(centre, spread float64) record.Quantiles {
	q := record.Quantiles{Levels: []float64{0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975}}
	for _, level := range q.Levels {
		q.Values = append(q.Values, centre+spread*distuv.UnitNormal.Quantile(level))
	}
	return q
}

// weeklyHub forecasts a random walk at four horizons, and each side misjudges a round's trend afresh.
func weeklyHub(periods int, hasDeadlines bool) func(*rand.Rand, float64) []record.Record {
	const horizons = 4
	return func(random *rand.Rand, edge float64) (records []record.Record) {
		walk := []float64{100}
		for range periods + 1 {
			walk = append(walk, walk[len(walk)-1]+random.NormFloat64())
		}
		for round := range periods - horizons + 1 {
			trends := []float64{(1 - edge) * random.NormFloat64(), random.NormFloat64()}
			for h := 1; h <= horizons; h++ {
				q := record.Question{Key: fmt.Sprint(round, h), Type: record.Numeric, Cluster: fmt.Sprint(round + h), PeriodEnd: week(round + h)}
				if hasDeadlines {
					q.Deadline = week(round)
				}
				says := func(f int) record.Output {
					return normalQuantiles(walk[round]+float64(h)*trends[f], math.Sqrt(float64(h)))
				}
				records = append(records, asked(q, record.Number(walk[round+h]), says(0), says(1))...)
			}
		}
		return records
	}
}

// series has one question in each period. The difference in absolute error is an AR(1), around a mean error of 10.
func series(periods int, persistence float64) func(*rand.Rand, float64) []record.Record {
	return func(random *rand.Rand, edge float64) (records []record.Record) {
		gap := random.NormFloat64()
		for period := range periods {
			gap = persistence*gap + math.Sqrt(1-persistence*persistence)*random.NormFloat64()
			q := record.Question{Key: fmt.Sprint(period), Type: record.Numeric, PeriodEnd: week(period)}
			records = append(records, asked(q, record.Number(0), record.Point(10+gap-edge), record.Point(10))...)
		}
		return records
	}
}

func clip(p float64) record.Probability { return record.Probability(min(max(p, 0.01), 0.99)) }

// seriesAndRound is clustered by series, as ForecastBench is. Series rise together in a round, and each side leans one way in it.
func seriesAndRound(rounds, sources int) func(*rand.Rand, float64) []record.Record {
	return func(random *rand.Rand, edge float64) (records []record.Record) {
		for group := range rounds * sources {
			share := float64(clip(0.56 + 0.13*random.NormFloat64()))
			leans := []float64{0.05 * random.NormFloat64(), 0.05 * random.NormFloat64()}
			tags := record.Tags{"round": fmt.Sprint(group / sources)}
			if sources > 1 {
				tags["source"] = fmt.Sprint(group % sources)
			}
			for s := range 40 / sources {
				q := record.Question{Key: fmt.Sprint(group, s), Cluster: fmt.Sprint(group%sources, s), Tags: tags}
				says := func(lean float64) record.Output { return clip(0.56 + lean + 0.05*random.NormFloat64()) }
				records = append(records, asked(q, happens(random, share), says(leans[0]), says(leans[1]-edge))...)
			}
		}
		return records
	}
}

func rareLabels(random *rand.Rand, _ float64) (records []record.Record) {
	for i := range 100 {
		truth, winner := 0.01*(0.5+random.Float64()), "same"
		if random.Float64() < truth {
			winner = []string{"up", "down"}[random.IntN(2)]
		}
		says := func(p float64) record.Output { return record.Distribution{"up": p / 2, "down": p / 2, "same": 1 - p} }
		q := record.Question{Key: fmt.Sprint(i), Type: record.Categorical, Labels: []string{"down", "same", "up"}}
		records = append(records, asked(q, record.Labels{winner}, says(0.2*truth), says(1.8*truth))...)
	}
	return records
}

func rareClusters(random *rand.Rand, _ float64) (records []record.Record) {
	for g := range 30 {
		truth := 0.03 * (0.5 + random.Float64())
		answer := happens(random, truth)
		for i := range 10 {
			records = append(records, asked(record.Question{Key: fmt.Sprint(g, i), Cluster: fmt.Sprint(g)}, answer, record.Probability(0.2*truth), record.Probability(1.8*truth))...)
		}
	}
	return records
}

// numbers has n independent questions.
func numbers(n int, draw func(random *rand.Rand) (observed float64, outputs []record.Output)) func(*rand.Rand, float64) []record.Record {
	return func(random *rand.Rand, _ float64) (records []record.Record) {
		for i := range n {
			observed, outputs := draw(random)
			records = append(records, asked(record.Question{Key: fmt.Sprint(i), Type: record.Numeric}, record.Number(observed), outputs...)...)
		}
		return records
	}
}

// narrowAndWide observes Student's t on 3 degrees of freedom. The two spreads have the same expected WIS.
func narrowAndWide(random *rand.Rand) (float64, []record.Output) {
	return distuv.StudentsT{Sigma: 1, Nu: 3, Src: random}.Rand(), []record.Output{normalQuantiles(0, 0.5), normalQuantiles(0, 2.69423)}
}

// unequalScales forecasts places whose sizes are log-normal.
func unequalScales(random *rand.Rand) (float64, []record.Output) {
	size := math.Exp(random.NormFloat64())
	return 0, []record.Output{record.Point(size * random.NormFloat64()), record.Point(size * random.NormFloat64())}
}

func fewAndManyDraws(random *rand.Rand) (float64, []record.Output) {
	draws := make(record.Draws, 54)
	for i := range draws {
		draws[i] = random.NormFloat64()
	}
	return random.NormFloat64(), []record.Output{draws[:4], draws[4:]}
}

func fewAndManyLevels(random *rand.Rand) (float64, []record.Output) {
	few := normalQuantiles(0.3*random.NormFloat64(), 1)
	few = record.Quantiles{Levels: []float64{0.025, 0.5, 0.975}, Values: []float64{few.Values[0], few.Values[3], few.Values[6]}}
	return random.NormFloat64(), []record.Output{few, normalQuantiles(0.3*random.NormFloat64(), 1)}
}

// logScores has calibrated forecasts from 0.05 to 0.95.
func logScores(n int) func(*rand.Rand, float64) []record.Record {
	return func(random *rand.Rand, _ float64) (records []record.Record) {
		for i := range n {
			truth := 0.05 + 0.9*random.Float64()
			records = append(records, asked(record.Question{Key: fmt.Sprint(i)}, happens(random, truth), record.Probability(truth))...)
		}
		return records
	}
}

// meanEntropy is the integral of −p ln p − (1 − p) ln(1 − p) from 0.05 to 0.95, over 0.9.
var meanEntropy = func() float64 {
	integral := func(p float64) float64 { return p * p * (0.5 - math.Log(p)) / 2 }
	return 2 * (integral(0.95) - integral(0.05)) / 0.9
}()

var (
	byWIS      = eval.Spec{Rule: rules.WISV1}
	byAbsolute = eval.Spec{Rule: rules.AbsoluteErrorV1}
)

var worlds = []world{
	{name: "hub of 7 weeks", spec: byWIS, draw: weeklyHub(7, true), edge: 0.8},
	{name: "hub of 26 weeks", spec: byWIS, draw: weeklyHub(26, true), edge: 0.8},
	{name: "hub of 29 weeks, with no deadlines", spec: byWIS, draw: weeklyHub(29, false), edge: 0.8},
	{name: "52 weeks, AR(1) of 0.7", spec: byAbsolute, draw: series(52, 0.7), edge: 1, mean: 10, limit: 0.08},
	{name: "26 independent weeks", spec: byAbsolute, draw: series(26, 0), edge: 0.55, mean: 10},
	{name: "365 independent weeks", spec: byAbsolute, draw: series(365, 0), edge: 0.147, mean: 10},
	{name: "12 rounds, also clustered by round", spec: eval.Spec{AlsoCluster: "round"}, draw: seriesAndRound(12, 1), edge: 0.25},
	{name: "6 rounds of 4 sources", draw: seriesAndRound(6, 4), edge: 0.25},
	{name: "rare labels", spec: eval.Spec{Rule: rules.CategoricalBrierV1}, draw: rareLabels},
	{name: "rare clusters", draw: rareClusters},
	{name: "narrow and wide", spec: byWIS, draw: numbers(10, narrowAndWide)},
	{name: "unequal scales, absolute", spec: byAbsolute, draw: numbers(50, unequalScales), mean: math.Exp(0.5) * math.Sqrt(2/math.Pi)},
	{name: "unequal scales, squared", spec: eval.Spec{Rule: rules.SquaredErrorV1}, draw: numbers(50, unequalScales), mean: math.Exp(2)},
	{name: "4 draws against 50", spec: eval.Spec{Rule: rules.CRPSV1}, draw: numbers(50, fewAndManyDraws)},
	{name: "3 levels against 7", spec: byWIS, draw: numbers(50, fewAndManyLevels)},
}

func (w world) evaluate(t *testing.T, random *rand.Rand, edge float64) *eval.Report {
	w.spec.Waive = rules.Waivable
	return evaluateRecords(t, w.spec, w.draw(random, edge)...)
}

func TestDependentAndSkewedErrorsKeepTheLevel(t *testing.T) {
	quick := analysis.ComparisonSpec{Names: pair.Names, Resamples: 200}
	for i, w := range worlds {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			random, card, found := rand.New(rand.NewPCG(uint64(i), 24)), scorecard{}, 0.0
			for run := range *runs {
				report := w.evaluate(t, random, 0)
				c := must(analysis.Compare(t.Context(), report, quick))[0]
				card.claim("verdict", c.Better != "")
				for _, p := range must(figures(t.Context(), report, analysis.LeaderboardSpec{Baseline: "f1"})) {
					if p.Forecaster != "f0" || has(c.Warnings, analysis.MixedLevels) {
						continue
					}
					card.covers("relative", p.RelativeInterval, 1)
					card.covers("rank", p.RankInterval, 1)
					card.covers("skill", p.SkillInterval, 0)
					if w.mean > 0 {
						card.covers("mean", p.Interval, w.mean)
					}
				}
				if w.edge > 0 && run%4 == 0 {
					found += indicator(must(analysis.Compare(t.Context(), w.evaluate(t, random, w.edge), quick))[0].Better == "f0")
				}
			}
			card.checkWithin(t, *runs, w.limit)
			if power := 4 * found / float64(*runs); w.edge > 0 {
				t.Logf("power: %.0f%%", 100*power)
				if power < 0.2 && w.name != worlds[0].name {
					t.Error("a true edge is hardly ever found")
				}
			}
		})
	}
}

func TestMeansOfLogScoresKeepTheLevel(t *testing.T) {
	for _, n := range []int{10, 20} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			w, random, card := world{spec: eval.Spec{Rule: rules.BinaryLogV1}, draw: logScores(n)}, rand.New(rand.NewPCG(uint64(n), 24)), scorecard{}
			for range *runs {
				card.covers("mean", must(analysis.Summarize(t.Context(), w.evaluate(t, random, 0), analysis.SummarySpec{}))[0].Interval, meanEntropy)
			}
			card.check(t, *runs)
		})
	}
}

func TestRankIntervalsKeepTheLevelOverManySplits(t *testing.T) {
	t.Parallel()
	random, card := rand.New(rand.NewPCG(20, 24)), scorecard{}
	for range *runs / 2 {
		var records []record.Record
		for i := range 20 * 30 {
			truth := 0.2 + 0.6*random.Float64()
			q := record.Question{Key: fmt.Sprint(i), Tags: record.Tags{"category": fmt.Sprint(i / 30)}}
			records = append(records, asked(q, happens(random, truth), clip(truth+0.15*random.NormFloat64()), clip(truth+0.15*random.NormFloat64()))...)
		}
		isSure := false
		for _, p := range must(figures(t.Context(), evaluateRecords(t, lenient, records...), analysis.LeaderboardSpec{Grouping: analysis.Grouping{Tags: []string{"category"}}})) {
			isSure = isSure || p.RankInterval[1].Value == 1
		}
		card.claim("verdict that someone is first in some split", isSure)
	}
	card.check(t, *runs/2)
}

// The forecasts are calibrated in the long run, and a round's outcomes rise together.
func TestBinsKeepTheLevelAcrossRounds(t *testing.T) {
	t.Parallel()
	random, card := rand.New(rand.NewPCG(21, 24)), scorecard{}
	for range *runs {
		var records []record.Record
		for round := range 12 {
			share := 0.55 + 0.13*random.NormFloat64()
			for s := range 40 {
				q := record.Question{Key: fmt.Sprint(round, s), Tags: record.Tags{"round": fmt.Sprint(round), "source": "s"}}
				records = append(records, asked(q, happens(random, share), record.Probability(0.55))...)
			}
		}
		card.covers("bin", must(figures(t.Context(), evaluateRecords(t, lenient, records...), analysis.CalibrationSpec{}))[0].Bins[5].Interval, 0.55)
	}
	card.check(t, *runs)
}
