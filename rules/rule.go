// Package rules decides whether a forecast can be scored, and scores it. It
// does no I/O.
//
// Eligibility comes before arithmetic: [Rule.Judge] ends every forecast as
// scored, unresolved or excluded, with every [Reason] that applies. The checks
// are the same for all rules, including your own.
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
	Points        Form = "point"        // on numeric questions
	Intervals     Form = "interval"     // on numeric questions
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
	Takes      []Form
	// Loss is given only an output of a form that the rule takes, with an answer
	// that fits: 0 or 1, one of the question's labels, or a number. It must be
	// a pure function, and never NaN. It is called from several goroutines at
	// once, and on a binary question also with the answer that did not come true.
	Loss func(record.Output, record.Answer) float64
	// Min is the least loss, which may be negative or -Inf. Skill and other
	// ratios of losses are withheld if a loss can be negative.
	Min float64
	// Max is the greatest loss. Zero or +Inf means that there is no bound.
	Max float64
	// Uniform returns the loss of a forecast that favours no answer. It may be nil.
	Uniform func(record.Question) float64
}

// Validate reports what a rule lacks.
func (r Rule) Validate() error {
	d := r.Descriptor
	switch {
	case d.Name == "" || d.Formula == "":
		return errors.New("a rule needs a name and a formula")
	case r.Loss == nil || len(r.Takes) == 0:
		return fmt.Errorf("rule %s needs a loss and the forms that it takes", d.Name)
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
