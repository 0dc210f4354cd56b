// Package reproduce computes a saved result again, and says whether it matches.
//
// A result states how many records it was computed from, and their Merkle root. [Result]
// hashes those records again, runs the same method on them, and compares the figures
// within the method's tolerance. [All] does that for every result. Only [Refresh] writes.
//
// Reproducing does not check the rest of the log, which [store.Book.Verify] does.
// Verify in turn checks no figures, so a full check needs both.
package reproduce

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Status is how an attempt to reproduce ended. The zero value is none of these.
type Status string

// The statuses.
const (
	Match       Status = "match"
	Mismatch    Status = "mismatch"
	Unavailable Status = "unavailable" // it could not be computed again
)

// A Reason says why a result is [Unavailable].
type Reason string

// The reasons.
const (
	ResultNotFound     Reason = "result_not_found"
	RuleNotFound       Reason = "rule_not_found"   // also another descriptor under the same name
	MethodNotFound     Reason = "method_not_found" // it is somebody's own: give it to a [Checker]
	InputDamaged       Reason = "input_damaged"
	UnsupportedVersion Reason = "unsupported_version"
	OtherLayout        Reason = "other_layout" // a published folder was drawn by another release
)

// A Finding is what came of reproducing one result.
type Finding struct {
	ID     record.ID `json:"id"`
	Method string    `json:"method"`
	Status Status    `json:"status"`
	Reason Reason    `json:"reason"`
	// Detail explains, for people, a status other than Match.
	Detail string `json:"detail,omitempty"`

	// Superseded is set if a later method has taken the place of this one. The
	// result is still checked by its own.
	Superseded Supersession `json:"superseded,omitzero"`

	// RowsDiffering counts an evaluation's rows that differ, and Rows holds the first 100.
	RowsDiffering int             `json:"rows_differing,omitzero"`
	Rows          []RowDifference `json:"rows,omitempty"`

	// InputsAfter counts the inputs that came after the pinned prefix,
	// and CorrectionsAfter the corrections among them. A match may be out of date.
	InputsAfter      int `json:"inputs_after"`
	CorrectionsAfter int `json:"corrections_after"`

	// Result is the evaluation or the analysis that matched. [All] leaves it out, so as not to hold every one.
	Result *analysis.Result `json:"-"`
}

// A RowDifference is one row as saved and as computed. Either may be nil.
type RowDifference struct {
	Saved    *eval.RetainedRow `json:"saved"`
	Computed *eval.RetainedRow `json:"computed"`
}

// A Checker reproduces results that were made with rules or methods of your own.
// The zero value has only those that are built in. Only a [Method] needs one: the
// functions [Result] and [All] take rules.
type Checker struct {
	Rules   []rules.Rule
	Methods []Method
}

// Result reproduces the result with the given ID. If it was made with a rule of
// your own, pass that rule. The error is for what interrupted the attempt, such
// as the end of ctx, or the closing of the book.
func Result(ctx context.Context, log store.Snapshot, id record.ID, own ...rules.Rule) (Finding, error) {
	return Checker{Rules: own}.Result(ctx, log, id)
}

// Result is the function [Result] with the checker's rules and methods.
func (c Checker) Result(ctx context.Context, log store.Snapshot, id record.ID) (Finding, error) {
	return c.On(log).Result(ctx, id)
}

// All reproduces every result, in the order of the log. A damaged stretch that
// may hold results is one [Unavailable] finding, with a zero ID.
func All(ctx context.Context, log store.Snapshot, own ...rules.Rule) ([]Finding, error) {
	return Checker{Rules: own}.All(ctx, log)
}

// All is the function [All] with the checker's rules and methods.
func (c Checker) All(ctx context.Context, log store.Snapshot) ([]Finding, error) {
	findings := []Finding{}
	for f, err := range c.Each(ctx, log) {
		if err != nil {
			return nil, err
		}
		f.Result = nil
		findings = append(findings, f)
	}
	return findings, nil
}

// Each is [Checker.All] for a caller who takes the findings one at a time, each with its result.
// The log is hashed once, and each evaluation takes over the unchanged rows of the one before.
func (c Checker) Each(ctx context.Context, log store.Snapshot) iter.Seq2[Finding, error] {
	return func(yield func(Finding, error) bool) {
		s := c.On(log)
		var progress overall
		for entry, err := range log.Scan(ctx, store.Query{Kinds: []record.Kind{record.KindResult}}) {
			if err == nil && isNaming(entry) {
				continue
			}
			var f Finding
			if err == nil {
				f, err = s.Result(progress.at(ctx, "reproducing", entry.Position, log.Size()), entry.ID)
			} else {
				err = f.giveUp(err)
			}
			if !yield(f, err) || err != nil {
				return
			}
		}
	}
}

// Load returns the saved evaluation or analysis that has a name, or an ID that begins
// with some digits, together with its request. It computes the result again, and if
// that does not match, the error is an [*Error]. It does not ask whether the result
// is stale: [analysis.Result.CheckStale] does.
func Load(ctx context.Context, log store.Snapshot, nameOrID string, own ...rules.Rule) (*analysis.Result, error) {
	id, err := log.Find(nameOrID)
	if err != nil {
		return nil, err
	}
	return Checker{Rules: own}.On(log).load(ctx, id)
}

func (s *Reproducer) load(ctx context.Context, id record.ID) (*analysis.Result, error) {
	f, err := s.Result(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case f.Status != Match:
		return nil, &Error{f}
	case f.Result == nil:
		return nil, fmt.Errorf("%s is a %s, and not an evaluation or an analysis", id.Short(), f.Method)
	}
	return f.Result, nil
}

// An Error says that a result could not be loaded, because it does not reproduce.
type Error struct{ Finding }

// Error gives the status and its detail.
func (e *Error) Error() string {
	return fmt.Sprintf("the result %s does not reproduce (%s): %s", e.ID.Short(), e.Status, e.Detail)
}

// reasonOf returns why an error makes a result unavailable, or "" if it does not.
func reasonOf(err error) Reason {
	switch {
	case errors.Is(err, record.ErrNewerVersion):
		return UnsupportedVersion
	case errors.Is(err, store.ErrDamaged):
		return InputDamaged
	case errors.Is(err, rules.ErrNotFound):
		return RuleNotFound
	case errors.Is(err, errNoMethod):
		return MethodNotFound
	case errors.Is(err, store.ErrNotFound):
		return ResultNotFound
	}
	return ""
}

// giveUp makes f unavailable for the reason that err gives, or returns err if it gives none.
func (f *Finding) giveUp(err error) error {
	f.Reason = reasonOf(err)
	if f.Reason == "" {
		return err
	}
	f.Status, f.Detail = Unavailable, err.Error()
	f.Rows, f.RowsDiffering = nil, 0
	return nil
}

func (f *Finding) mismatch(detail string) { f.Status, f.Detail = Mismatch, detail }
