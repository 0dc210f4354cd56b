package reproduce

import (
	"context"
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// ErrRefused is for a [Method] to return, wrapped or not, if it will not run on
// the parameters that it is given. It then cannot have given the saved figures,
// so the finding is a [Mismatch]. Any other error interrupts the attempt.
var ErrRefused = errors.New("the method refuses the saved parameters")

// A Method is a computation of your own, whose results are saved and reproduced
// like Scorebook's. Give it a name that no release is likely to take, such as
// "mylab-sharpness-v1", and a new one whenever its figures change.
type Method struct {
	Descriptor rules.Descriptor
	// Figures must be a pure function of the log and the parameters.
	Figures func(ctx context.Context, log store.Snapshot, parameters record.Body) (record.Body, error)
}

// Run computes the method on a log, and returns the result to append.
func (m Method) Run(ctx context.Context, log store.Snapshot, parameters record.Body) (record.Result, error) {
	log, err := log.Inputs()
	if err != nil {
		return record.Result{}, err
	}
	return m.runOn(ctx, log, parameters)
}

func (m Method) runOn(ctx context.Context, log store.Snapshot, parameters record.Body) (result record.Result, err error) {
	result = record.Result{Method: m.Descriptor.Name, Descriptor: m.Descriptor.Digest(), Parameters: parameters}
	if result.Prefix, err = log.Prefix(); err != nil {
		return result, err
	}
	result.Figures, err = m.Figures(ctx, log, parameters)
	return result, err
}

func (s *Reproducer) own(ctx context.Context, a attempt) error {
	for _, m := range s.checker.Methods {
		if m.Descriptor.Name != a.saved.Method || m.Descriptor.Digest() != a.saved.Descriptor {
			continue
		}
		computed, err := m.runOn(ctx, a.pinned, a.saved.Parameters)
		if errors.Is(err, ErrRefused) {
			a.finding.mismatch(err.Error())
			return nil
		}
		if err != nil {
			return err
		}
		return a.finding.compare(a.saved, computed, m.Descriptor.Tolerance)
	}
	return fmt.Errorf("method %q, with the pinned descriptor, %w", a.saved.Method, errNoMethod)
}
