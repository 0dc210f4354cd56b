package table

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A meltedCell is a cell of a wide table whose header holds data, such as a forecaster's name or a quantile's level.
type meltedCell struct {
	cell  int
	into  field             // the column that the cell is, or [colImplied]
	gives map[column]string // what the header says
	by    option.Setting
}

// isMelted reports whether melting takes a cell, or gives the column f that its header names.
func isMelted(melted []meltedCell, cell int, f field) bool {
	return slices.ContainsFunc(melted, func(m meltedCell) bool {
		_, isInHeader := m.gives[column(f.String())]
		return m.cell == cell || m.into == f || (m.into == colImplied && f == colProbability) || (isInHeader && f != colQuestion)
	})
}

// meltedCells returns the cells that the options melt.
func (t *table) meltedCells(isOneOfMany bool) (melted []meltedCell, err error) {
	var lacking []string
	add := func(cell int, c column, name string, by option.Setting) {
		if cell < 0 {
			lacking = append(lacking, by.Value)
			return
		}
		melted = append(melted, meltedCell{cell, colImplied, map[column]string{c: text.Tidy(name)}, by})
	}
	for _, s := range option.Labels.Each(t.job.Labels) {
		i := t.view.Find(text.Tidy(s.Value))
		// Headers match whatever their punctuation, which must not turn 1/x into the header 1x, or -x into x.
		if i < 0 || (t.view.Name(i) != text.Tidy(s.Value) && strings.ContainsAny(s.Value, "/*")) {
			i = t.view.Derive(s)
		}
		add(i, "label", s.Key, s)
	}
	for _, header := range t.job.ForecasterColumns {
		add(t.view.Find(text.Tidy(header)), "forecaster", header, option.ForecasterColumns.To(header))
	}
	if lacking != nil && (melted != nil || !isOneOfMany) {
		wide := option.Labels
		if len(t.job.Labels) == 0 {
			wide = option.ForecasterColumns
		}
		return nil, t.view.Faultf("%w names %.200q, and the headers are %s", wide, lacking, t.view.Headers())
	}
	melted = append(melted, t.matchPatterns()...)
	recordedAs := map[string]string{option.Labels.Option: "label", option.ForecasterColumns.Option: "forecaster column", option.Melt.Option: "melt"}
	for _, m := range melted {
		t.view.Rearranged(recordedAs[m.by.Option], m.by)
	}
	return melted, nil
}

// matchPatterns gives each header that is no column already to the first pattern that it fits.
func (t *table) matchPatterns() (melted []meltedCell) {
	taken := make([]bool, t.view.Len())
	for _, i := range t.mapped {
		for _, operand := range append(t.view.Operands(i), i) {
			taken[operand] = true
		}
	}
	for _, source := range t.job.Melt {
		p, _ := parsePattern(source) // It has been checked.
		before := len(melted)
		for i, header := range t.view.Header {
			f, isColumn := fieldOfHeader(header)
			isOurs := (isColumn && f != colProbability) || column(header).canonical() == "quantile_level"
			if taken[i] || isOurs || isRowNumber(header) {
				continue
			}
			if gives := p.match(header); gives != nil {
				taken[i] = true
				melted = append(melted, meltedCell{i, p.into, gives, option.Melt.To(source)})
			}
		}
		if len(melted) == before {
			t.view.Decline(option.Melt.To(source), "no header")
		}
	}
	return melted
}

var rowNumberHeader = regexp.MustCompile(`(?i)^(|unnamed: \d+|__index_level_\d+__|\.\.\.\d+|index)$`)

// isRowNumber reports whether a header is what pandas or R gives to a column that had none.
func isRowNumber(header string) bool { return rowNumberHeader.MatchString(header) }

// spread returns a layout for each forecast in a wide row. Cells whose headers say
// the same go together, as do those that differ only in their level, draw or threshold.
func (t *table) spread(melted []meltedCell) (layouts []*layout, err error) {
	implied := t.impliedColumn(melted)
	byHeader := map[string]*layout{}
	for _, m := range melted {
		seriesBy, which := m.takeSeries()
		identity := fmt.Sprintf("%d %q", seriesBy, m.gives)
		l := byHeader[identity]
		if l == nil {
			l = t.base.narrowed(m.gives)
			byHeader[identity] = l
			layouts = append(layouts, l)
		}
		if m.into == colImplied {
			m.into = implied
		}
		switch {
		case which != "":
			err = l.addPart(m, seriesBy, which)
		case l.origins[m.into].by.Option == option.Melt.Option:
			err = fmt.Errorf("it says the same as %q", l.source(m.into))
		default:
			l.origins[m.into] = origin{cells: []int{m.cell}, by: m.by}
		}
		if err != nil {
			return nil, t.view.Faultf("the header %q cannot be melted: %w", t.view.Name(m.cell), err)
		}
	}
	if layouts[0].parts != nil && (t.base.gives(colPoint) || t.base.gives(colLower)) {
		layouts = append(layouts, t.base.narrowed(nil)) // The row has a point or an interval beside its series.
	}
	for i, l := range layouts {
		l.index()
		first := layouts[0]
		l.repeatsOutcome = i > 0 && l.origins[colQuestion].constant == first.origins[colQuestion].constant &&
			slices.Equal(l.origins[colOutcome].cells, first.origins[colOutcome].cells)
	}
	return layouts, nil
}

// takeSeries removes from what a header says the level, draw or threshold, and returns it.
func (m *meltedCell) takeSeries() (by field, which string) {
	for f := range seriesKinds {
		if which, has := m.gives[column(f.String())]; has {
			m.gives = maps.Clone(m.gives)
			delete(m.gives, column(f.String()))
			return f, which
		}
	}
	return 0, ""
}

// impliedColumn says which column melted cells give, if neither the option nor the header says.
// They are point forecasts only if both they and the outcomes hold numbers that cannot be probabilities.
func (t *table) impliedColumn(melted []meltedCell) field {
	if t.base.has(ofSeries) {
		return colValue
	}
	isImplied := func(m meltedCell) bool {
		_, which := m.takeSeries()
		return m.into == colImplied && which == "" && m.gives["label"] == ""
	}
	implied := slices.DeleteFunc(slices.Clone(melted), func(m meltedCell) bool { return !isImplied(m) })
	hasQuantity := func(cells []string) bool {
		return slices.ContainsFunc(implied, func(m meltedCell) bool { return isQuantity(cells[m.cell]) })
	}
	if len(implied) > 0 && !t.job.Percent && t.observesNumbers() && t.some(hasQuantity) {
		return colPoint
	}
	return colProbability
}

// narrowed returns a copy of a layout, with the columns that a header gives.
func (l *layout) narrowed(gives map[column]string) *layout {
	narrow := *l
	narrow.questionTags, narrow.forecastTags = maps.Clone(l.questionTags), maps.Clone(l.forecastTags)
	for c, value := range gives {
		f, isField := c.field()
		switch tag, ofQuestion := c.tag(); {
		case ofQuestion:
			narrow.questionTags[tag] = origin{constant: value}
		case !isField:
			narrow.forecastTags[tag] = origin{constant: value}
		case f == colQuestion:
			narrow.origins[f].constant = value // It joins the row's own key, if there is one.
		default:
			narrow.origins[f] = origin{constant: value}
		}
	}
	return &narrow
}

// addPart adds a cell to the layout's series.
func (l *layout) addPart(m meltedCell, seriesBy field, which string) (err error) {
	if l.gives(l.seriesBy) && l.seriesBy.is(ofSeries) {
		return fmt.Errorf("the table already has a row for each %v", l.seriesBy)
	}
	p := part{cell: m.cell}
	switch seriesBy {
	case colDraw:
		p.entry.Name = which
	case colThreshold:
		p.entry.At, err = cell.Fraction(which, false)
	default:
		p.entry.At, err = format.Level(which)
		if inPercent := strings.Replace(m.by.Value, "{quantile_level}", "{quantile_level%}", 1); p.entry.At > 1 && p.entry.At <= 100 {
			return fmt.Errorf("%w: if the headers count in percent, give %w in place of %w", err, option.Melt.To(inPercent), m.by)
		}
	}
	at, isRepeated := slices.BinarySearchFunc(l.parts, p, func(a, b part) int { return a.entry.Compare(b.entry) })
	if err == nil && isRepeated {
		err = fmt.Errorf("it says the same as %q", l.view.Name(l.parts[at].cell))
	}
	l.seriesBy, l.parts = seriesBy, slices.Insert(l.parts, at, p)
	for _, f := range []field{colProbability, colPoint, colLower, colUpper, colLevel} {
		l.origins[f] = origin{}
	}
	return err
}
