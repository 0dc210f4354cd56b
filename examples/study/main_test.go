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
// It rains in 8, so the climate scores (8·0.36 + 12·0.16)/20. The standard error is
// its floor, √(8·0.32·0.48 + 12·0.28·0.12)/20.
func TestOutput(t *testing.T) {
	const want = "historical study: 40 of 40 cells issued\nBrier score: challenger 0.16, climate 0.24\ndifference -0.08, standard error 0.0638749\n"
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
