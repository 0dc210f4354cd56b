package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// layOut works out the table's layouts from its header and the options.
func (t *table) layOut(isOneOfMany bool) error {
	l := &layout{view: t.view, questionTags: map[string]origin{}, forecastTags: map[string]origin{}}
	t.base, t.layouts = l, []*layout{l}
	tags := t.chooseOrigins()
	melted, err := t.meltedCells(isOneOfMany)
	if err != nil {
		return err
	}
	if err := t.matchHeaders(melted); err != nil {
		return err
	}
	t.tellView(melted)
	t.dropForeignStatus(melted != nil)
	if melted == nil {
		melted = t.nixtlaCells()
	}
	if err := t.findSeries(melted); err != nil {
		return err
	}
	if melted == nil {
		t.chooseRole(isOneOfMany)
	} else if t.layouts, err = t.spread(melted); err != nil {
		return err
	}
	for _, l := range t.layouts {
		for c, o := range tags {
			l.setTag(c, o)
		}
	}
	if !t.gives(colQuestion) && t.hasForecasts() && (t.has(ofSeries) || (melted != nil && t.gives(colPoint))) {
		return t.keyByForecastUnit(melted != nil)
	}
	return nil
}

// chooseOrigins gives columns the origins that the options name, where the file has
// the headers for them. It returns those of tags, which have no place yet.
func (t *table) chooseOrigins() (tags map[column]origin) {
	chosen := map[column]origin{}
	for _, s := range option.Set.Each(t.job.Set) {
		chosen[column(s.Key).canonical()] = origin{constant: text.Tidy(s.Value), by: s}
	}
	for _, s := range option.Columns.Each(t.job.Columns) {
		if cells := t.view.FindJoined(text.Tidy(s.Value)); cells != nil {
			chosen[column(s.Key).canonical()] = origin{cells: cells, by: s}
		} else {
			t.view.Decline(s, "no header")
		}
	}
	for _, s := range option.Derive.Each(t.job.Derive) {
		if i := t.view.Derive(s); i >= 0 {
			chosen[column(s.Key).canonical()] = origin{cells: []int{i}, by: s}
		}
	}
	for c, o := range chosen {
		t.mapped = append(t.mapped, o.cells...)
		if f, isField := c.field(); isField {
			t.base.origins[f] = o
			delete(chosen, c)
		}
	}
	return chosen
}

// matchHeaders gives each column that no option has chosen the header with its name.
func (t *table) matchHeaders(melted []meltedCell) error {
	l := t.base
	var matches [fieldCount][]int
	for i := range t.view.Header {
		f, isColumn := fieldOfHeader(t.view.Field(i))
		if isColumn && !l.origins[f].isChosen() && !t.meansOtherwise(i, f) && !isMelted(melted, i, f) {
			matches[f] = append(matches[f], i)
		}
	}
	for f := range fieldCount {
		switch cells := t.best(f, matches[f]); len(cells) {
		case 0:
		case 1:
			l.origins[f].cells = cells
		default:
			a, b := t.view.Header[cells[0]], t.view.Header[cells[1]]
			return t.view.Faultf("both %q and %q could be the %v column: rename one, or choose with %w or %w",
				a, b, f, option.Columns.For(f.String(), a), option.Columns.For(f.String(), b))
		}
	}
	for _, s := range option.Columns.Each(t.job.Columns) { // As in cutoff=issued_at, whatever gives issued_at.
		f, isField := column(s.Key).field()
		same, isColumn := column(s.Value).field()
		if isField && isColumn && l.origins[f].by != s && l.gives(same) {
			t.job.Unused.Use(s)
			l.origins[f] = l.origins[same]
		}
	}
	l.index()
	return nil
}

// meansOtherwise reports whether an option has made a cell another column than f, which its header names.
// A time or a name may be two columns at once, as in cutoff=issued_at. A forecast or an outcome may not.
func (t *table) meansOtherwise(cell int, f field) bool {
	for other, o := range t.base.origins {
		if slices.Equal(o.cells, []int{cell}) && (f.isMeasure() || (field(other).isMeasure() && !f.is(isName))) {
			return true
		}
	}
	return false
}

// best narrows down the headers that could give a column. It first drops those that are mapped
// to another column. It then prefers the column's own name to its other spellings.
func (t *table) best(f field, cells []int) []int {
	if len(cells) > 1 {
		cells = slices.DeleteFunc(cells, func(i int) bool { return slices.Contains(t.mapped, i) })
	}
	isSynonym := func(i int) bool { return text.Bare(t.view.Field(i)) != text.Bare(f.String()) }
	isOuter := func(i int) bool { return t.view.Field(i) == t.view.Header[i] }
	own := slices.DeleteFunc(slices.Clone(cells), isSynonym)
	// A field of an exploded list never gives way to one outside it, which would be the same in every row.
	if len(own) == 1 && (!isOuter(own[0]) || !slices.ContainsFunc(cells, func(i int) bool { return !isOuter(i) })) {
		return own
	}
	return cells
}

// tellView says which cells hold numbers and which hold names, before any row is read.
func (t *table) tellView(melted []meltedCell) {
	l := t.base
	for _, m := range melted {
		t.view.HoldNumbers(m.cell)
	}
	for _, f := range l.given {
		switch {
		case f.is(isNumber), f == colOutcome && !l.has(isNumber) && melted == nil:
			t.view.HoldNumbers(l.origins[f].cells...)
		case f.is(isName | ofSeries):
			t.view.HoldNames(l.origins[f].cells...)
		}
	}
}

// dropForeignStatus leaves unread a status or an error column that has only the name of ours:
// a status that is never one of our words, or an error that is always a number.
func (t *table) dropForeignStatus(isWide bool) {
	l := t.base
	isOurs := map[field]func(string) bool{
		colStatus: func(s string) bool { return slices.Contains(statuses, strings.ToLower(s)) },
		colError: func(s string) bool {
			_, notNumber := cell.Fraction(s, false)
			return !cell.Missing(s) && notNumber != nil
		},
	}
	for f, fits := range isOurs {
		o := l.origins[f]
		// Beside a probability, an error is only kept as a remark, and may be an HTTP status.
		isRemark := f == colError && (isWide || l.gives(colProbability) || l.has(isEstimate))
		if o.cells != nil && !o.isChosen() && !isRemark && !t.some(func(cells []string) bool { return fits(cells[o.cells[0]]) }) {
			l.origins[f] = origin{}
		}
	}
	l.index()
}

// findSeries makes the table a long one, if it has a row for each quantile, draw or threshold.
func (t *table) findSeries(melted []meltedCell) error {
	l := t.base
	unmapped := func(f field, header string) []int {
		if i := source.Find(t.view.Header, header); i >= 0 && !l.origins[f].isChosen() && slices.Contains(t.untaken(), i) && !isMelted(melted, i, f) {
			return []int{i}
		}
		return nil
	}
	take := func(f field, header string) {
		if cells := unmapped(f, header); cells != nil && !l.has(ofSeries) {
			l.origins[f].cells = cells
			l.index()
		}
	}
	hasValues := melted != nil || l.gives(colValue) || l.gives(colProbability)
	isBesideValue := l.gives(colValue) || (!l.has(ofOutput) && unmapped(colValue, "value") != nil)
	if hasValues || isBesideValue {
		take(colQuantileLevel, "quantile_level")
	}
	if isBesideValue { // These headers have other meanings too.
		take(colDraw, "draw")
		take(colThreshold, "threshold")
		take(colQuantileLevel, "quantile")
	}
	given := slices.DeleteFunc(slices.Clone(l.given), func(f field) bool { return !f.is(ofSeries) })
	switch {
	case len(given) == 0:
		return nil
	case len(given) > 1:
		return t.view.Faultf("a table has a row for each quantile, or for each draw, or for each threshold, and this has both %v and %v", given[0], given[1])
	case hasValues && !l.gives(colValue):
		l.origins[colValue] = l.origins[colProbability]
	case !hasValues:
		l.origins[colValue].cells = unmapped(colValue, "value")
	}
	l.seriesBy = given[0]
	l.origins[colProbability] = origin{}
	if l.seriesBy == colDraw && slices.Equal(l.origins[colSample].cells, l.origins[colDraw].cells) && l.origins[colDraw].cells != nil {
		l.origins[colSample] = origin{}
	}
	l.index()
	return nil
}

// chooseRole keeps options that are meant for a file of forecasts from a file of
// observations, and the reverse, since the two often have the same headers.
func (t *table) chooseRole(isOneOfMany bool) {
	l := t.base
	decline := func(f field, why error) {
		t.job.Unused.Decline(l.origins[f].by, t.view.Faultf("%w", why))
		l.origins[f] = origin{}
	}
	if l.gives(colValue) && !l.has(ofSeries) {
		decline(colValue, fmt.Errorf("a value needs a column that says which it is: give %w, %w or %w; a single estimate is a point",
			option.Columns.For("quantile_level", "HEADER"), option.Columns.For("draw", "HEADER"), option.Columns.For("threshold", "HEADER")))
	}
	if l.gives(colLevel) && !l.gives(colLower) {
		decline(colLevel, fmt.Errorf("a level belongs to an interval, and there are no lower and upper columns: for quantiles, give %w",
			l.inPlaceOf(colLevel, option.Columns.For("quantile_level", cmp.Or(l.origins[colLevel].by.Value, "HEADER")))))
	}
	for _, f := range []field{colValue, colPoint, colProbability} {
		if cells := l.origins[f].cells; !isOneOfMany || cells == nil || !slices.Equal(cells, l.origins[colOutcome].cells) {
			continue
		}
		if l.has(ofSeries) || l.origins[colForecaster].cells != nil {
			decline(colOutcome, errors.New("the same cells cannot be both the forecasts and the outcomes"))
		} else {
			decline(f, errors.New("the same cells are the outcomes: give the file of forecasts a forecaster column, or import it by itself"))
		}
	}
	if o := l.origins[colStatus]; o.cells == nil && strings.EqualFold(o.constant, "issued") {
		t.job.Unused.Use(o.by)
		l.origins[colStatus].constant = "" // That is the default, and must not turn a row of outcomes into a forecast.
	}
	l.index()
	if l.has(ofOutput) {
		return
	}
	for _, f := range l.given {
		if f.is(ofForecast|ofSeries) && l.origins[f].cells == nil {
			l.origins[f] = origin{}
		}
	}
	l.index()
}
