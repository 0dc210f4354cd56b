package llm_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

func ask(ctx context.Context, m *study.Model, task study.Task) (study.Answer, error) {
	return study.Ask(ctx, must(llm.Build(study.Arm{Name: "m", Model: m})), task)
}

func TestProviderFaults(t *testing.T) {
	type fault = study.CallError
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stall := func(w http.ResponseWriter, r *http.Request) {
		raw(200, "  ")(w, r)
		same(t, http.NewResponseController(w).Flush(), nil)
		time.AfterFunc(300*time.Millisecond, cancel)
		<-r.Context().Done()
	}
	for _, c := range []struct {
		reply http.HandlerFunc
		want  fault
	}{
		{raw(401, `{"error":{"code":401,"message":"bad key sk-test\/0123456789"}}`), fault{Status: 401, Message: "bad key [secret]", Refused: true}},
		{raw(402, `{"error":{"code":402,"message":"no credit"}}`), fault{Status: 402, Message: "no credit", Refused: true}},
		{raw(402, `{"error":{"message":"wait","metadata":{"limit_source":"openrouter_in_flight_budget"}}}`, "Retry-After", "2"), fault{Status: 402, Message: "wait", Temporary: true, Refused: true, RetryAfter: 2 * time.Second}},
		{raw(403, `{"error":{"message":"flagged","metadata":{"reasons":["x"]}}}`), fault{Status: 403, Message: "flagged"}},
		{raw(403, `{"error":{"message":"blocked","metadata":{"patterns":["x"]}}}`), fault{Status: 403, Message: "blocked"}},
		{raw(429, `{"error":{"code":"insufficient_quota","message":"no more"}}`), fault{Status: 429, Message: "no more", Refused: true}},
		{raw(429, `[{"error":{"code":429,"message":"You exceeded your current quota"}}]`), fault{Status: 429, Message: "quota", Temporary: true, Refused: true}},
		{raw(400, `[{"error":{"code":400,"message":"API key not valid."}}]`), fault{Status: 400, Message: "API key not valid.", Refused: true}},
		{raw(400, `{"error":{"message":"no such","availability":{"code":"model_not_found"}}}`), fault{Status: 400, Message: "no such", Refused: true}},
		{raw(400, `{"error":{"message":"Your credit balance is too low"}}`), fault{Status: 400, Message: "credit", Refused: true}},
		{raw(400, `{"error":{"message":"with max_tokens, over the maximum context length"}}`), fault{Status: 400, Message: "context"}},
		{raw(400, `{"error":{"type":"exceed_context_size_error","message":"too much"}}`), fault{Status: 400, Message: "too much"}},
		{raw(401, `{"error":"unauthorized sk-test/0123456789"}`), fault{Status: 401, Message: "unauthorized [secret]", Refused: true}},
		{raw(404, `{"error":{"code":"model_not_found","message":"retired"}}`), fault{Status: 404, Message: "retired", Refused: true}},
		{raw(429, `{"error":{"code":429,"message":"slow"}}`, "Retry-After", "30"), fault{Status: 429, Message: "slow", Temporary: true, Refused: true, RetryAfter: 30 * time.Second}},
		{raw(429, `{"error":{"message":"Request too large for m on tokens per min"}}`), fault{Status: 429, Message: "too large"}},
		{raw(400, `{"error":{"message":"max_tokens","metadata":{"error_type":"max_tokens_exceeded"}}}`), fault{Status: 400, Message: "max_tokens"}},
		{raw(400, `{"error":{"message":"Could not finish the message because max_tokens was reached"}}`), fault{Status: 400, Message: "max_tokens"}},
		{raw(403, `{"error":{"message":"no","metadata":{"error_type":"refusal"}}}`), fault{Status: 403, Message: "no"}},
		{raw(404, `{"error":{"message":"no","availability":{"code":"constraint_filtered","excluded_by":["context_length"]}}}`), fault{Status: 404, Message: "no"}},
		{raw(404, `{"error":{"message":"no","availability":{"code":"constraint_filtered","constraint":{"field":"context_length"}}}}`), fault{Status: 404, Message: "no"}},
		{raw(404, `{"error":{"message":"no","availability":{"code":"constraint_filtered","excluded_by":["max_price"]}}}`), fault{Status: 404, Message: "no", Refused: true}},
		{raw(400, `{"error":{"message":"too long","metadata":{"error_type":"token_limit_exceeded"}}}`), fault{Status: 400, Message: "too long", Refused: true}},
		{raw(400, `{"error":{"message":"no","availability":{"code":"wrong_endpoint","retryable":false}}}`), fault{Status: 400, Message: "no", Refused: true}},
		{raw(503, `{"error":{"message":"no","availability":{"code":"temporarily_unavailable","retryable":true,"retry_after":5}}}`), fault{Status: 503, Message: "no", Refused: true, Temporary: true, RetryAfter: 5 * time.Second}},
		{raw(503, `{"error":{"message":"gone","availability":{"retryable":false}}}`), fault{Status: 503, Message: "gone"}},
		{raw(502, "<h1>"+key), fault{Status: 502, Message: "<h1>[secret]", Temporary: true}},
		{raw(307, "", "Location", "/elsewhere"), fault{Status: 307, Message: "Temporary Redirect", Refused: true}},
		{raw(200, `{"error":{"code":402,"message":"spent"}}`), fault{Status: 402, Message: "spent (inside HTTP 200)", Refused: true}},
		{raw(200, `{"choices":[{"error":{"code":502,"message":"lost"},"message":{"content":"{\"p_yes\":1}"}}]}`), fault{Status: 502, Message: "lost (inside", Temporary: true}},
		{raw(200, " \n\n "), fault{Status: 200, Message: "blank", Temporary: true}},
		{raw(200, `{"choices":[]}`), fault{Status: 200, Message: "not a chat completion", Temporary: true}},
		{raw(200, `{"choices":[{"message":{"content":null}}]}`), fault{Status: 200, Message: "empty", Temporary: true}},
		{raw(200, `{"choices":[{"finish_reason":"length","message":{"content":"{\"p_yes\":0.3}"}}]}`), fault{Status: 200, Message: "cut off"}},
		{raw(200, strings.Repeat(" ", 3<<20)), fault{Status: 200, Message: "limit of 2 MiB"}},
		{raw(200, key[:12], "Content-Length", "500"), fault{Status: 200, Message: "broke off", Temporary: true, Transport: true}},
		{stall, fault{Status: 200, Message: "stalled", Temporary: true, Transport: true}},
	} {
		m, requests := provider(t, c.reply)
		answer, err := ask(ctx, m, rain)
		got, ok := errors.AsType[*fault](err)
		if !ok {
			t.Fatalf("got %v, want %v", err, &c.want)
		}
		holds(t, got.Message, c.want.Message)
		c.want.Message = got.Message
		same(t, *got, c.want)
		same(t, len(requests), 1)
		same(t, answer.Cost != nil, c.want.Refused) // Only a refusal is known to be free.
		same(t, strings.Contains(string(answer.Replies[0].Content), "sk-test"), false)
	}
}

func TestOneRetryOfAReplyThatDoesNotParse(t *testing.T) {
	m, requests := provider(t, says("Atlanta, surely"), says(`{"rationale":"`+key+`","probabilities":{"Atlanta Braves":0.6,"Boston":0.4}}`))
	answer := must(ask(t.Context(), m, game))
	same[record.Output](t, answer.Raw, record.Distribution{"Atlanta": 0.6, "Boston": 0.4})
	same(t, *answer.Cost, 0.002)
	same(t, answer.Rationale, "[secret]")
	same(t, answer.Tags, record.Tags{"model": "acme/m1-0601", "parse_retry": "true", "prompt": "forecast-v2", "search": "false"})
	holds(t, <-requests, "Who wins?", "- Boston")
	holds(t, <-requests, "Atlanta, surely", "could not be read")

	for content, calls := range map[string]int{"no idea": 2, `{"probabilities":{"Atlanta Boston":1}}`: 1} {
		m, requests = provider(t, says(content))
		answer, err := ask(t.Context(), m, game)
		holds(t, err, "could not be read")
		same(t, [2]int{len(requests), len(answer.Replies)}, [2]int{calls, calls})
	}
}

func TestSearch(t *testing.T) {
	m, requests := provider(t, says(`{"p_yes":0.3}`))
	m.Search, m.Dialect = true, study.OpenRouter
	same(t, must(ask(t.Context(), m, rain)).Searched, true)
	holds(t, <-requests, `"tools":[{"type":"openrouter:web_search"}]`, "known before the event")

	past := rain
	past.Historical, m.Name = true, "acme/m1:online"
	same(t, must(ask(t.Context(), m, past)).Searched, false)
	request := <-requests
	holds(t, request, `"model":"acme/m1"`, `"plugins":[{"id":"web","enabled":false}]`)
	same(t, strings.Contains(request, "tools"), false)

	m, _ = provider(t, raw(200, `{"choices":[{"message":{"content":"{\"p_yes\":1}","annotations":[{"type":"url_citation"}]}}]}`))
	_, err := ask(t.Context(), m, past)
	holds(t, err, "searched the web")
}

func TestHarness(t *testing.T) {
	m, requests := provider(t, says("QUERIES"), says("PRO"), says("CONTRA"), says(`{"p_yes":0.3}`), says("QUERIES"), raw(500, "down"))
	m.Harness = true
	answer := must(ask(t.Context(), m, rain))
	same[record.Output](t, answer.Output, record.Probability(0.3))
	same(t, *answer.Cost, 0.004)
	_, _, _ = <-requests, <-requests, <-requests
	holds(t, <-requests, "QUERIES", "PRO", "CONTRA", "You are the judge")

	answer, err := ask(t.Context(), m, rain)
	holds(t, err, "The case for: status 500: down")
	same(t, answer.Cost, nil)
	same(t, answer.CostFloor, 0.001)
}

func TestAMissingKeyIsFoundBeforeAnyCall(t *testing.T) {
	m, _ := provider(t)
	for value, want := range map[string]string{"": "TEST_KEY is not set", "short": "at least 6"} {
		t.Setenv("TEST_KEY", value)
		_, err := llm.Build(study.Arm{Name: "m", Model: m})
		holds(t, err, want)
	}
}

func TestEnsemble(t *testing.T) {
	high, _ := provider(t, says(`{"p_yes":0.8}`))
	low, _ := provider(t, says(`{"p_yes":0.4}`), raw(401, "no"))
	high.Weight = new(3.0)
	f := must(llm.Build(study.Arm{Name: "e", Ensemble: []study.Model{*high, *low}, Calibration: &study.Calibration{Base: 0.5}}))
	answer := must(study.Ask(t.Context(), f, rain))
	same(t, []record.Output{answer.Raw, answer.Output}, []record.Output{record.Probability(0.7), record.Probability(0.6)})
	same(t, answer.Tags["disagreement"], "0.1500") // (3·0.1 + 0.3)/4
	same(t, *answer.Cost, 0.002)

	answer, err := study.Ask(t.Context(), f, rain)
	fault, _ := errors.AsType[*study.CallError](err)
	same(t, fault != nil && fault.Refused, true)
	same(t, answer.CostFloor, 0.001)
}

func TestCalibration(t *testing.T) {
	c := study.Calibration{Base: 0.1, Slope: 0.25, Categories: map[string]study.Calibration{"Chaos": {Base: 1}}}
	calibrate := func(output record.Output, task study.Task) record.Output {
		answer := must(study.Ask(t.Context(), must(llm.Calibrated(must(llm.Calibrated(always(output), c)), c)), task))
		same(t, answer.Raw, output)
		return answer.Output
	}
	same[record.Output](t, calibrate(record.Probability(0.9), rain), record.Probability(0.78))  // share 0.1 + 0.25·0.8
	same[record.Output](t, calibrate(record.Probability(0.4), rain), record.Probability(0.415)) // share 0.1 + 0.25·0.2
	chaos := rain
	chaos.Question.Tags = record.Tags{"category": "Chaos"}
	same[record.Output](t, calibrate(record.Probability(0.9), chaos), record.Probability(0.5))

	for _, c := range []struct {
		labels int
		top    float64
		flat   bool
	}{{10, 0.19, true}, {10, 0.20, false}, {9, 0.19, false}} {
		task, d := study.Task{Question: record.Question{Type: record.Categorical}}, record.Distribution{}
		for i := range c.labels {
			task.Question.Labels, d[fmt.Sprint(i)] = append(task.Question.Labels, fmt.Sprint(i)), (1-c.top)/float64(c.labels-1)
		}
		d["0"] = c.top
		same(t, calibrate(d, task).(record.Distribution)["0"] == 1/float64(c.labels), c.flat)
	}
}

// An ensemble's error decides what a study does next, whichever member it came from.
func TestAnEnsembleReportsItsGravestFault(t *testing.T) {
	inOrder := []error{
		&study.CallError{Message: "one bad prompt"},
		&study.CallError{Message: "no connection", Temporary: true, Transport: true},
		&study.CallError{Message: "a rate limit", Temporary: true, Refused: true},
		&study.CallError{Message: "no credit", Refused: true},
	}
	failing := func(err error) llm.Member {
		return llm.Member{Name: "m", Weight: 1, Forecaster: script(func(context.Context, study.Task) (study.Answer, error) { return study.Answer{}, err })}
	}
	for i, first := range inOrder {
		for j, second := range inOrder {
			_, err := study.Ask(t.Context(), must(llm.Ensemble(failing(first), failing(second))), rain)
			if want := inOrder[max(i, j)]; !errors.Is(err, want) {
				t.Errorf("%v and %v: got %v", first, second, err)
			}
		}
	}
}
