package ranking

import (
	"cmp"
	"context"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// An entrant is an entity with a forecast on one of the field's questions.
type entrant struct {
	predictions []prediction // one a question, the newest question first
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

// gather judges every forecast on the field's questions. It waives what could
// not be checked: on a generated question the log's own time settles that, and
// any other ranking is labelled historical.
func (f *field) gather(ctx context.Context, log store.Snapshot, m *method) (map[Entity]*entrant, error) {
	rows, err := rowset.Judge(ctx, log, f.ledger, rowset.Options{
		Rule:  rules.BinaryBrierV1,
		Waive: rules.Waivable,
		AsOf:  f.ledger.AsOf,
		Holds: func(_ *record.Forecast, q *ledger.Question, marks rowset.Marks) bool {
			return f.questions[q.Index].inPlay && (f.historical || marks.Has(rowset.Prospective))
		},
	})
	if err != nil {
		return nil, err
	}
	t, err := table.New(ctx, rows, table.Spec{Unit: table.Entity, Pick: m.pick})
	if err != nil {
		return nil, err
	}
	entrants := f.enrol(rows)
	return entrants, table.Each(ctx, len(t.Groups), func(i int) {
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

// enrol returns an entrant for each entity, even one whose forecasts are all late, and counts those.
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

// lastIssued is the first method's pick, which breaks a tie by the order of the
// log. Under any later one the table has left a single point.
func lastIssued(rows *rowset.Set, points []table.Point) table.Point {
	return slices.MaxFunc(points, func(a, b table.Point) int {
		return cmp.Or(rows.Rows[a.Row].Issued.Earliest().Compare(rows.Rows[b.Row].Issued.Earliest()), cmp.Compare(a.Row, b.Row))
	})
}
