package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/llm/internal/post"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatRequest struct {
	Model       string          `json:"model"`
	Messages    []message       `json:"messages"`
	MaxTokens   int             `json:"max_tokens,omitzero"`
	Temperature *float64        `json:"temperature,omitempty"`
	Tools       json.RawMessage `json:"tools,omitempty"`
	Plugins     json.RawMessage `json:"plugins,omitempty"`
}

type chatReply struct {
	Model   string
	Error   *providerError
	Usage   struct{ Cost *float64 }
	Choices []struct {
		Error        *providerError
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content, Refusal string
			Annotations      []struct{ Type string }
		}
	}
}

type providerError struct {
	Code     json.RawMessage // a number from OpenRouter, a word from others
	Message  string
	Metadata struct {
		LimitSource string `json:"limit_source"`
		Reasons     []string
	}
	Availability struct {
		Retryable  *bool
		RetryAfter float64 `json:"retry_after"`
	}
}

// keepAlive matches the padding that comes before a slow reply.
var keepAlive = regexp.MustCompile(`\A(\s|:.*)*`)

// chat makes one call, adds what it spent to the answer, and returns the model's text.
func (m *model) chat(ctx context.Context, answer *study.Answer, search bool, messages ...message) (string, error) {
	request := chatRequest{Model: m.Name, Messages: messages, MaxTokens: m.MaxTokens, Temperature: m.Temperature}
	if search {
		request.Tools = json.RawMessage(`[{"type":"openrouter:web_search"}]`)
	} else if !m.Plain { // an account's settings can turn search on for every call
		request.Plugins = json.RawMessage(`[{"id":"web","enabled":false}]`)
	}
	response, err := post.Do(ctx, m.client, request)
	body := bytes.TrimSpace(keepAlive.ReplaceAll(response.Body.Content, nil))
	var reply chatReply
	malformed := json.Unmarshal(body, &reply)

	part := study.Answer{Searched: search}
	if cost := reply.Usage.Cost; malformed == nil && cost != nil && *cost >= 0 {
		part.Cost = cost
	}
	if response.Status != 0 {
		part.Replies = []record.Evidence{response.Body}
	}
	for _, choice := range reply.Choices {
		for _, note := range choice.Message.Annotations {
			part.Searched = part.Searched || note.Type == "url_citation"
		}
	}
	if addSpending(answer, part); reply.Model != "" {
		answer.Tags["model"] = fmt.Sprintf("%.200s", m.client.Mask(reply.Model))
	}
	if err != nil {
		return "", err
	}
	if fault := reply.fault(response, body, malformed); fault != nil {
		fault.Message = m.client.Mask(fault.Message)
		return "", fault
	}
	return m.client.Mask(reply.Choices[0].Message.Content), nil
}

// fault says what is wrong with a reply. HTTP 200 proves nothing.
func (r chatReply) fault(response post.Response, body []byte, malformed error) *study.CallError {
	failure := func(temporary bool, format string, args ...any) *study.CallError {
		return &study.CallError{Status: response.Status, Message: fmt.Sprintf(format, args...), Temporary: temporary}
	}
	switch {
	case r.Error != nil && r.Error.Message != "":
		return r.Error.fault(response)
	case response.Status != http.StatusOK:
		return response.Fault(response.Status, string(body))
	case len(body) == 0:
		return failure(true, "the body is blank")
	case malformed != nil || len(r.Choices) == 0:
		return failure(true, "the body is not a chat completion: %.200s", body)
	}
	switch choice := r.Choices[0]; {
	case choice.Error != nil:
		return choice.Error.fault(response)
	case choice.FinishReason == "length":
		return failure(false, "the reply was cut off: raise max_tokens")
	case choice.FinishReason != "stop" && choice.FinishReason != "":
		return failure(choice.FinishReason == "error", "the reply ended with the reason %.80q", choice.FinishReason)
	case choice.Message.Refusal != "":
		return failure(false, "the model refused: %.2000s", choice.Message.Refusal)
	case strings.TrimSpace(choice.Message.Content) == "":
		return failure(true, "the reply is empty")
	}
	return nil
}

func (e *providerError) fault(response post.Response) *study.CallError {
	status, message := response.Status, e.Message
	if status == http.StatusOK {
		code, _ := strconv.Atoi(strings.Trim(string(e.Code), `"`))
		status, message = cmp.Or(code, status), message+" (inside HTTP 200)"
	}
	fault := response.Fault(status, message)
	switch {
	case status == http.StatusPaymentRequired && e.Metadata.LimitSource == "openrouter_in_flight_budget" && fault.RetryAfter > 0:
		fault.Refused, fault.Temporary = false, true
	case status == http.StatusForbidden && len(e.Metadata.Reasons) > 0: // moderation of this one question
		fault.Refused = false
	case e.Availability.Retryable != nil && !fault.Refused:
		fault.Temporary = *e.Availability.Retryable
		fault.RetryAfter = max(fault.RetryAfter, time.Duration(min(e.Availability.RetryAfter, 1e6)*float64(time.Second)))
	}
	return fault
}
