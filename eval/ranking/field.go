package ranking

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Docket reads a log's generated questions, and derives each of their outcomes
// again from the retained responses.
func Docket(ctx context.Context, log store.Snapshot) (*resolve.Docket, error) {
	docket := new(resolve.Docket)
	load := func(id record.ID) (record.Record, error) {
		entry, err := log.Get(id)
		if err != nil {
			return nil, err
		}
		return entry.Record()
	}
	for filed, err := range log.Documents(ctx, docket.Types()...) {
		if err == nil {
			err = docket.Read(filed.Document, filed.Entry.Recorded, load)
		}
		if err != nil {
			return nil, err
		}
	}
	return docket, nil
}

// A field is the questions on which entities compete on one day.
type field struct {
	ledger     *ledger.Ledger
	historical bool
	questions  []question // by the ledger's index
	resolved   []question // by recency
	official   map[record.ID]bool
	generated  map[record.ID]bool // by the first record of the question's chain
	counts     Counts
}

type question struct {
	inPlay   bool
	minimum  int
	answered time.Time // zero if the data does not say
	recency  int32     // 0 for the last one answered; -1 if it has no answer on the day
}

func loadField(ctx context.Context, log store.Snapshot, date record.Time) (*field, error) {
	docket, err := Docket(ctx, log)
	if err != nil {
		return nil, err
	}
	f := &field{historical: len(docket.Generations) == 0, official: map[record.ID]bool{}, generated: map[record.ID]bool{}}
	minimums := map[record.ID]int{}
	for _, g := range docket.Generations {
		chain, err := log.Chain(g.Question)
		if err != nil {
			return nil, err
		}
		minimums[g.Question], f.generated[chain[0].ID], f.official[g.Question] = g.Release.Template.MinPredictions, true, true
		for _, a := range g.Settled {
			f.official[a.Outcome] = true
		}
	}
	if f.ledger, err = ledger.Load(ctx, log, ledger.Policy{Ignore: f.ignores}); err != nil {
		return nil, err
	}
	f.order(minimums, endOf(date))
	return f, nil
}

func (f *field) ignores(question, id record.ID) bool { return f.generated[question] && !f.official[id] }

// order notes which questions are in play, and sorts those answered before end.
func (f *field) order(minimums map[record.ID]int, end time.Time) {
	f.questions = make([]question, len(f.ledger.Questions))
	var resolved []*ledger.Question
	for i, q := range f.ledger.Questions {
		minimum, generated := minimums[q.ID]
		f.questions[i] = question{inPlay: generated || f.historical, minimum: minimum, recency: -1}
		if !f.questions[i].inPlay {
			f.counts.OtherQuestions++
		} else if q.Outcome != nil {
			_, isNumber := q.Outcome.Answer.(record.Number)
			at := cmp.Or(q.Outcome.KnownAt, q.Fields.PeriodEnd, q.Fields.GradingDeadline, q.Fields.Deadline).Earliest()
			if f.questions[i].answered = at; isNumber && at.Before(end) {
				resolved = append(resolved, q)
			}
		}
	}
	slices.SortFunc(resolved, func(a, b *ledger.Question) int {
		return cmp.Or(f.questions[b.Index].answered.Compare(f.questions[a.Index].answered), strings.Compare(b.Fields.Key, a.Fields.Key), b.Index-a.Index)
	})
	for recency, q := range resolved {
		f.questions[q.Index].recency = int32(recency)
		f.resolved = append(f.resolved, f.questions[q.Index])
	}
}

// countOverrides counts what was ignored. The forecasts must have been streamed,
// since only then do their corrections know their questions.
func (f *field) countOverrides(ctx context.Context, log store.Snapshot) error {
	if f.historical {
		return nil
	}
	for _, c := range f.ledger.Corrections {
		if c.Question != nil && f.ignores(c.Question.Original, c.ID) {
			f.counts.Overrides++
		}
	}
	for entry, err := range log.Scan(ctx, store.Query{Kinds: []record.Kind{record.KindOutcome}}) {
		if err != nil {
			return err
		}
		if f.official[entry.ID] {
			continue
		}
		r, err := entry.Record()
		if err != nil {
			return err
		}
		if o, _ := r.(record.Outcome); f.official[o.Question] {
			f.counts.Overrides++
		}
	}
	return nil
}
