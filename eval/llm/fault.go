package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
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
		ErrorType   string            `json:"error_type"`
		LimitSource string            `json:"limit_source"`
		Reasons     []json.RawMessage // of moderation
		Patterns    []json.RawMessage // of a guardrail
	}
	Availability struct {
		Code       string
		Retryable  *bool
		RetryAfter float64  `json:"retry_after"`
		ExcludedBy []string `json:"excluded_by"`
		Constraint struct{ Field string }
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

// Status 400 may mean that one prompt is bad, or that the settings would fail every prompt.
// Most providers say which only in the message, so these patterns read it.
var (
	aboutThePrompt = regexp.MustCompile(`(?i)context.(length|size|window)|too.long|token count|content.(policy|filter|management)|invalid_prompt|flagged|safety|` +
		`could not finish|limit was reached`)
	overTheRateByItself = regexp.MustCompile(`(?i)request too large`)
	aboutSettings       = regexp.MustCompile(`(?i)api.?key|credit|billing|quota|usage limit|location is not supported|` +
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
	availability := &e.Availability
	words := strings.Join([]string{code, e.Type, e.Message}, " ")
	switch {
	case e.concernsOnePrompt(status):
		fault.Refused, fault.Temporary = false, false
		return fault
	case code == "insufficient_quota" || e.Type == "insufficient_quota" || e.Metadata.ErrorType == "token_limit_exceeded":
		fault.Refused, fault.Temporary = true, false // The credit is spent. OpenAI reports that as 429, and OpenRouter as 400.
		return fault
	case availability.Code != "": // The model is unavailable for every prompt.
		fault.Refused = true
	case status == http.StatusPaymentRequired && e.Metadata.LimitSource == "openrouter_in_flight_budget":
		fault.Temporary = fault.RetryAfter > 0
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		fault.Refused = aboutSettings.MatchString(words) && !aboutThePrompt.MatchString(words)
	}
	if availability.Retryable != nil {
		fault.Temporary = *availability.Retryable
		fault.RetryAfter = max(fault.RetryAfter, time.Duration(min(availability.RetryAfter, 1e6)*float64(time.Second)))
	}
	return fault
}

// promptErrorTypes are OpenRouter's stable names for what is wrong with one prompt, or with the reply to it.
var promptErrorTypes = []string{
	"context_length_exceeded", "max_tokens_exceeded", "string_too_long", "payload_too_large",
	"invalid_prompt", "content_policy_violation", "refusal",
}

// concernsOnePrompt reports whether the error says that another question might pass.
func (e *providerError) concernsOnePrompt(status int) bool {
	const contextLength = "context_length"
	switch {
	case e.Availability.Code == "constraint_filtered":
		return e.Availability.Constraint.Field == contextLength || slices.Contains(e.Availability.ExcludedBy, contextLength)
	case slices.Contains(promptErrorTypes, e.Metadata.ErrorType):
		return true
	case status == http.StatusTooManyRequests:
		return overTheRateByItself.MatchString(e.Message)
	}
	return status == http.StatusForbidden && len(e.Metadata.Reasons)+len(e.Metadata.Patterns) > 0
}
