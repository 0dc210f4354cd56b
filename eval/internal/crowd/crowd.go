// Package crowd computes aggregates. An aggregate is a forecaster that is computed
// from other forecasters, its members, such as by taking their median.
//
// A poll goes through one question's forecasts in order of time. It gives each member a
// seat on a panel, which keeps running tallies of the members' current forecasts.
// doc/crowds.md is the manual.
package crowd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Crowd is the aggregates of one evaluation.
type Crowd struct {
	Aggregates []eval.Aggregate
	// Status says whether a row is scored, unresolved or excluded. An excluded row takes no part.
	Status  func(*rowset.Set, *rowset.Row) rules.Status
	Release superseded.Release
}

// An aggregate is an [eval.Aggregate] whose method has been parsed.
type aggregate struct {
	eval.Aggregate
	method
	status func(*rowset.Set, *rowset.Row) rules.Status
}

func (c Crowd) read(a eval.Aggregate) (aggregate, error) {
	m, err := parseMethod(a.Method, c.Release)
	return aggregate{a, m, c.Status}, err
}

// Check refuses an aggregate that the rows cannot give.
func (c Crowd) Check(rows *rowset.Set) error {
	if len(c.Aggregates) == 0 {
		return nil
	}
	names := setOf(slices.Concat(table.Names(rows, table.Forecaster), table.Names(rows, table.Family)))
	for _, given := range c.Aggregates {
		a, err := c.read(given)
		if err == nil {
			err = a.check(rows, names)
		}
		if err != nil {
			return fmt.Errorf("the aggregate %q: %w", given.Name, err)
		}
	}
	return nil
}

func (a aggregate) check(rows *rowset.Set, names map[string]bool) error {
	if names[a.Name] {
		return errors.New("it has the name of a forecaster or family: give it another")
	}
	for _, member := range a.Members {
		if !names[member] {
			return fmt.Errorf("its member %q is no forecaster or family in the cohort", member)
		}
	}
	isMember := a.membersAmong(rows)
	for i := range rows.Rows {
		row := &rows.Rows[i]
		if isMember[row.Author] && !a.takes(rows, row) && a.status(rows, row) != rules.Excluded && !a.release.IsPast() {
			return fmt.Errorf("it cannot combine a forecast of the form %s: %s", rules.FormOf(rows.Output(row)), methodsTake)
		}
	}
	if a.name == eval.Recalibrated && a.countMembers(rows) != 1 {
		return fmt.Errorf("it recalibrates one forecaster, and has %d members", a.countMembers(rows))
	}
	return nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Derive returns a set with the rows of the aggregates, which depend on the pick.
func (c Crowd) Derive(ctx context.Context, rows *rowset.Set, pick table.Pick) (*rowset.Set, error) {
	if err := pick.Check(); err != nil || len(c.Aggregates) == 0 {
		return rows, err
	}
	var all []*rowset.Derivation
	members := map[string]int{}
	for _, given := range c.Aggregates {
		a, err := c.read(given)
		if err != nil {
			return nil, err
		}
		own, err := a.derive(ctx, rows, pick)
		if err != nil {
			return nil, fmt.Errorf("the aggregate %q: %w", a.Name, err)
		}
		all = append(all, own...)
		members[a.Name] = a.countMembers(rows)
	}
	whole := rows.Fork(len(all))
	whole.Aggregates = members
	return whole, whole.Derive(slices.Values(all))
}

// membersAmong says, for each of a set's authors, whether it is a member.
func (a aggregate) membersAmong(rows *rowset.Set) []bool {
	named := setOf(a.Members)
	isMember := make([]bool, len(rows.Authors))
	for i := range rows.Authors {
		author := &rows.Authors[i]
		isMember[i] = len(a.Members) == 0 || named[author.Forecaster] || named[author.Family()]
	}
	return isMember
}

// takesPart returns the test of whether a row is a member's, and could be scored.
func (a aggregate) takesPart(rows *rowset.Set, pick table.Pick) func(*rowset.Row) bool {
	isMember := a.membersAmong(rows)
	return func(row *rowset.Row) bool {
		if !isMember[row.Author] {
			return false
		}
		if a.status(rows, row) == rules.Excluded {
			return pick == table.Window && rows.Abstains(row)
		}
		return a.takes(rows, row)
	}
}

func (a aggregate) countMembers(rows *rowset.Set) int {
	takesPart := a.takesPart(rows, table.Latest)
	counted := make([]bool, len(rows.Authors))
	names := map[string]bool{}
	for i := range rows.Rows {
		if row := &rows.Rows[i]; !counted[row.Author] && takesPart(row) {
			counted[row.Author] = true
			names[rows.Authors[row.Author].Forecaster] = true
		}
	}
	return len(names)
}

func (a aggregate) derive(ctx context.Context, rows *rowset.Set, pick table.Pick) ([]*rowset.Derivation, error) {
	lineup := table.NewLineup(rows, a.takesPart(rows, pick))
	if err := a.checkWork(ctx, lineup, pick); err != nil {
		return nil, err
	}
	derivations, err := table.Sweep(ctx, lineup, func() table.Visitor[*rowset.Derivation] {
		return (&poll{panel: panel{aggregate: a, rows: rows}, pick: pick}).visit
	})
	if err != nil || a.name != eval.Recalibrated {
		return derivations, err
	}
	return derivations, a.recalibrate(rows, derivations)
}

// checkWork limits the number of members times the number of changes, for the picks that compute
// the aggregate again at each change. A median shifts half of its sorted values at each change.
func (a aggregate) checkWork(ctx context.Context, lineup *table.Lineup, pick table.Pick) error {
	if pick.ChoosesOneTime() {
		return nil
	}
	byQuestion, err := table.Sweep(ctx, lineup, func() table.Visitor[int64] {
		return func(out []int64, _ int32, entries []table.Entry) []int64 {
			members, times := map[int32]bool{}, map[record.Time]bool{}
			for _, e := range entries {
				members[e.Forecaster], times[e.Issued] = true, true
			}
			return append(out, int64(len(members))*int64(len(times)))
		}
	})
	work, limit := int64(0), int64(20_000_000_000)
	for _, n := range byQuestion {
		work += n
	}
	if a.release.IsPast() {
		limit = superseded.MaxAggregateWork
	}
	if work > limit {
		return table.Unfitf("under this pick, the number of members times the number of changed forecasts is %d, over the limit of %d: pick the latest, or a lead time", work, limit)
	}
	return err
}
