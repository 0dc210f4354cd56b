// Package shrink moves forecasts towards uniform. The forecaster applies it,
// and an analysis fits it, so the two cannot disagree.
package shrink

import (
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// A forecast over this many labels, none of which reaches flatTop, says nothing.
const (
	flatLabels = 10
	flatTop    = 0.20
)

// A Vector holds a probability for each label in the question's order, or for yes and no.
type Vector []float64

// VectorOf returns nil for an output that has no probabilities.
func VectorOf(output record.Output, q record.Question) (v Vector) {
	switch output := output.(type) {
	case record.Probability:
		if q.Type == record.Binary {
			return Vector{float64(output), 1 - float64(output)}
		}
	case record.Distribution:
		for _, label := range q.Labels {
			v = append(v, output[label])
		}
	}
	return v
}

// Output returns the vector as a forecast on the question.
func (v Vector) Output(q record.Question) record.Output {
	if q.Type == record.Binary {
		return record.Probability(min(v[0], 1))
	}
	d := make(record.Distribution, len(v))
	for i, label := range q.Labels {
		d[label] = min(v[i], 1)
	}
	return d
}

// Distance returns the total variation between two vectors, from 0 to 1.
func (v Vector) Distance(w Vector) (d float64) {
	for i := range v {
		d += math.Abs(v[i]-w[i]) / 2
	}
	return d
}

// Shrunk moves the vector towards uniform by the share base + slope·d, where d
// runs from 0 for a uniform forecast to 1 for a certain one.
func (v Vector) Shrunk(base, slope float64) Vector {
	even := 1 / float64(len(v))
	result := slices.Repeat(Vector{even}, len(v))
	if len(v) == 1 || len(v) >= flatLabels && slices.Max(v) < flatTop {
		return result
	}
	share := min(1, base+slope*v.Distance(result)/(1-even))
	for i, p := range v {
		result[i] = (1-share)*p + share*even
	}
	return result
}
