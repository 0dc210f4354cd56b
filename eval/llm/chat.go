package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/scorebook/scorebook/eval/llm/internal/post"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// chat makes one call within the study's budget, adds what it spent to the answer, and returns the model's text.
func (m *model) chat(ctx context.Context, answer *study.Answer, search bool, messages ...message) (string, error) {
	paid, err := study.Afford(ctx)
	if err != nil {
		return "", err
	}
	response, err := m.send(ctx, search, messages)
	reply := readCompletion(response)
	if fault := reply.fault(); err == nil && fault != nil {
		fault.Message = m.client.Mask(fault.Message)
		err = fault
	}
	part := reply.Usage.spending(m.Price)
	if fault, ok := errors.AsType[*study.CallError](err); ok && fault.Refused && part.Cost == nil {
		part.Cost = new(part.CostFloor) // A provider does not charge for turning a call away.
	}
	paid(part)
	part.Searched = search || reply.showsSearch()
	if response.Status != 0 {
		part.Replies = []record.Evidence{response.Body}
	}
	addSpending(answer, part)
	if reply.Model != "" {
		answer.Tags["model"] = fmt.Sprintf("%.200s", m.client.Mask(reply.Model))
	}
	if err != nil {
		return "", err
	}
	return m.client.Mask(string(reply.Choices[0].Message.Content)), nil
}

var asksForCompletionTokens = regexp.MustCompile(`(?i)use\W+max_completion_tokens`)

// send posts a request. OpenAI's reasoning models refuse max_tokens, and ask for max_completion_tokens.
// If a server does that, the request is sent again with that field, and so are all later ones.
func (m *model) send(ctx context.Context, search bool, messages []message) (post.Response, error) {
	request := m.request(search, messages)
	response, err := post.Do(ctx, m.client, request)
	if response.Status == http.StatusBadRequest && request.MaxTokens > 0 && asksForCompletionTokens.Match(response.Body.Content) {
		m.wantsCompletionTokens.Store(true)
		return post.Do(ctx, m.client, m.request(search, messages))
	}
	return response, err
}
