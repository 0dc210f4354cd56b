package reply

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/scorebook/scorebook/store/record"
)

// ErrAmbiguous means that a label could be read in more than one way.
var ErrAmbiguous = errors.New("ambiguous label")

// qualifiers turn a label into another outcome.
var qualifiers = strings.Fields("not no non neither nor other except but or and vs over under above below more less fewer than least most before after")

// match returns the question's label that is the same once folded, or else the
// only one that contains the given label or is contained in it.
func match(given string, q record.Question) (string, error) {
	if label, ok := q.MatchLabel(given); ok {
		return label, nil
	}
	var candidates []string
	theirs := words(given)
	for _, label := range q.Labels {
		if own := words(label); contains(theirs, own) || contains(own, theirs) {
			candidates = append(candidates, label)
		}
	}
	switch len(candidates) {
	case 0:
		return "", fmt.Errorf("%.80q is not one of the outcomes", given)
	case 1:
		return candidates[0], nil
	}
	return "", fmt.Errorf("%w: %.80q could be %q or %q", ErrAmbiguous, given, candidates[0], candidates[1])
}

func words(label string) []string {
	return strings.FieldsFunc(record.FoldLabel(label), func(r rune) bool { return strings.ContainsRune(` ,()":`, r) })
}

// contains reports whether part is a run of whole's words. Its last word may be
// an initial, as in "Los Angeles L". A bare number is part of nothing.
func contains(whole, part []string) bool {
	last := len(part) - 1
	if !strings.ContainsFunc(strings.Join(part, ""), unicode.IsLetter) {
		return false
	}
	for i := 0; i+last < len(whole); i++ {
		end := whole[i+last]
		initial := last > 0 && len(part[last]) == 1 && unicode.IsLetter(rune(part[last][0])) && strings.HasPrefix(end, part[last])
		if slices.Equal(whole[i:i+last], part[:last]) && (end == part[last] || initial) {
			rest := slices.Concat(whole[:i], whole[i+last+1:])
			return !slices.ContainsFunc(rest, func(word string) bool { return slices.Contains(qualifiers, word) })
		}
	}
	return false
}
