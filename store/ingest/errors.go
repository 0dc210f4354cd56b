package ingest

import (
	"cmp"
	"errors"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// ErrOptions matches every [*OptionError].
var ErrOptions = errors.New("bad option")

// An OptionError means that the options are at fault, and no file was read.
type OptionError struct {
	Options []Setting // those that the message names
	Message string
}

// Error returns the message.
func (e *OptionError) Error() string { return ErrOptions.Error() + ": " + e.Message }

// Unwrap returns [ErrOptions].
func (*OptionError) Unwrap() error { return ErrOptions }

// A Fault is one reason for refusing a file.
type Fault struct {
	File string `json:"file"`
	Line int    `json:"line,omitzero"`
	// Row is given where a line is not enough. It counts from 1 the JSON objects on one line, or the rows of a file that has no lines.
	Row     int    `json:"row,omitzero"`
	Column  string `json:"column,omitempty"` // as the file's header has it
	Value   string `json:"value,omitempty"`
	Message string `json:"message"` // what is wrong, and the way out
	// Options lists the options that the message names, in its order. They are at fault, or they would mend the fault.
	Options []Setting `json:"options,omitempty"`
}

// Error gives the place, the value and the message.
func (f Fault) Error() string {
	at := report.Place{File: f.File, Position: report.Position{Line: f.Line, Object: f.Row}}
	return report.Fault{At: at, Column: f.Column, Value: f.Value, Err: errors.New(f.Message)}.Error()
}

// A RefusedError holds the first 20 faults of a refused import.
type RefusedError struct {
	Faults []Fault
	More   bool // whether there may be others
}

// Error lists the faults, one on a line.
func (e *RefusedError) Error() string {
	lines := []string{"refused; nothing was changed"}
	for i, f := range e.Faults {
		if i > 0 && f.Column != "" && f.Message == e.Faults[i-1].Message {
			f.Message = "the same"
		}
		lines = append(lines, f.Error())
	}
	if e.More {
		lines = append(lines, "(reading stopped here, so there may be other faults)")
	}
	return strings.Join(lines, "\n  ")
}

// refusal returns the error for callers, given the one with which an import ended.
func refusal(r *report.Report, err error) error {
	if _, isFault := errors.AsType[report.Fault](err); isFault {
		err = cmp.Or(r.Keep(report.Place{}, err), report.ErrRefused)
	}
	if !errors.Is(err, report.ErrRefused) {
		return err
	}
	refused := &RefusedError{More: r.More}
	for _, f := range r.Faults {
		refused.Faults = append(refused.Faults, faultOf(r, f))
	}
	return refused
}

func faultOf(r *report.Report, f report.Fault) Fault {
	return Fault{File: f.At.File, Line: f.At.Line, Row: f.At.Object, Column: f.Column, Value: f.Value, Message: r.Explain(f.Err), Options: settingsIn(f.Err)}
}

func settingsIn(err error) (settings []Setting) {
	for _, s := range option.In(err) {
		settings = append(settings, Setting(s))
	}
	return settings
}
