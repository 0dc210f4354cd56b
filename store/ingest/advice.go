package ingest

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/formula"
)

// shellWord quotes s, which holds users' text, so that it can be pasted into a shell.
func shellWord(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// deriveFlag returns a --derive flag, in whose expression each # stands for a header.
func deriveFlag(f field, expression, header string) string {
	return "--derive " + shellWord(f.String()+"="+strings.ReplaceAll(expression, "#", formula.Name(header)))
}

// soleHeader returns the one header of the file from which a column comes, if it does.
func (l *layout) soleHeader(f field) (string, bool) {
	cells := l.origins[f].cells
	if len(cells) != 1 || l.headers.isDerived(cells[0]) {
		return "", false
	}
	return l.headers.names[cells[0]], true
}

// replacing returns what a flag that derives a column must take the place of.
func (l *layout) replacing(f field) string {
	if l.explicit[f] {
		return " in place of its --column"
	}
	return ""
}

// A spread describes the numbers of a column that should hold probabilities.
type spread struct {
	count, fractions, small, whole, moneylines int
	least, greatest                            float64
	outside                                    []float64 // the first two different values that are in no range of probabilities
}

func (s *spread) add(x float64) {
	if s.count == 0 {
		s.least, s.greatest = x, x
	}
	s.count++
	s.least, s.greatest = min(s.least, x), max(s.greatest, x)
	count(&s.fractions, 0 < x && x < 1)
	count(&s.small, x < 10)
	count(&s.whole, x == math.Round(x))
	count(&s.moneylines, math.Abs(x) >= 100)
	if (x < 0 || x > 100) && len(s.outside) < 2 && !slices.Contains(s.outside, x) {
		s.outside = append(s.outside, x)
	}
}

func (s *spread) fitsPercent() bool {
	return s.least >= 0 && s.greatest <= 100 && 2*s.fractions < s.count
}

// fitsOdds reports whether the numbers are like decimal odds, which are over 1 and mostly under 10.
func (s *spread) fitsOdds() bool { return s.least > 1 && 2*s.small > s.count }

// outOfRange says what is wrong with x as a probability, and gives a way out only if it fits the whole column.
func (p *parser) outOfRange(x float64) error {
	const rule, rounding = "a probability is in [0, 1]", 0.01
	s := new(spread)
	header, isHeader := p.layout.soleHeader(colProbability)
	if isHeader {
		s = p.surveys.spreads()[p.layout]
	} else {
		s.add(x)
	}
	canDerive := isHeader && p.opts.wideFlag() == ""
	derive := func(expression string) string {
		return deriveFlag(colProbability, expression, header) + p.layout.replacing(colProbability)
	}
	switch {
	case p.opts.Percent || strings.HasSuffix(p.values[colProbability], "%"):
	case canDerive && s.least >= -rounding && s.greatest <= 1+rounding:
		return fmt.Errorf("%s: if this is only rounding, give %s", rule, derive("min(max(#, 0), 1)"))
	case canDerive && s.moneylines == s.count && len(s.outside) > 1:
		return fmt.Errorf("%s: if the column holds American odds, give %s", rule, derive("# > 0 ? 100/(#+100) : #/(#-100)"))
	case canDerive && s.fitsOdds() && (s.whole < s.count || !s.fitsPercent()):
		return fmt.Errorf("%s: if the column holds decimal odds, give %s", rule, derive("1/#"))
	case s.fitsPercent() && s.greatest > 1+rounding:
		return errors.New(rule + ": if the column holds percentages, give --percent")
	}
	if isHeader && len(s.outside) == 1 && s.outside[0] == x && s.count > 1 {
		condition := formula.Name(header) + " != " + cell.Format(x, 64)
		return fmt.Errorf("%s: if this value stands for none, give --where %s", rule, shellWord(condition))
	}
	return errors.New(rule + ", or from 0% to 100%")
}

// unreadableOutcome says what is wrong with s as a binary outcome, and gives a way out that fits the column.
func (p *parser) unreadableOutcome(s string) error {
	const rule = "it does not say whether the thing happened"
	plain := errors.New(rule + ": write 1 or 0, yes or no, a fraction, annulled or ambiguous (a winning label needs a question with labels)")
	header, isHeader := p.layout.soleHeader(colOutcome)
	if !isHeader {
		return plain
	}
	words := p.surveys.outcomeWords()
	odd := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		_, readable := binaryAnswer(word)
		return readable || voidOf(word) != ""
	})
	name, instead := formula.Name(header), p.layout.replacing(colOutcome)
	_, notNumber := cell.Fraction(s, false)
	isCoded := len(words) == 2 && notNumber == nil
	switch {
	case len(odd) == 0:
	case len(words) <= 2 && (len(odd) == len(words) || isCoded):
		expression := "outcome=" + name + "==" + strconv.Quote(odd[0])
		return fmt.Errorf("%s: if the probability is that of %.60q, give --derive %s%s", rule, odd[0], shellWord(expression), instead)
	case len(odd) == 1:
		expression := fmt.Sprintf(`outcome=%s==%q ? "ambiguous" : %s`, name, s, name)
		return fmt.Errorf("%s: to keep such questions and not score them, give --derive %s%s", rule, shellWord(expression), instead)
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
	unit, expression := "seconds", "unix(#)"
	if match[1] != "" {
		unit, expression = "milliseconds", "unixMilli(#)"
	}
	return fmt.Errorf("it is not a date or time that can be read without guessing: if it counts %s from 1970, give %s%s",
		unit, deriveFlag(f, expression, header), p.layout.replacing(f))
}
