package strict

import (
	"errors"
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

// Load reads a YAML file into a T, and calls check, which may complete the value.
// If the file has a fault, or check returns a [*Fault], the error gives the file, the line and the field.
func Load[T any](path string, check func(*T) error) (T, error) {
	const limit = 8 << 20
	var value, zero T
	text, err := ReadFile(os.Open, path, limit)
	if err != nil {
		return zero, err
	}
	lines, faults := Decode(text, &value)
	if len(faults) > 0 {
		return zero, faults[0].in(path)
	}
	err = check(&value)
	if fault, ok := errors.AsType[*Fault](err); ok {
		fault.Line = lines.Of(fault.Field)
		return zero, fault.in(path)
	}
	return value, err
}
