package benchmark

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Stage is how far a generated question has come.
type Stage string

// The stages.
const (
	Open     Stage = "open"   // it takes forecasts
	Closed   Stage = "closed" // it awaits its outcome
	Resolved Stage = "resolved"
	Annulled Stage = "annulled"
	Retired  Stage = "retired" // its source can never answer, so it is annulled
)

// A Question is an entry of the generation log, with what has become of it.
type Question struct {
	ID          record.ID   `json:"id"` // that forecasts name
	Key         string      `json:"key"`
	Template    string      `json:"template"`
	Category    string      `json:"category"`
	Text        string      `json:"text"`
	Rule        string      `json:"resolution_rule"`
	Release     record.Time `json:"release"`
	Deadline    record.Time `json:"deadline"`
	Resolution  record.Time `json:"resolution"`
	GeneratedAt time.Time   `json:"generated_at"`
	Stage       Stage       `json:"stage"`
	Answer      *bool       `json:"answer,omitempty"` // the official one, once it is resolved
	ByHand      bool        `json:"by_hand,omitzero"` // whether that comes from a file that the operator saved
}

func describe(g *resolve.Generation, now time.Time) Question {
	t, fields := g.Release.Template, g.Release.Question()
	q := Question{ID: g.Question, Key: fields.Key, Template: t.Name, Category: t.Category, Text: fields.Text, Rule: fields.ResolutionRule,
		Release: g.Release.Date, Deadline: fields.Deadline, Resolution: fields.GradingDeadline, GeneratedAt: g.Recorded, Stage: Open}
	official, hasOutcome := g.Official()
	q.Answer, q.ByHand = official.Answer, official.ByHand
	switch {
	case official.Status == resolve.Retired:
		q.Stage = Retired
	case official.Answer != nil:
		q.Stage = Resolved
	case hasOutcome:
		q.Stage = Annulled
	case fields.Closed(now):
		q.Stage = Closed
	}
	return q
}

// Generations returns the generation log, oldest first. Now tells open questions from closed.
func Generations(ctx context.Context, log store.Snapshot, now time.Time) ([]Question, error) {
	docket, err := ranking.Docket(ctx, log)
	if err != nil {
		return nil, err
	}
	questions := make([]Question, len(docket.Generations))
	for i, g := range docket.Generations {
		questions[i] = describe(g, now)
	}
	return questions, nil
}

// OpenQuestions returns the generated questions that take forecasts now.
func OpenQuestions(ctx context.Context, log store.Snapshot, now time.Time) ([]Question, error) {
	questions, err := Generations(ctx, log, now)
	return slices.DeleteFunc(questions, func(q Question) bool { return q.Stage != Open || now.Before(q.Release.Earliest()) }), err
}

// Resolutions returns the resolution log, oldest first: of the question with the
// given key, or of all if it is empty. An unknown key is [store.ErrNotFound].
func Resolutions(ctx context.Context, log store.Snapshot, key string) ([]resolve.Attempt, error) {
	docket, err := ranking.Docket(ctx, log)
	if err != nil {
		return nil, err
	}
	attempts := docket.Attempts
	if g := docket.Find(key); g != nil {
		attempts = g.Attempts
	} else if key != "" {
		return nil, fmt.Errorf("no generated question has the key %.80q: %w", key, store.ErrNotFound)
	}
	return append([]resolve.Attempt{}, attempts...), nil
}
