package report

import (
	"fmt"
	"strings"
)

// A Position is where a row begins.
type Position struct {
	Line int
	// Object counts from 1 the elements of a JSON list that share a line, or the
	// rows of a file that has no lines. It is zero where the line is enough.
	Object int
}

// A Place is a row of a file or, with no position, the whole file.
type Place struct {
	File string
	Position
}

// String names the file and the row.
func (p Place) String() string { return strings.TrimSuffix(p.File+", "+p.Within(), ", ") }

// Within names the row alone.
func (p Place) Within() string {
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

// Faultf returns a fault at the place. Its message may wrap options with %w.
func (p Place) Faultf(format string, args ...any) Fault {
	return Fault{At: p, Err: fmt.Errorf(format, args...)}
}

// BadValue returns the fault of one cell.
func (p Place) BadValue(column, value string, err error) Fault {
	return Fault{At: p, Column: column, Value: fmt.Sprintf("%.200s", value), Err: err}
}

// A Fault is one reason for refusing a file.
type Fault struct {
	At            Place
	Column, Value string
	Err           error // what is wrong, and the way out
}

// Error gives the place, the value and the message.
func (f Fault) Error() string {
	if f.At == (Place{}) && f.Column == "" { // The fault is in the import as a whole.
		return f.Err.Error()
	}
	if f.Column == "" {
		return fmt.Sprintf("%v: %v", f.At, f.Err)
	}
	return fmt.Sprintf("%v, column %.80q, value %.80q: %v", f.At, f.Column, f.Value, f.Err)
}

// Unwrap returns the message, which carries the options that it names.
func (f Fault) Unwrap() error { return f.Err }
