package llm_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store/record"
)

func ExampleBuild() {
	// This stands in for OpenRouter, Ollama or llama.cpp.
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "Likely. {\"p_yes\": 0.9}"}}]}`)
	}))
	defer provider.Close()

	forecaster, err := llm.Build(study.Arm{Name: "direct", Model: &study.Model{Name: "acme/m1", URL: provider.URL},
		Calibration: &study.Calibration{Base: 0.05, Slope: 0.25}})
	if err != nil {
		fmt.Println(err)
		return
	}
	answer, err := study.Ask(context.Background(), forecaster, study.Task{Question: record.Question{Text: "Will it rain tomorrow?"}})
	fmt.Printf("raw %.2f, calibrated %.2f, error %v\n", answer.Raw, answer.Output, err)
	// Output: raw 0.90, calibrated 0.80, error <nil>
}
