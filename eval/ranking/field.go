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

// A field holds the questions on which entities compete on one day.
type field struct {
	ledger     *ledger.Ledger
	historical bool
	questions  []question         // by the ledger's index
	resolved   []question         // by recency
	official   map[record.ID]bool // the generated questions, and the outcomes that their parsers gave
	generated  map[record.ID]bool // by the first record of the question's chain
	counts     Counts
	pending    []time.Time // when each answer became known, for those that the log holds but the day is too early for
}

type question struct {
	answered record.Time // zero if the data does not say
	minimum  int         // the predictions that it needs in order to count
	recency  int32       // 0 for the last one answered; -1 if it has no answer on the day
	inPlay   bool        // whether it can count: it is generated, or the log has no generated questions
	byHand   bool        // whether its outcome comes from a file that the operator saved
}

// loadField reads a day's field. It reuses what it can of an earlier day's, which may be nil.
func (m *method) loadField(ctx context.Context, log store.Snapshot, docket *resolve.Docket, date record.Time, earlier *field) (_ *field, err error) {
	f := &field{historical: len(docket.Generations) == 0, official: map[record.ID]bool{}, generated: map[record.ID]bool{}}
	inPlay := map[record.ID]question{}
	for _, g := range docket.Generations {
		history, err := log.History(g.Question)
		if err != nil {
			return nil, err
		}
		f.generated[history[0].Newest] = true
		f.official[g.Question] = true
		q := question{inPlay: true, minimum: g.Release.Template.MinPredictions}
		for _, a := range g.Settled {
			f.official[a.Outcome] = true
			q.byHand = a.ByHand
		}
		inPlay[g.Question] = q
	}
	var loaded *ledger.Ledger
	if earlier != nil {
		loaded = earlier.ledger
	}
	if f.ledger, err = ledger.Reload(ctx, loaded, log, ledger.Policy{Ignore: f.ignores, FirstRelease: m.isV1}); err != nil {
		return nil, err
	}
	f.order(inPlay, endOf(date))
	return f, nil
}

// ignores reports whether a record is a change made by hand to a generated question.
func (f *field) ignores(question, id record.ID) bool { return f.generated[question] && !f.official[id] }

// order notes which questions are in play, and sorts those answered before end.
func (f *field) order(generated map[record.ID]question, end time.Time) {
	f.questions = make([]question, f.ledger.Len())
	var resolved []int32
	var read ledger.Question
	for i := range int32(len(f.questions)) {
		q := &f.questions[i]
		*q = generated[*f.ledger.ID(i)]
		q.inPlay = q.inPlay || f.historical
		q.recency = -1
		if !q.inPlay {
			f.counts.OtherQuestions++
			continue
		}
		f.ledger.Read(i, &read)
		if read.Outcome == nil {
			continue
		}
		q.answered = cmp.Or(read.Outcome.KnownAt, read.Fields.PeriodEnd, read.Fields.GradingDeadline, read.Fields.Deadline)
		_, isNumber := read.Outcome.Answer.(record.Number)
		if isNumber && q.answered.Earliest().Before(end) {
			resolved = append(resolved, i)
		} else if isNumber {
			f.pending = append(f.pending, q.answered.Earliest())
		}
	}
	slices.SortFunc(resolved, func(a, b int32) int {
		byTime := f.questions[b].answered.Earliest().Compare(f.questions[a].answered.Earliest())
		return cmp.Or(byTime, strings.Compare(f.ledger.Key(b), f.ledger.Key(a)), cmp.Compare(b, a))
	})
	for recency, i := range resolved {
		f.questions[i].recency = int32(recency)
		f.resolved = append(f.resolved, f.questions[i])
	}
}

// gainsAnswerBy reports whether a later day, which ends at end, would count more of the log's answers.
func (f *field) gainsAnswerBy(end time.Time) bool { return slices.ContainsFunc(f.pending, end.After) }

// playsAs reports whether the questions that two fields share are in play in both or in neither.
func (f *field) playsAs(other *field) bool {
	n := min(len(f.questions), len(other.questions))
	return f.historical == other.historical &&
		slices.EqualFunc(f.questions[:n], other.questions[:n], func(a, b question) bool { return a.inPlay == b.inPlay })
}

// countOverrides counts the outcomes and corrections that were ignored because they were made by hand.
func (f *field) countOverrides(ctx context.Context, log store.Snapshot) error {
	if f.historical {
		return nil
	}
	for c := range f.ledger.Corrections(0) {
		if c.Ignored {
			f.counts.Overrides++
		}
	}
	return log.Each(ctx, store.Query{Kinds: []record.Kind{record.KindOutcome}}, func(entry store.Entry, r record.Record) error {
		if o, _ := r.(record.Outcome); f.official[o.Question] && !f.official[entry.ID] {
			f.counts.Overrides++
		}
		return nil
	})
}
