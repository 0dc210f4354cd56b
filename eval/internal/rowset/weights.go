package rowset

import (
	"errors"
	"fmt"
	"slices"
)

// balanceClusters is the balance that gives each cluster the same weight.
const balanceClusters = "cluster"

// A weighting says how much each question counts. The zero value counts all alike.
type weighting struct {
	weights []float64 // by question, or nil if none has one
	strata  []int32   // by question; each stratum is to have the same total weight
	balance string
}

// Weigh makes the set's means follow the questions' weights and, unless it is
// empty, a balance: "cluster", or a tag. The set must not have been shared yet.
func (s *Set) Weigh(balance string) (err error) {
	hasWeight := func(row Row) bool { return s.Ledger.Weight(row.Question) != nil }
	if s.Ledger.HasWeights() && slices.ContainsFunc(s.Rows, hasWeight) {
		s.weights = slices.Repeat([]float64{1}, s.Ledger.Len())
		for question := range s.weights {
			if weight := s.Ledger.Weight(int32(question)); weight != nil {
				s.weights[question] = *weight
			}
		}
	}
	s.balance = balance
	switch balance {
	case "":
	case balanceClusters:
		s.strata = s.Clusters()
	default:
		if s.strata, err = s.NumberBy(balance); err != nil {
			return fmt.Errorf("cannot balance by %q: %w", balance, err)
		}
	}
	return nil
}

// NumberBy gives each question the number of its value of a tag, from 1. Those without it get 0.
func (s *Set) NumberBy(tag string) ([]int32, error) {
	strata := make([]int32, s.Ledger.Len())
	numbers := map[string]int32{}
	for _, rows := range [][]Row{s.Rows, s.Outside} {
		for i := range rows {
			question, value := rows[i].Question, s.Tag(&rows[i], tag)
			if value == "" {
				continue
			}
			if numbers[value] == 0 {
				numbers[value] = int32(len(numbers) + 1)
			}
			if strata[question] != 0 && strata[question] != numbers[value] {
				return nil, fmt.Errorf("the forecasts on %s have different values of it", s.Ledger.Key(question))
			}
			strata[question] = numbers[value]
		}
	}
	if len(numbers) == 0 && len(s.Rows) > 0 {
		return nil, errors.New("no forecast or question has that tag")
	}
	return strata, nil
}

// Weighted reports whether any question may count more than another.
func (w *weighting) Weighted() bool { return w.weights != nil || w.strata != nil }

// Weight returns a question's own weight, before any balance.
func (w *weighting) Weight(question int32) float64 {
	if w.weights == nil {
		return 1
	}
	return w.weights[question]
}

// Weighting says in words how means are weighted. It is empty if they are not.
func (w *weighting) Weighting() string {
	const byQuestion = "weighted by the questions' weights"
	balanced := "so that each value of the tag " + w.balance + " counts alike"
	if w.balance == balanceClusters {
		balanced = "so that each cluster counts alike"
	}
	switch {
	case w.weights != nil && w.strata != nil:
		return byQuestion + ", and then " + balanced
	case w.strata != nil:
		return "weighted " + balanced
	case w.weights != nil:
		return byQuestion
	}
	return ""
}

// Weights holds the weight of each of some values. If it is nil, each is 1.
type Weights []float64

// At returns the weight of the i-th value.
func (w Weights) At(i int) float64 {
	if w == nil {
		return 1
	}
	return w[i]
}

// WeightsOf returns the weights of n values in one mean, given the question of
// each. A balance holds among those values, so it differs from one mean to the next.
func (w *weighting) WeightsOf(n int, question func(i int) int32) Weights {
	if !w.Weighted() {
		return nil
	}
	weights := make(Weights, n)
	for i := range weights {
		weights[i] = w.Weight(question(i))
	}
	if w.strata == nil {
		return weights
	}
	totals := map[int32]float64{}
	for i, weight := range weights {
		totals[w.strata[question(i)]] += weight
	}
	for i, weight := range weights {
		if weight > 0 {
			weights[i] /= totals[w.strata[question(i)]]
		}
	}
	return weights
}
