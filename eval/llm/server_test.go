package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

type prediction struct {
	Probabilities []struct {
		Market      string
		Probability float64
	}
	PYes     float64 `json:"p_yes"`
	Fallback string
}

func start(t *testing.T, s llm.Server) string {
	server := httptest.NewServer(must(s.Handler()))
	t.Cleanup(server.Close)
	return server.URL
}

func call(t *testing.T, method, url, token string, body io.Reader) (status int, p prediction) {
	request := must(http.NewRequestWithContext(t.Context(), method, url, body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return 0, p
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		same(t, json.NewDecoder(response.Body).Decode(&p), nil)
	}
	return response.StatusCode, p
}

func TestServerAlwaysAnswers(t *testing.T) {
	book := must(store.OpenTemp())
	defer book.Close()
	url := start(t, llm.Server{Log: book, Deadline: 300 * time.Millisecond, MaxBody: 500, Forecaster: script(func(ctx context.Context, task study.Task) (study.Answer, error) {
		switch task.Question.Text {
		case "down":
			return study.Answer{}, errors.New("provider down")
		case "slow":
			<-ctx.Done()
			return study.Answer{}, ctx.Err()
		case "shy":
			return study.Answer{Output: record.Abstention("pass")}, nil
		}
		return study.Answer{Output: record.Probability(1)}, nil
	})})
	const four = `"event_ticker":"E","outcomes":["a","b","c","d","d"]`
	for _, c := range []struct {
		body, cause string
		labels      int
		first       float64
	}{
		{`{"event_ticker":"E","title":"sure"}`, "", 0, 0.99},
		{`{"title":"down",` + four + `}`, "provider down", 4, 0.25},
		{`{"title":"slow",` + four + `}`, "no answer within 300ms", 4, 0.25},
		{`{"title":"misfit",` + four + `}`, "does not answer a categorical", 4, 0.25},
		{`{"title":"shy"}`, "abstained", 0, 0.5},
		{`{"title":7,` + four + `}`, "malformed", 4, 0.25},
		{`{"title":`, "malformed", 2, 0.5},
		{strings.Repeat(" ", 501), "500 bytes", 2, 0.5},
	} {
		status, p := call(t, "POST", url+"/predict", "", strings.NewReader(c.body))
		same(t, [2]int{status, len(p.Probabilities)}, [2]int{200, c.labels})
		if c.labels == 0 {
			same(t, p.PYes, c.first)
		} else {
			same(t, p.Probabilities[0].Probability, c.first)
		}
		holds(t, p.Fallback, c.cause)
	}
	stalled, writer := io.Pipe()
	defer func() { same(t, writer.Close(), nil) }()
	go func() { _, _ = io.WriteString(writer, "{") }()
	status, p := call(t, "POST", url, "", stalled)
	same(t, status, 200)
	same(t, p.PYes, 0.5)

	report := must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{}))
	same(t, [2]int{report.Counts.Candidates, report.Counts.Fallbacks}, [2]int{5, 4})
	same[record.Output](t, report.Row(0).Forecast.Raw, record.Probability(1))
	same(t, report.Row(1).Forecast.Tags["fallback_cause"], "provider down")
	logged := 0
	for _, err := range book.Snapshot().Documents(t.Context(), "served-answer-v1") {
		logged += must(1, err)
	}
	same(t, logged, 9)
}

func TestServerRoutesAndToken(t *testing.T) {
	m, requests := provider(t, says(`{"p_yes":0.3}`))
	url := start(t, llm.Server{Token: "open-sesame", Forecaster: must(llm.Build(study.Arm{Name: "m", Model: m}))})
	for route, want := range map[[3]string]int{{"GET", "/health", ""}: 200, {"POST", "/predict", "wrong"}: 401, {"GET", "/predict", "open-sesame"}: 405, {"POST", "/predict", "open-sesame"}: 200} {
		status, _ := call(t, route[0], url+route[1], route[2], strings.NewReader(`{"title":"Rain?","resolved_outcome":{"value":["SPOILER"]}}`))
		same(t, status, want)
	}
	same(t, len(requests), 1)
	same(t, strings.Contains(<-requests, "SPOILER"), false)
}

func TestServerTurnsAwayWhatCannotWait(t *testing.T) {
	release := make(chan struct{})
	url := start(t, llm.Server{Concurrency: 1, Forecaster: script(func(context.Context, study.Task) (study.Answer, error) {
		<-release
		return study.Answer{Output: record.Probability(0.3)}, nil
	})})
	replies := make(chan prediction, 18)
	var calls sync.WaitGroup
	for range 18 { // one in hand, sixteen waiting, and one too many
		calls.Go(func() {
			_, p := call(t, "POST", url, "", strings.NewReader(`{"title":"Rain?"}`))
			replies <- p
		})
	}
	holds(t, (<-replies).Fallback, "busy")
	close(release)
	calls.Wait()
	for range 17 {
		same(t, (<-replies).PYes, 0.3)
	}
}

func TestEndpoint(t *testing.T) {
	forecast := func(url string) (study.Answer, error) {
		task := game
		task.Historical, task.Cutoff, task.Evidence = true, record.Day(2026, 4, 1), []record.Evidence{{Content: []byte("PREVIEW")}}
		return study.Ask(t.Context(), must(llm.Build(study.Arm{Name: "e", Endpoint: &study.Endpoint{URL: url}})), task)
	}
	m, requests := provider(t, says(`{"Atlanta":0.6,"Boston":0.4}`), raw(500, "down"))
	m.Search = true
	own := start(t, llm.Server{Forecaster: must(llm.Build(study.Arm{Name: "m", Model: m}))})
	answer := must(forecast(own))
	same[record.Output](t, answer.Output, record.Distribution{"Atlanta": 0.6, "Boston": 0.4})
	same(t, *answer.Cost, 0.001)
	holds(t, <-requests, "PREVIEW", "2026-04-01", `"enabled":false`)
	same(t, must(forecast(own)).Fallback, "status 500: down")

	for body, want := range map[string]string{`{"probabilities":{"Atlanta":1}}`: "<nil>", "  ": "not JSON", `{"p_yes":0.5}`: "which outcome"} {
		other := httptest.NewServer(raw(200, body))
		answer, err := forecast(other.URL)
		other.Close()
		holds(t, err, want)
		same(t, answer.Cost, nil)
	}
}

func TestAKeyThatIsReusedForAnotherQuestionIsLoggedApart(t *testing.T) {
	book := must(store.OpenTemp())
	defer book.Close()
	url := start(t, llm.Server{Log: book, Forecaster: always(record.Probability(0.7))})
	for _, title := range []string{"Rain?", "Snow?", "Rain?", "Snow?"} {
		call(t, "POST", url, "", strings.NewReader(`{"event_ticker":"E","title":"`+title+`"}`))
	}
	forecasts := map[string]int{}
	for row := range must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{})).Rows() {
		forecasts[must(store.Load[record.Question](book.Snapshot(), row.Forecast.Question)).Text]++
	}
	same(t, forecasts, map[string]int{"Rain?": 2, "Snow?": 2})
}

// The clock is simulated here, so that both answers have the same issue time.
func TestTwoAnswersAtOneInstantAreBothLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := must(store.OpenTemp())
		defer book.Close()
		warn := func(err error) { t.Error(err) }
		routes := must(llm.Server{Log: book, Warn: warn, Forecaster: always(record.Probability(0.7))}.Handler())
		for range 2 {
			routes.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), "POST", "/", strings.NewReader(`{"title":"Rain?"}`)))
		}
		same(t, must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{})).Counts.Candidates, 2)
	})
}
