package analysis

import (
	"context"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
)

// addRelativeError gives the places their relative skill by the absolute error of
// the median. A group with a forecast that has no median takes no part.
func (b *board) addRelativeError(ctx context.Context) error {
	k := slices.IndexFunc(b.rows.Rule.Components, func(c rules.Component) bool { return c.Name == rules.AbsoluteErrorOfMedian })
	if k < 0 || b.release.IsPast() {
		return nil
	}
	groups := make([]*table.Group, len(b.places))
	err := parallel.Each(ctx, len(groups), func(i int) {
		groups[i] = new(table.Group)
		if b.places[i].AbsoluteErrorOfMedian.Defined {
			var q ledger.Question
			groups[i].Points = b.table.Groups[i].Revalue(func(index int32) float64 {
				row := &b.table.Rows[index]
				b.table.Read(row.Question, &q)
				return b.rows.Rule.Components[k].Of(q.Fields, b.table.Output(row), q.Outcome.Answer)
			})
		}
	})
	if err != nil {
		return err
	}
	byError := *b
	byError.table = &table.Table{Set: b.table.Set, Spec: b.table.Spec, Groups: groups}
	byError.places = make([]Place, len(b.places))
	for i, p := range b.places {
		byError.places[i].Group, byError.places[i].League = p.Group, p.League
	}
	if err := byError.addRelativeSkill(ctx, nil); err != nil {
		return err
	}
	byError.scaleRelativeSkill()
	for i, p := range byError.places {
		b.places[i].RelativeError, b.places[i].ScaledRelativeError = p.Relative, p.ScaledRelative
	}
	return nil
}
