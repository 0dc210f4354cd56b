package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/scorebook/scorebook/eval/llm/internal/post"
	"github.com/scorebook/scorebook/eval/llm/internal/reply"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// A model is one language model, asked directly or through the harness.
type model struct {
	study.Model
	client                *post.Client
	wantsCompletionTokens *atomic.Bool
}

func newModel(settings study.Model) (m model, err error) {
	const route = "/chat/completions"
	m = model{Model: settings, wantsCompletionTokens: new(atomic.Bool)}
	if m.Dialect, err = dialectOf(settings); err != nil {
		return m, err
	}
	m.wantsCompletionTokens.Store(m.Dialect == study.OpenAI)
	m.client, err = post.New(strings.TrimSuffix(strings.TrimRight(settings.URL, "/"), route)+route, settings.KeyEnv)
	return m, err
}

func (m model) Forecast(ctx context.Context, task study.Task) (answer study.Answer, err error) {
	if task.Historical {
		m.Search, m.Name = false, strings.ReplaceAll(m.Name, onlineSuffix, "")
	}
	answer = study.Answer{Cost: new(0.0), Searched: strings.Contains(m.Name, onlineSuffix), Tags: record.Tags{"prompt": promptVersion}}
	b := briefing{task: task, material: background(task), search: m.Search}
	instruction := askForecast(task)
	if m.Harness {
		if err := m.debate(ctx, &answer, &b); err != nil {
			return answer, err
		}
		b.search = false // The judge weighs the cases.
		instruction = askJudge + " " + instruction
	}
	err = m.conclude(ctx, &answer, b, instruction)
	answer.Tags["search"] = fmt.Sprint(answer.Searched)
	return answer, err
}

// debate takes the first three steps of the harness, and adds each to the briefing.
func (m *model) debate(ctx context.Context, answer *study.Answer, b *briefing) error {
	for _, step := range []struct {
		name, instruction string
		maySearch         bool
	}{{"Queries", askQueries, false}, {"The case for", askCaseFor, true}, {"The case against", askCaseAgainst, true}} {
		b.search = step.maySearch && m.Search
		text, err := m.chat(ctx, answer, b.search, b.prompt(step.instruction)...)
		if err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		b.material += "\n\n" + step.name + ":\n" + text
	}
	return nil
}

// conclude asks for the forecast, and once more if the reply does not parse.
func (m *model) conclude(ctx context.Context, answer *study.Answer, b briefing, instruction string) error {
	messages, sums := b.prompt(instruction), reply.NearOne
	if b.task.MayOverlap {
		sums = reply.MayOverlap
	}
	for again := false; ; again = true {
		text, err := m.chat(ctx, answer, b.search && !again, messages...)
		if err != nil {
			return err
		}
		forecast, err := reply.Read(text, b.task.Question, sums)
		if err == nil {
			answer.Output, answer.Rationale = forecast.Output, m.client.Mask(forecast.Rationale)
			if _, abstained := forecast.Output.(record.Abstention); !abstained {
				answer.Raw = forecast.Output
			}
			return nil
		}
		if again || errors.Is(err, reply.ErrAmbiguous) {
			return unreadable(m.client, err)
		}
		answer.Tags["parse_retry"] = "true"
		complaint := fmt.Sprintf("Your reply could not be read: %v.\n\n%s\n\n%s", err, wording(b.task.Question), askForecast(b.task))
		messages = append(messages, message{"assistant", text}, message{"user", complaint})
	}
}

func unreadable(client *post.Client, err error) error {
	return &study.CallError{Status: http.StatusOK, Message: client.Mask("the reply could not be read: " + err.Error())}
}
