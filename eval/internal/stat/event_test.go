package stat_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval/internal/stat"
)

// tiedEvents returns sorted events whose probabilities are tenths, so that many are equal.
func tiedEvents(seed uint64, n int) (events []stat.Event) {
	random := rand.New(rand.NewPCG(seed, 0))
	tenths := make([]int, n)
	for i := range tenths {
		tenths[i] = random.IntN(11)
	}
	slices.Sort(tenths)
	for _, tenth := range tenths {
		p := float64(tenth) / 10
		events = append(events, stat.Event{P: p, Y: stat.Indicator(random.Float64() < 0.25+p/2)})
	}
	return events
}

func TestAUCCountsThePairsThatAreInOrder(t *testing.T) {
	for seed := range uint64(20) {
		events := tiedEvents(seed, 30)
		var pairs, wins float64
		for _, yes := range events {
			for _, no := range events {
				if yes.Y == 1 && no.Y == 0 {
					pairs++
					wins += stat.Indicator(yes.P > no.P) + stat.Indicator(yes.P == no.P)/2
				}
			}
		}
		want(t, "the AUC", stat.AUC(events), wins/pairs, 1e-12)
	}
	if auc := stat.AUC([]stat.Event{{P: 0.2, Y: 1}, {P: 0.9, Y: 1}}); !math.IsNaN(auc) {
		t.Errorf("the AUC without a no is %v", auc)
	}
}

// The isotonic fit at p is the greatest, over all starts up to p, of the least mean outcome over all ends from p.
func TestIsotonicBrierAgreesWithTheMaxMinFormula(t *testing.T) {
	for seed := range uint64(20) {
		events := tiedEvents(seed, 20)
		squares := 0.0
		for _, e := range events {
			fitted := 0.0
			for _, start := range events {
				if start.P <= e.P {
					fitted = max(fitted, leastMean(events, start.P, e.P))
				}
			}
			squares += (fitted - e.Y) * (fitted - e.Y)
		}
		want(t, "the recalibrated Brier score", stat.IsotonicBrier(events), squares/20, 1e-12)
	}
}

func leastMean(events []stat.Event, start, firstEnd float64) float64 {
	least := 1.0
	for _, end := range events {
		if end.P < firstEnd {
			continue
		}
		var outcomes []float64
		for _, e := range events {
			if start <= e.P && e.P <= end.P {
				outcomes = append(outcomes, e.Y)
			}
		}
		least = min(least, floats.Sum(outcomes)/float64(len(outcomes)))
	}
	return least
}

func TestTheNoiseFloor(t *testing.T) {
	coins := make([]stat.Event, 100)
	for i := range coins {
		coins[i] = stat.Event{P: 0.5, Question: int32(i)}
	}
	// The mean absolute deviation of 100 fair coins is 50 C(100, 50) / 2¹⁰⁰, or 3.98 heads.
	want(t, "the floor of independent coins", stat.NoiseFloor(coins, 1, 100, 1), 0.0398, 0.003)
	for i := range coins {
		coins[i].Question = 0
	}
	want(t, "the floor of forecasts on one coin", stat.NoiseFloor(coins, 1, 100, 1), 0.5, 0)
	labels := []stat.Event{{P: 0.5}, {P: 0.5, Below: 0.5}}
	want(t, "the floor of two labels, of which just one happens", stat.NoiseFloor(labels, 1, 1, 1), 0, 0)
}

// The intervals are those of Newcombe (1998), "Two-sided confidence intervals for the single proportion".
func TestWilson(t *testing.T) {
	for _, c := range []struct{ yes, n, low, high float64 }{
		{81, 263, 0.2553, 0.3662},
		{15, 148, 0.0624, 0.1605},
		{0, 20, 0, 0.1611},
		{1, 29, 0.0061, 0.1718},
	} {
		low, high := stat.Wilson(c.yes/c.n, c.n)
		want(t, "the low end", low, c.low, 5e-5)
		want(t, "the high end", high, c.high, 5e-5)
	}
}
