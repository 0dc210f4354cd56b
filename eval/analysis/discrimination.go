package analysis

import (
	"iter"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A pool is events that share one recalibrated probability.
type pool struct{ n, yes float64 }

// pools yields sorted events with equal probabilities taken together.
func pools(events []event) iter.Seq[pool] {
	return func(yield func(pool) bool) {
		for tied := range table.Runs(events, func(a, b event) bool { return a.p == b.p }) {
			p := pool{n: float64(len(tied))}
			for _, e := range tied {
				p.yes += e.y
			}
			if !yield(p) {
				return
			}
		}
	}
}

// isotonicBrier returns the Brier score of sorted events after isotonic
// regression, by pooling adjacent violators.
func isotonicBrier(events []event) float64 {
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

// auc returns the chance that a yes had a higher probability than a no, with
// ties as one half.
func auc(events []event) eval.Figure {
	var yes, no, wins float64
	for p := range pools(events) {
		wins += p.yes * (no + (p.n-p.yes)/2)
		yes += p.yes
		no += p.n - p.yes
	}
	return ratio(wins, yes*no)
}
