package ingest

import (
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

// A labelSet holds labels, and matches other spellings of them.
type labelSet struct {
	list     []string
	spelling map[string]string // by label, and by folded label
	declared *labelSet         // those that a file gave as the question's own, if one did
	inFiles  int               // how many labels the files use
}

func (s *labelSet) add(label string) {
	if _, known := s.match(label); !known {
		s.insert(strings.Clone(label))
	}
}

func (s *labelSet) declare(labels []string) {
	s.declared = new(labelSet)
	for _, label := range labels {
		s.declared.add(label)
	}
}

func (s *labelSet) insert(label string) {
	if s.spelling == nil {
		s.spelling = map[string]string{}
	}
	s.list, s.spelling[label] = append(s.list, label), label
	if folded := record.FoldLabel(label); s.spelling[folded] == "" {
		s.spelling[folded] = label
	}
}

// match returns the set's spelling of label, or else label.
func (s *labelSet) match(label string) (string, bool) {
	if own, ok := s.spelling[label]; ok {
		return own, true
	}
	if own, ok := s.spelling[record.FoldLabel(label)]; ok {
		return own, true
	}
	return label, false
}

// matchWinner is match that also takes 2.0 for the label 2, as a data frame writes a column of numbers with blanks.
func (s *labelSet) matchWinner(label string) string {
	own, ok := s.match(label)
	whole, isWhole := strings.CutSuffix(label, ".0")
	if !ok && isWhole && s.spelling[whole] != "" {
		return s.spelling[whole]
	}
	return own
}

// unknown returns those of labels that the set lacks.
func (s *labelSet) unknown(labels []string) (lacking []string) {
	for _, label := range labels {
		if _, ok := s.match(label); !ok {
			lacking = append(lacking, label)
		}
	}
	return lacking
}

func (s *labelSet) same(labels []string) bool {
	return len(labels) == len(s.list) && s.unknown(labels) == nil
}

// exactLabels returns the set of a question's own labels.
func exactLabels(own []string) *labelSet {
	set := new(labelSet)
	for _, label := range own {
		set.insert(label)
	}
	return set
}
