package table

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// This file matches a table of observations with the forecasts in another file.
//
// One observation often answers several questions, because the same day is forecast at
// several horizons. The observations then lack the parts of the key that say when a forecast was made.

var (
	originHeader = regexp.MustCompile(`horizon|^lead|^step|ahead|origin|^reference(date|time)|^init|^h$|^fold$`)
	periodHeader = regexp.MustCompile(`date|time|day|week|month|quarter|year|period|^ds$`)
)

// saysWhenMade reports whether a cell says when a forecast was made, or how far ahead.
func (t *table) saysWhenMade(i int) bool {
	f, isColumn := fieldOfHeader(t.view.Name(i))
	return (isColumn && (f == colIssued || f == colCutoff)) || originHeader.MatchString(text.Bare(t.view.Name(i))) ||
		slices.Contains(t.base.origins[colIssued].cells, i) || slices.Contains(t.base.origins[colCutoff].cells, i)
}

// saysPeriod reports whether a cell says which day, or other period, is forecast.
func (t *table) saysPeriod(i int) bool {
	return !t.saysWhenMade(i) && periodHeader.MatchString(text.Bare(t.view.Name(i)))
}

// splitKey splits the cells of a table's key into those whose headers the observations have, and the rest.
func (t *table) splitKey(observations *table) (shared, lacking []int) {
	for _, i := range t.layouts[0].origins[colQuestion].cells {
		if source.Find(observations.view.Header, t.view.Name(i)) >= 0 {
			shared = append(shared, i)
		} else {
			lacking = append(lacking, i)
		}
	}
	return shared, lacking
}

// keyLikeForecasts gives a table of observations the keys of the forecasts in another file.
// It may lack a part of their key only if that part cannot change what is observed.
func (t *table) keyLikeForecasts() {
	for _, other := range t.others {
		shared, lacking := other.splitKey(t)
		if !other.hasForecasts() || shared == nil || !t.gives(colOutcome) || (lacking == nil && other.unit == nil) {
			continue
		}
		if lacking != nil && (!slices.ContainsFunc(shared, other.saysPeriod) || len(other.varying(shared, lacking)) > 0) {
			continue
		}
		cells := make([]int, len(shared))
		for j, i := range shared {
			cells[j] = source.Find(t.view.Header, other.view.Name(i))
		}
		if lacking == nil {
			t.keyBy(cells)
			return
		}
		t.base.origins[colQuestion] = origin{cells: cells}
		t.base.index()
		t.view.HoldNames(cells...)
		t.answers = t.questionsObserved(cells)
		t.job.Report.Notef("%s: each observation answers every question that has its %s", t.view.File.Name, joinedNames(t.view, cells))
		return
	}
}

// varying returns those of the lacking cells that tell questions apart and do not say when a forecast
// was made, as a location does. A cell that follows from the others, whatever its header, tells nothing apart.
func (t *table) varying(shared, lacking []int) []int {
	others := slices.DeleteFunc(slices.Clone(lacking), t.saysWhenMade)
	key := origin{cells: slices.Concat(shared, without(lacking, others...))}
	return slices.DeleteFunc(others, func(i int) bool { return !t.variesWithin(key, i) })
}

// variesWithin reports whether two rows have the same key, and differ in a cell.
func (t *table) variesWithin(key origin, i int) bool {
	first := map[string]string{}
	return t.some(func(cells []string) bool {
		own := key.read(cells, "+")
		if _, isSeen := first[own]; !isSeen {
			first[own] = cells[i]
		}
		return first[own] != cells[i]
	})
}

// withoutMidnight gives one spelling to a date and its midnight.
func withoutMidnight(key string) string { return strings.ReplaceAll(key, " 00:00:00", "") }

// questionsObserved returns the keys of the other files' questions, by the observation that answers them.
func (t *table) questionsObserved(key []int) map[string][]string {
	questions := map[string][]string{}
	for _, other := range t.others {
		shared, _ := other.splitKey(t)
		if !other.hasForecasts() || len(shared) != len(key) {
			continue
		}
		other.some(func(cells []string) bool {
			observation := withoutMidnight(origin{cells: shared}.read(cells, "+"))
			if question := other.layouts[0].origins[colQuestion].read(cells, "+"); !slices.Contains(questions[observation], question) {
				questions[observation] = append(questions[observation], question)
			}
			return false
		})
	}
	return questions
}

// applyObservation applies a row of observations to each question that it answers.
func (t *table) applyObservation(p *parser, row *parsedRow) error {
	keys := t.answers[withoutMidnight(row.key)]
	if keys == nil {
		t.job.Report.Skipped["observation that nothing forecasts"]++
		t.unanswering = cmp.Or(t.unanswering, row.key)
	}
	for _, row.key = range keys {
		if err := t.applyToQuestion(p, row); err != nil {
			return err
		}
		t.meetsKnown = true
	}
	return nil
}

// checkObserved refuses a table of observations that answers none of the questions that it was matched with.
func (t *table) checkObserved() error {
	if t.meetsKnown || t.unanswering == "" || len(t.answers) == 0 {
		return nil
	}
	return t.view.File.Faultf("none of its observations is for a question that has a forecast: its keys are like %q, and those of the forecasts like %q; "+
		"write them the same way", t.unanswering, slices.Min(slices.Collect(maps.Keys(t.answers))))
}

// suggestJoin says how to match a table of observations with the forecasts in another file, or returns nil.
func (t *table) suggestJoin() error {
	i := slices.IndexFunc(t.others, func(other *table) bool { return other.hasForecasts() && !other.gives(colOutcome) })
	if i < 0 || t.base.origins[colForecaster].cells != nil {
		return nil
	}
	forecasts, likeOutcome := t.others[i], t.lookalike(colOutcome)
	var shared, numbers []int // The first are cells of the forecasts, and the others of this table.
	for _, i := range t.unused() {
		header := t.view.Header[i]
		isNumber := i == likeOutcome || t.isMeasured(i) || text.Bare(header) == "value"
		switch theirs := source.Find(forecasts.view.Header, header); {
		case isRowNumber(header):
		case !isNumber && theirs >= 0:
			shared = append(shared, theirs)
		case t.profile(i).isNumeric():
			numbers = append(numbers, i)
		}
	}
	var settings []option.Setting
	switch {
	case shared == nil && !t.view.Grid.Named:
		return nil
	case t.gives(colOutcome):
	case likeOutcome >= 0:
		settings = append(settings, option.Columns.For("outcome", t.view.Header[likeOutcome]))
	case len(numbers) == 1:
		settings = append(settings, option.Columns.For("outcome", t.view.Header[numbers[0]]))
	default:
		settings = append(settings, option.Columns.For("outcome", "HEADER"))
	}
	if t.digest != "" {
		key, err := forecasts.suggestKey(shared)
		if err != nil {
			return err
		}
		if key != "" {
			settings = append(settings, option.Columns.For("question", key))
		}
	}
	if settings == nil {
		return nil
	}
	return fmt.Errorf("if it holds the outcomes for %s, give %w", forecasts.view.File.Name, option.Together(settings))
}

// suggestKey returns the key under which a table of forecasts would meet observations that have only
// some of its cells. It is empty if they meet as they are. It never makes two horizons one question.
func (t *table) suggestKey(shared []int) (string, error) {
	if shared == nil {
		return "HEADER", nil
	}
	candidates := t.unit
	if candidates == nil {
		candidates = slices.DeleteFunc(t.unused(), func(i int) bool { return !t.saysWhenMade(i) })
	}
	lacking := without(candidates, shared...)
	// A later forecast of the same thing is a revision, unless a horizon shows that the table means otherwise.
	apart := slices.DeleteFunc(slices.Clone(lacking), func(i int) bool {
		return slices.Contains(t.base.origins[colIssued].cells, i) || !t.variesWithin(origin{cells: shared}, i)
	})
	hasPeriod := slices.ContainsFunc(shared, t.saysPeriod)
	if hasPeriod {
		apart = t.varying(shared, lacking)
	}
	switch {
	case len(apart) > 0:
		return "", fmt.Errorf("the forecasts in %s are also told apart by %q, so one observation could be scored against another's forecast: "+
			"add that column to this file, or the date that is forecast to both", t.view.File.Name, joinedNames(t.view, apart))
	case t.unit != nil && (hasPeriod || len(lacking) == 0):
		return "", nil
	case hasPeriod:
		shared = slices.Concat(shared, lacking)
	}
	t.sortByName(shared)
	return joinedNames(t.view, shared), nil
}
