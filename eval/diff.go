package eval

import (
	"cmp"
	"context"
	"iter"
	"math"
	"reflect"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/saved"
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

	// Corrected holds the rows that are scored both times, and whose output or answer a correction changed.
	// It also holds those that were corrected and have left a cohort of the last few rounds.
	Corrected      []Change `json:"corrected"`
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

// A Move is what happened to one forecaster's mean loss.
type Move struct {
	Forecaster string `json:"forecaster"`
	// Tag and Split say which part of the forecaster's rows this is, if they are split.
	Tag   string            `json:"tag,omitempty"`
	Split map[string]string `json:"split,omitempty"`

	// Before and After rest on only the rows that are scored both times, so new
	// rows move neither. N counts the losses behind After.
	N      int    `json:"n"`
	Before Figure `json:"before"`
	After  Figure `json:"after"`

	NewlyScored    int `json:"newly_scored"` // rows
	NoLongerScored int `json:"no_longer_scored"`
}

// Diff compares two reports, which must be of the same log. Its moves take each
// forecaster's latest forecasts, target by target. To compare two results under
// their own picks and splits, use Diff in package analysis.
func Diff(before, after *Report) Difference {
	d := diffRows(before, after, true)
	d.Moves = movesBetween(before, after)
	return d
}

// Amendments is the part of [Diff] that concerns the earlier report's readers. It has no moves, and
// leaves out the rows that were absent before or awaited their first outcome, of which a long log may have millions.
func Amendments(before, after *Report) Difference { return diffRows(before, after, false) }

func diffRows(before, after *Report, listsNew bool) Difference {
	longer, shorter := after, before
	if before.Prefix.Size > after.Prefix.Size {
		longer, shorter = before, after
	}
	d := differ{
		Difference: Difference{
			Spec: saved.Changes(before.result, after.result), Corrections: longer.correctionsFrom(shorter.Prefix.Size),
			Corrected: []Change{}, Rescored: []Change{}, NewlyScored: []Change{}, NoLongerScored: []Change{},
		},
		onQuestion: map[record.ID][]record.ID{}, onForecast: map[int64][]record.ID{},
	}
	for c := range longer.Judged.Ledger.Corrections(shorter.Prefix.Size) {
		if c.Kind == record.KindForecast {
			d.onForecast[c.Origin] = append(d.onForecast[c.Origin], c.ID)
		} else {
			question := *longer.Judged.Ledger.ID(c.Question)
			d.onQuestion[question] = append(d.onQuestion[question], c.ID)
		}
	}
	for was, is := range pairRows(before, after) {
		lostItsOutcome := was.Status == rules.Unresolved && before.Judged.WasAnswered(int32(was.QuestionIndex))
		if listsNew || was.Status == rules.Scored || was.Status == rules.Excluded || lostItsOutcome {
			d.compare(was, is)
		}
	}
	d.followLeavers(after.Judged)
	d.Revisions = revisionsAmong(d.Corrections)
	return d.Difference
}

// followLeavers looks at the rows that only newer ones have pushed out of the later cohort. No correction
// made those leave, but one may have changed their losses, and with them the earlier result's figures.
func (d *differ) followLeavers(later *rowset.Set) {
	if !slices.ContainsFunc(d.NoLongerScored, func(c Change) bool { return c.Corrections != nil }) {
		return
	}
	wide, err := later.Widened()
	if err != nil { // The rule fails on one of those rows, so they have no later losses to tell.
		return
	}
	for i := range d.NoLongerScored {
		left := &d.NoLongerScored[i]
		at, isThere := slices.BinarySearchFunc(wide.Rows, left.Position, func(row rowset.Row, position int64) int { return cmp.Compare(int64(row.Position), position) })
		if !isThere || wide.Status(&wide.Rows[at]) != rules.Scored {
			continue
		}
		if row := &wide.Rows[at]; left.Corrections != nil && row.Loss != left.Before.Loss.Value {
			corrected := *left
			corrected.After = Standing{rules.Scored, row.Reasons, Figure{row.Loss, true}}
			d.Corrected = append(d.Corrected, corrected)
		}
		left.Corrections = nil
	}
	slices.SortFunc(d.Corrected, func(a, b Change) int { return cmp.Compare(a.Position, b.Position) })
}

func movesBetween(before, after *Report) []Move {
	var spec table.Spec
	if before.Judged.MixesTargets || after.Judged.MixesTargets {
		spec.Tags = []string{rowset.TargetTag}
	}
	// Neither call can fail, since the pick is the default and the context never ends.
	measured, _ := table.Moves([2]*rowset.Set{before.Judged, after.Judged}, func(_ int, rows *rowset.Set) ([]table.Line, error) {
		t, _ := table.New(context.Background(), rows, spec)
		return t.Lines(), nil
	})
	moves := []Move{}
	for _, m := range measured {
		moves = append(moves, Move{m.Name, m.Tag, m.Split, m.Shared[1].N, FigureOf(m.Shared[0].Value), FigureOf(m.Shared[1].Value), m.Unshared(1), m.Unshared(0)})
	}
	return moves
}

type differ struct {
	Difference
	onQuestion map[record.ID][]record.ID
	onForecast map[int64][]record.ID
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
	return r.Judged.Rows[i].Position
}

func (d *differ) compare(was, is *Row) {
	row := is
	if is.Status != rules.Scored {
		row = was
	}
	if row.Status != rules.Scored {
		return
	}
	change := Change{row.Position, row.Question.Key, row.Forecast.Forecaster, standingOf(was), standingOf(is),
		slices.Concat(d.onQuestion[row.Forecast.Question], d.onForecast[row.Position])}
	switch {
	case was.Status != rules.Scored:
		d.NewlyScored = append(d.NewlyScored, change)
	case is.Status != rules.Scored:
		d.NoLongerScored = append(d.NoLongerScored, change)
	case len(change.Corrections) > 0 && !sameInputs(was, is):
		d.Corrected = append(d.Corrected, change)
	case was.Loss != is.Loss:
		d.Rescored = append(d.Rescored, change)
	}
}

// sameInputs reports whether two scored rows have one output and one answer.
func sameInputs(a, b *Row) bool {
	return reflect.DeepEqual(a.Forecast.Output, b.Forecast.Output) && reflect.DeepEqual(a.Outcome.Answer, b.Outcome.Answer)
}

func standingOf(row *Row) Standing {
	return Standing{row.Status, row.Reasons, Figure{row.Loss, row.Status == rules.Scored}}
}
