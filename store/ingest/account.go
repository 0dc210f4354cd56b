package ingest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// An Account says what an import did, or in a dry run would do.
type Account struct {
	Rows    int            `json:"rows"`    // read, skipped ones included
	Skipped map[string]int `json:"skipped"` // rows, by why

	// These count the records that rows became. A row may hold a question, a forecast and an outcome.
	Appended  int `json:"appended"`
	Present   int `json:"already_present"`
	Corrected int `json:"corrected"`
	Withdrawn int `json:"withdrawn"`

	Changes []Change `json:"changes"` // the first 10,000 differences from the store
	Missing []string `json:"missing"` // questions in a file's scope whose stored outcome it lacks

	Notes []string `json:"notes"` // such as the columns that were not used
	// Warnings say where a file was read in a way that its author may not have meant.
	Warnings []string `json:"warnings"`
	// Cautions matter only if the store is kept, such as names that had to be made up.
	Cautions []string `json:"cautions"`
}

// A Change is a row's difference from the current value of its slot.
type Change struct {
	File       string      `json:"file"`
	Line       int         `json:"line"`
	Kind       record.Kind `json:"kind"`
	Question   string      `json:"question"`
	Forecaster string      `json:"forecaster,omitempty"`
	Change     string      `json:"change"` // such as "value 0 → 1"
}

// String names what changed and how.
func (c Change) String() string {
	if c.Forecaster != "" {
		return fmt.Sprintf("%v by %q on %q: %s", c.Kind, c.Forecaster, c.Question, c.Change)
	}
	return fmt.Sprintf("%v %q: %s", c.Kind, c.Question, c.Change)
}

const (
	maxFaults  = 20
	maxChanges = 10_000
)

// A Fault is one reason for refusing a file.
type Fault struct {
	File string `json:"file"`
	Line int    `json:"line,omitzero"`
	// Row counts from 1 the objects of JSON that share a line, or the rows of a file that has no lines.
	Row     int    `json:"row,omitzero"`
	Column  string `json:"column,omitempty"` // as the file's header has it
	Value   string `json:"value,omitempty"`
	Message string `json:"message"` // what is wrong, and the way out
}

// Error gives the place, the value and the message.
func (f Fault) Error() string {
	where := f.File
	if within := (place{Position: text.Position{Line: f.Line, Object: f.Row}}).within(); within != "" {
		where += ", " + within
	}
	if f.Column != "" {
		where += fmt.Sprintf(", column %.80q, value %.80q", f.Column, f.Value)
	}
	return where + ": " + f.Message
}

// A RefusedError holds the first 20 faults of a refused import.
type RefusedError struct {
	Faults []Fault
	More   bool // whether there may be others
}

// Error lists the faults, one on a line.
func (e *RefusedError) Error() string {
	lines := []string{"refused; nothing was changed"}
	for _, f := range e.Faults {
		lines = append(lines, f.Error())
	}
	if e.More {
		lines = append(lines, fmt.Sprintf("(only the first %d faults are listed)", maxFaults))
	}
	return strings.Join(lines, "\n  ")
}

// A place is a row of a file, or with no position the whole of it.
type place struct {
	file *file
	text.Position
}

func (f *file) line(n int) place { return place{f, text.Position{Line: n}} }

func (p place) String() string { return strings.TrimSuffix(p.file.name+", "+p.within(), ", ") }

// within names the place in its file.
func (p place) within() string {
	switch {
	case p.Line > 0 && p.Object > 0:
		return fmt.Sprintf("line %d, object %d", p.Line, p.Object)
	case p.Line > 0:
		return fmt.Sprintf("line %d", p.Line)
	case p.Object > 0:
		return fmt.Sprintf("row %d", p.Object)
	}
	return ""
}

func (p place) fault(format string, args ...any) Fault {
	return Fault{File: p.file.name, Line: p.Line, Row: p.Object, Message: fmt.Sprintf(format, args...)}
}

func (p place) badValue(column, value string, err error) Fault {
	fault := p.fault("%v", err)
	fault.Column, fault.Value = column, fmt.Sprintf("%.200s", value)
	return fault
}

func (im *importer) notef(f *file, format string, args ...any) {
	im.account.Notes = append(im.account.Notes, f.name+": "+fmt.Sprintf(format, args...))
}

func (im *importer) warnf(f *file, format string, args ...any) {
	im.account.Warnings = append(im.account.Warnings, f.name+": "+fmt.Sprintf(format, args...))
}

// nameAfter returns the file's name as that of a forecaster, and says why, and which flags would name another.
func (im *importer) nameAfter(f *file, why, flags string) string {
	im.account.Cautions = append(im.account.Cautions, fmt.Sprintf("%s: %s, so the forecaster is %q: "+
		"%s names it (in a new store, or each row would count twice)", f.name, why, f.stem(), flags))
	return f.stem()
}

// keepFault keeps err if it is a fault of a row, so that reading can go on. It
// returns any other error, and the refusal once there are faults enough.
func (im *importer) keepFault(at place, err error) error {
	if err == nil {
		return nil
	}
	fault, ok := errors.AsType[Fault](err)
	switch {
	case errors.Is(err, record.ErrInvalid):
		fault = at.fault("%v", err)
	case !ok:
		return err
	}
	im.refuse(fault)
	if im.refusal.More {
		return &im.refusal
	}
	return nil
}

func (im *importer) refuse(fault Fault) {
	im.refusal.More = len(im.refusal.Faults) == maxFaults
	if !im.refusal.More {
		im.refusal.Faults = append(im.refusal.Faults, fault)
	}
}

// conclude returns the refusal, if there is one, after a pass over f that ended with err.
func (im *importer) conclude(f *file, err error) error {
	if broken, ok := errors.AsType[*text.Error](err); ok {
		err = place{f, broken.Position}.fault("%s", broken.Message)
	}
	if fault, ok := errors.AsType[Fault](err); ok {
		im.refuse(fault)
		return &im.refusal
	}
	return err
}
