package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
)

// check refuses a table that would be misread, or lose its point, for want of an option.
func (t *table) check() error {
	v, l := t.view, t.base
	switch {
	case len(v.Header) == 0:
		return nil
	case !t.hasForecasts():
		return t.checkWithoutForecasts()
	}
	if err := t.checkLoneLabels(); err != nil {
		return err
	}
	switch {
	case t.digest != "" && (l.origins[colLabel].cells != nil || l.isLong()):
		return v.Faultf("rows that are parts of a forecast need a question column: name it with %w", t.keyAdvice(t.likelyKey()))
	case t.gives(colValue) && !t.has(ofSeries):
		return v.Faultf("a value needs a quantile_level, a draw or a threshold, in its header or in a column: if each is a single estimate, read it as a point")
	}
	return cmp.Or(v.RequireConditions(), t.checkExploded(), t.checkHardLabels(), t.checkSide(), t.checkLevels(), t.checkShares(), t.checkLabelsAreOutcomes())
}

func (t *table) checkWithoutForecasts() error {
	v, l := t.view, t.base
	hasOutcomes := t.has(ofOutcome)
	switch {
	case l.has(ofSeries):
		return v.Faultf("there is no column of values among %s: name it with %w", v.Headers(), option.Columns.For("value", t.likelyValue()))
	case t.digest == "" && l.origins[colForecaster].cells == nil && (hasOutcomes || t.describesQuestions()):
		return nil
	case t.suggestJoin() != nil:
		return v.Faultf("it has no column of forecasts, and cannot be matched with them: %w", t.suggestJoin())
	case !v.Grid.Named && t.suggestLayout().settings == nil:
		return v.Faultf("no header names a column such as question, probability or outcome (the file begins %s): add a header row if there is none, or else %w",
			v.Headers(), t.layoutAdvice())
	case hasOutcomes && t.digest != "" && !t.suggestLayout().isLikely:
		return v.Faultf("%w; if the file holds only outcomes, name their key with %w", t.noForecasts(), option.Columns.For("question", "HEADER"))
	}
	return v.Faultf("%w", t.noForecasts())
}

func (t *table) noForecasts() error {
	return fmt.Errorf("there is no probability column, or other column of forecasts, among %s: %w", t.view.Headers(), t.layoutAdvice())
}

// checkExploded refuses to explode a list of which no column reads anything, since each row would repeat the last.
func (t *table) checkExploded() error {
	var inside []string
	unused := t.unused()
	for i, header := range t.view.Header {
		if t.view.Field(i) == header {
			continue
		}
		if !slices.Contains(unused, i) {
			return nil
		}
		inside = append(inside, header)
	}
	if inside == nil || len(inside) == 1 && strings.HasSuffix(inside[0], "."+view.IndexField) {
		return nil
	}
	return t.view.Faultf("no column is taken from the list that %w names: choose among %.500q, as in %w",
		option.Explode, inside, option.Columns.For("probability", "HEADER"))
}

// checkSide refuses a table with an unused column that says some rows' probabilities are of no.
func (t *table) checkSide() error {
	probability, isHeader := t.base.soleHeader(colProbability)
	if !isHeader || t.gives(colLabel) {
		return nil
	}
	for _, i := range t.unused() {
		side := t.view.Header[i]
		if text.Bare(side) != "side" && text.Bare(side) != "direction" {
			continue
		}
		at, saysNo := t.find(func(cells []string) bool {
			yes, isTruth := cell.Truth(cells[i])
			return isTruth && !yes
		})
		if saysNo {
			return t.view.Faultf("the column %q says no at %s, so it is unclear what the probabilities are of: if each is that of its side, give %w; "+
				"if all are of yes, give %w", side, at.Within(), t.base.flipping(probability, side), option.Columns.For("tag.side", side))
		}
	}
	return nil
}

// checkLevels refuses a table that has the levels of quantiles, if each row would be read as a whole forecast.
func (t *table) checkLevels() error {
	levels := t.levels()
	for _, f := range []field{colProbability, colPoint} {
		if header, isHeader := t.base.soleHeader(f); levels >= 0 && isHeader && !t.base.origins[f].isChosen() {
			return t.view.Faultf("%q may hold the levels of quantiles: if each row is a quantile, give %w %w; if it is a whole forecast, give %w", t.view.Header[levels],
				option.Columns.For("quantile_level", t.view.Header[levels]), option.Columns.For("value", header), option.Columns.For(f.String(), header))
		}
	}
	return nil
}

// checkShares refuses to take forecasts of a small number for probabilities, which would leave only the outcomes of 0 and 1 to be scored.
func (t *table) checkShares() error {
	header, isHeader := t.base.soleHeader(colProbability)
	if !isHeader || t.base.origins[colProbability].isChosen() || strings.Contains(text.Bare(header), "prob") || !soundsLikePoint(header) {
		return nil
	}
	if !t.holdsShares(t.base.origins[colOutcome]) {
		return nil
	}
	return t.view.Faultf("most outcomes are between 0 and 1, and are neither yes nor no: if %q forecasts a number, give %w; if it is a probability, give %w",
		header, option.Columns.For("point", header), option.Columns.For("probability", header))
}

var soundsLikeProbability = regexp.MustCompile(`prob|score|confidence|risk|chance|likelihood`)

// checkHardLabels refuses a classifier's table whose probability column, by its
// name, holds only the classes 0 and 1, while another holds the probabilities.
func (t *table) checkHardLabels() error {
	o := t.base.origins[colProbability]
	chosen, isHeader := t.base.soleHeader(colProbability)
	if !isHeader || o.isChosen() || strings.Contains(text.Bare(chosen), "prob") {
		return nil
	}
	for _, i := range t.unused() {
		other := t.view.Header[i]
		if !soundsLikeProbability.MatchString(text.Bare(other)) {
			continue
		}
		var classes, rival profile
		t.some(func(cells []string) bool {
			classes.add(cells[o.cells[0]])
			rival.add(cells[i])
			return classes.fractions > 0
		})
		if classes.fractions == 0 && classes.least >= 0 && classes.greatest <= 1 && rival.fitsProbabilities() {
			return t.view.Faultf("%q holds only 0 and 1, and %q holds numbers between them, so which is the probability is ambiguous: choose with %w or %w",
				chosen, other, option.Columns.For("probability", other), option.Columns.For("probability", chosen))
		}
	}
	return nil
}
