package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/internal/shrink"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// An event is the body of a Prophet Arena grader's call. It has no field for
// resolved_outcome, so no forecaster can see that.
type event struct {
	EventTicker  string   `json:"event_ticker"`
	MarketTicker string   `json:"market_ticker"`
	Title        string   `json:"title"`
	Category     string   `json:"category"`
	CloseTime    string   `json:"close_time"`
	Subtitle     string   `json:"subtitle,omitempty"`
	Description  string   `json:"description,omitempty"`
	Rules        string   `json:"rules,omitempty"`
	Outcomes     []string `json:"outcomes,omitempty"`

	Historical bool `json:"historical,omitzero"` // our own field, which turns search off
}

// A prediction is the reply to an event.
type prediction struct {
	Probabilities []market `json:"probabilities,omitempty"`
	PYes          *float64 `json:"p_yes,omitempty"`
	Rationale     string   `json:"rationale"`
	extras
}

type market struct {
	Market      string  `json:"market"`
	Probability float64 `json:"probability"`
}

// extras are what our server tells our client, and a grader ignores.
type extras struct {
	Fallback     string   `json:"fallback,omitempty"`
	Cost         *float64 `json:"cost_usd,omitempty"`
	CostComputed bool     `json:"cost_computed,omitzero"`
	Searched     *bool    `json:"searched,omitempty"`
}

func eventOf(task study.Task) event {
	q := task.Question
	e := event{EventTicker: q.Key, MarketTicker: q.Key, Title: q.Text, Category: q.Tags["category"],
		Description: background(task), Rules: q.ResolutionRule, Outcomes: q.Labels, Historical: task.Historical}
	if !q.Deadline.IsZero() {
		e.CloseTime = q.Deadline.Latest().Format(time.RFC3339Nano)
	}
	return e
}

const maxOutcomes = 1000

// readEvent returns the task in a grader's call. With an error it still returns
// the labels that could be made out, and the question has no key.
func readEvent(body []byte) (task study.Task, err error) {
	var e event
	err = json.Unmarshal(body, &e)
	q, seen := &task.Question, map[string]bool{"": true}
	for _, label := range e.Outcomes {
		if !seen[label] {
			seen[label] = true
			q.Type = record.Categorical
			q.Labels = append(q.Labels, label)
		}
	}
	task.MayOverlap = q.Type == record.Categorical
	switch {
	case err != nil:
		return task, err
	case strings.TrimSpace(e.Title) == "":
		return task, errors.New("it has no title")
	case len(q.Labels) > maxOutcomes:
		return task, fmt.Errorf("it is over the limit of %d outcomes", maxOutcomes)
	}
	// A close time that cannot be read stays unknown, which is no reason not to forecast.
	if q.Deadline.UnmarshalText([]byte(e.CloseTime)) != nil {
		q.Deadline = record.Time{}
	}
	q.Key = cmp.Or(e.MarketTicker, e.EventTicker, record.Sum([]byte(e.Title)).Short())
	q.Text, q.ResolutionRule, q.PeriodEnd = strings.TrimSpace(e.Title+"\n"+e.Subtitle), e.Rules, q.Deadline
	if e.EventTicker != q.Key {
		q.Cluster = e.EventTicker
	}
	if e.Category != "" {
		q.Tags = record.Tags{"category": e.Category}
	}
	task.Historical = e.Historical
	if e.Description != "" {
		task.Evidence = []record.Evidence{{Content: []byte(e.Description), MediaType: "text/plain", Source: "the request", RetrievedAt: record.At(time.Now())}}
	}
	if _, err = record.Encode(nil, *q); err != nil {
		q.Key = ""
	}
	return task, err
}

func predictionOf(q record.Question, answer study.Answer) prediction {
	p := prediction{Rationale: answer.Rationale, extras: extras{Cost: answer.Cost, CostComputed: answer.CostComputed, Searched: &answer.Searched}}
	v, labels := shrink.VectorOf(answer.Output, q), q.Labels
	if q.Type == record.Binary {
		labels = []string{"Yes", "No"}
	}
	for i, label := range labels {
		p.Probabilities = append(p.Probabilities, market{label, v[i]})
	}
	if yes := slices.Index(labels, "Yes"); yes >= 0 {
		p.PYes = new(clampYes(v[yes]))
	}
	// Prophet Arena's client of May 2026 prefers the list, but cannot score it against a binary outcome.
	// So a binary question gets no list. A request that could not be read may have had outcomes, and gets both.
	if q.Type == record.Binary && q.Key != "" {
		p.Probabilities = nil
	}
	return p
}

// clampYes keeps a probability to the range that the binary grader accepts.
func clampYes(p float64) float64 { return min(max(p, 0.01), 0.99) }
