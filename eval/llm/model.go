package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/scorebook/scorebook/eval/llm/internal/post"
	"github.com/scorebook/scorebook/eval/llm/internal/reply"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// A model is one language model, asked directly or through the harness.
type model struct {
	study.Model
	client *post.Client
}

func newModel(settings study.Model) (model, error) {
	const route = "/chat/completions"
	client, err := post.New(strings.TrimSuffix(strings.TrimRight(settings.URL, "/"), route)+route, settings.KeyEnv)
	return model{settings, client}, err
}

func (m model) Forecast(ctx context.Context, task study.Task) (answer study.Answer, err error) {
	if task.Historical {
		m.Search, m.Name = false, strings.ReplaceAll(m.Name, ":online", "")
	}
	answer = study.Answer{Cost: new(0.0), Searched: strings.Contains(m.Name, ":online"), Tags: record.Tags{"prompt": promptVersion}}
	brief, search := briefing(task), m.Search
	if m.Harness {
		if brief, err = m.debate(ctx, &answer, brief); err != nil {
			return answer, err
		}
		search = false // the judge weighs the cases
	}
	err = m.conclude(ctx, &answer, task.Question, search, brief)
	answer.Tags["search"] = fmt.Sprint(answer.Searched)
	return answer, err
}

// debate takes the first three steps of the harness, and returns the judge's briefing.
func (m *model) debate(ctx context.Context, answer *study.Answer, brief string) (string, error) {
	step := func(name, instruction string, search bool) (string, error) {
		text, err := m.chat(ctx, answer, search, prompt(search, brief, instruction)...)
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		return "\n\n" + name + ":\n" + text, err
	}
	queries, err := step("Queries", askQueries, false)
	if err != nil {
		return "", err
	}
	brief += queries
	pro, err := step("The case for", askCaseFor, m.Search)
	if err != nil {
		return "", err
	}
	brief += pro
	contra, err := step("The case against", askCaseAgainst, m.Search)
	return brief + contra + "\n\n" + askJudge, err
}

// conclude asks for the forecast, and once more if the reply does not parse.
func (m *model) conclude(ctx context.Context, answer *study.Answer, q record.Question, search bool, brief string) error {
	messages := prompt(search, brief, askForecast(q))
	for again := false; ; again = true {
		text, err := m.chat(ctx, answer, search && !again, messages...)
		if err != nil {
			return err
		}
		forecast, err := reply.Read(text, q)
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
		messages = append(messages, message{"assistant", text}, message{"user", fmt.Sprintf("Your reply could not be read: %v. %s", err, askForecast(q))})
	}
}

func unreadable(client *post.Client, err error) error {
	return &study.CallError{Status: http.StatusOK, Message: client.Mask("the reply could not be read: " + err.Error())}
}
