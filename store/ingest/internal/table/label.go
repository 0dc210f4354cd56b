package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/record"
)

// This file refuses tables whose labels cannot be those of their questions.

// checkLoneLabels refuses a table in which no forecast has rows for two labels. A classifier's table is like
// that: its label is the class that was predicted or observed. Each row would be read as a whole
// distribution, and only the most confident would add up to 1 and be scored.
func (t *table) checkLoneLabels() error {
	l := t.base
	label, isHeader := l.soleHeader(colLabel)
	probability, hasProbability := l.soleHeader(colProbability)
	if !isHeader || !hasProbability || l.origins[colLabel].isChosen() || t.profile(l.origins[colProbability].cells...).fractions == 0 {
		return nil
	}
	key := l.origins[colQuestion].cells
	if !t.gives(colQuestion) {
		key = t.likelyKey()
	}
	if (key != nil || t.gives(colQuestion)) && (t.repeatsForecasts(key) || t.isSortedBy(l.origins[colLabel])) {
		return nil
	}
	problem := fmt.Sprintf("%q would be read as one of several labels, but no forecast has a second row", label)
	ofYes := []option.Setting{option.Set.For("label", "")}
	if i := t.lookalike(colOutcome); i >= 0 {
		ofYes = append(ofYes, option.Columns.For("outcome", t.view.Header[i]))
	} else if !t.gives(colOutcome) {
		return t.view.Faultf("%s: if it is the class that was predicted, give %w; if it is what happened, add %w", problem, ofYes[0], option.Columns.For("outcome", label))
	}
	if !t.holdsYesOrNo(l.origins[colLabel]) {
		return t.view.Faultf("%s: if every probability is of the same outcome, give %w", problem, option.Together(ofYes))
	}
	return t.view.Faultf("%s: if each probability is that of yes, give %w; if it is that of the row's %s, add %w",
		problem, option.Together(ofYes), label, l.flipping(probability, label))
}

// checkLabelsAreOutcomes refuses labels from the options if the table has several outcomes, and none is among them.
func (t *table) checkLabelsAreOutcomes() error {
	if len(t.job.Labels) == 0 || !t.base.gives(colOutcome) {
		return nil
	}
	labels := record.Question{Labels: slices.Sorted(maps.Keys(t.job.Labels))}
	outcomes := slices.DeleteFunc(slices.Clone(t.outcomeWords()), func(word string) bool { return voidOf(word) != "" })
	isLabel := func(word string) bool {
		_, isKnown := labels.MatchLabel(strings.TrimSuffix(word, ".0"))
		return isKnown || slices.Contains(labels.Labels, word) || strings.HasPrefix(word, "[")
	}
	if len(outcomes) < 2 || slices.ContainsFunc(outcomes, isLabel) {
		return nil
	}
	return t.view.Faultf("no outcome is one of the labels: the outcomes are like %.200q, and the labels are %.200q; name each label as the outcomes do, as in %w",
		outcomes[:min(len(outcomes), 5)], labels.Labels[:min(len(labels.Labels), 5)], option.Labels.For(outcomes[0], "HEADER"))
}

// holdsYesOrNo reports whether, in the first rows, a column has only yes, no and blanks.
func (t *table) holdsYesOrNo(o origin) bool {
	return o.cells != nil && !slices.ContainsFunc(t.sample(), func(cells []string) bool {
		s := o.read(cells, "+")
		_, isTruth := cell.Truth(s)
		return !isTruth && !cell.Missing(s)
	})
}

// isSortedBy reports whether a long table begins with a single value of a column, so that the rows of its other values may come much later.
func (t *table) isSortedBy(o origin) bool {
	rows, first := 0, o.read(t.sample()[0], "+")
	t.some(func(cells []string) bool {
		rows++
		return rows == unitSample || o.read(cells, "+") != first
	})
	return rows == unitSample
}
