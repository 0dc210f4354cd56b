package reproduce

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/store/record"
)

// A Supersession says that a method has a successor, and why.
type Supersession struct {
	By  string `json:"by"`
	Why string `json:"why"`
}

var errNoMethod = errors.New("is neither built in nor among the methods given")

// builtIn returns this release's methods, by name.
func builtIn() map[string]analysis.Method {
	methods := map[string]analysis.Method{
		ranking.MethodV1: {SupersededBy: ranking.MethodV2, Why: "it chooses among forecasts of one time by their order in the log"},
		ranking.MethodV2: {},
	}
	for _, m := range analysis.Methods() {
		methods[m.Name] = m
	}
	return methods
}

func isRanking(method string) bool { return method == ranking.MethodV1 || method == ranking.MethodV2 }

var version = regexp.MustCompile(`-v\d+$`)

// unknownMethod returns the error for a method that is not at hand. Another version of a
// built-in method must come from a later release. Any other name is somebody's own method.
func unknownMethod(name string) error {
	if _, isOurs := builtIn()[version.ReplaceAllString(name, "-v1")]; isOurs {
		return fmt.Errorf("method %q: %w", name, record.ErrNewerVersion)
	}
	return fmt.Errorf("method %q %w", name, errNoMethod)
}
