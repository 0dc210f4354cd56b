package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Difference says what changed between two reports of one log. It keeps the
// effect of corrections apart from that of new outcomes.
type Difference struct {
	Spec        []string     `json:"spec"`                // how the specs differ
	Corrections []Correction `json:"corrections"`         // those that only one of the prefixes holds
	Moves       []Move       `json:"moves"`               // by forecaster
	Revisions   []Revision   `json:"revisions,omitempty"` // the corrections of observations, each once

	Corrected      []Change `json:"corrected"`        // scored both times, and a correction changed the output or the answer
	Rescored       []Change `json:"rescored"`         // scored both times, and the spec alone changed the loss
	NewlyScored    []Change `json:"newly_scored"`     // scored only the second time
	NoLongerScored []Change `json:"no_longer_scored"` // scored only the first time
}

// A Change is one row in both reports.
type Change struct {
	Position   int64    `json:"position"`
	Question   string   `json:"question"`
	Forecaster string   `json:"forecaster"`
	Before     Standing `json:"before"`
	After      Standing `json:"after"`
	// Corrections names those of the difference that bear on the row. A newly
	// scored row that has none is merely new.
	Corrections []record.ID `json:"corrections,omitempty"`
}

// A Standing is how a row ended. Its status is zero if the report lacks the row.
type Standing struct {
	Status  rules.Status  `json:"status"`
	Reasons rules.Reasons `json:"reasons"`
	Loss    Figure        `json:"loss"`
}

// A Move is what happened to one forecaster's rows.
type Move struct {
	Forecaster string `json:"forecaster"`
	// Before and After are the mean losses of the N rows scored both times,
	// weighted as each report is.
	N              int    `json:"n"`
	Before         Figure `json:"before"`
	After          Figure `json:"after"`
	NewlyScored    int    `json:"newly_scored"`
	NoLongerScored int    `json:"no_longer_scored"`
}

// Diff compares two reports, which must be of the same log.
func Diff(before, after *Report) Difference {
	longer, shorter := after, before
	if before.Prefix.Size > after.Prefix.Size {
		longer, shorter = before, after
	}
	d := differ{
		Difference: Difference{
			Spec: specChanges(before, after), Corrections: longer.correctionsFrom(shorter.Prefix.Size),
			Moves: []Move{}, Corrected: []Change{}, Rescored: []Change{}, NewlyScored: []Change{}, NoLongerScored: []Change{},
		},
		movers: map[string]*mover{}, onQuestion: map[record.ID][]record.ID{}, onForecast: map[int64][]record.ID{},
	}
	for c := range longer.rows.Ledger.Corrections(shorter.Prefix.Size) {
		if c.Kind == record.KindForecast {
			d.onForecast[c.Origin] = append(d.onForecast[c.Origin], c.ID)
		} else {
			question := *longer.rows.Ledger.ID(c.Question)
			d.onQuestion[question] = append(d.onQuestion[question], c.ID)
		}
	}
	for was, is := range pairRows(before, after) {
		d.compare(was, is)
	}
	for _, name := range slices.Sorted(maps.Keys(d.movers)) {
		m := d.movers[name]
		m.N = len(m.before)
		m.Before = before.meanOf(m.before)
		m.After = after.meanOf(m.after)
		d.Moves = append(d.Moves, m.Move)
	}
	d.Revisions = revisionsAmong(d.Corrections)
	return d.Difference
}

// meanOf is undefined if the report's targets differ.
func (r *Report) meanOf(points []table.Point) Figure {
	if r.rows.MixesTargets {
		return Figure{}
	}
	return FigureOf(table.Mean(r.rows, points))
}

type differ struct {
	Difference
	movers     map[string]*mover
	onQuestion map[record.ID][]record.ID
	onForecast map[int64][]record.ID
}

type mover struct {
	Move
	before, after []table.Point
}

// pairRows yields each chain's row in both reports, or a zero row where one lacks it.
func pairRows(a, b *Report) iter.Seq2[*Row, *Row] {
	return func(yield func(*Row, *Row) bool) {
		var x, y Row
		for i, j := 0, 0; i < a.Counts.Candidates || j < b.Counts.Candidates; {
			x, y = Row{}, Row{}
			order := cmp.Compare(a.positionOf(i), b.positionOf(j))
			if order <= 0 {
				x = a.Row(i)
				i++
			}
			if order >= 0 {
				y = b.Row(j)
				j++
			}
			if !yield(&x, &y) {
				return
			}
		}
	}
}

// positionOf returns the position of the i-th row. Past the last, it is beyond any.
func (r *Report) positionOf(i int) int32 {
	if i == r.Counts.Candidates {
		return math.MaxInt32
	}
	return r.rows.Rows[i].Position
}

func (d *differ) compare(was, is *Row) {
	row := is
	if is.Status != rules.Scored {
		row = was
	}
	if row.Status != rules.Scored {
		return
	}
	m := d.movers[row.Forecast.Forecaster]
	if m == nil {
		m = &mover{Move: Move{Forecaster: row.Forecast.Forecaster}}
		d.movers[m.Forecaster] = m
	}
	change := Change{row.Position, row.Question.Key, m.Forecaster, standingOf(was), standingOf(is),
		slices.Concat(d.onQuestion[row.Forecast.Question], d.onForecast[row.Position])}
	switch {
	case was.Status != rules.Scored:
		d.NewlyScored = append(d.NewlyScored, change)
		m.NewlyScored++
		return
	case is.Status != rules.Scored:
		d.NoLongerScored = append(d.NoLongerScored, change)
		m.NoLongerScored++
		return
	case len(change.Corrections) > 0 && !sameInputs(was, is):
		d.Corrected = append(d.Corrected, change)
	case was.Loss != is.Loss:
		d.Rescored = append(d.Rescored, change)
	}
	m.before = append(m.before, table.Point{Question: int32(was.QuestionIndex), Value: was.Loss})
	m.after = append(m.after, table.Point{Question: int32(is.QuestionIndex), Value: is.Loss})
}

// sameInputs reports whether two scored rows have one output and one answer.
func sameInputs(a, b *Row) bool {
	return reflect.DeepEqual(a.Forecast.Output, b.Forecast.Output) && reflect.DeepEqual(a.Outcome.Answer, b.Outcome.Answer)
}

func standingOf(row *Row) Standing {
	return Standing{row.Status, row.Reasons, Figure{row.Loss, row.Status == rules.Scored}}
}

func specChanges(before, after *Report) []string {
	type fields = map[string]json.RawMessage
	was, _ := record.ReadBody[fields](before.result.Parameters) // Both are objects.
	is, _ := record.ReadBody[fields](after.result.Parameters)
	names := maps.Clone(was)
	maps.Copy(names, is)
	changes := []string{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if a, b := string(was[name]), string(is[name]); a != b {
			changes = append(changes, fmt.Sprintf("%s %s → %s", name, cmp.Or(a, "none"), cmp.Or(b, "none")))
		}
	}
	if was, is := before.result.Method, after.result.Method; was != is {
		changes = append(changes, fmt.Sprintf("method %s → %s", was, is))
	}
	if len(changes) == 0 && before.result.Descriptor != after.result.Descriptor {
		changes = append(changes, "the rules have one name and different descriptors")
	}
	return changes
}
