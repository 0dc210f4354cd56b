package study

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/scorebook/scorebook/eval/internal/strict"
)

const maxFile = 8 << 20

// ReadProtocol reads and checks a protocol file, which is YAML, with the files
// of evidence that it names in its folder or below. An error gives the file,
// the line and the field.
func ReadProtocol(path string) (Protocol, error) {
	var p Protocol
	text, err := readUpTo(maxFile, os.Open, path)
	if err != nil {
		return p, err
	}
	lines, faults := strict.Decode(text, &p)
	if len(faults) > 0 {
		return Protocol{}, fileError(path, faults[0])
	}
	if err = p.readEvidence(filepath.Dir(path)); err == nil {
		_, err = p.settled()
	}
	if fault, ok := errors.AsType[*fieldError](err); ok {
		return Protocol{}, fileError(path, strict.Fault{Line: lines.Of(fault.field), Field: fault.field, Problem: fault.problem})
	}
	return p, err
}

func fileError(path string, fault strict.Fault) error {
	switch {
	case fault.Line == 0:
		return fmt.Errorf("%s %s", path, fault.Problem)
	case fault.Field == "":
		return fmt.Errorf("%s:%d: %s", path, fault.Line, fault.Problem)
	}
	return fmt.Errorf("%s:%d: %s: %s", path, fault.Line, fault.Field, fault.Problem)
}

func (p *Protocol) readEvidence(dir string) error {
	open := func(name string) (*os.File, error) { return os.OpenInRoot(dir, name) }
	for i, e := range p.Evidence {
		if e.File == "" {
			continue
		}
		text, err := readUpTo(maxEvidence, open, e.File)
		if e.Text != "" {
			err = errors.New("cannot go with text")
		}
		if err != nil {
			return &fieldError{fmt.Sprintf("evidence[%d].file", i), err.Error()}
		}
		p.Evidence[i].Text = string(text)
	}
	return nil
}

func readUpTo(limit int, open func(string) (*os.File, error), path string) ([]byte, error) {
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
