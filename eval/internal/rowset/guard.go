package rowset

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A guard keeps a caller's rule from killing the process. The rule's functions
// run on worker goroutines, where the caller could not recover a panic.
type guard struct {
	rule  string
	fault atomic.Pointer[error]
}

// newGuard changes a rule so that a function that panics returns NaN.
func newGuard(rule *rules.Rule) *guard {
	g := &guard{rule: rule.Descriptor.Name}
	loss, uniform, excludes := rule.Loss, rule.Uniform, rule.Excludes
	if loss != nil {
		rule.Loss = func(o record.Output, a record.Answer) (result float64) {
			defer g.catch(&result)
			return loss(o, a)
		}
	} else {
		rule.LossOn = g.wrap(rule.LossOn)
	}
	rule.Components = slices.Clone(rule.Components)
	for i, c := range rule.Components {
		rule.Components[i].Of = g.wrap(c.Of)
	}
	if excludes != nil {
		rule.Excludes = func(q record.Question, o record.Output, a record.Answer) rules.Reasons {
			defer g.catch(new(float64))
			return excludes(q, o, a)
		}
	}
	if uniform != nil {
		rule.Uniform = func(q record.Question) (result float64) {
			defer g.catch(&result)
			return uniform(q)
		}
	}
	return g
}

type figureFunc = func(record.Question, record.Output, record.Answer) float64

func (g *guard) wrap(f figureFunc) figureFunc {
	return func(q record.Question, o record.Output, a record.Answer) (result float64) {
		defer g.catch(&result)
		return f(q, o, a)
	}
}

func (g *guard) catch(result *float64) {
	if cause := recover(); cause != nil {
		err := fmt.Errorf("%w: %s: %v", rules.ErrPanic, g.rule, cause)
		g.fault.CompareAndSwap(nil, &err)
		*result = math.NaN()
	}
}

// RuleFault returns [rules.ErrPanic] if the set's rule has ever panicked.
// Whoever calls the rule must check it before using what they computed.
func (s *source) RuleFault() error {
	if err := s.guard.fault.Load(); err != nil {
		return *err
	}
	return nil
}
