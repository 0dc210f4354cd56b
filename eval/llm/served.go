package llm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

const (
	servedRun  = "serve"
	servedType = "served-answer-v1"
)

// A served answer is one on its way to the log.
type served struct {
	task       study.Task
	answer     study.Answer
	start, end time.Time
	number     int64
}

type servedBody struct {
	Forecaster string `json:"forecaster"`
	Fallback   string `json:"fallback,omitempty"`
	Rationale  string `json:"rationale,omitempty"`
}

func (h *handler) log(ctx context.Context, s served) error {
	if h.Log == nil {
		return nil
	}
	return h.Log.Borrow(func(book *store.Book) error {
		return book.Write(ctx, func(b *store.Batch) error { return s.stage(b, h.Name) })
	})
}

// stage adds a document for every answer, and a forecast if the request held a question.
func (s served) stage(b *store.Batch, name string) error {
	body, err := record.NewBody(servedBody{name, s.answer.Fallback, s.answer.Rationale})
	if err != nil {
		return err
	}
	note := record.Document{Type: servedType, Key: b.Recorded().Format(time.RFC3339Nano), Body: body}
	if s.task.Question.Key != "" {
		forecast, err := s.stageForecast(b, name)
		if err != nil {
			return err
		}
		note.References = []record.ID{forecast}
	}
	_, err = b.Add(note)
	return err
}

func (s served) stageForecast(b *store.Batch, name string) (id record.ID, err error) {
	a := s.answer
	f := record.Forecast{Forecaster: name, ForecasterType: record.Agent, Run: servedRun, IssuedAt: record.At(s.end), Cutoff: record.At(s.end),
		Output: a.Output, Raw: a.Raw, Fallback: a.Fallback != "", Cost: a.Cost, Latency: new(s.end.Sub(s.start)), Tags: record.Tags{}}
	if f.Question, err = stageQuestion(b, s.task.Question); err != nil {
		return id, err
	}
	maps.Copy(f.Tags, a.Tags)
	if a.CostComputed {
		f.Tags["cost_computed"] = "true"
	}
	if f.Fallback {
		f.Tags["fallback_cause"] = strings.ToValidUTF8(fmt.Sprintf("%.1000s", a.Fallback), "\uFFFD")
	}
	if twin, err := b.Current(record.SlotOf(f)); err == nil && twin.Value != nil { // Another answer has the same issue time.
		f.Sample = strconv.FormatInt(s.number, 10)
	}
	for _, evidence := range slices.Concat(s.task.Evidence, a.Replies) {
		receipt, err := b.Add(evidence)
		if err != nil {
			return id, err
		}
		f.Evidence = append(f.Evidence, receipt.ID)
	}
	receipt, err := b.Add(f)
	return receipt.ID, err
}

// stageQuestion returns the stored question that asks the same as q, or adds q.
// If a different question has its key, q is added under a longer key.
func stageQuestion(b *store.Batch, q record.Question) (record.ID, error) {
	state, err := b.Current(record.SlotOf(q))
	if err != nil {
		return record.ID{}, err
	}
	if stored, ok := state.Value.(record.Question); ok {
		if stored.Text == q.Text && slices.Equal(stored.Labels, slices.Sorted(slices.Values(q.Labels))) {
			return state.Meaning, nil
		}
		q.Key = fmt.Sprintf("%.1000s#%s", q.Key, q.ID().Short())
	}
	receipt, err := b.Add(q)
	return receipt.ID, err
}
