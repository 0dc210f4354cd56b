package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/scorebook/scorebook/eval/llm/internal/post"
	"github.com/scorebook/scorebook/eval/llm/internal/reply"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// An endpoint asks a server as a Prophet Arena grader would.
type endpoint struct{ client *post.Client }

func newEndpoint(settings study.Endpoint) (endpoint, error) {
	client, err := post.New(settings.URL, settings.TokenEnv)
	return endpoint{client}, err
}

func (e endpoint) Forecast(ctx context.Context, task study.Task) (answer study.Answer, err error) {
	response, err := post.Do(ctx, e.client, eventOf(task))
	if response.Status != 0 {
		answer.Replies = []record.Evidence{response.Body}
	}
	body := bytes.TrimSpace(response.Body.Content)
	switch {
	case err != nil:
		return answer, err
	case response.Status != http.StatusOK:
		return answer, response.Fault(response.Status, string(body))
	case !json.Valid(body):
		fault := response.Fault(response.Status, "the body is not JSON: "+string(body))
		fault.Temporary = true
		return answer, fault
	}
	var more extras
	if json.Unmarshal(body, &more) != nil { // another server's fields of the same names
		more = extras{}
	}
	if more.Cost != nil && *more.Cost >= 0 {
		answer.Cost, answer.CostComputed = more.Cost, more.CostComputed
	}
	// A server that does not say is taken to know the present, unless it was asked not to.
	answer.Searched = !task.Historical
	if more.Searched != nil {
		answer.Searched = *more.Searched
	}
	forecast, err := reply.Read(string(body), task.Question, reply.AnyPositive)
	if err != nil {
		return answer, unreadable(e.client, err)
	}
	answer.Output, answer.Rationale, answer.Fallback = forecast.Output, e.client.Mask(forecast.Rationale), e.client.Mask(more.Fallback)
	return answer, nil
}
