package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// totals looks for the row of sums with which a spreadsheet may end. Among
// probabilities it is out of range, but among numbers it would pass for a forecast.
type totals struct {
	count int    // of the rows that begin with a word for a total
	word  string // that begins the latest row, if it is one of them
	at    report.Place
}

func isTotal(s string) bool {
	return slices.ContainsFunc([]string{"total", "totals", "grand total"}, func(word string) bool { return len(s) == len(word) && strings.EqualFold(s, word) })
}

func (s *totals) see(row *parsedRow) {
	s.word = row.total
	if row.total != "" {
		s.count, s.at = s.count+1, row.at
	}
}

// checkTotal refuses a table of numbers whose last row alone is a total, unless an expression names its first column.
func (t *table) checkTotal() error {
	s := t.totals
	if s.count != 1 || s.word == "" || !t.hasForecasts() || slices.Contains(t.view.Consulted(), 0) {
		return nil
	}
	const problem = "the last row may be the sum of the others, and no forecast"
	if t.view.Header[0] == "" {
		return s.at.Faultf("%s: remove it, or give the first column a header", problem)
	}
	name := formula.Name(t.view.Header[0])
	return s.at.Faultf("%s: to leave it out, give %w; to score it, give %w", problem, option.Where.To(name+" != "+strconv.Quote(s.word)), option.Where.To(name+` != ""`))
}
