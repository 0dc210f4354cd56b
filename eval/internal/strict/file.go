package strict

import (
	"fmt"
	"io"
	"os"
)

// ReadFile returns what a file holds, unless that is more than limit bytes.
func ReadFile(open func(string) (*os.File, error), path string, limit int) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(text) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d KiB", path, limit>>10)
	}
	return text, err
}

// In returns the fault as an error that names its file, line and field.
func (f Fault) In(path string) error {
	switch {
	case f.Line == 0:
		return fmt.Errorf("%s %s", path, f.Problem)
	case f.Field == "":
		return fmt.Errorf("%s:%d: %s", path, f.Line, f.Problem)
	}
	return fmt.Errorf("%s:%d: %s: %s", path, f.Line, f.Field, f.Problem)
}
