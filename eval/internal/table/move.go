package table

import (
	"maps"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// A Line is one group's headline figure.
type Line struct {
	Key
	Split     map[string]string
	N, Scored int     // the values behind the figure, and the scored rows behind those
	Value     float64 // NaN if there is none
}

// Lines returns each group's mean.
func (t *Table) Lines() []Line {
	lines := make([]Line, len(t.Groups))
	for i, g := range t.Groups {
		lines[i] = Line{Key{g.Name, g.Label()}, t.Spec.Split(g.Key), len(g.Points), g.Scored, Mean(t.Set, g.Points)}
	}
	return lines
}

// A Move is one group's lines in an earlier and a later set, which have the indices 0 and 1.
type Move struct {
	Key
	Split  map[string]string
	Whole  [2]Line // on all of each set's rows
	Shared [2]Line // on the rows that both sets score
	// Corrected is the earlier set's line as corrections have left it. It rests on the shared rows, on
	// those that corrections have let in, and on those that only newer rows have pushed out of the cohort.
	Corrected Line
}

// Moves measures two sets of one log, whole and on the rows that both score. It
// returns the groups that have a scored row in either, in order of key.
func Moves(sets [2]*rowset.Set, measure func(side int, rows *rowset.Set) ([]Line, error)) ([]Move, error) {
	byKey := map[Key]*Move{}
	for side, rows := range sets {
		whole, err := measure(side, rows)
		if err != nil {
			return nil, err
		}
		for _, line := range whole {
			if line.Scored == 0 {
				continue
			}
			if byKey[line.Key] == nil {
				none := Line{Value: math.NaN()}
				byKey[line.Key] = &Move{Key: line.Key, Split: line.Split, Whole: [2]Line{none, none}, Shared: [2]Line{none, none}, Corrected: none}
			}
			byKey[line.Key].Whole[side] = line
		}
	}
	// This measures a part of one side's rows, and keeps each line whose group has a move.
	fill := func(side int, rows *rowset.Set, keep func(*Move, Line)) error {
		lines, err := measure(side, rows)
		for _, line := range lines {
			if move := byKey[line.Key]; move != nil {
				keep(move, line)
			}
		}
		return err
	}
	if err := fill(0, sets[0].AlsoScoredIn(sets[1]), func(m *Move, l Line) { m.Shared[0] = l }); err != nil {
		return nil, err
	}
	wide, err := sets[1].Widened()
	if err != nil {
		return nil, err
	}
	corrected := wide.AlsoAnsweredIn(sets[0])
	if err := fill(1, corrected, func(m *Move, l Line) { m.Corrected = l }); err != nil {
		return nil, err
	}
	// The shared rows are usually all of those, and are then neither copied nor measured again.
	if shared := corrected.AlsoScoredIn(sets[0]).AlsoScoredIn(sets[1]); len(shared.Rows) == len(corrected.Rows) {
		for _, m := range byKey {
			m.Shared[1] = m.Corrected
		}
	} else if err := fill(1, shared, func(m *Move, l Line) { m.Shared[1] = l }); err != nil {
		return nil, err
	}
	var moves []Move
	for _, key := range slices.SortedFunc(maps.Keys(byKey), Key.Compare) {
		moves = append(moves, *byKey[key])
	}
	return moves, nil
}

// Unshared counts the rows that only one side scores.
func (m Move) Unshared(side int) int { return m.Whole[side].Scored - m.Shared[side].Scored }
