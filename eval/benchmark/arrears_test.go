package benchmark_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// messyBenchmark returns a benchmark whose ticks miss days, and whose log holds what a
// ranking must ignore. It begins as a historical log, and generates its first question on day 3.
func messyBenchmark(t *testing.T, seed uint64, days int) *rig {
	random := rand.New(rand.NewPCG(seed, 1))
	daily, slow := once(resolve.CoinGecko), once(resolve.CoinGecko)
	daily.Start, daily.End = record.Day(2031, 1, 3), record.Day(2031, 1, days)
	slow.Name, slow.Start, slow.End = "slow", daily.Start, daily.Start
	slow.Deadline, slow.Observation, slow.Resolution = resolve.Offset{Days: 8}, resolve.Offset{Days: 30}, resolve.Offset{Days: 31}

	r := newRig(t, eleven, daily, slow)
	r.config.Ranking = ranking.Spec{MinHuman: 1, WindowDays: 6}
	other := record.Question{Key: "other"}
	r.add(other, r.forecast(other.ID(), "h0", 0.5), record.Outcome{Question: other.ID(), Answer: record.Yes, KnownAt: record.Day(2031, 1, 1)})
	questions := []record.ID{other.ID()}
	for day := 2; day <= days; day++ {
		if day <= 3 || random.IntN(2) == 0 {
			for _, q := range r.tick(january(day)).Generated {
				questions = append(questions, q.ID)
			}
		}
		var last record.Forecast
		for hour := range 4 {
			r.now = january(day).Add(time.Duration(hour+1) * time.Hour)
			recent := questions[max(0, len(questions)-4):]
			last = r.forecast(recent[random.IntN(len(recent))], fmt.Sprint("h", random.IntN(2*day)), random.Float64())
			last.Family = []string{"", "left", "right"}[random.IntN(3)]
			r.add(last)
		}
		switch random.IntN(8) {
		case 0:
			r.add(record.Withdraw(last.ID(), "regret"))
		case 1:
			r.add(record.Question{Key: fmt.Sprint("other", day)})
		}
	}
	r.tick(january(days + 1))
	return r
}

// A tick that catches up, and a reproducer, both build each day on the one before.
// Each is held here to a reading of the whole log for that day alone.
func TestEachDayIsTheSameHoweverItIsReached(t *testing.T) {
	const days = 16
	for seed := range uint64(6) {
		r := messyBenchmark(t, seed, days)
		inOrder := must(reproduce.All(t.Context(), r.Snapshot()))
		if len(inOrder) != days || !r.ranking(2).Historical || r.ranking(days).Counts.Questions == 0 {
			t.Fatalf("seed %d: %d snapshots, of which the last is %+v", seed, len(inOrder), r.ranking(days))
		}
		shared := reproduce.Checker{}.On(r.Snapshot())
		for _, i := range rand.New(rand.NewPCG(seed, 2)).Perm(days) {
			for how, f := range map[string]reproduce.Finding{
				"in order":     inOrder[i],
				"alone":        must(reproduce.Result(t.Context(), r.Snapshot(), inOrder[i].ID)),
				"out of order": must(shared.Result(t.Context(), inOrder[i].ID)),
			} {
				if f.Status != reproduce.Match {
					t.Errorf("seed %d, day %d, %s: %+v", seed, i+1, how, f)
				}
			}
		}
	}
}
