package rules

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// Every product below is wrapped in float64(), which stops the compiler from
// fusing it with an addition. That keeps Brier losses the same to the last bit
// on every processor.

const logTolerance = 1e-12

var (
	// BinaryBrierV1 is (p − y)², from 0 to 1.
	BinaryBrierV1 = Rule{
		Descriptor: Descriptor{Name: "binary-brier-v1", Formula: "(p - y)^2"},
		Title:      "Brier score",
		Takes:      []Form{Probabilities},
		Loss: func(o record.Output, a record.Answer) float64 {
			miss := float64(o.(record.Probability)) - float64(a.(record.Number))
			return float64(miss * miss)
		},
		Max:     1,
		Uniform: func(record.Question) float64 { return 0.25 },
	}

	// BinaryLogV1 is −ln of the probability given to what happened. It is never
	// clipped: certainty in the wrong answer is an infinite loss.
	BinaryLogV1 = Rule{
		Descriptor: Descriptor{"binary-log-v1", "-ln(p) if y = 1, else -ln(1 - p)", logTolerance},
		Title:      "log score",
		Takes:      []Form{Probabilities},
		Loss: func(o record.Output, a record.Answer) float64 {
			p := float64(o.(record.Probability))
			if a == record.Yes {
				return math.Abs(math.Log(p))
			}
			return math.Abs(math.Log1p(-p))
		},
		Max:     math.Inf(1),
		Uniform: func(record.Question) float64 { return math.Ln2 },
	}

	// CategoricalBrierV1 is the sum over labels of (p − y)², from 0 to 2. A
	// label that the distribution leaves out has probability 0.
	CategoricalBrierV1 = Rule{
		Descriptor: Descriptor{Name: "categorical-brier-v1", Formula: "sum over labels of (p - y)^2"},
		Title:      "Brier score",
		Takes:      []Form{Distributions},
		Loss: func(o record.Output, a record.Answer) float64 {
			distribution, winner := o.(record.Distribution), a.(record.Labels)[0]
			misses := []float64{1 - distribution[winner]}
			for label, p := range distribution {
				if label != winner {
					misses = append(misses, p)
				}
			}
			slices.Sort(misses) // so that neither order nor names of labels matter
			sum := 0.0
			for _, miss := range misses {
				sum += float64(miss * miss)
			}
			return sum
		},
		Max:     2,
		Uniform: func(q record.Question) float64 { return 1 - 1/float64(len(q.Labels)) },
	}

	// CategoricalLogV1 is −ln of the winning label's probability, never clipped.
	CategoricalLogV1 = Rule{
		Descriptor: Descriptor{"categorical-log-v1", "-ln(p of the winning label)", logTolerance},
		Title:      "log score",
		Takes:      []Form{Distributions},
		Loss: func(o record.Output, a record.Answer) float64 {
			return math.Abs(math.Log(o.(record.Distribution)[a.(record.Labels)[0]]))
		},
		Max:     math.Inf(1),
		Uniform: func(q record.Question) float64 { return math.Log(float64(len(q.Labels))) },
	}
)

// Builtin returns the rules of this package.
func Builtin() []Rule {
	return []Rule{
		BinaryBrierV1, BinaryLogV1, CategoricalBrierV1, CategoricalLogV1,
		WISV1, CRPSV1, LogWISV1, LogCRPSV1, IntervalV1, AbsoluteErrorV1, SquaredErrorV1, RPSV1,
	}
}

// Named returns the built-in rule with the given name, or [ErrNotFound].
func Named(name string) (Rule, error) {
	var names []string
	for _, rule := range Builtin() {
		if rule.Descriptor.Name == name {
			return rule, nil
		}
		names = append(names, rule.Descriptor.Name)
	}
	return Rule{}, fmt.Errorf("%w: %q is not one of %v", ErrNotFound, name, names)
}

func total(d record.Distribution) (sum float64) {
	for _, p := range slices.Sorted(maps.Values(d)) {
		sum += p
	}
	return sum
}
