package table

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
)

// surveys answer questions that need the whole table, such as the order of its dates. Each runs at most
// once, when it is first needed, and any goroutine may ask.
type surveys struct {
	orders          [fieldCount]func() cell.Orders
	onlyMidnights   [fieldCount]func() bool
	marksWinners    func() bool
	observesNumbers func() bool
	probabilities   func() *profile
	outcomeWords    func() []string
	sample          func() [][]string
	layoutAdvice    func() error
}

func (t *table) prepareSurveys() {
	for f := range fieldCount {
		t.orders[f] = sync.OnceValue(func() cell.Orders { return t.surveyOrders(f) })
		t.onlyMidnights[f] = sync.OnceValue(func() bool { return t.surveyMidnights(f) })
	}
	t.marksWinners = sync.OnceValue(t.surveyWinnerMarks)
	t.observesNumbers = sync.OnceValue(func() bool { return t.holdsQuantities(t.base.origins[colOutcome]) })
	t.probabilities = sync.OnceValue(t.surveyProbabilities)
	t.outcomeWords = sync.OnceValue(t.surveyOutcomes)
	t.sample = sync.OnceValue(t.firstRows)
	t.layoutAdvice = sync.OnceValue(func() error { return t.suggestLayout().advice() })
}

// find returns the place of the first row that is kept and has a property. Faults are for the main pass to report.
func (t *table) find(has func(cells []string) bool) (at report.Place, found bool) {
	c := t.view.NewCursor()
	err := c.Each(func() error {
		if c.Skip == "" && c.Err == nil && has(c.Cells) {
			return source.ErrEnough
		}
		return nil
	})
	return c.At, errors.Is(err, source.ErrEnough)
}

func (t *table) some(has func(cells []string) bool) bool {
	_, found := t.find(has)
	return found
}

func (t *table) surveyOrders(f field) cell.Orders {
	orders, last := cell.AnyOrder, ""
	t.some(func(cells []string) bool {
		if s := t.base.origins[f].read(cells, " "); s != last {
			last = s
			orders &= cell.OrdersOf(s)
		}
		return false
	})
	return orders
}

var midnight = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]00:00:00(\.0+)?$`)

// surveyMidnights reports whether a column of times really holds dates. A data frame keeps
// a date as its midnight. It writes such a column to CSV as dates, but to other formats as
// midnights. So in those formats, a column of nothing but midnights is read as dates.
func (t *table) surveyMidnights(f field) bool {
	o := t.base.origins[f]
	if _, isHeader := t.base.soleHeader(f); !isHeader || t.view.Grid.Delimiter != 0 {
		return false
	}
	return !t.some(func(cells []string) bool {
		return !cell.Missing(cells[o.cells[0]]) && !midnight.MatchString(cells[o.cells[0]])
	})
}

// surveyWinnerMarks reports whether the outcome column says of each row's label
// whether it won. It does if it holds only yes and no, and both for one question,
// which a column of winning labels cannot.
func (t *table) surveyWinnerMarks() bool {
	l := t.base
	if l.origins[colLabel].cells == nil { // In a wide table, marks have a column for each label.
		return len(t.layouts) > 1 && !slices.Equal(t.layouts[0].origins[colOutcome].cells, t.layouts[1].origins[colOutcome].cells) &&
			t.layouts[0].origins[colQuestion].constant == t.layouts[1].origins[colQuestion].constant
	}
	first, varies := map[string]bool{}, false
	hasOther := t.some(func(cells []string) bool {
		key, outcome := l.origins[colQuestion].read(cells, "+"), l.origins[colOutcome].read(cells, "+")
		won, isMark := cell.Truth(outcome)
		if !isMark {
			return !format.IsPending(outcome) && voidOf(outcome) == ""
		}
		before, seen := first[key]
		if !seen {
			first[strings.Clone(key)] = won
		}
		varies = varies || (seen && before != won)
		return false
	})
	return varies && !hasOther
}

// isQuantity reports whether s is a number that is no probability.
func isQuantity(s string) bool {
	x, err := cell.Number(s, cell.Point)
	return err == nil && (x < 0 || x > 1)
}

// outcomeCode matches the numbers that stand for yes, no or none in some files.
var outcomeCode = regexp.MustCompile(`^(2|100|-1|-?9+)(\.0+)?$`)

// holdsQuantities reports whether a column has a number that is neither a probability nor a common code for yes, no or missing.
func (t *table) holdsQuantities(o origin) bool {
	return o.isGiven() && t.some(func(cells []string) bool {
		s := o.read(cells, "+")
		return isQuantity(s) && !outcomeCode.MatchString(s)
	})
}

// surveyOutcomes returns the first few different outcomes.
func (t *table) surveyOutcomes() (words []string) {
	const enough = 20
	t.some(func(cells []string) bool {
		if s := t.base.origins[colOutcome].read(cells, "+"); !format.IsPending(s) && !slices.Contains(words, s) {
			words = append(words, strings.Clone(s))
		}
		return len(words) == enough
	})
	return words
}

// A profile describes the numbers in some cells.
type profile struct {
	count, words                        int
	fractions, small, whole, moneylines int
	least, greatest                     float64
	outside                             []float64 // the first two different values that are in no range of probabilities
}

func (p *profile) add(s string) {
	x, err := cell.Fraction(s, false)
	if err != nil {
		x, err = cell.Number(s, cell.Point)
	}
	tally(&p.words, err != nil && !cell.Missing(s))
	if err != nil {
		return
	}
	if p.count == 0 {
		p.least, p.greatest = x, x
	}
	p.count++
	p.least, p.greatest = min(p.least, x), max(p.greatest, x)
	tally(&p.fractions, 0 < x && x < 1)
	tally(&p.small, x < 10)
	tally(&p.whole, x == math.Round(x))
	tally(&p.moneylines, math.Abs(x) >= 100)
	if (x < 0 || x > 100) && len(p.outside) < 2 && !slices.Contains(p.outside, x) {
		p.outside = append(p.outside, x)
	}
}

func tally(n *int, condition bool) {
	if condition {
		*n++
	}
}

func (p *profile) isNumeric() bool { return p.count > 0 && p.words == 0 }

func (p *profile) fitsProbabilities() bool {
	return p.isNumeric() && p.least >= 0 && p.greatest <= 1 && p.fractions > 0
}

func (p *profile) fitsPercent() bool {
	return p.least >= 0 && p.greatest <= 100 && 2*p.fractions < p.count
}

// fitsOdds reports whether the numbers are like decimal odds, which are over 1 and mostly under 10.
func (p *profile) fitsOdds() bool { return p.least > 1 && 2*p.small > p.count }

// surveyProbabilities describes every cell that should hold a probability.
func (t *table) surveyProbabilities() *profile {
	p := new(profile)
	t.some(func(cells []string) bool {
		for _, l := range t.layouts {
			p.add(l.origins[colProbability].read(cells, "+"))
		}
		return false
	})
	return p
}

// firstRows returns enough rows to tell what sort of values a column has.
func (t *table) firstRows() (rows [][]string) {
	const mostRows, mostBytes = 1000, 4 << 20
	size := 0
	t.some(func(cells []string) bool {
		rows = append(rows, slices.Clone(cells))
		for _, s := range cells {
			size += 16 + len(s)
		}
		return len(rows) == mostRows || size > mostBytes
	})
	return rows
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// holdsDates reports whether, in the first rows, each of a column's values begins like 2025-01-15.
func (t *table) holdsDates(i int) bool {
	return !slices.ContainsFunc(t.sample(), func(cells []string) bool { return !isoDate.MatchString(cells[i]) })
}

// profile describes some columns by the first rows.
func (t *table) profile(columns ...int) *profile {
	p := new(profile)
	for _, cells := range t.sample() {
		for _, i := range columns {
			p.add(cells[i])
		}
	}
	return p
}
