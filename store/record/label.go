package record

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// FoldLabel returns a form of label that is the same for spellings that differ
// only in Unicode compatibility form (NFKC), case, quotes, dashes or spacing.
// It is for matching on the way in: rules compare exact bytes.
func FoldLabel(label string) string {
	// Marks go first because NFKC splits some of them, and again because it yields others.
	label = norm.NFKC.String(strings.Map(plainMark, label))
	label = strings.Map(plainMark, norm.NFKC.String(cases.Fold().String(label)))
	return strings.Join(strings.Fields(label), " ")
}

func plainMark(r rune) rune {
	switch {
	case strings.ContainsRune("‘’‚‛′ʼ´`", r):
		return '\''
	case strings.ContainsRune("“”„‟″«»", r):
		return '"'
	case unicode.Is(unicode.Dash, r):
		return '-'
	case unicode.Is(unicode.Cf, r): // zero-width spaces, soft hyphens, direction marks
		return -1
	}
	return r
}

// MatchLabel returns the question's own spelling of label: itself, or the only
// label with the same [FoldLabel]. Otherwise it returns label and false.
func (q Question) MatchLabel(label string) (string, bool) {
	if slices.Contains(q.Labels, label) {
		return label, true
	}
	folded := FoldLabel(label)
	matches := slices.DeleteFunc(slices.Clone(q.Labels), func(own string) bool { return FoldLabel(own) != folded })
	if len(matches) != 1 {
		return label, false
	}
	return matches[0], true
}
