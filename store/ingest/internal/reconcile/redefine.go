package reconcile

import (
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// storedForecasts says what the log's forecasts on a question show about its type.
type storedForecasts int

const (
	noForecast storedForecasts = iota
	noProbability
	someProbability
)

// redefine lets the files describe a question that was stored before anything described it.
// It returns the question's state. That makes the order of imports irrelevant in two cases:
//
//   - The question has only its key, as from a file of outcomes, and now its description comes.
//   - It is binary only by default, as when the count that was observed is 0 or 1,
//     and now a number is forecast. Only a probability makes a question binary for good.
//
// The question gets a new meaning, with the same outcome. A plain correction has
// no effect after the outcome, and the old meaning keeps whatever was scored on it.
func (s *Sink) redefine(q *Question, said record.Question, state store.State) (store.State, error) {
	stored, _ := state.Value.(record.Question)
	isNumberNow := stored.Type == record.Binary && said.Type == record.Numeric && !q.typed
	isBare := stored.ID() == record.Question{Key: stored.Key, Type: stored.Type}.ID()
	if (!isNumberNow && !isBare) || said.Type == record.Categorical || state.Withdrawn || !s.isOld(state) || s.policy.NewMeaning {
		return state, nil
	}
	meant := said
	if !isBare {
		meant = stored // Any other difference is a change like any other.
	}
	if meant.Type = stored.Type; isNumberNow {
		meant.Type = record.Numeric
	}
	if meant.ID() == stored.ID() {
		return state, nil
	}
	answered, err := s.batch.Current(record.SlotOf(record.Outcome{Question: state.Meaning}))
	if err != nil {
		return state, err
	}
	switch forecasts, err := s.forecastsOn(state.Meaning); {
	case err != nil:
		return state, err
	case forecasts == noForecast:
		return s.giveMeaning(meant, "it was stored before any forecast showed what it asks", state, answered)
	case forecasts == noProbability && isNumberNow && s.accepts(state, s.listChange(meant, record.Changes(stored, meant), q, q.at), q.at):
		return s.giveMeaning(meant, s.policy.Correct, state, answered)
	}
	return state, nil
}

func (s *Sink) giveMeaning(meant record.Question, reason string, asked, answered store.State) (store.State, error) {
	receipt, err := s.batch.Add(record.Correction{Corrects: asked.Newest, Replacement: meant, Reason: reason, NewMeaning: true})
	if err != nil {
		return asked, err
	}
	s.report.Corrected++
	s.redefined = append(s.redefined, meant.Key)
	if outcome, _ := answered.Value.(record.Outcome); answered.Standing() {
		outcome.Question = receipt.ID
		if _, err := s.add(outcome); err != nil {
			return asked, err
		}
	}
	return s.batch.Current(record.SlotOf(meant))
}

// forecastsOn reads every stored forecast, the first time that it is called.
func (s *Sink) forecastsOn(question record.ID) (_ storedForecasts, err error) {
	if s.forecasts == nil {
		s.forecasts = map[record.ID]storedForecasts{}
		err = EachStored(s, func(f record.Forecast) error {
			shown := noProbability
			if _, isProbability := f.Output.(record.Probability); isProbability {
				shown = someProbability
			}
			s.forecasts[f.Question] = max(s.forecasts[f.Question], shown)
			return nil
		})
	}
	return s.forecasts[question], err
}
