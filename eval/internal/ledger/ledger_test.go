package ledger

import (
	"flag"
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A scribe appends random records and corrections, all of them valid.
type scribe struct {
	*rapid.T
	book     *store.Book
	chains   []record.ID // the first record of each
	meanings []record.ID
	serial   int
}

func (s *scribe) append(r record.Record) record.ID { return must(s.book.Append(s.Context(), r))[0].ID }

func (s *scribe) step() {
	s.serial++
	switch choice := rapid.IntRange(0, 5).Draw(s.T, "step"); {
	case choice == 0 || len(s.meanings) == 0:
		id := s.append(s.vary(record.Question{Key: fmt.Sprint(s.serial)}))
		s.chains, s.meanings = append(s.chains, id), append(s.meanings, id)
	case choice == 1:
		s.chains = append(s.chains, s.append(s.vary(record.Forecast{Question: s.meaning(), Forecaster: fmt.Sprint(s.serial)})))
	case choice == 2:
		outcome := record.Outcome{Question: s.meaning()}
		if must(s.book.Snapshot().Current(record.SlotOf(outcome))).Value == nil {
			s.chains = append(s.chains, s.append(s.vary(outcome)))
		}
	default:
		s.correct(must(s.book.Snapshot().StateOf(rapid.SampledFrom(s.chains).Draw(s.T, "chain"))))
	}
}

func (s *scribe) meaning() record.ID { return rapid.SampledFrom(s.meanings).Draw(s.T, "meaning") }

func (s *scribe) correct(state store.State) {
	c := record.Withdraw(state.Newest, "r")
	if rapid.IntRange(0, 3).Draw(s.T, "replace") > 0 {
		c.Replacement = s.vary(state.Value)
		c.NewMeaning = state.Value.Kind() == record.KindQuestion && rapid.Bool().Draw(s.T, "new meaning")
	}
	if id := s.append(c); c.NewMeaning {
		s.meanings = append(s.meanings, id)
	}
}

// vary changes a record, in a column of the ledger's or beside them, and keeps its slot.
func (s *scribe) vary(r record.Record) record.Record {
	var tags record.Tags
	if rapid.Bool().Draw(s.T, "tagged") {
		tags = record.Tags{"n": fmt.Sprint(s.serial % 3)}
	}
	day := record.Day(2025, 1, s.serial)
	switch r := r.(type) {
	case record.Question:
		r.Text, r.Deadline, r.Tags = fmt.Sprint(s.serial), day, tags
		return r
	case record.Forecast:
		r.Output, r.Tags = record.Probability(1/float64(s.serial)), tags
		return r
	case record.Outcome:
		r.Answer = rapid.SampledFrom([]record.Answer{record.Yes, record.No, record.Number(2.5), record.Annulled}).Draw(s.T, "answer")
		r.KnownAt = day
		return r
	}
	return r
}

// With every correction accepted, the ledger must say what the store's chains do.
func TestTheLedgerAgreesWithTheChains(t *testing.T) {
	must(0, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(rt *rapid.T) {
		s := scribe{T: rt, book: must(store.OpenTemp())}
		defer s.book.Close()
		for range rapid.IntRange(1, 40).Draw(rt, "steps") {
			s.step()
		}
		log := s.book.Snapshot()
		l := must(Load(t.Context(), log, Policy{AcceptLate: true}))
		same := func(what string, got, want []any) {
			if !reflect.DeepEqual(got, want) {
				rt.Fatalf("%s: the ledger has %+v, and the chain %+v", what, got, want)
			}
		}
		same("meanings", []any{l.Len()}, []any{len(s.meanings)})
		for _, id := range s.meanings {
			var q Question
			index, _ := l.Find(id)
			l.Read(index, &q)
			under, newest := must(log.StateUnder(id)), must(log.StateOf(id))
			version, _ := l.Positions(index)
			same("question", []any{q.Fields, q.Withdrawn, q.Revised, version}, []any{under.Value, under.Withdrawn, newest.Meaning != id, under.Position})
			outcome := must(log.Current(record.SlotOf(record.Outcome{Question: id})))
			same("resolved", []any{q.Outcome != nil}, []any{outcome.Standing()})
			if q.Outcome != nil {
				same("outcome", []any{*q.Outcome, q.OutcomeCorrected}, []any{outcome.Value, outcome.Newest != outcome.Meaning})
			}
		}
		for entry, err := range l.Forecasts(t.Context(), 0, log.Size()) {
			c := Candidate{Question: Question{Index: none}}
			must(0, l.ReadCandidate(must(entry, err), &c))
			state := must(log.StateOf(c.OriginalID))
			same("forecast", []any{c.Forecast, c.Withdrawn, c.ID, c.Position}, []any{state.Value, state.Withdrawn, state.Newest, state.Position})
		}
	})
}
