package llm_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

const key = "sk-test/0123456789"

var (
	rain = study.Task{Question: record.Question{Key: "rain", Text: "Will it rain?"}}
	game = study.Task{Question: record.Question{Key: "game", Text: "Who wins?", Type: record.Categorical, Labels: []string{"Atlanta", "Boston"}}}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	near := cmp.Comparer(func(a, b record.Probability) bool { return math.Abs(float64(a-b)) < 1e-12 })
	if diff := cmp.Diff(want, got, near, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func holds[T any](t *testing.T, value T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(value); !strings.Contains(text, part) {
			t.Errorf("%.600q lacks %q", text, part)
		}
	}
}

type script func(context.Context, study.Task) (study.Answer, error)

func (s script) Forecast(ctx context.Context, task study.Task) (study.Answer, error) {
	return s(ctx, task)
}

func always(output record.Output) script {
	return func(context.Context, study.Task) (study.Answer, error) { return study.Answer{Output: output}, nil }
}

func raw(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func says(content string) http.HandlerFunc {
	return raw(200, fmt.Sprintf("\n \n: OPENROUTER PROCESSING\n"+
		`{"model":"acme/m1-0601","choices":[{"finish_reason":"stop","message":{"content":%q}}],"usage":{"cost":0.001}}`, content))
}

// provider serves the replies in turn, and returns a model that calls it and the requests that came.
func provider(t *testing.T, replies ...http.HandlerFunc) (*study.Model, chan string) {
	t.Setenv("TEST_KEY", key)
	requests, calls := make(chan string, 100), new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		same(t, r.URL.Path+" "+r.Header.Get("Authorization"), "/v1/chat/completions Bearer "+key)
		requests <- string(must(io.ReadAll(r.Body)))
		replies[int(calls.Add(1)-1)%len(replies)](w, r)
	}))
	t.Cleanup(server.Close)
	return &study.Model{Name: "acme/m1", URL: server.URL + "/v1/", KeyEnv: "TEST_KEY"}, requests
}
