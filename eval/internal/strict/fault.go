package strict

import (
	"fmt"
	"strings"
)

// A Fault is one thing that is wrong with a file, or with the value that was read from it.
type Fault struct {
	Line    int    // 0 if the fault concerns the whole file, or if there is no file
	Field   string // a path like arms[0].name, or empty
	Problem string
}

// Error names the field and its problem.
func (f *Fault) Error() string { return f.Field + ": " + f.Problem }

// in returns the fault as an error that names its file and line too.
func (f *Fault) in(path string) error {
	switch {
	case f.Line == 0:
		return fmt.Errorf("%s %s", path, f.Problem)
	case f.Field == "":
		return fmt.Errorf("%s:%d: %s", path, f.Line, f.Problem)
	}
	return fmt.Errorf("%s:%d: %w", path, f.Line, f)
}

// A Checker tests a series of conditions, and keeps the first that fails.
type Checker struct {
	Err error // a [*Fault], or nil
}

// Need notes a fault in a field unless ok is true.
func (c *Checker) Need(ok bool, field, format string, args ...any) {
	if !ok && c.Err == nil {
		c.Err = &Fault{Field: strings.TrimPrefix(field, "."), Problem: fmt.Sprintf(format, args...)}
	}
}
