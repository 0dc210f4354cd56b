// Package report gathers what an import has to tell its user: its counts, its
// notes, and the faults for which it is refused.
package report

import (
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/record"
)

// maxFaults is how many faults an import finds before it stops.
const maxFaults = 20

// ErrRefused ends an import whose faults are in its report.
var ErrRefused = errors.New("refused")

// A Report gathers what becomes an ingest.Account, where its fields are documented. It is for one goroutine.
type Report struct {
	// Spell writes an option as the user would give it.
	Spell func(option.Setting) string

	Rows                                    int
	Skipped                                 map[string]int
	Appended, Present, Corrected, Withdrawn int
	Changes                                 []Change
	Missing                                 []string
	MissingForecasts                        map[string]int
	Hubs                                    int
	Notes, Warnings, Cautions               []string

	Faults []Fault
	More   bool // whether there may be other faults
}

// A Change is a row's difference from what is stored.
type Change struct {
	File                         string
	Line                         int
	Kind                         record.Kind
	Question, Forecaster, Change string
}

// String names what changed and how.
func (c Change) String() string {
	if c.Forecaster != "" {
		return fmt.Sprintf("%v by %q on %q: %s", c.Kind, c.Forecaster, c.Question, c.Change)
	}
	return fmt.Sprintf("%v %q: %s", c.Kind, c.Question, c.Change)
}

// Explain returns an error's message, with the options in it spelled for the user.
func (r *Report) Explain(err error) string { return option.Explain(err, r.Spell) }

// Notef adds a note. Like the next two, it may wrap options with %w.
func (r *Report) Notef(format string, args ...any) {
	r.Notes = append(r.Notes, r.Explain(fmt.Errorf(format, args...)))
}

// Warnf says that a file was read in a way that its author may not have meant.
func (r *Report) Warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, r.Explain(fmt.Errorf(format, args...)))
}

// Cautionf adds a note that matters only if the store is kept.
func (r *Report) Cautionf(format string, args ...any) {
	r.Cautions = append(r.Cautions, r.Explain(fmt.Errorf(format, args...)))
}

// Changed counts the records that the import has written so far.
func (r *Report) Changed() int { return r.Appended + r.Corrected + r.Withdrawn }

// Keep keeps err if it is the fault of a row, so that reading can go on. It
// returns any other error, and [ErrRefused] once there are too many faults.
func (r *Report) Keep(at Place, err error) error {
	if err == nil {
		return nil
	}
	fault, isFault := errors.AsType[Fault](err)
	switch {
	case isFault:
	case errors.Is(err, record.ErrInvalid):
		fault = Fault{At: at, Err: err}
	default:
		return err
	}
	if len(r.Faults) == maxFaults {
		r.More = true
		return ErrRefused
	}
	r.Faults = append(r.Faults, fault)
	return nil
}

// SkipUnknownQuestion is the reason for skipping a row about a question that nothing describes.
const SkipUnknownQuestion = "question not in the store"
