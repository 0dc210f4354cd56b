package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

// strictly answers 400 to any field but the model, the messages, the temperature and its own.
func strictly(own ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request map[string]json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&request)
		for _, field := range slices.Sorted(maps.Keys(request)) {
			if !slices.Contains(append(own, "model", "messages", "temperature"), field) {
				raw(400, fmt.Sprintf(`{"error":{"message":"Unsupported parameter: '%s'. Use '%s' instead."}}`, field, own[0]))(w, r)
				return
			}
		}
		says(fmt.Sprintf(`{"p_yes":0.3,"rationale":"limit %s"}`, request[own[0]]))(w, r)
	}
}

// These are the fields that doc/studies.md lists for each provider, less those that it ignores.
func TestEachProviderIsSentOnlyWhatItKnows(t *testing.T) {
	for name, c := range map[string]struct {
		dialect study.Dialect
		serve   http.HandlerFunc
		calls   int
	}{
		"OpenAI":                 {study.OpenAI, strictly("max_completion_tokens"), 2},
		"OpenAI, behind a proxy": {"", strictly("max_completion_tokens"), 3},
		"OpenRouter":             {study.OpenRouter, strictly("max_tokens", "plugins"), 2},
		"Gemini, Anthropic, Ollama, vLLM, llama.cpp": {"", strictly("max_tokens"), 2},
	} {
		t.Run(name, func(t *testing.T) {
			calls := 0
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				calls++
				c.serve(w, r)
			}))
			defer server.Close()
			f := must(llm.Build(study.Arm{Name: "m", Model: &study.Model{Name: "m", URL: server.URL, Dialect: c.dialect, MaxTokens: 99}}))
			for range 2 {
				same(t, must(study.Ask(t.Context(), f, rain)).Rationale, "limit 99")
			}
			same(t, calls, c.calls)
		})
	}
}

func completion(rest string) http.HandlerFunc {
	return raw(200, `{"choices":[{"finish_reason":"eos","message":{"content":[{"type":"text","text":"{\"p_yes\":"},`+
		`{"type":"thinking","text":"1}"},{"type":"text","text":"0.3}"}]}}],`+rest+"}")
}

func TestCosts(t *testing.T) {
	const tokens = `"prompt_tokens":1000,"completion_tokens":100`
	for usage, want := range map[string]string{
		`"cost":0.5,"cost_details":{"upstream_inference_cost":3},` + tokens:       "0.5 false",
		`"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":3}`: "3.25 false",
		`"cost":0.25,"is_byok":true`:                                              "unknown false",
		`"cost":{"total_cost":1}`:                                                 "unknown false",
		tokens:                                                                    "0.003 true",
		tokens + `,"total_tokens":1400`:                                           "0.006 true",
	} {
		m, _ := provider(t, completion(`"usage":{`+usage+"}"))
		m.Price = &study.Price{Input: 2, Output: 10}
		answer, cost := must(ask(t.Context(), m, rain)), "unknown"
		if answer.Cost != nil {
			cost = fmt.Sprint(*answer.Cost)
		}
		same(t, fmt.Sprint(cost, " ", answer.CostComputed), want)
		same[record.Output](t, answer.Output, record.Probability(0.3))
	}
}

func TestEverySignOfASearchVoidsAHistoricalAnswer(t *testing.T) {
	past := rain
	past.Historical = true
	for _, sign := range []string{
		`"citations":["https://example.org"]`, `"search_results":[{}]`,
		`"usage":{"server_tool_use":{"web_search_requests":1}}`, `"usage":{"server_tool_use_details":{"web_search_requests":2}}`,
	} {
		m, _ := provider(t, completion(sign))
		_, err := ask(t.Context(), m, past)
		holds(t, err, "searched the web")
	}
	m, _ := provider(t, completion(`"citations":[],"usage":{"server_tool_use":{"web_search_requests":0}}`))
	must(ask(t.Context(), m, past))
}

func TestTheQuestionSurvivesAShortContext(t *testing.T) {
	m, requests := provider(t, says(`{"p_yes":0.3}`+strings.Repeat(" and so on", 500)))
	m.Harness = true
	task := rain
	task.Evidence = []record.Evidence{{Content: []byte(strings.Repeat("clouds ", 5000))}}
	must(ask(t.Context(), m, task))
	for range 4 {
		request := <-requests
		holds(t, request[len(request)-1000:], rain.Question.Text)
	}
}

func TestAServerThatIsNotThereIsAFaultOfTheSettings(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	_, err := ask(t.Context(), &study.Model{Name: "m", URL: server.URL}, rain)
	fault, _ := errors.AsType[*study.CallError](err)
	same(t, fault.Refused && fault.Transport, true)
}

func TestOutcomesThatAreNotExclusive(t *testing.T) {
	for _, c := range []struct{ outcomes, said, want string }{
		{`"a","b","c"`, `{"probabilities":{"a":0.9,"b":0.6,"c":0.3}}`, "[{a 0.9} {b 0.6} {c 0.3}]"},
		{`"a","b"`, `{"exclusive":false,"probabilities":{"a":0.7,"b":0.35}}`, "[{a 0.7} {b 0.35}]"},
		{`"a"`, `{"probabilities":{"a":0.95}}`, "[{a 0.95}]"},
		{`"a"`, "no idea", "[{a 0.5}]"},
	} {
		m, _ := provider(t, says(c.said))
		url := start(t, llm.Server{Forecaster: must(llm.Build(study.Arm{Name: "m", Model: m, Calibration: &study.Calibration{Base: 0.5}}))})
		_, p := call(t, "POST", url, "", strings.NewReader(`{"title":"T","outcomes":[`+c.outcomes+"]}"))
		same(t, fmt.Sprint(p.Probabilities), c.want)
	}
}

func TestAnEndpointsReplyIsScaledAsTheGraderWould(t *testing.T) {
	lone := game
	lone.Question.Labels = []string{"Atlanta"}
	for _, c := range []struct {
		task study.Task
		body string
		want record.Output
	}{
		{game, `{"probabilities":[{"market":"Atlanta","probability":70},{"market":"Boston","probability":30}]}`, record.Distribution{"Atlanta": 0.7, "Boston": 0.3}},
		{game, `{"probabilities":{"Atlanta":0.9,"Boston":0.6}}`, record.Distribution{"Atlanta": 0.6, "Boston": 0.4}},
		{lone, `{"probabilities":{"Atlanta":0.3}}`, record.Distribution{"Atlanta": 0.3}},
		{rain, `{"p_yes":0.99,"probabilities":{"Yes":1,"No":0}}`, record.Probability(1)},
		{rain, `{"p_yes":0.2}`, record.Probability(0.2)},
	} {
		server := httptest.NewServer(raw(200, c.body))
		same(t, must(study.Ask(t.Context(), must(llm.Build(study.Arm{Name: "e", Endpoint: &study.Endpoint{URL: server.URL}})), c.task)).Output, c.want)
		server.Close()
	}
}
