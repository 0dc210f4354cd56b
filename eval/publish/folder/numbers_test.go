package folder

import (
	"math"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
)

func TestAMacroMayRoundItsFigureButNotChangeIt(t *testing.T) {
	for _, c := range []struct {
		key          string
		value        float64
		text, should string
	}{
		{"mean", 0.1249, "0.12", "0.12"},
		{"mean", 0.1249, "0.125", "0.125"},
		{"mean", 0.1249, "0.13", "0.12"},
		{"mean", 0.1249, "0.124", "0.125"},
		{"mean", 0.125, "0.13", "0.13"},
		{"mean", 0.125, "0.12", "0.12"},
		{"mean", -0.25, `\ensuremath{-}0.25`, `\ensuremath{-}0.25`},
		{"mean", -0.25, "0.25", `\ensuremath{-}0.25`},
		{"mean", 0.25, "0.25 at best", "0.25"},
		{"mean", 0.0002, `\ensuremath{<}0.001`, "0.0002"},
		{"p_value", 0.0002, `\ensuremath{<}0.001`, `\ensuremath{<}0.001`},
		{"p_value", 0.001, `\ensuremath{<}0.001`, "0.001"},
		{"p_value", 0.054, "0.05", "0.054"},
		{"p_value", 0.054, "0", "0.054"},
		{"p_value", 0.0502, "0.05", "0.05"},
	} {
		if got := mendRounding(c.text, Number{Key: "main." + c.key, Value: eval.FigureOf(c.value)}); got != c.should {
			t.Errorf("the %s %v is shown as %s: the check asks for %s, and should ask for %s", c.key, c.value, c.text, got, c.should)
		}
	}
}

func TestAnInfiniteFigureCannotBeShownAsANumber(t *testing.T) {
	for _, value := range []float64{math.Inf(1), math.Inf(-1)} {
		for _, text := range []string{"0", "0.000", `\ensuremath{<}0.001`} {
			if mendRounding(text, Number{Key: "main.mean", Value: eval.FigureOf(value)}) == text {
				t.Errorf("%v may be shown as %s", value, text)
			}
		}
	}
}

func TestAFileOfNumbersGivesEachFigureOnceAndNothingElse(t *testing.T) {
	numbers := []Number{{Key: "main.n", Value: eval.FigureOf(8)}, {Key: "main.mean", Value: eval.FigureOf(0.125)}}
	const n, mean = `  "main.n": 8`, `  "main.mean": 0.125`
	for _, c := range []struct{ body, problem string }{
		{n + ",\n" + mean, ""},
		{mean + ",\n" + n, ""},
		{n, "numbers.json lacks main.mean"},
		{n + "\n" + mean, "line 2, has"},
		{n + ",\n" + mean + "1", "line 3, has"},
		{n + ",\n" + mean + ",\n" + n, "line 4, has main.n, which is repeated"},
		{n + ",\n" + mean + ",\n" + `  "main.rank": 1`, "line 4, has main.rank, which is repeated or is no figure"},
		{n + ",\n\n" + mean, "line 3, is no figure"},
	} {
		problems := strings.Join(fullNumbers.check("{\n"+c.body+"\n}\n", numbers), "\n")
		if (problems == "") != (c.problem == "") || !strings.Contains(problems, c.problem) {
			t.Errorf("the lines\n%s\ngive %q, and should give %q", c.body, problems, c.problem)
		}
	}
}
