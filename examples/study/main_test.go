package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/study"
)

func output(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// The challenger is right in 16 towns and wrong in 4: (16·0.04 + 4·0.64)/20.
// It rains in 8, so the climate scores (8·0.36 + 12·0.16)/20. The differences lie
// 0.24, 0.04, 0.36 and 0.56 from their mean, so the standard error is √((6·0.24² + 10·0.04² + 2·0.36² + 2·0.56²)/(20·19)).
func TestOutput(t *testing.T) {
	const want = "historical study: 40 of 40 cells issued\nBrier score: challenger 0.16, climate 0.24\ndifference -0.08, standard error 0.057308\n"
	conclusion, found := strings.CutPrefix(output(t), want)
	if !found || !strings.Contains(conclusion, "historical") {
		t.Errorf("got:\n%s\nwant:\n%sand a conclusion that says it is historical", conclusion, want)
	}
}

func TestTheOneChange(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"{\"p_yes\":0.5}"}}]}`)
	}))
	defer server.Close()
	defer func(before study.Arm) { challenger = before }(challenger)
	challenger.Custom, challenger.Model = nil, &study.Model{Name: "any", URL: server.URL}
	if got := output(t); !strings.Contains(got, "challenger 0.25, climate 0.24") {
		t.Errorf("with a model that always says 0.5, got:\n%s", got)
	}
}
