package figures_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/internal/figures"
	"github.com/scorebook/scorebook/store/record"
)

// Papers cite these keys, so each is spelled out here as doc/format.md gives it.
func TestKeys(t *testing.T) {
	for _, test := range []struct{ name, saved, keys string }{
		{"a bare number", `3`, "value"},
		{"a forecaster", `[{"forecaster":"a","mean":1,"interval":[0,2]}]`, "a.interval.low a.interval.high a.mean"},
		{"a split", `{"figures":[{"forecaster":"a","tag":"US","n":1}],"other_plans":0}`, "a.US.n"},
		{"a lone comparison", `[{"a":{"forecaster":"x","mean":1},"b":{"forecaster":"y"},"pairs":1}]`, "a.mean pairs"},
		{"two comparisons", `[{"a":{"forecaster":"x"},"b":{"forecaster":"y"},"pairs":1},{"a":{"forecaster":"x"},"b":{"forecaster":"z"},"pairs":1}]`,
			"x.vs.y.pairs x.vs.z.pairs"},
		{"two audits", `[{"names":["x"],"alternatives":[{"code":"reported","n":1}]},{"names":["x","y"],"n":1}]`, "x.alternatives.reported.n x.vs.y.n"},
		{"a list", `[{"forecaster":"a","bins":[{"n":1},{"n":2}]}]`, "a.bins.1.n a.bins.2.n"},
		{"an infinite figure", `[{"forecaster":"Infinity","mean":"Infinity","se":null}]`, "Infinity.mean"},
		{"a tag that is spelled like a figure", `[{"forecaster":"a","bins":{"n":1}},{"forecaster":"a","tag":"bins","n":2}]`, "a.bins.n..1 a.bins.n..2"},
	} {
		body, err := record.NewBody(json.RawMessage(test.saved))
		if err != nil {
			t.Fatal(err)
		}
		var keys []string
		for _, f := range figures.Of(record.Result{Method: "own-v1", Figures: body}, record.Result{}) {
			keys = append(keys, f.Key)
		}
		if got := strings.Join(keys, " "); got != test.keys {
			t.Errorf("%s: got %s, want %s", test.name, got, test.keys)
		}
	}
}
