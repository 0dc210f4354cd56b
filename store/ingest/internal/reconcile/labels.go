package reconcile

import (
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

// Labels holds a question's labels, and matches other spellings of them.
type Labels struct {
	list     []string
	spelling map[string]string // by label, and by folded label
	declared *Labels           // those that a file gave as the question's own, if one did
	inFiles  int               // how many labels the files use
}

// NewLabels returns the set of exactly these labels.
func NewLabels(own []string) *Labels {
	set := new(Labels)
	for _, label := range own {
		set.insert(label)
	}
	return set
}

// add inserts a label unless the set has another spelling of it.
func (s *Labels) add(label string) {
	if _, known := s.Match(label); !known {
		s.insert(strings.Clone(label))
	}
}

func (s *Labels) insert(label string) {
	if s.spelling == nil {
		s.spelling = map[string]string{}
	}
	s.list = append(s.list, label)
	s.spelling[label] = label
	if folded := record.FoldLabel(label); s.spelling[folded] == "" {
		s.spelling[folded] = label
	}
}

// InFiles returns how many different labels the files of this import use.
func (s *Labels) InFiles() int { return s.inFiles }

// Match returns the set's spelling of label, or else label.
func (s *Labels) Match(label string) (own string, known bool) {
	if own, ok := s.spelling[label]; ok {
		return own, true
	}
	if own, ok := s.spelling[record.FoldLabel(label)]; ok {
		return own, true
	}
	return label, false
}

// matchWinner is [Labels.Match] that also takes 2.0 for the label 2, which is how
// a data frame writes a column of whole numbers that has blanks.
func (s *Labels) matchWinner(label string) (own string, known bool) {
	own, known = s.Match(label)
	if whole, isWhole := strings.CutSuffix(label, ".0"); !known && isWhole && s.spelling[whole] != "" {
		return s.spelling[whole], true
	}
	return own, known
}

// Unknown returns those of labels that the set lacks.
func (s *Labels) Unknown(labels []string) (lacking []string) {
	for _, label := range labels {
		if _, ok := s.Match(label); !ok {
			lacking = append(lacking, label)
		}
	}
	return lacking
}

// Same reports whether the set has these labels and no others, however they are spelled.
func (s *Labels) Same(labels []string) bool {
	return len(labels) == len(s.list) && s.Unknown(labels) == nil
}
