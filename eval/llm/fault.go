package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/llm/internal/post"
	"github.com/scorebook/scorebook/eval/study"
)

// A providerError is the error in a reply's body.
type providerError struct {
	Code     json.RawMessage // a number from OpenRouter, a word from others
	Type     string
	Message  string
	Metadata struct {
		LimitSource string            `json:"limit_source"`
		Reasons     []json.RawMessage // of moderation
		Patterns    []json.RawMessage // of a guardrail
	}
	Availability struct {
		Code       string
		Retryable  *bool
		RetryAfter float64 `json:"retry_after"`
	}
}

// UnmarshalJSON also takes a bare message.
func (e *providerError) UnmarshalJSON(value []byte) error {
	if bytes.HasPrefix(value, []byte(`"`)) {
		return json.Unmarshal(value, &e.Message)
	}
	type fields providerError
	return json.Unmarshal(value, (*fields)(e))
}

// Providers answer 400 both to one bad prompt and to settings that no prompt would pass, and only their words tell which.
var (
	aboutThePrompt = regexp.MustCompile(`(?i)context.(length|size|window)|too.long|token count|content.(policy|filter|management)|invalid_prompt|flagged|safety`)
	aboutSettings  = regexp.MustCompile(`(?i)api.?key|credit|billing|quota|usage limit|location is not supported|` +
		`model_not_found|(invalid|unknown|not a valid) model|model .*(not found|does not exist)|` +
		`(unsupported|unknown|unrecognized).(parameter|value|name|field|request argument)|extra (inputs|fields)|max_\w*tokens|temperature`)
)

func (e *providerError) fault(response post.Response) *study.CallError {
	status, message, code := response.Status, e.Message, strings.Trim(string(e.Code), `"`)
	if status == http.StatusOK {
		inner, _ := strconv.Atoi(code) // A word leaves the status as it is.
		status = cmp.Or(inner, status)
		message += " (inside HTTP 200)"
	}
	fault := response.Fault(status, message)
	words := strings.Join([]string{code, e.Type, e.Availability.Code, e.Message}, " ")
	switch {
	case code == "insufficient_quota" || e.Type == "insufficient_quota": // OpenAI sends this as 429.
		fault.Refused, fault.Temporary = true, false
	case status == http.StatusPaymentRequired && e.Metadata.LimitSource == "openrouter_in_flight_budget" && fault.RetryAfter > 0:
		fault.Refused, fault.Temporary = false, true
	case status == http.StatusForbidden && len(e.Metadata.Reasons)+len(e.Metadata.Patterns) > 0:
		fault.Refused = false // It concerns this one question.
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		fault.Refused = aboutSettings.MatchString(words) && !aboutThePrompt.MatchString(words)
	}
	if retryable := e.Availability.Retryable; retryable != nil && !fault.Refused {
		fault.Temporary = *retryable
		fault.RetryAfter = max(fault.RetryAfter, time.Duration(min(e.Availability.RetryAfter, 1e6)*float64(time.Second)))
	}
	return fault
}
