package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
)

// This file guesses how a table holds its forecasts, when no header names them. A guess is never acted on: it goes in the refusal, as advice.

// suggestLayout guesses how to read a table whose forecasts were not found, or are no probabilities.
func (t *table) suggestLayout() guess {
	var extra []option.Setting
	outcome := t.base.origins[colOutcome]
	if i := t.lookalike(colOutcome); i >= 0 {
		outcome.cells = []int{i}
		extra = append(extra, option.Columns.For("outcome", t.view.Header[i]))
	}
	if i := t.lookalike(colForecaster); i >= 0 {
		extra = append(extra, option.Columns.For("forecaster", t.view.Header[i]))
	}
	levels := t.levels()
	if levels >= 0 && t.likelyValue() == "HEADER" {
		extra = append(extra, option.Columns.For("quantile_level", t.view.Header[levels]))
	}
	g := guesser{table: t, outcome: outcome, observesNumbers: t.holdsQuantities(outcome)}
	g.spare = slices.DeleteFunc(t.unused(), func(i int) bool {
		header := t.view.Header[i]
		return i == levels || slices.Contains(outcome.cells, i) || isRowNumber(header) || detailHeader.MatchString(header)
	})
	for _, try := range []func() guess{g.list, g.paired, g.odds, g.longSeries, g.numbered, g.classes, g.points, g.probabilities} {
		if found := try(); found.settings != nil {
			if found.settings[0].Option == option.ForecasterColumns.Option || strings.Contains(found.settings[0].Value, "{forecaster}") {
				extra = slices.DeleteFunc(extra, func(s option.Setting) bool { return s.Key == "forecaster" })
			}
			if strings.HasPrefix(found.settings[0].Value, "outcome=") {
				extra = slices.DeleteFunc(extra, func(s option.Setting) bool { return s.Key == "outcome" })
			}
			for _, s := range extra {
				if !slices.ContainsFunc(found.settings, func(own option.Setting) bool { return own.Option == s.Option && own.Key == s.Key }) {
					found.settings = append(found.settings, s)
				}
			}
			return found
		}
	}
	return guess{}
}

// A guess is some settings, and what must be true for them to be right.
type guess struct {
	condition string
	settings  []option.Setting
	isLikely  bool // whether the table is much more likely to hold forecasts than not
}

// advice returns the guess as a piece of a message.
func (g guess) advice() error {
	if g.settings == nil {
		return fmt.Errorf("name the forecasts with %w or %w, or several columns of them with %w",
			option.Columns.For("probability", "HEADER"), option.Columns.For("point", "HEADER"), option.Melt.To("PATTERN"))
	}
	return fmt.Errorf("if %s, give %w", g.condition, option.Together(g.settings))
}

func likely(condition string, settings ...option.Setting) guess {
	return guess{condition, settings, true}
}

type guesser struct {
	*table
	spare           []int  // the unused cells, but for the outcome's
	outcome         origin // as the table has it, or as it is guessed
	observesNumbers bool
}

func (g guesser) where(fits func(i int) bool) []int {
	return slices.DeleteFunc(slices.Clone(g.spare), func(i int) bool { return !fits(i) })
}

func (g guesser) list() guess {
	for _, i := range g.spare {
		header := g.view.Header[i]
		for _, cells := range g.sample() {
			first, isList := text.Lookup(cells[i], []string{"0"})
			if !isList || cells[i][0] != '[' {
				continue
			}
			if strings.HasPrefix(first, "{") {
				return likely(fmt.Sprintf("%q is a list of forecasts", header), option.Explode.To(header))
			}
			if _, notNumber := cell.Fraction(first, false); notNumber == nil && g.observesNumbers {
				return likely(fmt.Sprintf("%q is a list of draws", header),
					option.Explode.To(header), option.Columns.For("value", header), option.Columns.For("draw", header+"."+view.IndexField))
			}
		}
	}
	return guess{}
}

// paired finds the probabilities that each have their outcome beside them, as prob1 has prob1_outcome.
func (g guesser) paired() guess {
	if g.outcome.cells == nil {
		return guess{}
	}
	name := g.view.Name(g.outcome.cells[0])
	suffix := name[max(strings.LastIndex(name, "_"), 0):]
	cells := g.where(func(i int) bool {
		p := g.profile(i)
		return slices.Contains(g.view.Header, g.view.Header[i]+suffix) && p.isNumeric() && p.least >= 0 && p.greatest <= 1
	})
	if len(cells) == 0 {
		return guess{}
	}
	first, isWhole := g.view.Header[cells[0]], g.sumToOne(cells)
	if len(cells) == 1 || (len(cells) == 2 && isWhole) {
		condition := fmt.Sprintf("%q is the probability", first)
		if len(cells) == 2 {
			condition += fmt.Sprintf(" (%q is 1 minus that, and would score the same)", g.view.Header[cells[1]])
		}
		return likely(condition, option.Columns.For("probability", first), option.Columns.For("outcome", first+suffix))
	}
	prefix, what := first, "question"
	for slices.ContainsFunc(cells, func(i int) bool { return !strings.HasPrefix(g.view.Header[i], prefix) || g.view.Header[i] == prefix }) {
		prefix = prefix[:len(prefix)-1]
	}
	if isWhole {
		what = "label"
	}
	key := g.where(func(i int) bool {
		header := g.view.Header[i]
		return !slices.Contains(cells, i) && !strings.HasSuffix(header, suffix) && (!g.isMeasured(i) || strings.HasPrefix(header, prefix))
	})
	pattern := prefix + "{" + what + "}"
	return likely(fmt.Sprintf("there is a pair of columns for each %s, such as %q and %q", what, first, first+suffix),
		option.Melt.To("outcome="+pattern+suffix), option.Melt.To("probability="+pattern), option.Columns.For("question", cmp.Or(joinedNames(g.view, key), "HEADER")))
}

func (g guesser) longSeries() guess {
	for f, what := range []string{colQuantileLevel: "a quantile", colDraw: "a draw"} {
		if what == "" || g.likelyValue() == "HEADER" {
			continue
		}
		if i := g.lookalike(field(f)); i >= 0 {
			return likely("each row is "+what, option.Columns.For(field(f).String(), g.view.Header[i]), option.Columns.For("value", g.likelyValue()))
		}
	}
	return guess{}
}

// likelyValue returns the header that may hold a long table's values, or a placeholder.
func (t *table) likelyValue() string {
	if header, isHeader := t.base.soleHeader(colProbability); isHeader {
		return header
	}
	for _, i := range t.unused() {
		if header := t.view.Header[i]; (text.Bare(header) == "value" || soundsLikePoint(header)) && t.profile(i).isNumeric() {
			return header
		}
	}
	return "HEADER"
}

func (g guesser) points() guess {
	if header, isHeader := g.base.soleHeader(colProbability); isHeader {
		return likely(fmt.Sprintf("%q forecasts a number", header), option.Columns.For("point", header))
	}
	named := g.where(func(i int) bool { return soundsLikePoint(g.view.Header[i]) && g.profile(i).isNumeric() })
	switch {
	case len(named) == 1 && (g.observesNumbers || g.holdsShares(g.outcome) || !g.profile(named[0]).fitsProbabilities()):
		header := g.view.Header[named[0]]
		return likely(fmt.Sprintf("%q forecasts a number", header), option.Columns.For("point", header))
	case !g.observesNumbers:
		return guess{}
	case len(named) > 1:
		return g.forecasters(named, true)
	}
	return g.forecasters(g.onScaleOf(g.outcome.cells), false)
}

// onScaleOf returns the spare columns whose numbers are about the size of those in
// some others. That tells forecasts from a day's number or an ID.
func (g guesser) onScaleOf(columns []int) []int {
	scale := g.profile(columns...)
	slack := (scale.greatest - scale.least) / 2
	return g.where(func(i int) bool {
		p := g.profile(i)
		overlaps := p.greatest >= scale.least-slack && p.least <= scale.greatest+slack
		isFarWider := slack > 0 && p.greatest-p.least > 20*slack
		return p.isNumeric() && overlaps && !isFarWider
	})
}

func (g guesser) probabilities() guess {
	cells := g.where(func(i int) bool { return g.profile(i).fitsProbabilities() })
	switch {
	case g.observesNumbers:
		return guess{}
	case len(cells) == 1:
		header := g.view.Header[cells[0]]
		return likely(fmt.Sprintf("%q is the probability", header), option.Columns.For("probability", header))
	case len(cells) == 2 && g.sumToOne(cells) && g.holdsYesOrNo(g.outcome):
		header := g.view.Header[g.nearestToOutcome(cells)]
		return likely(fmt.Sprintf("%q is the probability that %q is yes", header, joinedNames(g.view, g.outcome.cells)), option.Columns.For("probability", header))
	case len(cells) > 1 && g.sumToOne(cells):
		return g.labels(cells)
	}
	return g.forecasters(cells, true)
}

// classes finds the probabilities of three or more classes, which say more than the predicted class beside them.
func (g guesser) classes() guess {
	cells := g.where(func(i int) bool { return g.profile(i).fitsProbabilities() })
	if g.observesNumbers || g.base.gives(colProbability) || len(cells) < 3 || !g.sumToOne(cells) {
		return guess{}
	}
	return g.labels(cells)
}

func (g guesser) labels(cells []int) guess {
	var labels []option.Setting
	for _, i := range cells {
		labels = append(labels, option.Labels.For(g.labelOf(i), g.view.Header[i]))
	}
	return likely("each of those headers is for a label, which the outcomes spell the same way", labels...)
}

// holdsShares reports whether most of a column's values are between 0 and 1, so that they cannot be answers of yes or no.
func (t *table) holdsShares(o origin) bool {
	observed := t.profile(o.cells...)
	return 2*observed.fractions > observed.count
}

// nearestToOutcome returns the cell whose header begins with the same word as the outcome's, or else the first.
func (g guesser) nearestToOutcome(cells []int) int {
	word, _, _ := strings.Cut(g.view.Name(g.outcome.cells[0]), "_")
	i := slices.IndexFunc(cells, func(i int) bool { return strings.HasPrefix(g.view.Header[i], word+"_") })
	return cells[max(i, 0)]
}

// labelOf returns the outcome with which a header ends, as home is for p_home, or else the header.
func (g guesser) labelOf(i int) string {
	header := g.view.Header[i]
	for _, word := range g.outcomeWords() {
		if strings.HasSuffix(text.Bare(header), text.Bare(word)) && text.Bare(word) != "" {
			return word
		}
	}
	return header
}

func (g guesser) forecasters(cells []int, isLikely bool) guess {
	var headers []string
	for _, i := range cells {
		if header := g.view.Header[i]; !strings.ContainsAny(header, `,"`) {
			headers = append(headers, header)
		}
	}
	if headers == nil {
		return guess{}
	}
	return guess{"each of these columns is a forecaster's", []option.Setting{option.ForecasterColumns.To(strings.Join(headers, ","))}, isLikely}
}

func (g guesser) sumToOne(columns []int) bool {
	return !slices.ContainsFunc(g.sample(), func(cells []string) bool {
		sum := 0.0
		for _, i := range columns {
			x, _ := cell.Fraction(cells[i], false) // A blank adds nothing.
			sum += x
		}
		return sum != 0 && math.Abs(sum-1) > 0.02
	})
}
