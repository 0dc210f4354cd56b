package analysis

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A WIS on three quantiles is lower than one on seven, whatever the forecasts' merit. A comparison scores
// its two sides again on the levels that they share. A leaderboard cannot, because one newcomer would then
// change everyone's score. It leaves without a rank any group whose levels are often not the usual ones.

// levelsIn returns the test of whether a group's split has forecasts with different levels.
func (a *analyser) levelsIn(t *table.Table) func(*table.Group) bool {
	if a.release.IsPast() { // It looked at all the splits together.
		isMixed := mixedLevels(table.Spec{}, t.Set)[""]
		return func(*table.Group) bool { return isMixed }
	}
	isMixed := mixedLevels(t.Spec, t.Set)
	return func(g *table.Group) bool { return isMixed[g.Tag] }
}

// mixedLevels returns the splits in which the scored rows of some sets differ in their levels.
func mixedLevels(spec table.Spec, sets ...*rowset.Set) map[string]bool {
	if !givesBands(sets[0].Rule) {
		return nil
	}
	firsts, isMixed := map[string][]float64{}, map[string]bool{}
	for _, rows := range sets {
		for i := range rows.Rows {
			row := &rows.Rows[i]
			if rows.Status(row) != rules.Scored {
				continue
			}
			split, levels := spec.TagOf(rows, row), levelsOf(rows.Output(row))
			if first, seen := firsts[split]; !seen {
				firsts[split] = levels
			} else if !slices.Equal(levels, first) {
				isMixed[split] = true
			}
		}
	}
	return isMixed
}

func levelsOf(output record.Output) []float64 {
	switch output := output.(type) {
	case record.Quantiles:
		return output.Levels
	case record.CentralInterval:
		return []float64{output.Level}
	}
	return []float64{}
}

func warnOfMixedLevels(w *warnings) {
	w.add(MixedLevels, "the forecasts give different sets of levels, and scores on different sets cannot be compared: 'compare' takes the levels that two forecasters share")
}

// findUnusualLevels reports, for each group, whether over a tenth of its forecasts have other levels than is usual on their questions.
// Of the lists of levels that a question has, the usual one is the commonest on the whole board, and in a tie the longer.
// So a hub can change its levels between seasons, and a few teams that agree cannot make the others unusual.
func (b *board) findUnusualLevels() []bool {
	t := b.table
	isUnusual := make([]bool, len(t.Groups))
	if b.release.IsPast() || !slices.ContainsFunc(t.Groups, b.mixesLevels) {
		return isUnusual
	}
	lists := levelListsOf(t)
	usual := map[int32]*levelList{} // by question
	for i, g := range t.Groups {
		for j, p := range g.Points {
			own, soFar := lists[i][j], usual[p.Question]
			if soFar == nil || cmp.Or(own.count-soFar.count, len(own.key)-len(soFar.key), cmp.Compare(own.key, soFar.key)) > 0 {
				usual[p.Question] = own
			}
		}
	}
	for i, g := range t.Groups {
		unusual := 0
		for j, p := range g.Points {
			table.Count(&unusual, lists[i][j] != usual[p.Question])
		}
		isUnusual[i] = 10*unusual > len(g.Points)
	}
	return isUnusual
}

// A levelList stands for one list of levels, and counts the forecasts that have it.
type levelList struct {
	key   string
	count int
}

// levelListsOf returns the list of each point in each group. Points that have the same levels share one.
func levelListsOf(t *table.Table) [][]*levelList {
	lists, known := make([][]*levelList, len(t.Groups)), map[string]*levelList{}
	var key []byte
	for i, g := range t.Groups {
		for _, p := range g.Points {
			key = key[:0]
			for _, level := range levelsOf(t.Output(&t.Rows[p.Row])) {
				key = binary.BigEndian.AppendUint32(key, uint32(billionths(level)))
			}
			list := known[string(key)]
			if list == nil {
				list = &levelList{key: string(key)}
				known[list.key] = list
			}
			list.count++
			lists[i] = append(lists[i], list)
		}
	}
	return lists
}
