package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

// A modelQuestion is what a test has done to one key. It is written down as
// the records are made, and never read back from them.
type modelQuestion struct {
	key      string
	history  History
	meanings []State               // the last state under each meaning
	outcomes map[record.ID]History // by meaning
}

// A chainModel makes random questions, outcomes and corrections.
type chainModel struct {
	random  *rand.Rand
	records []record.Record
}

// extend appends an original or a correction to a chain, and returns its longer
// history. A nil value withdraws.
func (m *chainModel) extend(history History, value record.Record, newMeaning bool) History {
	state := State{Value: value, Position: int64(len(m.records))}
	r := value
	if len(history) > 0 {
		before := history[len(history)-1]
		r = record.Correction{Corrects: before.Newest, Reason: "r", Replacement: value, NewMeaning: newMeaning}
		state.Meaning = before.Meaning
		if value == nil {
			state.Value, state.Withdrawn = before.Value, true
		}
	}
	state.Newest = r.ID()
	if newMeaning || len(history) == 0 {
		state.Meaning = r.ID()
	}
	m.records = append(m.records, r)
	return append(history, state)
}

func (m *chainModel) step(q *modelQuestion) {
	var wording record.Record = record.Question{Key: q.key, Text: fmt.Sprint(m.random.IntN(3))}
	switch choice := m.random.IntN(6); {
	case len(q.history) == 0 || choice == 0:
		q.history = m.extend(q.history, wording, true)
		q.meanings = append(q.meanings, State{})
	case choice == 1:
		q.history = m.extend(q.history, wording, false)
	case choice == 2:
		q.history = m.extend(q.history, nil, false)
	default:
		meaning := q.meanings[m.random.IntN(len(q.meanings))].Meaning
		var answer record.Record = record.Outcome{Question: meaning, Answer: record.Number(m.random.IntN(2))}
		if choice == 3 && len(q.outcomes[meaning]) > 0 {
			answer = nil
		}
		q.outcomes[meaning] = m.extend(q.outcomes[meaning], answer, false)
	}
	q.meanings[len(q.meanings)-1] = q.history[len(q.history)-1]
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (q *modelQuestion) check(t *testing.T, log Snapshot) {
	standing := q.history[len(q.history)-1]
	wantEqual(t, "Current", must(log.Current(record.SlotOf(standing.Value))), standing)
	wantEqual(t, "Meanings", q.history.Meanings(), q.meanings)
	for _, state := range q.history {
		wantEqual(t, "History", must(log.History(state.Newest)), q.history)
		wantEqual(t, "StateOf", must(log.StateOf(state.Newest)), standing)
		_, err := log.StateUnder(state.Newest)
		wantEqual(t, "StateUnder refuses what begins no meaning", errors.Is(err, ErrNotFound), state.Newest != state.Meaning)
	}
	var outcome State
	for _, state := range q.meanings {
		wantEqual(t, "StateUnder", must(log.StateUnder(state.Meaning)), state)
		outcome = State{}
		for _, outcome = range q.outcomes[state.Meaning] {
			wantEqual(t, "an outcome's History", must(log.History(outcome.Newest)), q.outcomes[state.Meaning])
			_, err := log.StateUnder(outcome.Newest)
			wantEqual(t, "StateUnder refuses an outcome", errors.Is(err, ErrNotFound), true)
		}
	}
	wantEqual(t, "OutcomeOf", must(log.OutcomeOf(q.key)), outcome)
}

func TestChainsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(20) {
		book := newBook(t)
		model := chainModel{random: rand.New(rand.NewPCG(seed, 0))}
		questions := map[string]*modelQuestion{}
		for range 40 {
			key := fmt.Sprint("q", model.random.IntN(3))
			if questions[key] == nil {
				if _, err := book.Snapshot().OutcomeOf(key); !errors.Is(err, ErrNotFound) {
					t.Fatalf("OutcomeOf an unknown key: %v", err)
				}
				questions[key] = &modelQuestion{key: key, outcomes: map[record.ID]History{}}
			}
			model.step(questions[key])
			must(book.Append(t.Context(), model.records[len(model.records)-1]))
			questions[key].check(t, book.Snapshot())
		}
	}
}
