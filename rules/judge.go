package rules

import (
	"math"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Case is one forecast with all that bears on it, after corrections.
type Case struct {
	Forecast *record.Forecast
	Question *record.Question
	Outcome  *record.Outcome // nil if there is none, or it was withdrawn

	Withdrawn bool      // the forecast or its question was withdrawn
	Revised   bool      // the question has since changed meaning
	AsOf      time.Time // against which the grading deadline is held
}

// A Verdict is what a rule makes of a case.
type Verdict struct {
	Status  Status
	Reasons Reasons // the reasons that apply and are not waived
	Waived  Reasons // the reasons that apply but are waived
	Loss    float64 // zero unless the case is scored
}

// Judge checks a case and, if nothing stands against it, scores it. Of the
// reasons in waive, only the [Waivable] count.
func (r Rule) Judge(c Case, waive Reasons) Verdict {
	found := c.checkStanding() | c.checkTimes() | c.checkOutcome() | r.checkOutput(c)
	v := Verdict{Waived: found & waive & Waivable}
	v.Reasons = found &^ v.Waived
	v.Status = v.Reasons.Status()
	if v.Status == Scored {
		v.Loss = r.Score(c.Question, c.Forecast.Output, c.Outcome.Answer)
	}
	return v
}

func when(condition bool, r Reason) Reasons {
	if condition {
		return 1 << r
	}
	return 0
}

func (c Case) checkStanding() Reasons {
	q := c.Question
	return when(c.Withdrawn, Withdrawn) |
		when(c.Revised && c.Outcome == nil, QuestionRevised) |
		when(c.Forecast.Condition != "", Conditional) |
		when(q.Text == "" || q.ResolutionRule == "" || (q.PeriodStart.IsZero() && q.PeriodEnd.IsZero()), IncompleteQuestion)
}

func (c Case) checkTimes() Reasons {
	issued, cutoff, deadline := c.Forecast.IssuedAt, c.Forecast.Cutoff, c.Question.Deadline
	found := when(issued.IsZero() || cutoff.IsZero() || deadline.IsZero(), MissingTime)
	if !issued.IsZero() {
		found |= when(!cutoff.IsZero() && cutoff.Earliest().After(issued.Latest()), CutoffAfterIssue)
		if !deadline.IsZero() {
			end := deadline.Latest()
			found |= violation(issued.Earliest().After(end), issued.Latest().After(end), IssuedAfterDeadline)
		}
	}
	if c.Outcome != nil {
		found |= tooLate(issued, c.Outcome.KnownAt, IssuedAfterOutcome) | tooLate(cutoff, c.Outcome.KnownAt, CutoffAfterOutcome)
	}
	return found
}

// tooLate gives r if t is at or after known.
func tooLate(t, known record.Time, r Reason) Reasons {
	if t.IsZero() || known.IsZero() {
		return 0
	}
	return violation(!t.Earliest().Before(known.Latest()), !t.Latest().Before(known.Earliest()), r)
}

// violation gives r if it certainly applies, and [IndeterminateTime] if it only may.
func violation(certainly, possibly bool, r Reason) Reasons {
	return when(certainly, r) | when(possibly && !certainly, IndeterminateTime)
}

func (c Case) checkOutcome() Reasons {
	if c.Outcome == nil {
		due := c.Question.GradingDeadline
		overdue := !due.IsZero() && due.Latest().Before(c.AsOf)
		return when(overdue, OutcomeOverdue) | when(!overdue, AwaitingOutcome)
	}
	answer := c.Outcome.Answer
	if void, ok := answer.(record.Void); ok {
		return when(void == record.Annulled, Annulled) | when(void != record.Annulled, AmbiguousOutcome)
	}
	number, isNumber := answer.(record.Number)
	switch c.Question.Type {
	case record.Binary:
		return when(!isNumber || (number != record.No && number != record.Yes), NonBinaryOutcome)
	case record.Numeric:
		if within, isRange := answer.(record.Range); isRange {
			return when(!settles(within, c.Forecast.Output), InexactOutcome)
		}
		return when(!isNumber, UnknownLabel)
	}
	winners, _ := answer.(record.Labels)
	return when(len(winners) > 1, MultipleWinners) | when(len(winners) == 0 || len(c.unknownLabels(winners)) > 0, UnknownLabel)
}

// settles reports whether an output is a CDF, each of whose thresholds is on one side of a range.
func settles(answer record.Range, output record.Output) bool {
	cdf, isCDF := output.(record.CDF)
	return isCDF && !slices.ContainsFunc(cdf.Thresholds, func(t float64) bool { return answer.Above < t && t < answer.AtMost })
}

// sumSlack is how far from 1 a distribution may sum, with room for float error.
const sumSlack = 0.02 + 1e-9

func (r Rule) checkOutput(c Case) Reasons {
	found := when(!r.Accepts(c.Forecast.Output, c.Question.Type), UnsupportedOutput)
	if found == 0 && r.Excludes != nil {
		found = r.Excludes(*c.Question, c.Forecast.Output, c.answer())
	}
	switch output := c.Forecast.Output.(type) {
	case nil, record.Narrative:
		return 1 << NoProbability
	case record.Abstention:
		return 1 << Abstained
	case record.Failure:
		return 1 << Failed
	case record.Distribution:
		if c.Question.Type == record.Categorical {
			found |= when(math.Abs(total(output)-1) > sumSlack, DistributionSum)
			found |= when(len(c.unknownLabels(labelsOf(output))) > 0, UnknownLabel)
		}
	case record.Quantiles:
		found |= when(!slices.IsSorted(output.Values), CrossingQuantiles)
	case record.Interval:
		found |= when(output.Lower > output.Upper, InvertedInterval)
	case record.CentralInterval:
		found |= when(output.Lower > output.Upper, InvertedInterval)
	case record.CDF:
		found |= when(!slices.IsSorted(output.Probabilities), DecreasingCDF)
	}
	return found
}

func (c Case) answer() record.Answer {
	if c.Outcome == nil {
		return nil
	}
	return c.Outcome.Answer
}

// unknownLabels returns those of labels that the question does not have.
func (c Case) unknownLabels(labels []string) (unknown []string) {
	own := c.Question.Labels
	if !slices.IsSorted(own) { // as stored, they are
		own = slices.Sorted(slices.Values(own))
	}
	for _, label := range labels {
		if _, ok := slices.BinarySearch(own, label); !ok {
			unknown = append(unknown, label)
		}
	}
	return unknown
}
