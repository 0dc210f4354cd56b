package reply

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/scorebook/scorebook/store/record"
)

func among(labels ...string) record.Question {
	return record.Question{Type: record.Categorical, Labels: labels}
}

var readings = []struct {
	q     record.Question
	text  string
	want  record.Output
	fault string
}{
	{text: "So {roughly}:\n```json\n{\"rationale\": \"a } b\", \"p_yes\": 0.3}\n```", want: record.Probability(0.3)},
	{text: `First {"p_yes": 0.9}, but finally {"forecast": {"probability": "25%"}}`, want: record.Probability(0.25)},
	{text: `{"probabilities": [{"market": "no", "probability": 0.75}, {"market": "YES", "probability": 0.25}]}`, want: record.Probability(0.25)},
	{text: `{"abstain": "unclear"}`, want: record.Abstention("unclear")},
	{text: `<think>{"p_yes": 0.9}</think> I cannot say.`, fault: "no JSON"},
	{text: `{"probabilities": [{"market": "No", "probability": 0.7}, {"mar`, fault: "no JSON"},
	{text: `{"p_yes": null}`, fault: "no JSON"},
	{text: `{"p_yes": 70}`, fault: "70 is not a probability"},
	{text: `{"p_yes": "NaN"}`, fault: "not a probability"},
	{text: strings.Repeat(`{"a":`, 600), fault: "over 500"},
	{among("Atlanta", "Boston", "Tie"), `{"Atlanta Braves": 0.6, "BOSTON": 0.4}`, record.Distribution{"Atlanta": 0.6, "Boston": 0.4, "Tie": 0}, ""},
	{among("Los Angeles L", "Oklahoma City"), `{"probabilities": {"Los Angeles Lakers": 0.21, "Oklahoma": 0.84}}`, record.Distribution{"Los Angeles L": 0.2, "Oklahoma City": 0.8}, ""},
	{among("no", "yes"), `{"p_yes": 0.25}`, record.Distribution{"yes": 0.25, "no": 0.75}, ""},
	{among("A", "B"), `{"p_yes": 0.25}`, nil, "does not say of which"},
	{among("A", "B"), `{"probabilities": {"A": 0.3, "B": 0.3}}`, nil, "sum to 0.6"},
	{among("A", "B"), `{"probabilities": {"A": 0.5, "A": 0.5}}`, nil, "ambiguous"},
	{among("Real Madrid", "Atletico Madrid"), `{"probabilities": {"Madrid": 1}}`, nil, "ambiguous"},
	{among("Atlanta", "Boston"), `{"probabilities": {"Not Atlanta": 1}}`, nil, "not one of"},
	{among("Kansas", "Texas"), `{"probabilities": {"Arkansas": 1}}`, nil, "not one of"},
	{among("49 or below", "50"), `{"probabilities": {"49": 1}}`, nil, "not one of"},
}

func TestRead(t *testing.T) {
	for _, c := range readings {
		got, err := Read(c.text, c.q, NearOne)
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) || !cmp.Equal(got.Output, c.want, cmpopts.EquateApprox(0, 1e-12)) {
			t.Errorf("%.80s: got %v, %v; want %v, %q", c.text, got.Output, err, c.want, c.fault)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := Read(text, among("Atlanta", "Boston", "Tie"), NearOne)
		if d, ok := got.Output.(record.Distribution); ok && (len(d) != 3 || !(math.Abs(d["Atlanta"]+d["Boston"]+d["Tie"]-1) < 1e-9)) {
			t.Errorf("%q gave %v", text, d)
		}
	})
}
