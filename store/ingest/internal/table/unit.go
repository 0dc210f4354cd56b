package table

import (
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
)

// keyByForecastUnit gives a table of numbers that has no question column the keys that
// scoringutils would: each combination of its other columns is a question, and each column a tag.
func (t *table) keyByForecastUnit(isWide bool) error {
	l, tags, likeOutcome := t.base, t.unit, t.lookalike(colOutcome)
	if tags == nil {
		tags = t.unused() // Stored keys of long tables lack the columns that a condition names.
		if isWide {
			tags = slices.DeleteFunc(t.untaken(), t.isMeasured)
		}
		t.unit = slices.Concat(tags, l.origins[colIssued].cells, l.origins[colCategory].cells)
		for _, o := range t.layouts[0].forecastTags {
			t.unit = append(t.unit, o.cells...)
		}
		if isWide {
			t.unit = append(t.unit, l.origins[colCutoff].cells...)
		}
	}
	if len(t.unit) == 0 {
		return nil
	}
	t.sortByName(t.unit)
	t.unit = slices.Compact(t.unit)
	if slices.Contains(tags, likeOutcome) && t.profile(likeOutcome).isNumeric() {
		header := t.view.Header[likeOutcome]
		return t.view.Faultf("there is no question column, and %q would be part of the key: if it holds what happened, give %w; if it tells questions apart, give %w",
			header, option.Columns.For("outcome", header), option.Columns.For("question", joinedNames(t.view, t.unit)))
	}
	for _, i := range tags {
		name := t.view.Header[i]
		if name == "target" && isWide && t.holdsDates(i) { // Scores are never pooled across the values of the tag "target".
			name = "target_day"
		}
		for _, l := range t.layouts {
			l.questionTags[name] = origin{cells: []int{i}}
		}
	}
	t.keyBy(t.unit)
	if l.isLong() {
		return t.checkUnit(tags)
	}
	return nil
}

// isMeasured reports whether a wide table's spare column says something about a
// forecast, such as its mean, where the others say what it is a forecast of.
func (t *table) isMeasured(i int) bool {
	header, p := t.view.Header[i], t.profile(i)
	return isRowNumber(header) || soundsLikePoint(header) || (p.isNumeric() && p.whole < p.count)
}

func (t *table) keyBy(cells []int) {
	for _, l := range t.layouts {
		l.origins[colQuestion] = origin{cells: cells}
		l.index()
	}
	t.view.HoldNames(cells...)
	t.job.Report.Notef("%s: each combination of %s is a question", t.view.File.Name, joinedNames(t.view, cells))
}

// unitSample is how many of a long table's rows are searched for a column that splits its forecasts.
const unitSample = 50_000

// checkUnit refuses a key with a column in it that varies within a forecast, such
// as a seed or a row number. That would make each forecast several smaller ones.
// A column does that if leaving it out joins some forecasts, and no two of their rows then clash.
func (t *table) checkUnit(candidates []int) error {
	var rows [][]string
	t.some(func(cells []string) bool {
		if !cell.Missing(t.base.origins[t.base.seriesBy].read(cells, "")) { // Other rows are no part of a forecast.
			rows = append(rows, slices.Clone(cells))
		}
		return len(rows) == unitSample
	})
	distinct := map[int]int{}
	for _, i := range candidates {
		seen := map[string]bool{}
		for _, cells := range rows {
			seen[cells[i]] = true
		}
		distinct[i] = len(seen)
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return distinct[i] < 2 })
	slices.SortStableFunc(candidates, func(a, b int) int { return distinct[b] - distinct[a] })

	kept, dropped := t.unit, []int(nil)
	whole, _ := t.countForecasts(rows, kept)
	for _, i := range candidates {
		fewer := without(kept, i)
		n, fits := t.countForecasts(rows, fewer)
		if !fits || len(fewer) == 0 {
			continue
		}
		kept, dropped = fewer, append(dropped, i)
		if n == whole {
			continue
		}
		// A column that only repeats another, as a place's name does its code, splits nothing and stays.
		dropped = slices.DeleteFunc(dropped, func(j int) bool {
			with, _ := t.countForecasts(rows, append(slices.Clone(kept), j))
			return with == n
		})
		return t.view.Faultf("there is no question column, and %q changes from one %v of a forecast to the next, so it cannot be part of the key: "+
			"give %w (or, if it does tell questions apart, %w)", joinedNames(t.view, dropped), t.base.seriesBy,
			option.Columns.For("question", joinedNames(t.view, without(t.unit, dropped...))), option.Columns.For("question", joinedNames(t.view, t.unit)))
	}
	return nil
}

func without(cells []int, unwanted ...int) []int {
	return slices.DeleteFunc(slices.Clone(cells), func(i int) bool { return slices.Contains(unwanted, i) })
}

// countForecasts returns how many forecasts some rows would be under a key, and
// whether each would then have one outcome, and one row for each level or draw.
func (t *table) countForecasts(rows [][]string, key []int) (n int, fits bool) {
	l := t.base
	for _, f := range []field{colForecaster, colRun, colSample, colCondition} {
		key = slices.Concat(key, l.origins[f].cells)
	}
	outcomes, seen := map[string]string{}, map[[2]string]bool{}
	for _, cells := range rows {
		forecast, outcome := origin{cells: key}.read(cells, "\x00"), l.origins[colOutcome].read(cells, "")
		entry := [2]string{forecast, l.origins[l.seriesBy].read(cells, "")}
		if earlier, isKnown := outcomes[forecast]; seen[entry] || (isKnown && earlier != outcome) {
			return 0, false
		}
		outcomes[forecast], seen[entry] = outcome, true
	}
	return len(outcomes), true
}

func (t *table) sortByName(cells []int) {
	slices.SortFunc(cells, func(a, b int) int { return strings.Compare(t.view.Name(a), t.view.Name(b)) })
}
