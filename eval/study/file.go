package study

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/scorebook/scorebook/eval/internal/strict"
)

// ReadProtocol reads and checks a protocol file, which is YAML. It also reads the files
// of evidence that the protocol names, which must be in its folder or below.
// An error gives the file, the line and the field.
func ReadProtocol(path string) (Protocol, error) {
	return strict.Load(path, func(p *Protocol) error {
		if err := p.readEvidence(filepath.Dir(path)); err != nil {
			return err
		}
		_, err := p.normal()
		return err
	})
}

func (p *Protocol) readEvidence(dir string) error {
	open := func(name string) (*os.File, error) { return os.OpenInRoot(dir, name) }
	for i, e := range p.Evidence {
		if e.File == "" {
			continue
		}
		text, err := strict.ReadFile(open, e.File, maxEvidence)
		if e.Text != "" {
			err = errors.New("give either file or text, and not both")
		}
		if err != nil {
			return &strict.Fault{Field: fmt.Sprintf("evidence[%d].file", i), Problem: err.Error()}
		}
		p.Evidence[i].Text = string(text)
	}
	return nil
}
