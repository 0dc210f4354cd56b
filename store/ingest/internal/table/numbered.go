package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A family is headers that differ only in a number, such as q0.1, q0.5 and q0.9.
type family struct {
	prefix, suffix string
	cells          []int
	numbers        []float64
}

var (
	numberedHeader = regexp.MustCompile(`^(.*?)(\d*\.?\d+%?)(\D*)$`)
	surveyHeader   = regexp.MustCompile(`^(\D{0,2})(\d+)([.:)] ?)\D.{9,}$`) // such as "12. Will it rain?"
)

// families returns those of the spare headers, the largest first.
func (g guesser) families() (all []*family) {
	byAffixes := map[[2]string]*family{}
	for _, i := range g.spare {
		match := numberedHeader.FindStringSubmatch(g.view.Header[i])
		if asked := surveyHeader.FindStringSubmatch(g.view.Header[i]); asked != nil {
			match = []string{"", asked[1], asked[2], asked[3] + "{text}"}
		}
		if match == nil || strings.ContainsAny(match[0], "{}=") || g.profile(i).words > 0 {
			continue
		}
		prefix, number := match[1], match[2]
		if prefix != "" && number[0] == '.' { // R's sample.1 is no fraction.
			prefix, number = prefix+".", number[1:]
		}
		f := byAffixes[[2]string{prefix, match[3]}]
		if f == nil {
			f = &family{prefix: prefix, suffix: match[3]}
			byAffixes[[2]string{prefix, match[3]}], all = f, append(all, f)
		}
		x, _ := cell.Fraction(number, false) // The pattern has made sure of it.
		f.cells, f.numbers = append(f.cells, i), append(f.numbers, x)
	}
	slices.SortStableFunc(all, func(a, b *family) int { return len(b.cells) - len(a.cells) })
	return all
}

// numbered guesses the pattern for the largest family of headers.
func (g guesser) numbered() guess {
	all := g.families()
	if len(all) == 0 || len(all[0].cells) < 2 || !g.profile(all[0].cells...).isNumeric() {
		return guess{}
	}
	f, values := all[0], g.profile(all[0].cells...)
	melt := func(what, capture string) guess {
		condition := fmt.Sprintf("there is a column for each %s, from %.40q to %.40q", what, g.view.Header[f.cells[0]], g.view.Header[f.cells[len(f.cells)-1]])
		return likely(condition, option.Melt.To(sharedPrefix(all)+capture+f.suffix))
	}
	least, greatest := slices.Min(f.numbers), slices.Max(f.numbers)
	areConsecutive := greatest-least+1 == float64(len(f.cells))
	areProbabilities := values.fitsProbabilities() && !g.observesNumbers
	switch name := text.Bare(f.prefix); {
	case greatest <= 1 && slices.ContainsFunc(f.numbers, func(x float64) bool { return x != math.Round(x) }):
		return melt("quantile", "{quantile_level}")
	case least+greatest == 100 && !areConsecutive && g.rise(f):
		return melt("quantile", "{quantile_level%}")
	case (name == "q" || name == "question" || strings.HasSuffix(f.suffix, "{text}")) && !g.outcome.isGiven():
		return melt("question", "{question}")
	case areProbabilities && g.sumToOne(f.cells):
		return melt("label", "{label}")
	case areProbabilities || (g.outcome.isGiven() && !g.observesNumbers) || !areConsecutive:
		return guess{}
	case 2*len(f.cells) <= len(g.onScaleOf(f.cells)):
		return guess{} // They are more likely some of many models.
	}
	return melt("draw", "{draw}")
}

// sharedPrefix returns the start of the pattern for the first family. If others
// have the same numbers, as ets_q0.1 and arima_q0.1 do, it begins with {forecaster}.
func sharedPrefix(all []*family) string {
	first := all[0]
	alike := slices.DeleteFunc(slices.Clone(all), func(f *family) bool { return f.suffix != first.suffix || !slices.Equal(f.numbers, first.numbers) })
	for i, r := range first.prefix {
		end := first.prefix[i:]
		lacksEnd := func(f *family) bool { return !strings.HasSuffix(f.prefix, end) || f.prefix == end }
		if len(alike) > 1 && strings.ContainsRune("_-. ", r) && !slices.ContainsFunc(alike, lacksEnd) {
			return "{forecaster}" + end
		}
	}
	return first.prefix
}

// rise reports whether, in most rows, the cell with the greatest number in its header is above that with the least.
func (g guesser) rise(f *family) bool {
	lowest, highest := f.cells[slices.Index(f.numbers, slices.Min(f.numbers))], f.cells[slices.Index(f.numbers, slices.Max(f.numbers))]
	falls := 0
	for _, cells := range g.sample() {
		low, errLow := g.view.Number(cells[lowest])
		high, errHigh := g.view.Number(cells[highest])
		tally(&falls, errLow == nil && errHigh == nil && high < low)
	}
	return 10*falls <= len(g.sample())
}
