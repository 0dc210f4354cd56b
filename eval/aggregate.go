package eval

import (
	"errors"
	"fmt"
	"slices"
)

// An Aggregate is a forecaster that is computed from others. It is never
// appended, so it follows its members' corrections. On each question it combines
// the forecasts that an analysis's pick chooses, and so it is among the rows of
// analyses, and not among those of a [Report]. doc/crowds.md defines each method.
type Aggregate struct {
	Name   string          `json:"name"`
	Method AggregateMethod `json:"method"`
	// Members names forecasters or families. If it is empty, everyone in the cohort is one.
	Members []string `json:"members,omitempty"`
}

// An AggregateMethod says how members' forecasts are combined.
type AggregateMethod string

// The methods of aggregates, besides [Extremized].
const (
	Mean      AggregateMethod = "mean"
	Median    AggregateMethod = "median"
	LogitMean AggregateMethod = "logit-mean"
	// Recalibrated passes one member's probabilities through a logistic curve
	// that was fitted on other clusters.
	Recalibrated AggregateMethod = "recalibrated"
)

// Extremized is [LogitMean] with the mean logit multiplied by a power.
func Extremized(power float64) AggregateMethod {
	return AggregateMethod(fmt.Sprintf("%s:%v", LogitMean, power))
}

const maxAggregates = 50

func normalAggregates(aggregates []Aggregate) (normal []Aggregate, err error) {
	if len(aggregates) > maxAggregates {
		return nil, fmt.Errorf("there are %d aggregates, over the limit of %d", len(aggregates), maxAggregates)
	}
	for _, a := range aggregates {
		if a.Name == "" || slices.ContainsFunc(normal, func(other Aggregate) bool { return other.Name == a.Name }) {
			return nil, errors.New("each aggregate needs a name of its own")
		}
		a.Members = sortedSet(a.Members)
		normal = append(normal, a)
	}
	return normal, nil
}
