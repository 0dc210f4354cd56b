package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A comparedGroup is one side of a comparison. It has a table of its own, since a
// family may be compared with one of its members.
type comparedGroup struct {
	member
	cells []table.Cell
	tag   string
	split map[string]string

	// These are worked out when they are first needed.
	ifYes, ifNo func() []table.Cell // the cells' losses under each answer to a binary question
	byLabel     func() []labelCells
	attempts    func() attemptStats
}

// findNames returns the report's forecasters and its families. An aggregate is both.
func (a *analyser) findNames() map[Unit][]string {
	names := map[Unit][]string{}
	for _, unit := range []Unit{Forecaster, Family} {
		names[unit] = table.Names(a.rows, unit)
		for _, aggregate := range a.report.Spec.Aggregates {
			names[unit] = append(names[unit], aggregate.Name)
		}
	}
	return names
}

// unitOf says whether one of the spec's names is a forecaster's or a family's.
func (s ComparisonSpec) unitOf(a *analyser, name string) Unit {
	return unitOf(s.Families || !slices.Contains(a.names()[Forecaster], name))
}

// rowsOf returns the rows of some of the spec's names.
func (s ComparisonSpec) rowsOf(a *analyser, rows *rowset.Set, names ...string) *rowset.Set {
	isOwn := make([]bool, len(rows.Authors))
	for _, name := range names {
		unit := s.unitOf(a, name)
		for i := range isOwn {
			isOwn[i] = isOwn[i] || unit.Of(&rows.Authors[i]).Name == name
		}
	}
	return rows.Subset(func(row *rowset.Row) bool { return isOwn[row.Author] })
}

// narrow returns the only rows that can bear on the comparison.
func (s ComparisonSpec) narrow(a *analyser) *rowset.Set {
	if slices.ContainsFunc(s.Names, a.isAggregate) {
		return a.rows
	}
	return s.rowsOf(a, a.rows, s.Names...)
}

func (s ComparisonSpec) check(a *analyser) error {
	if a.rows.MixesTargets && !slices.Contains(s.Tags, rowset.TargetTag) {
		return ErrSeveralTargets
	}
	forecasters, families := a.names()[Forecaster], a.names()[Family]
	for _, name := range s.Names {
		if !slices.Contains(families, name) && (s.Families || !slices.Contains(forecasters, name)) {
			return fmt.Errorf("no forecaster or family is named %q: the forecasters are %s and the families %s", name, some(forecasters), some(families))
		}
	}
	return cmp.Or(a.checkTags(s.Tags), a.crowd.Check(a.rows))
}

// sides returns, for each split in order, a group for each of the spec's names.
func (s ComparisonSpec) sides(ctx context.Context, a *analyser) (splits [][]*comparedGroup, _ error) {
	by := table.Spec{Tags: s.Tags}
	parts := map[string]*rowset.Set{"": a.rows}
	if len(s.Tags) > 0 {
		rows := s.narrow(a)
		parts = rows.Partition(func(row *rowset.Row) string { return by.TagOf(rows, row) })
	}
	if n := len(parts) * len(s.Names) * (len(s.Names) - 1) / 2; n > maxComparisons {
		return nil, table.Unfitf("that would be %d comparisons, over the limit of %d: name fewer, or split by a tag with fewer values", n, maxComparisons)
	}
	for _, tag := range slices.Sorted(maps.Keys(parts)) {
		var sides []*comparedGroup
		for _, name := range s.Names {
			side, err := s.side(ctx, a, parts[tag], name)
			if err != nil {
				return nil, err
			}
			side.tag, side.split = table.Key{Tag: tag}.Label(), by.Split(table.Key{Tag: tag})
			sides = append(sides, side)
		}
		splits = append(splits, sides)
	}
	return splits, nil
}

func (s ComparisonSpec) side(ctx context.Context, a *analyser, rows *rowset.Set, name string) (_ *comparedGroup, err error) {
	if a.isAggregate(name) {
		rows, err = a.crowd.Derive(ctx, rows, s.Pick)
		if isUnfit(err) && a.isWhatIf { // The other sides can still be compared.
			rows, err = a.rows, nil
		}
		if err != nil {
			return nil, err
		}
	}
	t, err := table.New(ctx, s.rowsOf(a, rows, name), table.Spec{Unit: table.Whole, Pick: s.Pick})
	if err != nil {
		return nil, err
	}
	return compared(member{Name: name, Table: t, Group: t.Group(table.Key{Name: string(Pooled)})}), nil
}

func (a *analyser) isAggregate(name string) bool {
	return slices.ContainsFunc(a.report.Spec.Aggregates, func(own eval.Aggregate) bool { return own.Name == name })
}

func some(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%q", names)
}

func compared(m member) *comparedGroup {
	g := &comparedGroup{member: m, cells: m.Table.Cells(m.Group.Points)}
	g.ifYes = sync.OnceValue(func() []table.Cell { return g.cellsIf(record.Yes) })
	g.ifNo = sync.OnceValue(func() []table.Cell { return g.cellsIf(record.No) })
	g.byLabel = sync.OnceValue(g.findLabelCells)
	g.attempts = sync.OnceValue(g.countAttempts)
	return g
}

// A pairing is two sides' cells on what both have scored.
type pairing struct {
	a, b        *comparedGroup
	inA, inB    []int32       // the places of each pair's cells
	differences []table.Point // loss(a) − loss(b), with a's row
}

func (a *analyser) pair(x, y *comparedGroup) *pairing {
	p := &pairing{a: x, b: y}
	for i, j := range table.Shared(a.clusters, x.cells, y.cells) {
		p.inA = append(p.inA, int32(i))
		p.inB = append(p.inB, int32(j))
		p.differences = append(p.differences, x.cells[i].With(x.cells[i].Value-y.cells[j].Value))
	}
	return p
}

// countGraded counts the pairs on whose question every picked row of both sides has a mark.
func (p *pairing) countGraded(mark rowset.Marks) (pairs int) {
	lacksIt := make([]bool, p.a.Table.Ledger.Len())
	for _, side := range []*comparedGroup{p.a, p.b} {
		for _, point := range side.Group.Points {
			for part := range side.Group.Parts(point) {
				if !side.Table.Rows[part.Row].Marks.Has(mark) {
					lacksIt[point.Question] = true
				}
			}
		}
	}
	for _, d := range p.differences {
		table.Count(&pairs, !lacksIt[d.Question])
	}
	return pairs
}
