package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/scorebook/scorebook/store/record"
)

// Standing is a question and its outcome as they now stand, with every correction applied.
type Standing struct {
	Question record.Question
	// Meaning is the ID that forecasts and outcomes on the question must name.
	// Once the question has been corrected, that is no longer Question.ID().
	Meaning record.ID
	// Newest is the record that the next correction of the question must name.
	Newest record.ID
	// Outcome is nil if the question is unresolved, or its outcome was withdrawn.
	Outcome *record.Outcome
}

// Question returns the question with the given key, and its outcome. If no
// question has that key, or it was withdrawn, the error is [ErrNotFound].
func (b *Book) Question(key string) (Standing, error) {
	return viewing(b.Snapshot(), func(v *view) (Standing, error) {
		state, err := standingQuestion(v.current, key)
		if err != nil {
			return Standing{}, err
		}
		standing := Standing{Meaning: state.Meaning, Newest: state.Newest}
		standing.Question, _ = state.Value.(record.Question)
		resolved, err := v.current(record.SlotOf(record.Outcome{Question: state.Meaning}))
		if outcome, ok := resolved.Value.(record.Outcome); ok && !resolved.Withdrawn {
			standing.Outcome = &outcome
		}
		return standing, err
	})
}

// Forecast records a forecast on the question with the given key, and returns
// once it is durable. Leave the forecast's Question unset: it is filled in. An
// unknown key is [ErrNotFound], and [Batch.Add] lists the other errors.
//
// Each call is one write. To record many forecasts at once, [Book.Append] them
// with the Meaning that [Book.Question] gives.
func (b *Book) Forecast(ctx context.Context, key string, forecast record.Forecast) (Receipt, error) {
	return b.writeAbout(ctx, key, &forecast.Question, func(batch *Batch) (Receipt, error) {
		return batch.Add(forecast)
	})
}

// Resolve makes outcome the standing outcome of the question with the given
// key. Leave the outcome's Question unset: it is filled in. An unknown key is
// [ErrNotFound].
//
// If the question has never had an outcome, Resolve adds this one. If this very
// outcome stands already, it adds nothing. Otherwise it appends a correction,
// which keeps the earlier KnownAt and ClosedAt unless outcome has its own. Only a
// correction needs the reason, and fails with [record.ErrInvalid] if it is empty.
//
// The receipt names the record that holds the standing outcome.
func (b *Book) Resolve(ctx context.Context, key string, outcome record.Outcome, reason string) (Receipt, error) {
	return b.writeAbout(ctx, key, &outcome.Question, func(batch *Batch) (Receipt, error) {
		state, err := batch.Current(record.SlotOf(outcome))
		earlier, _ := state.Value.(record.Outcome)
		outcome.KnownAt = cmp.Or(outcome.KnownAt, earlier.KnownAt)
		outcome.ClosedAt = cmp.Or(outcome.ClosedAt, earlier.ClosedAt)
		switch {
		case err != nil:
			return Receipt{}, err
		case state.Value == nil, outcome.ID().IsZero(): // Add says why an outcome with no ID is invalid.
			return batch.Add(outcome)
		case state.Standing() && state.Value.ID() == outcome.ID():
			return Receipt{ID: state.Newest, Position: state.Position}, nil
		}
		receipt, err := batch.Add(record.Correct(state.Newest, outcome, reason))
		if err != nil {
			return Receipt{}, fmt.Errorf("changing its outcome (%s): %w", describeChange(state, outcome), err)
		}
		return receipt, nil
	})
}

func describeChange(before State, after record.Outcome) string {
	if before.Withdrawn {
		return "it was withdrawn"
	}
	return cmp.Or(record.Changes(before.Value, after), "other evidence")
}

// writeAbout sets *question to the meaning of the question with the given key,
// and then calls add. Both happen in one write, so no correction comes between them.
func (b *Book) writeAbout(ctx context.Context, key string, question *record.ID, add func(*Batch) (Receipt, error)) (Receipt, error) {
	var receipt Receipt
	err := b.Write(ctx, func(batch *Batch) error {
		state, err := standingQuestion(batch.Current, key)
		if err != nil {
			return err
		}
		if !question.IsZero() && *question != state.Meaning {
			return misplaced("it names the question %s, but %q is %s: leave its Question unset", question.Short(), key, state.Meaning.Short())
		}
		*question = state.Meaning
		receipt, err = add(batch)
		if err != nil {
			return fmt.Errorf("question %q: %w", key, err)
		}
		return nil
	})
	if err != nil {
		return Receipt{}, err
	}
	return receipt, nil
}

// standingQuestion looks up a key through current, and refuses one whose question does not stand.
func standingQuestion(current func(record.Slot) (State, error), key string) (State, error) {
	state, err := current(record.SlotOf(record.Question{Key: key}))
	switch {
	case err != nil:
		return State{}, err
	case state.Value == nil:
		return State{}, fmt.Errorf("no question has the key %q: %w", key, ErrNotFound)
	case state.Withdrawn:
		return State{}, fmt.Errorf("question %q was withdrawn: %w", key, ErrNotFound)
	}
	return state, nil
}
