package llm

import (
	"testing"

	"github.com/scorebook/scorebook/eval/study"
)

func TestTheHostTellsTheDialect(t *testing.T) {
	for url, want := range map[string]study.Dialect{
		"https://openrouter.ai/api/v1": study.OpenRouter, "https://eu.api.openai.com/v1": study.OpenAI, "https://notopenrouter.ai/v1": "",
		"https://api.anthropic.com/v1/": "", "https://generativelanguage.googleapis.com/v1beta/openai/": "", "http://localhost:11434/v1": "",
	} {
		if got, err := dialectOf(study.Model{URL: url}); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", url, got, err, want)
		}
	}
	if _, err := dialectOf(study.Model{URL: "https://api.openai.com/v1", Search: true}); err == nil {
		t.Error("OpenAI would be sent OpenRouter's search tool")
	}
}
