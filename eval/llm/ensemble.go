package llm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/shrink"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// A Member is one forecaster of an ensemble.
type Member struct {
	Name       string
	Forecaster study.Forecaster
	Weight     float64 // above zero; only the ratios matter
}

// Ensemble returns a forecaster that asks its members at once, and takes the
// weighted mean of their raw outputs. The tag "disagreement" is their weighted
// mean distance from it, in total variation. It answers only if every member
// does, since the mean of the rest would be a different forecaster.
func Ensemble(members ...Member) (study.Forecaster, error) {
	e, total := ensemble(slices.Clone(members)), 0.0
	for _, m := range e {
		total += m.Weight
		if m.Forecaster == nil || !(m.Weight > 0) || math.IsInf(total, 0) {
			return nil, fmt.Errorf("member %q needs a forecaster, and a finite weight above zero", m.Name)
		}
	}
	if len(e) == 0 {
		return nil, errors.New("an ensemble needs a member")
	}
	for i := range e {
		e[i].Weight /= total
	}
	return e, nil
}

type ensemble []Member

func (e ensemble) Forecast(ctx context.Context, task study.Task) (study.Answer, error) {
	answers, errs := make([]study.Answer, len(e)), make([]error, len(e))
	var calls sync.WaitGroup
	for i, m := range e {
		calls.Go(func() { answers[i], errs[i] = study.Ask(ctx, m.Forecaster, task) })
	}
	calls.Wait()
	total := study.Answer{Cost: new(0.0)}
	var worst error
	for i, answer := range answers {
		addSpending(&total, answer)
		if answer.Fallback != "" {
			errs[i] = errors.New("fell back: " + answer.Fallback)
		}
		if severity(errs[i]) > severity(worst) {
			worst = fmt.Errorf("%s: %w", e[i].Name, errs[i])
		}
	}
	if worst == nil {
		e.combine(&total, answers, task.Question)
	}
	return total, worst
}

// severity ranks the members' errors, so that one which should stop a study is not hidden by another.
func severity(err error) int {
	switch fault, ok := errors.AsType[*study.CallError](err); {
	case err == nil:
		return 0
	case ok && fault.Refused && !fault.Temporary:
		return 4
	case ok && fault.Refused:
		return 3
	case ok && fault.Transport:
		return 2
	}
	return 1
}

func (e ensemble) combine(total *study.Answer, answers []study.Answer, q record.Question) {
	vectors, views := make([]shrink.Vector, len(e)), make([]string, len(e))
	for i, answer := range answers {
		vectors[i] = shrink.VectorOf(rawOf(answer), q)
		if vectors[i] == nil {
			total.Output = record.Abstention(fmt.Sprintf("%s abstained: %v", e[i].Name, answer.Output))
			return
		}
		views[i] = strings.TrimSpace(fmt.Sprintf("%s gave %v. %s", e[i].Name, rawOf(answer), answer.Rationale))
	}
	mean, disagreement := make(shrink.Vector, len(vectors[0])), 0.0
	for i, v := range vectors {
		for j, p := range v {
			mean[j] += e[i].Weight * p
		}
	}
	for i, v := range vectors {
		disagreement += e[i].Weight * v.Distance(mean)
	}
	total.Output, total.Raw, total.Rationale = mean.Output(q), mean.Output(q), strings.Join(views, "\n")
	total.Tags = record.Tags{"disagreement": strconv.FormatFloat(disagreement, 'f', 4, 64), "search": fmt.Sprint(total.Searched)}
}
