package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// survey visits every row that is kept, until visit returns false. Faults are the main pass's to report.
func (t *table) survey(visit func(*parser) bool) {
	p := t.newParser()
	_ = t.each(t.im.ctx, p, func(skip string) error {
		if skip == "" && !visit(p) {
			return errEnough
		}
		return nil
	})
}

func (t *table) surveyOrders(f field) cell.Orders {
	orders, last := cell.AnyOrder, ""
	t.survey(func(p *parser) bool {
		if p.values[f] != last {
			last = p.values[f]
			orders &= cell.OrdersOf(last)
		}
		return true
	})
	return orders
}

// surveyMarks runs no expression, since expressions need its answer to read their numbers.
func (t *table) surveyMarks() cell.Marks {
	numbers := slices.Collect(maps.Values(t.headers.indexOf))
	for _, l := range t.layouts {
		for _, f := range l.given {
			if f.is(isNumber) {
				numbers = append(numbers, l.origins[f].cells...)
			}
		}
	}
	marks := cell.Point | cell.Comma
	_ = t.grid.rows(t.im.ctx, func(row text.Row) error {
		for _, i := range numbers {
			if s := cellAt(row.Cells, i); strings.ContainsAny(s, ".,") && cell.MarksOf(s) != 0 {
				marks &= cell.MarksOf(s)
			}
		}
		return nil
	})
	return marks
}

// surveyWinnerMarks reports whether the outcome column says of each row's label
// whether it won. It does if it holds only yes and no, and both for one question,
// which a column of winning labels cannot.
func (t *table) surveyWinnerMarks() bool {
	if t.layout.origins[colLabel].cells == nil {
		return false
	}
	first, varies, onlyMarks := map[string]bool{}, false, true
	t.survey(func(p *parser) bool {
		key, outcome := p.values[colQuestion], p.values[colOutcome]
		won, isMark := cell.Truth(outcome)
		if !isMark {
			onlyMarks = isPending(outcome) || voidOf(outcome) != ""
			return onlyMarks
		}
		before, seen := first[key]
		if !seen {
			first[strings.Clone(key)] = won
		}
		varies = varies || (seen && before != won)
		return true
	})
	return onlyMarks && varies
}

func (t *table) surveyProbabilities() map[*layout]*spread {
	spreads := map[*layout]*spread{}
	for _, l := range t.layouts {
		spreads[l] = new(spread)
	}
	t.survey(func(p *parser) bool {
		if x, err := cell.Fraction(p.values[colProbability], false); err == nil {
			spreads[p.layout].add(x)
		}
		return true
	})
	return spreads
}

// surveyOutcomes returns the first few different outcomes.
func (t *table) surveyOutcomes() (words []string) {
	const enough = 20
	t.survey(func(p *parser) bool {
		if s := p.values[colOutcome]; !isPending(s) && !slices.Contains(words, s) {
			words = append(words, strings.Clone(s))
		}
		return len(words) < enough
	})
	return words
}
