package ranking

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
)

// A prediction is a scored forecast.
type prediction struct {
	recency  int32 // of its question
	issued   int64 // in Unix microseconds
	position int64
	loss     float64
}

// A roster holds each entity's predictions.
type roster struct {
	mu          sync.Mutex
	predictions map[Entity]*[]prediction
	late        int
}

// An entrant is a forecast on its way to the roster.
type entrant struct {
	Entity
	prediction
	scored, late bool
}

// gather judges every forecast on the field's questions.
func (f *field) gather(ctx context.Context, log store.Snapshot) (*roster, error) {
	r := &roster{predictions: map[Entity]*[]prediction{}}
	buffers := sync.Pool{New: func() any { return new([]entrant) }}
	err := log.Parallel(ctx, "ranking", ledger.Stretch, func(from, to int64) error {
		entrants, _ := buffers.Get().(*[]entrant)
		defer buffers.Put(entrants)
		*entrants = (*entrants)[:0]
		err := f.ledger.Candidates(ctx, from, to, func(c *ledger.Candidate) error {
			if q := &f.questions[c.Question.Index]; q.inPlay {
				*entrants = append(*entrants, f.judge(c, q))
			}
			return nil
		})
		r.add(*entrants)
		return err
	})
	return r, err
}

// judge waives what could not be checked: on a generated question the log's own
// time settles it, and any other ranking is labelled historical.
func (f *field) judge(c *ledger.Candidate, q *question) entrant {
	e := entrant{Entity: Entity{cmp.Or(EntityType(c.Forecast.ForecasterType), Unknown), c.Forecast.Forecaster}}
	if e.late = !f.historical && (c.Question.Closed(c.Recorded) || !c.Prospective()); e.late || q.recency < 0 {
		return e
	}
	verdict := rules.BinaryBrierV1.Judge(c.Case(f.ledger.AsOf), rules.Waivable)
	e.scored, e.prediction = verdict.Status == rules.Scored, prediction{q.recency, math.MinInt64, c.Origin, verdict.Loss}
	if issued := c.Forecast.IssuedAt; !issued.IsZero() {
		e.issued = issued.Earliest().UnixMicro()
	}
	return e
}

func (r *roster) add(entrants []entrant) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range entrants {
		e := &entrants[i]
		list := r.predictions[e.Entity]
		if list == nil {
			list = new([]prediction)
			r.predictions[e.Entity] = list
		}
		if e.scored {
			*list = append(*list, e.prediction)
		} else if e.late {
			r.late++
		}
	}
}

// pick keeps each entity's latest prediction on each question, newest question
// first. It returns how many entities predicted each.
func (r *roster) pick(questions int) []int {
	turnout := make([]int, questions)
	for _, list := range r.predictions {
		slices.SortFunc(*list, func(a, b prediction) int {
			if a.recency != b.recency {
				return int(a.recency - b.recency)
			}
			return cmp.Or(cmp.Compare(b.issued, a.issued), cmp.Compare(b.position, a.position))
		})
		*list = slices.CompactFunc(*list, func(a, b prediction) bool { return a.recency == b.recency })
		for _, p := range *list {
			turnout[p.recency]++
		}
	}
	return turnout
}
