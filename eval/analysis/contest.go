package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A contest is the forecasters or families that are compared, under one pick.
type contest struct {
	*analyser
	pick     Pick
	families bool
	sides    []*comparedGroup
}

// A comparedGroup is one side of a contest. It has a table of its own, since a
// family may be compared with one of its members.
type comparedGroup struct {
	member
	cells []table.Cell
	// source holds the side's own rows, or all rows if it is an aggregate.
	source *rowset.Set

	// These are worked out when they are first needed.
	ifYes, ifNo func() []table.Cell // the cells' losses under each answer to a binary question
	attempts    func() attemptStats
}

func (a *analyser) newContest(ctx context.Context, names []string, families bool, pick Pick) (*contest, error) {
	if err := a.checkOneTarget(); err != nil {
		return nil, err
	}
	c := &contest{analyser: a, pick: pick, families: families}
	forecasters, allFamilies := table.Names(a.rows, table.Forecaster), table.Names(a.rows, table.Family)
	for _, aggregate := range a.report.Spec.Aggregates {
		forecasters, allFamilies = append(forecasters, aggregate.Name), append(allFamilies, aggregate.Name)
	}
	for _, name := range names {
		unit := table.Forecaster
		if families || !slices.Contains(forecasters, name) {
			unit = table.Family
		}
		if unit == table.Family && !slices.Contains(allFamilies, name) {
			return nil, fmt.Errorf("no forecaster or family is named %q: the forecasters are %s and the families %s", name, some(forecasters), some(allFamilies))
		}
		source := a.rows
		if !a.isAggregate(name) {
			source = rowsOf(source, unit, name)
		}
		side, err := a.newComparedGroup(ctx, name, source, pick)
		if err != nil {
			return nil, err
		}
		c.sides = append(c.sides, side)
	}
	return c, nil
}

func (a *analyser) checkOneTarget() error {
	if a.rows.MixesTargets {
		return errors.New("the forecasts are on several targets, whose units may differ: choose one with --tag target=NAME, or repeat that to pool several")
	}
	return nil
}

func (a *analyser) isAggregate(name string) bool {
	return slices.ContainsFunc(a.report.Spec.Aggregates, func(own eval.Aggregate) bool { return own.Name == name })
}

func rowsOf(rows *rowset.Set, unit table.Unit, name string) *rowset.Set {
	isOwn := make([]bool, len(rows.Authors))
	for i := range isOwn {
		isOwn[i] = unit.Of(&rows.Authors[i]).Name == name
	}
	return rows.Subset(func(row *rowset.Row) bool { return isOwn[row.Author] })
}

func some(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%q", names)
}

func (a *analyser) newComparedGroup(ctx context.Context, name string, source *rowset.Set, pick Pick) (*comparedGroup, error) {
	parsed, err := pick.parse()
	if err != nil {
		return nil, err
	}
	rows := source
	if a.isAggregate(name) {
		if rows, err = table.Aggregated(ctx, a.report, source, parsed); err != nil {
			return nil, err
		}
		rows = rowsOf(rows, table.Forecaster, name)
	}
	t, err := table.New(ctx, rows, table.Spec{Unit: table.Whole, Pick: parsed})
	if err != nil {
		return nil, err
	}
	side := compared(member{name: name, table: t, group: t.Group(table.Key{Name: string(Pooled)})})
	side.source = source
	return side, nil
}

func compared(m member) *comparedGroup {
	g := &comparedGroup{member: m, cells: m.table.Cells(m.group.Points)}
	g.ifYes = sync.OnceValue(func() []table.Cell { return g.cellsIf(record.Yes) })
	g.ifNo = sync.OnceValue(func() []table.Cell { return g.cellsIf(record.No) })
	g.attempts = sync.OnceValue(g.countAttempts)
	return g
}

// cellsIf returns the cells as they would be if every binary question had had
// one answer. Those on other questions are zero.
func (g *comparedGroup) cellsIf(answer record.Answer) []table.Cell {
	t := g.table
	return t.Cells(t.Rescore(g.group, func(i int32) float64 {
		row := &t.Rows[i]
		if t.Ledger.Type(row.Question) != record.Binary {
			return 0
		}
		return t.LossIf(row, answer)
	}))
}

func (c *contest) members() []member {
	members := make([]member, len(c.sides))
	for i, side := range c.sides {
		members[i] = side.member
	}
	return members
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
	lacksIt := make([]bool, p.a.table.Ledger.Len())
	for _, side := range []*comparedGroup{p.a, p.b} {
		for _, point := range side.group.Points {
			for part := range side.group.Parts(point) {
				if !side.table.Rows[part.Row].Marks.Has(mark) {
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
