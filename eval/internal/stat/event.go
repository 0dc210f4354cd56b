package stat

import (
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/scorebook/scorebook/eval/internal/table"
)

// An Event is a probability P, with Y as 1 if the thing happened and 0 if not.
type Event struct {
	P, Y     float64
	Below    float64 // the probability of the labels before its own
	Question int32
	Bin      int32
}

// Probability returns P.
func (e Event) Probability() float64 { return e.P }

// Outcome returns Y.
func (e Event) Outcome() float64 { return e.Y }

// A pool is events that share one recalibrated probability.
type pool struct{ n, yes float64 }

// pools yields sorted events with equal probabilities taken together.
func pools(events []Event) iter.Seq[pool] {
	return func(yield func(pool) bool) {
		for tied := range table.Runs(events, func(a, b Event) bool { return a.P == b.P }) {
			p := pool{n: float64(len(tied))}
			for _, e := range tied {
				p.yes += e.Y
			}
			if !yield(p) {
				return
			}
		}
	}
}

// IsotonicBrier returns the Brier score of sorted events after isotonic
// regression, by pooling adjacent violators.
func IsotonicBrier(events []Event) float64 {
	var rising []pool
	for p := range pools(events) {
		for last := len(rising) - 1; last >= 0 && rising[last].yes*p.n >= p.yes*rising[last].n; last-- {
			p = pool{p.n + rising[last].n, p.yes + rising[last].yes}
			rising = rising[:last]
		}
		rising = append(rising, p)
	}
	squares := 0.0
	for _, p := range rising {
		squares += p.yes * (p.n - p.yes) / p.n
	}
	return squares / float64(len(events))
}

// AUC returns the chance that a yes had a higher probability than a no, with
// ties as one half. It is NaN if every outcome is the same.
func AUC(events []Event) float64 {
	var yes, no, wins float64
	for p := range pools(events) {
		wins += p.yes * (no + (p.n-p.yes)/2)
		yes += p.yes
		no += p.n - p.yes
	}
	return wins / (yes * no)
}

// FloorDraws returns how often to simulate n events. The floor falls as n
// grows, and so does the number of draws.
func FloorDraws(n int) int { return min(max(1_000_000/n, 50), 1000) }

// An odds is an event as the range of random integers that make it happen.
type odds struct {
	from, width uint64
	bin         int32
	isFirst     bool // of its question
}

// NoiseFloor returns the mean ECE of outcomes drawn from the probabilities
// themselves. One draw decides all the events of a question, as one outcome did.
// Rows counts those of all the groups, which share a bound on the work.
func NoiseFloor(events []Event, bins, rows int, seed uint32) float64 {
	if len(events) == 0 {
		return math.NaN()
	}
	const whole, sharing = 1 << 53, 50
	all := make([]odds, len(events))
	expected, hits := make([]float64, bins), make([]uint64, bins)
	for i, e := range events {
		all[i] = odds{from: uint64(e.Below * whole), width: uint64(e.P * whole), bin: e.Bin, isFirst: i == 0 || e.Question != events[i-1].Question}
		expected[e.Bin] += e.P
	}
	draws := FloorDraws(max(len(events), rows/sharing))
	random := rand.NewPCG(uint64(seed), 1)
	gaps := 0.0
	for range draws {
		clear(hits)
		var draw uint64
		for _, o := range all {
			if o.isFirst {
				draw = random.Uint64() >> 11
			}
			_, isWithin := bits.Sub64(draw-o.from, o.width, 0) // A branch here would be guessed wrong half the time.
			hits[o.bin] += isWithin
		}
		for k, n := range hits {
			gaps += math.Abs(float64(n) - expected[k])
		}
	}
	return gaps / float64(draws) / float64(len(events))
}
