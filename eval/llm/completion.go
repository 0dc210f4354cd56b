package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/llm/internal/post"
	"github.com/scorebook/scorebook/eval/study"
)

// A completion is a provider's reply to a chat request.
type completion struct {
	Model         string
	Error         *providerError
	Usage         usage
	Citations     []json.RawMessage
	SearchResults []json.RawMessage `json:"search_results"`
	Choices       []struct {
		Error        *providerError
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content     content
			Refusal     string
			Annotations []struct{ Type string }
		}
	}

	response  post.Response
	body      []byte // without any padding
	malformed bool
}

// keepAlive matches the padding that comes before a slow reply.
var keepAlive = regexp.MustCompile(`\A(\s|:.*)*`)

func readCompletion(response post.Response) *completion {
	c := &completion{response: response, body: bytes.TrimSpace(keepAlive.ReplaceAll(response.Body.Content, nil))}
	if bytes.HasPrefix(c.body, []byte("[")) { // Gemini puts its error in a list.
		c.malformed = json.Unmarshal(c.body, &[]*completion{c}) != nil
	} else {
		c.malformed = json.Unmarshal(c.body, c) != nil
	}
	return c
}

// content is a message's text, which may come as a list of parts.
type content string

func (c *content) UnmarshalJSON(value []byte) error {
	if !bytes.HasPrefix(value, []byte("[")) {
		return json.Unmarshal(value, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(value, &parts)
	for _, part := range parts {
		if part.Type == "text" { // The others hold reasoning, which may name a forecast that was then dropped.
			*c += content(part.Text)
		}
	}
	return err
}

type usage struct {
	Prompt     *int `json:"prompt_tokens"`
	Completion *int `json:"completion_tokens"`
	Total      int  `json:"total_tokens"`

	Cost        cost
	OwnKey      bool `json:"is_byok"`
	CostDetails struct {
		Upstream cost `json:"upstream_inference_cost"`
	} `json:"cost_details"`

	Tools       toolUse `json:"server_tool_use"`
	ToolDetails toolUse `json:"server_tool_use_details"`
}

type toolUse struct {
	Searches int `json:"web_search_requests"`
}

// A cost is unknown unless it is a number that could be a charge.
type cost struct{ dollars *float64 }

func (c *cost) UnmarshalJSON(value []byte) error {
	if json.Unmarshal(value, &c.dollars) != nil || (c.dollars != nil && *c.dollars < 0) {
		c.dollars = nil
	}
	return nil
}

// spending returns an answer that holds only what the call cost.
func (u usage) spending(price *study.Price) (part study.Answer) {
	charged, upstream := u.Cost.dollars, u.CostDetails.Upstream.dollars
	if charged != nil {
		part.CostFloor = *charged
	}
	switch {
	case charged != nil && !u.OwnKey:
		part.Cost = charged
	case u.OwnKey && upstream != nil: // OpenRouter's own charge is then only its fee.
		part.Cost = new(part.CostFloor + *upstream)
	case price != nil && u.Prompt != nil && u.Completion != nil && *u.Prompt >= 0 && *u.Completion >= 0:
		// Some providers count reasoning in the total alone, and charge for it as output.
		output := max(*u.Completion, u.Total-*u.Prompt)
		part.Cost = new(part.CostFloor + (float64(*u.Prompt)*price.Input+float64(output)*price.Output)/1e6)
		part.CostComputed = true
	}
	return part
}

func (c *completion) showsSearch() bool {
	for _, choice := range c.Choices {
		for _, note := range choice.Message.Annotations {
			if note.Type == "url_citation" {
				return true
			}
		}
	}
	return len(c.Citations)+len(c.SearchResults) > 0 || c.Usage.Tools.Searches > 0 || c.Usage.ToolDetails.Searches > 0
}

// wholeEndings holds the reasons with which providers end a reply that is complete.
var wholeEndings = []string{"", "stop", "eos", "eos_token", "end_turn", "stop_sequence"}

// fault says what is wrong with a reply, if anything is. An error may come with HTTP 200.
func (c *completion) fault() *study.CallError {
	failure := func(temporary bool, format string, args ...any) *study.CallError {
		return &study.CallError{Status: c.response.Status, Message: fmt.Sprintf(format, args...), Temporary: temporary}
	}
	switch {
	case c.Error != nil && c.Error.Message != "":
		return c.Error.fault(c.response)
	case c.response.Status != http.StatusOK:
		return (&providerError{Message: string(c.body)}).fault(c.response)
	case len(c.body) == 0:
		return failure(true, "the body is blank")
	case c.malformed || len(c.Choices) == 0:
		return failure(true, "the body is not a chat completion: %.200s", c.body)
	}
	choice := c.Choices[0]
	switch ending := strings.ToLower(choice.FinishReason); {
	case choice.Error != nil:
		return choice.Error.fault(c.response)
	case ending == "length":
		return failure(false, "the reply was cut off: raise max_tokens")
	case !slices.Contains(wholeEndings, ending):
		return failure(ending == "error", "the reply ended with the reason %.80q", choice.FinishReason)
	case choice.Message.Refusal != "":
		return failure(false, "the model refused: %.2000s", choice.Message.Refusal)
	case strings.TrimSpace(string(choice.Message.Content)) == "":
		return failure(true, "the reply is empty")
	}
	return nil
}
