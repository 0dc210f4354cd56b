package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

// Explain returns the detail of a reason that applies to the case: the field,
// the value or the two times. The wording may change between releases.
func (c Case) Explain(r Reason) string {
	f, q, o := c.Forecast, c.Question, c.Outcome
	if o == nil {
		o = new(record.Outcome)
	}
	switch r {
	case AwaitingOutcome:
		return "the question has no outcome"
	case OutcomeOverdue:
		return fmt.Sprintf("no outcome as of %v, past grading_deadline %v", record.At(c.AsOf), q.GradingDeadline)
	case NoProbability:
		if f.Output == nil {
			return "there is no output"
		}
		return "the output is a narrative"
	case Conditional:
		return fmt.Sprintf("the condition is %.200q", f.Condition)
	case UnsupportedOutput:
		return fmt.Sprintf("the rule does not take this output (%s) on a %v question", FormOf(f.Output), q.Type)
	case Abstained:
		return fmt.Sprintf("the forecaster declined: %.200q", f.Output)
	case Failed:
		return fmt.Sprintf("the attempt broke: %.200q", f.Output)
	case Withdrawn:
		return "the forecast or its question was withdrawn"
	case QuestionRevised:
		return "the question changed meaning, and the old meaning has no outcome"
	case IncompleteQuestion:
		return lacking(map[string]bool{"text": q.Text == "", "resolution_rule": q.ResolutionRule == "",
			"period_start or period_end": q.PeriodStart.IsZero() && q.PeriodEnd.IsZero()})
	case MissingTime:
		return lacking(map[string]bool{"issued_at": f.IssuedAt.IsZero(), "cutoff": f.Cutoff.IsZero(), "deadline": q.Deadline.IsZero()})
	case IndeterminateTime:
		return fmt.Sprintf("issued_at %v and cutoff %v cannot be ordered against deadline %v and known_at %v",
			f.IssuedAt, f.Cutoff, q.Deadline, o.KnownAt)
	case IssuedAfterDeadline:
		return fmt.Sprintf("issued_at %v is after deadline %v", f.IssuedAt, q.Deadline)
	case IssuedAfterOutcome:
		return fmt.Sprintf("issued_at %v is not before known_at %v", f.IssuedAt, o.KnownAt)
	case CutoffAfterIssue:
		return fmt.Sprintf("cutoff %v is after issued_at %v", f.Cutoff, f.IssuedAt)
	case CutoffAfterOutcome:
		return fmt.Sprintf("cutoff %v is not before known_at %v", f.Cutoff, o.KnownAt)
	case Annulled, AmbiguousOutcome, NonBinaryOutcome, MultipleWinners, InexactOutcome:
		return fmt.Sprintf("the outcome is %v", o.Answer)
	case DistributionSum:
		distribution, _ := f.Output.(record.Distribution)
		return fmt.Sprintf("the distribution sums to %.6g", total(distribution))
	case CrossingQuantiles:
		quantiles, _ := f.Output.(record.Quantiles)
		return firstFall(quantiles.Levels, quantiles.Values)
	case DecreasingCDF:
		cdf, _ := f.Output.(record.CDF)
		return firstFall(cdf.Thresholds, cdf.Probabilities)
	case InvertedInterval:
		return "the lower end of the interval is above its upper end"
	case UnpairedLevels:
		quantiles, _ := f.Output.(record.Quantiles)
		return fmt.Sprintf("some level t lacks its partner 1 - t, among %.200s", fmt.Sprint(quantiles.Levels))
	case NegativeValue:
		return "the forecast or the outcome has a negative number, which the log scale does not take"
	case UnorderedLabels:
		return "the question gives its labels no order"
	case UnknownLabel:
		distribution, _ := f.Output.(record.Distribution)
		winners, _ := o.Answer.(record.Labels)
		if unknown := c.unknownLabels(append(labelsOf(distribution), winners...)); len(unknown) > 0 {
			return fmt.Sprintf("the question has no label %q", unknown[0])
		}
		return fmt.Sprintf("the outcome %v is none of the question's labels", o.Answer)
	}
	return r.String()
}

func firstFall(xs, ys []float64) string {
	for i := 1; i < len(ys); i++ {
		if ys[i] < ys[i-1] {
			return fmt.Sprintf("it falls from %v at %v to %v at %v", ys[i-1], xs[i-1], ys[i], xs[i])
		}
	}
	return "it does not fall"
}

func lacking(absent map[string]bool) string {
	maps.DeleteFunc(absent, func(_ string, isAbsent bool) bool { return !isAbsent })
	return "no " + strings.Join(slices.Sorted(maps.Keys(absent)), ", no ")
}

func labelsOf(d record.Distribution) []string { return slices.Sorted(maps.Keys(d)) }
