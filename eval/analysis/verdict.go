package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A test is as much of a comparison as it takes to say who is better.
type test struct {
	a, b *comparedGroup
	estimate
	questions int
	holm      eval.Figure
	better    string // empty if the difference is not reliable
	warnings  warnings

	withheld  string // why there is no p-value, if there is none
	isUnequal bool   // the clusters' unequal sizes are why nothing can be said
}

// test tests each side against each later one.
func (c *contest) test(ctx context.Context) ([]*test, error) {
	var tests []*test
	for i, a := range c.sides {
		for _, b := range c.sides[i+1:] {
			tests = append(tests, &test{a: a, b: b})
		}
	}
	err := table.Each(ctx, len(tests), func(i int) { c.runTest(tests[i], len(tests)) })
	if err != nil {
		return nil, err
	}
	if !c.plan().isEarly() {
		decideByHolm(tests)
	}
	return tests, nil
}

// runTest fills in one of so many tests, up to its p-value. Before a plan's time
// to look there is none, and the anytime-valid interval decides.
func (a *analyser) runTest(t *test, tests int) {
	p := a.pair(t.a, t.b)
	t.estimate = a.estimate(p.differences, &t.warnings)
	for range table.Runs(p.differences, table.SameQuestion) {
		t.questions++
	}
	switch {
	case !t.se.Defined:
		t.explainWithheld()
	case a.withholdBeforeLook(&t.estimate, &t.warnings):
		t.withheld = "by the anytime-valid interval, since the plan's time to look has not come"
		if always := a.anytime(a.stepsByCluster(p), alpha/float64(tests), new(warnings)); always.given() && !always.holds(0) {
			t.declare(always[0].Value)
		}
	default:
		a.applyFloor(t, p)
	}
}

func (t *test) explainWithheld() {
	switch {
	case t.Clusters < minClusters:
		t.withheld = fmt.Sprintf("too few clusters to tell: %d", t.Clusters)
	case t.Infinite > 0:
		t.withheld = "infinite losses leave no test"
	}
}

// applyFloor raises the standard error to its floor, and withholds it where
// there is nothing to measure chance by.
func (a *analyser) applyFloor(t *test, p *pairing) {
	const rounding = 1e-12
	floor := p.floor(table.WeightsOf(a.rows, p.differences))
	se := max(t.Jackknife, floor)
	isBinary := a.rows.Ledger.Type(p.differences[0].Question) == record.Binary
	switch {
	case math.IsInf(floor, 1):
		t.withheld = "a forecast of certainty leaves no test"
		t.warnings.add(InfiniteLoss, "there is no standard error: under the other answer, a forecast of certainty would have had an infinite loss")
		t.se = eval.Figure{}
	case isBinary && t.Largest == 0 && floor == 0: // The two gave the same forecasts.
	case se <= rounding*t.Largest:
		t.withheld = "the differences do not vary, which leaves no test"
		t.warnings.add(NoVariation, "there is no standard error: the difference is the same in every cluster")
		t.se = eval.Figure{}
	default:
		t.se = eval.FigureOf(se)
		t.noteUnequalClusters()
	}
}

// noteUnequalClusters says so if the usual test would have found a difference,
// or if the clusters are worth fewer than a test needs.
func (t *test) noteUnequalClusters() {
	usual := estimate{Estimate: t.Estimate, se: eval.FigureOf(t.CR1), freedom: float64(t.Clusters - 1)}
	isVeryUnequal := t.Effective < float64(t.Clusters)/2
	t.isUnequal = t.pValue().Value >= alpha && (t.Effective < minClusters || (isVeryUnequal && usual.pValue().Value < alpha))
	if t.isUnequal {
		t.warnings.add(FewClusters, "%s, which are too few to tell", t.unequalClusters())
	}
}

// floor returns the standard error that the forecasts on binary questions imply
// if neither side is better. A question's difference is d₁ under yes and d₀
// under no, and if its mean is zero then its variance is −d₀d₁.
func (p *pairing) floor(weights rowset.Weights) float64 {
	gap := func(a, b []table.Cell, k int) float64 {
		if x, y := a[p.inA[k]].Value, b[p.inB[k]].Value; x != y {
			return x - y
		}
		return 0 // This holds even if both are infinite.
	}
	yesA, yesB, noA, noB := p.a.ifYes(), p.b.ifYes(), p.a.ifNo(), p.b.ifNo()
	variance, k := 0.0, 0
	for onQuestion := range table.Runs(p.differences, table.SameQuestion) {
		var ifYes, ifNo float64
		for range onQuestion {
			ifYes += weights.At(k) * gap(yesA, yesB, k)
			ifNo += weights.At(k) * gap(noA, noB, k)
			k++
		}
		if product := ifYes * ifNo; product < 0 {
			variance -= product
		}
	}
	return math.Sqrt(variance) / table.TotalWeight(len(p.differences), weights)
}

// decideByHolm corrects the p-values of tests that are made together, and gives their verdicts.
func decideByHolm(tests []*test) {
	tested := slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return !t.se.Defined })
	slices.SortFunc(tested, func(a, b *test) int { return cmp.Compare(a.pValue().Value, b.pValue().Value) })
	highest := 0.0
	for i, t := range tested {
		highest = max(highest, min(float64(len(tested)-i)*t.pValue().Value, 1))
		t.holm = eval.FigureOf(highest)
		if highest < alpha {
			t.declare(t.Mean)
		}
	}
}

// declare names the side that a difference favours.
func (t *test) declare(difference float64) {
	t.better = t.a.name
	if difference > 0 {
		t.better = t.b.name
	}
}

// power returns the least difference that the test detects four times in five,
// and how many questions like its own it would need for the observed one.
func (t *test) power() (detectable, questions eval.Figure) {
	const power, mostTimes = 0.8, 1e6
	detectableWith := func(times float64) float64 {
		freedom := freedomOf(times * t.Effective)
		return (studentQuantile(1-alpha/2, freedom) + studentQuantile(power, freedom)) * t.se.Value / math.Sqrt(times)
	}
	detectable = eval.FigureOf(detectableWith(1))
	observed := math.Abs(t.Mean)
	// More questions also bring more degrees of freedom, so the answer is nearer to 1 than this.
	shortfall := detectable.Value / observed
	roughly := shortfall * shortfall
	if roughly > mostTimes {
		return detectable, eval.Figure{}
	}
	fewest := minClusters / float64(t.Clusters)
	low, high := max(min(roughly, 1), fewest), max(roughly, 1)
	for high > 1.001*low {
		if middle := math.Sqrt(low * high); detectableWith(middle) > observed {
			low = middle
		} else {
			high = middle
		}
	}
	return detectable, eval.FigureOf(roundUpToTwoDigits(high * float64(t.questions)))
}

func roundUpToTwoDigits(x float64) float64 {
	unit := math.Pow10(max(int(math.Log10(x))-1, 0))
	return math.Ceil(x/unit-1e-6) * unit
}
