package rules_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

var (
	numericQuestion = record.Question{Key: "n", Type: record.Numeric}
	orderedQuestion = record.Question{Key: "o", Type: record.Categorical, Labels: []string{"high", "low", "mid"}, Order: []string{"low", "mid", "high"}}
	quartiles       = record.Quantiles{Levels: []float64{0.25, 0.5, 0.75}, Values: []float64{1, 2, 4}}
	steps           = record.CDF{Thresholds: []float64{1, 2}, Probabilities: []float64{0.2, 0.7}}
)

func judgeNumber(rule rules.Rule, q record.Question, o record.Output, a record.Answer) rules.Verdict {
	return rule.Judge(rules.Case{Forecast: &record.Forecast{Output: o}, Question: &q, Outcome: &record.Outcome{Answer: a}}, rules.Waivable)
}

func componentsOf(rule rules.Rule, o record.Output, y float64) map[string]float64 {
	values := map[string]float64{}
	for _, c := range rule.Components {
		values[c.Name] = c.Of(numericQuestion, o, record.Number(y))
	}
	return values
}

func TestNumericLossesWorkedByHand(t *testing.T) {
	e := math.E
	for _, c := range []struct {
		rule    rules.Rule
		output  record.Output
		y, want float64
	}{
		{rules.WISV1, quartiles, 3, 5.0 / 6},
		{rules.WISV1, record.Quantiles{Levels: []float64{0, 1}, Values: []float64{1, 2}}, 5, 3},
		{rules.CRPSV1, record.Draws{9, 1, 5, 2}, 3, 1.0625},
		{rules.LogWISV1, record.Quantiles{Levels: []float64{0.5}, Values: []float64{e*e - 1}}, 0, 2},
		{rules.LogCRPSV1, record.Draws{0, e*e - 1}, e - 1, 0.5},
		{rules.IntervalV1, record.CentralInterval{Lower: 1, Upper: 4, Level: 0.8}, 6, 23},
		{rules.IntervalV1, record.CentralInterval{Lower: 1, Upper: 4, Level: 0.5}, 0, 7},
		{rules.AbsoluteErrorV1, record.Median(1), 4, 3},
		{rules.SquaredErrorV1, record.Mean(1), 4, 9},
		{rules.SquaredErrorV1, record.Point(6), 4, 4},
		{rules.RPSV1, steps, 2, 0.04 + 0.09},
	} {
		if v := judgeNumber(c.rule, numericQuestion, c.output, record.Number(c.y)); v.Status != rules.Scored || math.Abs(v.Loss-c.want) > 1e-12 {
			t.Errorf("%s of %v against %v: %+v, want %v", c.rule.Descriptor.Name, c.output, c.y, v, c.want)
		}
	}
	if v := judgeNumber(rules.RPSV1, orderedQuestion, record.Distribution{"low": 0.2, "mid": 0.5, "high": 0.3}, record.Labels{"high"}); math.Abs(v.Loss-0.53) > 1e-12 {
		t.Errorf("ordered labels: %+v", v)
	}
	if v := judgeNumber(rules.RPSV1, numericQuestion, steps, record.Range{Above: 2, AtMost: math.Inf(1)}); math.Abs(v.Loss-0.53) > 1e-12 {
		t.Errorf("beyond the thresholds: %+v", v)
	}
}

func TestNumericExclusions(t *testing.T) {
	unordered := orderedQuestion
	unordered.Order = nil
	y := record.Number(1)
	for want, v := range map[rules.Reason]rules.Verdict{
		rules.CrossingQuantiles: judgeNumber(rules.WISV1, numericQuestion, record.Quantiles{Levels: quartiles.Levels, Values: []float64{1, 5, 4}}, y),
		rules.UnpairedLevels:    judgeNumber(rules.LogWISV1, numericQuestion, record.Quantiles{Levels: []float64{0.25, 0.5}, Values: []float64{1, 2}}, y),
		rules.NegativeValue:     judgeNumber(rules.LogCRPSV1, numericQuestion, record.Draws{2, -0.5}, y),
		rules.DecreasingCDF:     judgeNumber(rules.RPSV1, numericQuestion, record.CDF{Thresholds: steps.Thresholds, Probabilities: []float64{0.7, 0.2}}, y),
		rules.UnorderedLabels:   judgeNumber(rules.RPSV1, unordered, record.Distribution{"low": 1}, record.Labels{"low"}),
		rules.InvertedInterval:  judgeNumber(rules.IntervalV1, numericQuestion, record.CentralInterval{Lower: 4, Upper: 1, Level: 0.8}, y),
		rules.InexactOutcome:    judgeNumber(rules.RPSV1, numericQuestion, steps, record.Range{Above: 1.5, AtMost: 3}),
		rules.UnsupportedOutput: judgeNumber(rules.AbsoluteErrorV1, numericQuestion, record.Mean(1), y),
	} {
		if v.Reasons != rules.Set(want) {
			t.Errorf("got %v, want %v", v.Reasons, want)
		}
	}
	if v := judgeNumber(rules.LogWISV1, numericQuestion, quartiles, record.Number(-0.5)); v.Reasons != rules.Set(rules.NegativeValue) {
		t.Errorf("a negative outcome: %v", v.Reasons)
	}
}

func TestBias(t *testing.T) {
	for y, want := range map[float64]float64{0: 1, 1: 0.5, 1.5: 0.5, 2: 0, 3: -0.5, 4: -0.5, 5: -1} {
		if got := componentsOf(rules.WISV1, quartiles, y)[rules.Bias]; got != want {
			t.Errorf("quantiles against %v: %v, want %v", y, got, want)
		}
	}
	if got := componentsOf(rules.CRPSV1, record.Draws{1, 2, 2, 9, 9}, 2); math.Abs(got[rules.Bias]-0.2) > 1e-12 || math.Abs(got[rules.SquaredErrorOfMean]-6.76) > 1e-12 {
		t.Errorf("draws: %v", got)
	}
}

func TestComponentsAddUpAndCRPSIsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for range 500 {
		n, y := 1+random.IntN(8), float64(random.IntN(9))
		draws, levels := make(record.Draws, n), make([]float64, n)
		for i := range n {
			draws[i], levels[i] = float64(random.IntN(9)), (float64(i)+0.5)/float64(n)
		}
		byPairs := 0.0
		for _, a := range draws {
			for _, b := range draws {
				byPairs += (math.Abs(a-y) - math.Abs(a-b)/2) / float64(n*n)
			}
		}
		// Quantiles at the middles of equal steps score as the draws themselves do.
		quantiles := record.Quantiles{Levels: levels, Values: slices.Sorted(slices.Values(draws))}
		for i, output := range []record.Output{draws, quantiles} {
			rule := []rules.Rule{rules.CRPSV1, rules.WISV1}[i]
			parts := componentsOf(rule, output, y)
			sum := parts[rules.Dispersion] + parts[rules.Overprediction] + parts[rules.Underprediction]
			if loss := rule.Loss(output, record.Number(y)); math.Abs(loss-byPairs) > 1e-12 || math.Abs(sum-byPairs) > 1e-12 {
				t.Fatalf("%v against %v: loss %v and parts %v, want %v", output, y, loss, parts, byPairs)
			}
		}
	}
}
