package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// This file writes the messages for bad values. It suggests an option only if that option fits the whole column.

// deriving returns the setting that computes a column, as a piece of a message.
func (l *layout) deriving(f field, expression string) error {
	return l.inPlaceOf(f, option.Derive.For(f.String(), expression))
}

// flipping returns the setting that turns the probability of a row's side into that of yes, as a piece of a message.
func (l *layout) flipping(probability, side string) error {
	return l.deriving(colProbability, fmt.Sprintf("%s ? %[2]s : 1-%[2]s", formula.Name(side), formula.Name(probability)))
}

// inPlaceOf adds to a piece of advice the option that it must replace, if one gives the column.
func (l *layout) inPlaceOf(f field, advice error) error {
	if o := l.origins[f]; o.isChosen() {
		return fmt.Errorf("%w in place of %w", advice, o.by)
	}
	return advice
}

// outOfRange says what is wrong with x as a probability.
func (p *parser) outOfRange(x float64) error {
	const rule, rounding = "a probability is in [0, 1]", 0.01
	all := p.probabilities()
	header, isHeader := p.layout.soleHeader(colProbability)
	canDerive := isHeader && p.layout == p.base
	derive := func(expression string) error {
		return p.layout.deriving(colProbability, strings.ReplaceAll(expression, "#", formula.Name(header)))
	}
	numbers := p.adviceForNumbers()
	switch {
	case len(all.outside) == 1 && all.outside[0] == x && all.count > 1 && x == math.Round(x) && !p.observesNumbers():
		return fmt.Errorf("%s: if this value stands for none, give %w", rule, option.Missing.To(cell.Format(x, 64)))
	case p.job.Percent || strings.HasSuffix(p.values[colProbability], "%"):
	case p.observesNumbers():
		return fmt.Errorf("%s: %w", rule, numbers)
	case canDerive && all.least >= -rounding && all.greatest <= 1+rounding:
		return fmt.Errorf("%s: if this is only rounding, give %w", rule, derive("min(max(#, 0), 1)"))
	case canDerive && all.moneylines == all.count && all.least < 0 && len(all.outside) > 1:
		return fmt.Errorf("%s: if the column holds American odds, give %w", rule, derive("# > 0 ? 100/(#+100) : #/(#-100)"))
	case canDerive && all.fitsOdds() && (all.whole < all.count || !all.fitsPercent()):
		return p.orNumbers(fmt.Errorf("%s: if the column holds decimal odds, give %w", rule, derive("1/#")), numbers)
	case isHeader && len(p.job.Labels) > 0 && all.fitsOdds():
		return fmt.Errorf("%s: if the columns hold decimal odds, give %w", rule, option.Together(labelsFromOdds(p.job.Labels)))
	case all.fitsPercent() && all.greatest > 1+rounding:
		return p.orNumbers(fmt.Errorf("%s: if the column holds percentages, give %w", rule, option.Percent), numbers)
	case 4*all.fractions < all.count && !p.gives(colOutcome):
		return fmt.Errorf("%s: %w", rule, numbers)
	}
	return errors.New(rule + ", or from 0% to 100%")
}

// orNumbers adds the advice for forecasts of numbers, unless the table's outcomes rule those out.
func (t *table) orNumbers(advice, numbers error) error {
	if t.gives(colOutcome) && !t.gives(colSample) {
		return advice
	}
	return fmt.Errorf("%w; %w", advice, numbers)
}

// adviceForNumbers says how to read as forecasts of numbers what was taken for probabilities.
func (p *parser) adviceForNumbers() error {
	o := p.layout.origins[colProbability]
	if sample, isHeader := p.layout.soleHeader(colSample); isHeader {
		return fmt.Errorf("if each row is a draw of a number, give %w", option.Columns.For("draw", sample))
	}
	switch o.by.Option {
	case option.Melt.Option:
		return fmt.Errorf("if the cells forecast numbers, give %w", p.layout.inPlaceOf(colProbability, option.Melt.To("point="+o.by.Value)))
	case option.ForecasterColumns.Option:
		return fmt.Errorf("if the cells forecast numbers, give %w in place of %w", option.Melt.To("point={forecaster}"), option.ForecasterColumns)
	}
	return p.layout.inPlaceOf(colProbability, p.layoutAdvice())
}

// unreadableOutcome says what is wrong with s as a binary outcome.
func (p *parser) unreadableOutcome(s string) error {
	const rule = "it does not say whether the thing happened"
	plain := errors.New(rule + ": write 1 or 0, yes or no, a fraction, annulled or ambiguous " +
		"(a winning label needs a question with labels, and a count needs forecasts of a number)")
	header, isHeader := p.base.soleHeader(colOutcome)
	if !isHeader {
		return plain
	}
	if p.observesNumbers() && p.base.gives(colProbability) {
		return fmt.Errorf("%s: %w", rule, p.adviceForNumbers())
	}
	words := p.outcomeWords()
	odd := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		_, readable := format.BinaryAnswer(word)
		return readable || voidOf(word) != ""
	})
	name := formula.Name(header)
	isCoded := len(words) == 2 && isQuantity(s)
	switch {
	case len(odd) == 0 || p.observesNumbers():
	case len(words) <= 2 && (len(odd) == len(words) || isCoded):
		return fmt.Errorf("%s: if the probability is that of %.60q, give %w", rule, odd[0], p.base.deriving(colOutcome, name+"=="+strconv.Quote(odd[0])))
	case len(odd) == 1:
		expression := fmt.Sprintf(`%s==%q ? "ambiguous" : %s`, name, s, name)
		return fmt.Errorf("%s: to keep such questions and not score them, give %w", rule, p.base.deriving(colOutcome, expression))
	}
	return plain
}

var unixTime = regexp.MustCompile(`^\d{9,10}(\d{3})?(\.\d*)?$`)

// unreadableTime adds to err the way to read a Unix time, which is not assumed: 2025011512 is also a date and an hour.
func (p *parser) unreadableTime(f field, err error) error {
	header, isHeader := p.layout.soleHeader(f)
	match := unixTime.FindStringSubmatch(p.values[f])
	if !isHeader || match == nil {
		return err
	}
	unit, function := "seconds", "unix"
	if match[1] != "" {
		unit, function = "milliseconds", "unixMilli"
	}
	return fmt.Errorf("it is not a date or time that can be read without guessing: if it counts %s from 1970, give %w",
		unit, p.layout.deriving(f, function+"("+formula.Name(header)+")"))
}

func (t *table) lackOfWeight() error {
	const problem = "the question has no weight, and would count as 1 whatever the scale of the others"
	header, isHeader := t.base.soleHeader(colWeight)
	if !isHeader {
		return errors.New(problem + ": give it one")
	}
	return fmt.Errorf("%s: fill it in, or to give such questions no weight at all, give %w", problem, t.base.deriving(colWeight, formula.Name(header)+" ?? 0"))
}

// withWayOut adds to a clash between two rows the way to leave its column unread, if no option asked for that column.
func (l *layout) withWayOut(at report.Place, clash reconcile.Clash) error {
	f, isColumn := column(clash.Field).field()
	if !isColumn || l.origins[f].cells == nil || l.origins[f].isChosen() {
		return at.Faultf("%w", clash)
	}
	return at.Faultf("%w: if that header does not describe the question, give %w", clash, option.Set.For(f.String(), ""))
}

// orMissing adds to the fault of a number the way to read it as a blank, if it has no digit.
func orMissing(s string, err error) error {
	if strings.ContainsFunc(s, unicode.IsDigit) && !strings.HasPrefix(s, "#") { // A spreadsheet's error, such as #DIV/0!, is no number.
		return err
	}
	return fmt.Errorf("%w; if it stands for none, give %w", err, option.Missing.To(s))
}

// lackOf returns the fault of a row whose cell for a column is empty, with the condition that would
// leave such rows out. Blank is how an expression writes the empty cell.
func (l *layout) lackOf(f field, problem, blank string) error {
	header, isHeader := l.soleHeader(f)
	if !isHeader {
		return errors.New(problem)
	}
	return fmt.Errorf("%s: to leave out such rows, give %w", problem, option.Where.To(formula.Name(header)+" != "+blank))
}
