package llm

import (
	"context"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// A forecast over this many labels, none of which reaches flatTop, says nothing.
const (
	flatLabels = 10
	flatTop    = 0.20
)

// Calibrated returns a forecaster that shrinks the answers of f. It starts from
// an answer's raw output if there is one, so nothing is calibrated twice.
func Calibrated(f study.Forecaster, c study.Calibration) (study.Forecaster, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return calibrated{f, c}, nil
}

type calibrated struct {
	inner study.Forecaster
	study.Calibration
}

func (c calibrated) Forecast(ctx context.Context, task study.Task) (study.Answer, error) {
	answer, err := study.Ask(ctx, c.inner, task)
	raw := rawOf(answer)
	if v := vectorOf(raw, task.Question); v != nil && answer.Fallback == "" {
		answer.Raw, answer.Output = raw, v.shrunk(calibrationFor(c.Calibration, task.Question)).output(task.Question)
	}
	return answer, err
}

func calibrationFor(c study.Calibration, q record.Question) study.Calibration {
	if own, ok := c.Categories[q.Tags["category"]]; ok {
		return own
	}
	return c
}

func rawOf(answer study.Answer) record.Output {
	if answer.Raw != nil {
		return answer.Raw
	}
	return answer.Output
}

// A vector holds a probability for each label in the question's order, or for yes and no.
type vector []float64

// vectorOf returns nil for an output that has no probabilities.
func vectorOf(output record.Output, q record.Question) (v vector) {
	switch output := output.(type) {
	case record.Probability:
		if q.Type == record.Binary {
			return vector{float64(output), 1 - float64(output)}
		}
	case record.Distribution:
		for _, label := range q.Labels {
			v = append(v, output[label])
		}
	}
	return v
}

func (v vector) output(q record.Question) record.Output {
	if q.Type == record.Binary {
		return record.Probability(min(v[0], 1))
	}
	d := make(record.Distribution, len(v))
	for i, label := range q.Labels {
		d[label] = min(v[i], 1)
	}
	return d
}

// distance is the total variation between two vectors, from 0 to 1.
func (v vector) distance(w vector) (d float64) {
	for i := range v {
		d += math.Abs(v[i]-w[i]) / 2
	}
	return d
}

func (v vector) shrunk(c study.Calibration) vector {
	even := 1 / float64(len(v))
	result := slices.Repeat(vector{even}, len(v))
	if len(v) == 1 || len(v) >= flatLabels && slices.Max(v) < flatTop {
		return result
	}
	share := min(1, c.Base+c.Slope*v.distance(result)/(1-even))
	for i, p := range v {
		result[i] = (1-share)*p + share*even
	}
	return result
}
