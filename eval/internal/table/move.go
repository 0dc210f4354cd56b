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
		shared, err := measure(side, rows.AlsoScoredIn(sets[1-side]))
		if err != nil {
			return nil, err
		}
		for _, line := range whole {
			if line.Scored == 0 {
				continue
			}
			if byKey[line.Key] == nil {
				none := [2]Line{{Value: math.NaN()}, {Value: math.NaN()}}
				byKey[line.Key] = &Move{Key: line.Key, Split: line.Split, Whole: none, Shared: none}
			}
			byKey[line.Key].Whole[side] = line
		}
		for _, line := range shared {
			if move := byKey[line.Key]; move != nil {
				move.Shared[side] = line
			}
		}
	}
	var moves []Move
	for _, key := range slices.SortedFunc(maps.Keys(byKey), Key.Compare) {
		moves = append(moves, *byKey[key])
	}
	return moves, nil
}

// Unshared counts the rows that only one side scores.
func (m Move) Unshared(side int) int { return m.Whole[side].Scored - m.Shared[side].Scored }
