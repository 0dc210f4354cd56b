package ranking

import (
	"cmp"
	"context"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// An entrant is an entity with a forecast on one of the field's questions.
type entrant struct {
	predictions []prediction // one for each question, with the newest question first
	family      string       // that its last forecast names
	last        int32        // the position of that forecast
}

// A prediction is an entity's loss on a resolved question.
type prediction struct {
	recency int32 // of the question
	loss    float64
}

func entityOf(name string, t record.ForecasterType) Entity {
	return Entity{Type: cmp.Or(EntityType(t), Unknown), ID: name}
}

// judge scores every forecast on the field's questions. It takes over the unchanged
// rows of an earlier day, whose field and rows are nil if there is none.
//
// Forecasts with missing times are scored too. On a generated question, the time at which
// the log received a forecast settles whether it was late. Any other ranking is labelled historical.
func (f *field) judge(ctx context.Context, earlier *field, earlierRows *rowset.Set) (*rowset.Set, error) {
	options := rowset.Options{
		Rule:  rules.BinaryBrierV1,
		Waive: rules.Waivable,
		AsOf:  f.ledger.AsOf,
		Holds: func(_ *record.Forecast, q *ledger.Question, marks rowset.Marks) bool {
			return f.questions[q.Index].inPlay && (f.historical || marks.Has(rowset.Prospective))
		},
	}
	if earlier == nil || !f.playsAs(earlier) {
		return rowset.Judge(ctx, f.ledger, options)
	}
	return earlierRows.CarryTo(f.ledger, options, true).Judge(ctx, f.ledger, options)
}

// gather returns each entity's losses on the resolved questions.
func (f *field) gather(ctx context.Context, m *method, rows *rowset.Set) (map[Entity]*entrant, error) {
	pick := table.Latest
	if m.isV1 {
		pick = table.All // lastIssued then picks one.
	}
	t, err := table.New(ctx, rows, table.Spec{Unit: table.Entity, Pick: pick})
	if err != nil {
		return nil, err
	}
	entrants := f.enrol(rows)
	return entrants, parallel.Each(ctx, len(t.Groups), func(i int) {
		g := t.Groups[i]
		e := entrants[entityOf(g.Name, record.ForecasterType(g.Tag))]
		for onQuestion := range table.Runs(g.Points, table.SameQuestion) {
			if recency := f.questions[onQuestion[0].Question].recency; recency >= 0 {
				e.predictions = append(e.predictions, prediction{recency, lastIssued(rows, onQuestion).Value})
			}
		}
		slices.SortFunc(e.predictions, func(a, b prediction) int { return cmp.Compare(a.recency, b.recency) })
	})
}

// enrol returns an entrant for each entity, even one whose forecasts are all late. It counts the late forecasts.
func (f *field) enrol(rows *rowset.Set) map[Entity]*entrant {
	last := make([]int32, len(rows.Authors)) // one more than the position
	for i := range rows.Rows {
		last[rows.Rows[i].Author] = rows.Rows[i].Position + 1
	}
	for i := range rows.Outside {
		if row := &rows.Outside[i]; f.questions[row.Question].inPlay {
			f.counts.LateForecasts++
			last[row.Author] = max(last[row.Author], row.Position+1)
		}
	}
	entrants := map[Entity]*entrant{}
	for i, author := range rows.Authors {
		entity := entityOf(author.Forecaster, author.Type)
		if known := entrants[entity]; last[i] > 0 && (known == nil || known.last < last[i]) {
			entrants[entity] = &entrant{family: author.Family(), last: last[i]}
		}
	}
	return entrants
}

// lastIssued picks the latest forecast as ranking-v1 does, breaking a tie by the order
// of the log. Under later methods there is only one point to pick from.
func lastIssued(rows *rowset.Set, points []table.Point) table.Point {
	return slices.MaxFunc(points, func(a, b table.Point) int {
		return cmp.Or(rows.Rows[a.Row].Issued.Earliest().Compare(rows.Rows[b.Row].Issued.Earliest()), cmp.Compare(a.Row, b.Row))
	})
}
