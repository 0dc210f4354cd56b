package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// wantRate runs a trial many times, and fails if it is true more often than a limit allows.
func wantRate(t *testing.T, name string, limit float64, trial func(*rand.Rand) bool) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		random, hits := rand.New(rand.NewPCG(15, 15)), 0.0
		for range *runs {
			if trial(random) {
				hits++
			}
		}
		rate := hits / float64(*runs)
		if t.Logf("%.1f%%", 100*rate); rate > limit+3*math.Sqrt(limit*(1-limit)/float64(*runs)) {
			t.Errorf("the rate is %.3f, over %.3f", rate, limit)
		}
	})
}

// A toss is a question whose truth is uniform on a range. Each forecaster says what it makes of the truth.
type toss struct {
	low, high float64
	question  record.Question
	say       map[string]func(truth float64) float64
}

func (s toss) records(random *rand.Rand, key int) []record.Record {
	q, truth := s.question, s.low+(s.high-s.low)*random.Float64()
	q.Key = fmt.Sprint(key)
	id := q.ID()
	outcome := record.Outcome{Question: id, Answer: record.No}
	if random.Float64() < truth {
		outcome.Answer = record.Yes
	}
	records := []record.Record{q, outcome}
	for _, name := range []string{"a", "b"} {
		if say := s.say[name]; say != nil {
			records = append(records, record.Forecast{Question: id, Forecaster: name, IssuedAt: q.OpensAt, Output: record.Probability(say(truth))})
		}
	}
	return records
}

func tosses(random *rand.Rand, n int, design func(i int) toss) (records []record.Record) {
	for i := range n {
		records = append(records, design(i).records(random, i)...)
	}
	return records
}

func misses(i analysis.Interval, truth float64) bool {
	return !i[0].Defined || truth < i[0].Value || truth > i[1].Value
}

func honestly(truth float64) float64 { return truth }

func TestSimulatedWeights(t *testing.T) {
	balanced := eval.Spec{Waive: rules.Waivable, Balance: "type"}
	design := func(random *rand.Rand, noise float64) []record.Record {
		say := func(truth float64) float64 { return truth + noise*(2*random.Float64()-1) }
		return tosses(random, 120, func(i int) toss {
			q := record.Question{Tags: record.Tags{"type": fmt.Sprint(i%6 == 0)}, Weight: new(float64(1 + i%5))}
			return toss{0.2, 0.8, q, map[string]func(float64) float64{"a": say, "b": say}}
		})
	}
	wantRate(t, "the mean's interval misses", 0.07, func(random *rand.Rand) bool {
		return misses(summaryOf(t, evaluateRecords(t, balanced, design(random, 0)...), "a", "").Interval, 0.22)
	})
	wantRate(t, "a false verdict", 0.05, func(random *rand.Rand) bool {
		spec := analysis.ComparisonSpec{Names: []string{"a", "b"}, Resamples: 100}
		return must(analysis.Compare(t.Context(), evaluateRecords(t, balanced, design(random, 0.2)...), spec))[0].Better != ""
	})
}

func TestSimulatedRecalibration(t *testing.T) {
	spec := aggregated(eval.Recalibrated)
	spec.Waive = rules.Waivable
	gains := func(random *rand.Rand, n int, say func(float64) float64) bool {
		records := tosses(random, n, func(int) toss { return toss{0.05, 0.95, record.Question{}, map[string]func(float64) float64{"a": say}} })
		compare := analysis.ComparisonSpec{Names: []string{"crowd", "a"}, Resamples: 100}
		return must(analysis.Compare(t.Context(), evaluateRecords(t, spec, records...), compare))[0].Better == "crowd"
	}
	wantRate(t, "a false gain", 0.025, func(random *rand.Rand) bool { return gains(random, 100, honestly) })
	wantRate(t, "a true gain is missed", 0.2, func(random *rand.Rand) bool {
		return !gains(random, 300, func(truth float64) float64 { return 0.5 + (truth-0.5)/4 })
	})
}

func TestSimulatedTotals(t *testing.T) {
	// An honest forecaster's baseline score is 100 (1 − entropy in bits), and this is its mean on 0.05 to 0.95.
	primitive := func(p float64) float64 { return p*p*math.Log(p)/2 - p*p/4 }
	each := 100 * (1 + 2*(primitive(0.95)-primitive(0.05))/0.9/math.Ln2)
	q := record.Question{OpensAt: record.Day(2025, 1, 1), Deadline: record.Day(2025, 1, 9)}
	for _, n := range []int{10, 20, 40, 150} {
		wantRate(t, fmt.Sprint("the interval misses on ", n), 0.07, func(random *rand.Rand) bool {
			records := tosses(random, n, func(int) toss { return toss{0.05, 0.95, q, map[string]func(float64) float64{"a": honestly}} })
			s := must(analysis.Run(t.Context(), evaluateRecords(t, lenient, records...), analysis.TournamentSpec{Score: analysis.BaselineScore})).Figures[0]
			return misses(s.Interval, float64(n)*each)
		})
	}
}

// BenchmarkCrowds takes a million forecasts, 10,000 to a question. Each case includes the evaluation.
func BenchmarkCrowds(b *testing.B) {
	ctx, book, random := b.Context(), must(store.OpenTemp()), rand.New(rand.NewPCG(1, 1))
	defer book.Close()
	at := func(second int) record.Time { return record.At(time.Unix(1.7e9+int64(second), 0)) }
	for key := range 100 {
		q := record.Question{Key: fmt.Sprint(key), Deadline: at(1e6)}
		id := q.ID()
		records := []record.Record{q, record.Outcome{Question: id, Answer: record.Yes}}
		for i := range 10_000 {
			records = append(records, record.Forecast{Question: id, Forecaster: fmt.Sprint(i % 1000), IssuedAt: at(100*i + random.IntN(100)), Output: record.Probability(random.Float64())})
		}
		must(book.Append(ctx, records...))
	}
	for name, spec := range map[string]eval.Spec{"summary": {}, "median": aggregated(eval.Median), "peer": {}} {
		spec.Waive = rules.Waivable
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if report := must(eval.Evaluate(ctx, book.Snapshot(), spec)); name == "peer" {
					must(analysis.Run(ctx, report, analysis.TournamentSpec{Score: analysis.PeerScore}))
				} else {
					must(analysis.Summarize(ctx, report, analysis.SummarySpec{}))
				}
			}
		})
	}
}
