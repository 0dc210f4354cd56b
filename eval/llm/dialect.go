package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/scorebook/scorebook/eval/study"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A chatRequest has only what every provider takes, unless its dialect adds more.
// OpenAI and Gemini refuse a field that they do not know.
type chatRequest struct {
	Model       string    `json:"model"`
	Messages    []message `json:"messages"`
	MaxTokens   int       `json:"max_tokens,omitzero"`
	Temperature *float64  `json:"temperature,omitempty"`

	MaxCompletionTokens int `json:"max_completion_tokens,omitzero"` // OpenAI's

	Tools   json.RawMessage `json:"tools,omitempty"`   // OpenRouter's
	Plugins json.RawMessage `json:"plugins,omitempty"` // likewise
}

// dialects holds the hosts whose dialect is known. The empty dialect has only the fields that every provider takes.
var dialects = map[string]study.Dialect{
	"openrouter.ai":                     study.OpenRouter,
	"api.openai.com":                    study.OpenAI,
	"openai.azure.com":                  study.OpenAI,
	"api.anthropic.com":                 "",
	"generativelanguage.googleapis.com": "",
}

// dialectOf goes by the settings, or else by the host. At an unknown host, a model
// that asks for OpenRouter's search is taken to be behind a proxy for it.
func dialectOf(m study.Model) (study.Dialect, error) {
	address, err := url.Parse(m.URL)
	if err != nil {
		return "", err
	}
	var dialect study.Dialect
	if m.Search || strings.Contains(m.Name, onlineSuffix) {
		dialect = study.OpenRouter
	}
	for host, own := range dialects {
		if strings.HasSuffix("."+strings.ToLower(address.Hostname()), "."+host) {
			dialect = own
		}
	}
	dialect = cmp.Or(m.Dialect, dialect)
	if m.Search && dialect != study.OpenRouter {
		return "", fmt.Errorf("the model %s has search, which only OpenRouter offers", m.Name)
	}
	return dialect, nil
}

// onlineSuffix in a model's name turns OpenRouter's search on.
const onlineSuffix = ":online"

func (m *model) request(search bool, messages []message) chatRequest {
	request := chatRequest{Model: m.Name, Messages: messages, MaxTokens: m.MaxTokens, Temperature: m.Temperature}
	if m.wantsCompletionTokens.Load() {
		request.MaxTokens, request.MaxCompletionTokens = 0, m.MaxTokens
	}
	switch {
	case m.Dialect != study.OpenRouter:
	case search:
		request.Tools = json.RawMessage(`[{"type":"openrouter:web_search"}]`)
	case !m.Plain: // An account's settings can turn search on for every call.
		request.Plugins = json.RawMessage(`[{"id":"web","enabled":false}]`)
	}
	return request
}
