package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
)

// Check refuses options that no table could obey.
func Check(o *format.Options) error {
	var wide []option.Setting
	for _, given := range []struct {
		option.Setting
		n int
	}{{option.Labels, len(o.Labels)}, {option.ForecasterColumns, len(o.ForecasterColumns)}, {option.Melt, len(o.Melt)}} {
		if given.n > 0 {
			wide = append(wide, given.Setting)
		}
	}
	switch {
	case len(wide) > 1:
		return fmt.Errorf("%w and %w both say what a table's columns of forecasts are: give one", wide[0], wide[1])
	case len(o.Melt) > maxPatterns:
		return fmt.Errorf("%w has over the limit of %d patterns", option.Melt, maxPatterns)
	case len(o.Explode) > view.MaxLists:
		return fmt.Errorf("%w names over the limit of %d lists", option.Explode, view.MaxLists)
	}
	for _, source := range o.Melt {
		if _, err := parsePattern(source); err != nil {
			return fmt.Errorf("in the pattern %.200q of %w, %w", source, option.Melt, err)
		}
	}
	for _, expression := range expressionsOf(o) {
		if _, err := formula.Headers(expression); err != nil {
			return fmt.Errorf("the expression %.200q: %w", expression, err)
		}
	}
	if o.TargetData != nil {
		return nil // The columns are then a hub's.
	}
	return checkColumns(o)
}

func expressionsOf(o *format.Options) []string {
	return slices.Concat(o.Where, slices.Sorted(maps.Values(o.Derive)))
}

// checkColumns refuses a column that does not exist, or that two options give.
func checkColumns(o *format.Options) error {
	givenBy := map[column]option.Setting{}
	if len(o.Labels) > 0 {
		givenBy["probability"], givenBy["label"] = option.Labels, option.Labels
	}
	if len(o.ForecasterColumns) > 0 {
		givenBy["probability"], givenBy["forecaster"] = option.ForecasterColumns, option.ForecasterColumns
	}
	for _, s := range slices.Concat(option.Derive.Each(o.Derive), option.Columns.Each(o.Columns), option.Set.Each(o.Set)) {
		name, by := column(s.Key).canonical(), s.To("")
		if name == "" {
			return fmt.Errorf("%q in %w is not a column: they are %v, tag.NAME and question_tag.NAME", s.Key, by, columnNames(0))
		}
		// A constant may stand in where one of several files lacks the header.
		if other, isGiven := givenBy[name]; isGiven && (other != option.Columns || by != option.Set) {
			return fmt.Errorf("both %w and %w give the %s column: keep one", other, by, name)
		}
		givenBy[name] = by
	}
	return nil
}

// Names returns the test by which a table's header is told from titles above it.
// It knows the names of columns, and the headers that the options name.
func Names(o *format.Options) source.Names {
	named := slices.Concat(o.ForecasterColumns, o.Explode, slices.Collect(maps.Values(o.Labels)))
	for _, terms := range o.Columns {
		named = append(append(named, terms), strings.Split(terms, "+")...)
	}
	for _, expression := range slices.AppendSeq(expressionsOf(o), maps.Values(o.Labels)) {
		headers, _ := formula.Headers(expression) // A label's text need not be an expression.
		named = append(named, headers...)
	}
	mapped := map[string]bool{}
	for _, name := range slices.Concat(named, nixtlaKeys) {
		mapped[text.Bare(name)] = text.Bare(name) != ""
	}
	return func(header string) source.Name {
		bare := text.Bare(header)
		switch f, isColumn := fieldOfHeader(header); {
		case bare == "y" || bare == "p":
			return source.Letter
		case isColumn && (f == colQuestion || f == colProbability || f == colOutcome), !isColumn && mapped[bare]:
			return source.Central
		case isColumn:
			return source.Known
		}
		return source.Unknown
	}
}
