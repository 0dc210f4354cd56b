package llm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval/internal/shrink"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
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
	if v := shrink.VectorOf(raw, task.Question); v != nil && answer.Fallback == "" && isExclusive(v) {
		own := calibrationFor(c.Calibration, task.Question)
		answer.Raw = raw
		answer.Output = v.Shrunk(own.Base, own.Slope).Output(task.Question)
	}
	return answer, err
}

// isExclusive reports whether probabilities sum to 1. If they do not, there is no uniform forecast to shrink them towards.
func isExclusive(v shrink.Vector) bool { return len(v) > 1 && math.Abs(floats.Sum(v)-1) <= 0.02+1e-9 }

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
