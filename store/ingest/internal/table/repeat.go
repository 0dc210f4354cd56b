package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// In a table with no question column, each row is a question of its own. But many rows may forecast
// one event, on different days or by different models. Counting those as independent would make every
// interval too narrow, so this file finds them and puts each event's rows in one cluster.

// likelyKey returns the cells that may say what a row is a forecast of.
func (t *table) likelyKey() []int {
	key := without(slices.DeleteFunc(t.unused(), t.isMeasured), t.lookalike(colForecaster), t.lookalike(colOutcome))
	key = append(key, t.base.origins[colText].cells...)
	t.sortByName(key)
	return key
}

// keyAdvice returns the options that would name the questions of a table that has no column of them.
func (t *table) keyAdvice(key []int) error {
	settings := []option.Setting{option.Columns.For("question", cmp.Or(joinedNames(t.view, key), "HEADER"))}
	if i := t.lookalike(colForecaster); i >= 0 {
		settings = append(settings, option.Columns.For("forecaster", t.view.Header[i]))
	}
	return option.Together(settings)
}

// findEvents notes which cells name the event that a row forecasts, if the rows repeat their events.
func (t *table) findEvents() {
	key := t.likelyKey()
	if key == nil {
		return
	}
	name := t.view.File.Name
	if t.event.cells = t.eventIn(key); t.event.cells != nil {
		t.job.Report.Notef("%s: rows with the same %s always have the same outcome, so they are taken as one cluster, and not as independent evidence",
			name, joinedNames(t.view, t.event.cells))
	}
	hasForecasters := t.base.origins[colForecaster].cells != nil || t.lookalike(colForecaster) >= 0
	if hasForecasters && !t.gives(colLabel) && t.repeatsKey(key) && !t.repeatsForecasts(key) {
		t.job.Report.Notef("%s: each row is a question of its own: to compare forecasters on the same questions, give %w", name, t.keyAdvice(key))
	}
}

// eventIn returns the cells by which the rows repeat their events: all of the key, or else one date in it, as in a rolling backtest.
func (t *table) eventIn(key []int) []int {
	if t.gives(colCluster) || t.base.origins[colCluster].isChosen() {
		return nil
	}
	// Numbers alone, such as a margin of victory, may decide the outcome without naming an event.
	isName := func(i int) bool {
		return !t.profile(i).isNumeric() || strings.HasSuffix(text.Bare(t.view.Name(i)), "id")
	}
	if slices.ContainsFunc(key, isName) && t.repeatsEvents(key) {
		return key
	}
	for _, i := range key {
		if len(key) > 1 && t.holdsDates(i) && t.repeatsEvents([]int{i}) {
			return []int{i}
		}
	}
	return nil
}

// repeatsKey reports whether two of the first rows agree in some cells.
func (t *table) repeatsKey(key []int) bool {
	seen := map[string]bool{}
	isRepeat := false
	t.some(func(cells []string) bool {
		own := origin{cells: key}.read(cells, "\x00")
		isRepeat = seen[own]
		seen[strings.Clone(own)] = true
		return isRepeat || len(seen) == unitSample
	})
	return isRepeat
}

// repeatsForecasts reports whether, under a key for the questions, two of the first rows would be of one forecast.
func (t *table) repeatsForecasts(key []int) bool {
	for _, f := range []field{colForecaster, colIssued, colRun, colSample, colCondition} {
		key = slices.Concat(key, t.base.origins[f].cells)
	}
	if i := t.lookalike(colForecaster); i >= 0 {
		key = append(key, i)
	}
	return t.repeatsKey(key)
}

// repeatsEvents reports whether rows with one key always have one outcome, and do so too often for that to be chance.
func (t *table) repeatsEvents(key []int) bool {
	const fewestEvents, chance = 5, 1e-6
	outcomes, counts, rows := map[string]string{}, map[string]int{}, 0
	differs := false
	t.some(func(cells []string) bool {
		event, outcome := origin{cells: key}.read(cells, "+"), t.layouts[0].origins[colOutcome].read(cells, "+")
		if event == "" || format.IsPending(outcome) {
			return false
		}
		if _, isSeen := outcomes[event]; !isSeen {
			outcomes[event] = outcome
		}
		differs = outcomes[event] != outcome
		counts[outcome]++
		rows++
		return differs || rows == unitSample
	})
	agreement := 0.0 // This is the chance that two rows have the same outcome.
	for _, n := range counts {
		share := float64(n) / float64(rows)
		agreement += share * share
	}
	repeats := rows - len(outcomes)
	return !differs && len(outcomes) >= fewestEvents && math.Pow(agreement, float64(repeats)) < chance
}

// clusterOf names a row's event. It cuts a long name short, to keep within the limit on a cluster's.
func (t *table) clusterOf(cells []string) string {
	return fmt.Sprintf("%.1000s", t.event.read(cells, "+"))
}
