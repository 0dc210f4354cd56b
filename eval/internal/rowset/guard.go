package rowset

import (
	"fmt"
	"math"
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
	loss, uniform := rule.Loss, rule.Uniform
	rule.Loss = func(o record.Output, a record.Answer) (result float64) {
		defer g.catch(&result)
		return loss(o, a)
	}
	if uniform != nil {
		rule.Uniform = func(q record.Question) (result float64) {
			defer g.catch(&result)
			return uniform(q)
		}
	}
	return g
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
