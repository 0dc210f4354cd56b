// Package rules decides whether a forecast can be scored, and scores it. It
// does no I/O.
//
// Eligibility comes before arithmetic: [Rule.Judge] ends every forecast as
// scored, unresolved or excluded, with every [Reason] that applies. The checks
// are the same for all rules, including your own, which may add to them.
//
// A rule never changes. One that behaves differently has a new name.
package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

var (
	// ErrNotFound means that no rule at hand has the name, or the digest, asked
	// for. Supply the rule.
	ErrNotFound = errors.New("rule not found")
	// ErrPanic means that one of a rule's functions panicked. Mend the rule.
	ErrPanic = errors.New("the rule panicked")
)

// A Descriptor says what a rule or a method computes. Results pin its digest.
type Descriptor struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
	// Tolerance is how far a recomputed figure may be from the saved one,
	// absolutely or relatively. Logarithms differ between processors.
	Tolerance float64 `json:"tolerance"`
}

// Digest returns the hash of the descriptor's canonical CBOR, or zero if the
// tolerance is not finite.
func (d Descriptor) Digest() record.ID {
	body, err := record.NewBody(d)
	if err != nil {
		return record.ID{}
	}
	data, _ := body.MarshalCBOR() // it cannot fail
	return record.Sum(data)
}

// A Form is a sort of numeric output, on the sort of question that it answers.
type Form string

// The forms that a rule can take.
const (
	Probabilities Form = "probability"  // on binary questions
	Distributions Form = "distribution" // on categorical questions

	// The rest are on numeric questions.
	Points           Form = "point"
	Intervals        Form = "interval"
	Quantiles        Form = "quantiles"
	Draws            Form = "draws"
	CDFs             Form = "cdf"
	CentralIntervals Form = "central_interval"
	Means            Form = "mean"
	Medians          Form = "median"
)

// FormOf returns the form of an output, or "" if it is not numeric.
func FormOf(o record.Output) Form {
	switch o.(type) {
	case record.Probability:
		return Probabilities
	case record.Distribution:
		return Distributions
	case record.Point:
		return Points
	case record.Interval:
		return Intervals
	case record.Quantiles:
		return Quantiles
	case record.Draws:
		return Draws
	case record.CDF:
		return CDFs
	case record.CentralInterval:
		return CentralIntervals
	case record.Mean:
		return Means
	case record.Median:
		return Medians
	}
	return ""
}

func (f Form) answers() record.QuestionType {
	switch f {
	case Probabilities:
		return record.Binary
	case Distributions:
		return record.Categorical
	}
	return record.Numeric
}

// A Rule turns an eligible forecast into a loss. Lower is better.
type Rule struct {
	Descriptor Descriptor
	// Title is what tables call the mean loss, such as "Brier score". The default is the descriptor's name.
	Title string
	Takes []Form
	// Loss is given only an output of a form that the rule takes, with an answer
	// that fits: 0 or 1, one of the question's labels, or a number. It must be
	// a pure function, and never NaN. It is called from several goroutines at
	// once, and on a binary question also with the answer that did not come true.
	// The answer to a CDF may also be a [record.Range] that no threshold splits.
	Loss func(record.Output, record.Answer) float64
	// LossOn takes the place of Loss in a rule that needs to see the question.
	LossOn func(record.Question, record.Output, record.Answer) float64
	// Excludes, if set, gives reasons of the rule's own against an output of a
	// form that it takes. The answer may be any, or nil.
	Excludes func(record.Question, record.Output, record.Answer) Reasons
	// Components are averaged beside the loss in a summary.
	Components []Component
	// Min is the least loss, which may be negative or -Inf. Skill and other
	// ratios of losses are withheld if a loss can be negative.
	Min float64
	// Max is the greatest loss. Zero or +Inf means that there is no bound.
	Max float64
	// Uniform returns the loss of a forecast that favours no answer. It may be nil.
	Uniform func(record.Question) float64
}

// A Component is a part of a loss, or another figure of one forecast.
type Component struct {
	Name string
	// Of is given the same question, output and answer as [Rule.LossOn]. It
	// returns NaN if the forecast has no such figure.
	Of func(record.Question, record.Output, record.Answer) float64
}

// The names of the built-in rules' components. The first three add up to the loss.
const (
	Dispersion            = "dispersion"
	Overprediction        = "overprediction"
	Underprediction       = "underprediction"
	Bias                  = "bias" // from −1 to 1; above zero, the forecast was too high
	AbsoluteErrorOfMedian = "ae_median"
	SquaredErrorOfMean    = "se_mean"
)

// Score returns the loss of an output that the rule takes, by Loss or LossOn. It
// checks nothing, and may panic on any other output: to score a forecast, call [Rule.Judge].
func (r Rule) Score(q *record.Question, o record.Output, a record.Answer) float64 {
	if r.LossOn != nil {
		return r.LossOn(*q, o, a)
	}
	return r.Loss(o, a)
}

// Validate reports what a rule lacks.
func (r Rule) Validate() error {
	d := r.Descriptor
	switch {
	case d.Name == "" || d.Formula == "":
		return errors.New("a rule needs a name and a formula")
	case (r.Loss == nil) == (r.LossOn == nil) || len(r.Takes) == 0:
		return fmt.Errorf("rule %s needs a loss, as one of Loss and LossOn, and the forms that it takes", d.Name)
	case slices.ContainsFunc(r.Components, func(c Component) bool { return c.Name == "" || c.Of == nil }):
		return fmt.Errorf("each component of rule %s needs a name and a function", d.Name)
	case d.Tolerance < 0 || math.IsNaN(d.Tolerance) || math.IsInf(d.Tolerance, 0):
		return fmt.Errorf("rule %s needs a finite tolerance that is not negative", d.Name)
	}
	return nil
}

// Accepts reports whether the rule takes this output on this type of question.
func (r Rule) Accepts(output record.Output, on record.QuestionType) bool {
	form := FormOf(output)
	return form.answers() == on && slices.Contains(r.Takes, form)
}
