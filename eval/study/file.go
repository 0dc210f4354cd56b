package study

import (
	"errors"
	"fmt"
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
	text, err := strict.ReadFile(os.Open, path, maxFile)
	if err != nil {
		return p, err
	}
	lines, faults := strict.Decode(text, &p)
	if len(faults) > 0 {
		return Protocol{}, faults[0].In(path)
	}
	if err = p.readEvidence(filepath.Dir(path)); err == nil {
		_, err = p.normal()
	}
	if fault, ok := errors.AsType[*fieldError](err); ok {
		return Protocol{}, strict.Fault{Line: lines.Of(fault.field), Field: fault.field, Problem: fault.problem}.In(path)
	}
	return p, err
}

func (p *Protocol) readEvidence(dir string) error {
	open := func(name string) (*os.File, error) { return os.OpenInRoot(dir, name) }
	for i, e := range p.Evidence {
		if e.File == "" {
			continue
		}
		text, err := strict.ReadFile(open, e.File, maxEvidence)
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
