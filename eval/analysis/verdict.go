package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A test is as much of a comparison as it takes to say who is better.
type test struct {
	a, b *comparedGroup
	estimate
	questions  int
	holm       eval.Figure
	holmFactor float64 // by which Holm's step multiplied the p-value
	better     string  // empty if the difference is not reliable
	warnings   warnings
	findings   []Finding
	// extremes holds what the rows that are missing could have given, for an audit.
	extremes []Alternative

	withheld  string // why there is no test, if there is none
	isEarly   bool   // the anytime-valid interval decides, since a plan's time to look has not come
	isUnequal bool   // the clusters' unequal sizes are why nothing can be said
}

// test tests each side against each later one, in each split. It returns the sides too.
// The tests on one target are corrected together, and another target's do not bear on them.
func (s ComparisonSpec) test(ctx context.Context, a *analyser) (tests []*test, members []member, _ error) {
	splits, err := s.sides(ctx, a)
	if err != nil {
		return nil, nil, err
	}
	byTarget := map[string][]*test{}
	for _, sides := range splits {
		for i, first := range sides {
			members = append(members, first.member)
			for _, second := range sides[i+1:] {
				t, target := &test{a: first, b: second}, first.split[rowset.TargetTag]
				tests = append(tests, t)
				byTarget[target] = append(byTarget[target], t)
			}
		}
	}
	for _, together := range byTarget {
		if err := parallel.Each(ctx, len(together), func(i int) { a.runTest(together[i], len(together)) }); err != nil {
			return nil, nil, err
		}
		if !a.plan().isEarly() {
			decideByHolm(together)
		}
	}
	return tests, members, nil
}

// claimOf returns what a test claims.
func (a *analyser) claimOf(t *test) claim {
	c := claim{names: []string{t.a.Name, t.b.Name}, tag: t.a.tag, split: t.a.split, n: t.N, clusters: t.Clusters}
	c.value, c.se, c.interval, c.pValue, c.better = eval.FigureOf(t.Mean), t.se, t.interval(), t.holm, t.better
	if !a.release.IsPast() {
		c.interval = a.losses().clipDifference(c.interval)
	}
	return c
}

// runTest fills in one of so many tests, up to its p-value. Before a plan's time
// to look there is none, and the anytime-valid interval decides.
func (a *analyser) runTest(t *test, tests int) {
	areAlike := a.makeAlike(t)
	p := a.pair(t.a, t.b)
	t.estimate = a.estimate(p.differences, &t.warnings)
	if t.N == 0 { // The estimate has warned that there are no rows, although each side may have some.
		t.warnings[len(t.warnings)-1].Message = "no question has a score from both, so there are no figures"
	}
	for range table.Runs(p.differences, table.SameQuestion) {
		t.questions++
	}
	switch {
	case !t.se.Defined:
		t.explainWithheld()
	case !areAlike:
		t.withhold("the forecasts have different levels, and their scores cannot be made comparable")
	case a.withholdBeforeLook(&t.estimate, &t.warnings):
		always := a.anytime(p, t.estimate, alpha/float64(tests), new(warnings))
		if t.isEarly = always.given(); !t.isEarly {
			t.withhold("the plan's time to look has not come")
		} else if !always.holds(0) {
			t.declare(always[0].Value)
		}
	default:
		a.applyFloor(t, p)
	}
}

func (t *test) withhold(why string) { t.withheld, t.se = why, eval.Figure{} }

func (t *test) hasWinner() bool { return t.better != "" }

func (t *test) winnerAndLoser() (winner, loser *comparedGroup) {
	if t.better == t.b.Name {
		return t.b, t.a
	}
	return t.a, t.b
}

func (t *test) explainWithheld() {
	switch {
	case t.Clusters < minClusters:
		t.withheld = fmt.Sprintf("a test needs %d clusters, and there are too few: %d", minClusters, t.Clusters)
	case t.Infinite > 0:
		t.withheld = "some scores are infinite"
	case t.Largest > largestLoss:
		t.withheld = "a score is too large"
	}
}

// applyFloor adds the floor to a test's spreads, and withholds the test where
// there is nothing to measure chance by.
func (a *analyser) applyFloor(t *test, p *pairing) {
	const rounding = 1e-12
	floor := a.floor(p, t.Effective)
	kind := a.rows.Ledger.Type(p.differences[0].Question)
	hasFloor := kind == record.Binary || (kind == record.Categorical && !a.release.IsPast())
	switch {
	case math.IsInf(floor, 1):
		t.withhold("a forecast of certainty would have had an infinite score under another outcome")
		t.warnings.add(InfiniteLoss, "there is no standard error: %s", t.withheld)
	case hasFloor && t.Largest == 0 && floor == 0: // The two gave the same forecasts.
	case max(t.Jackknife, floor) <= rounding*t.Largest:
		t.withhold("the difference is the same in every cluster")
		t.warnings.add(NoVariation, "there is no standard error: %s", t.withheld)
	default:
		t.restOn(append(t.Spreads, stat.Spread{Dependence: ByFloor, Groups: t.Clusters, SE: floor, Effective: t.Effective})...)
		t.noteUnequalClusters()
		t.warnOfFewGroups(&t.warnings)
	}
}

// noteUnequalClusters says so if the usual test would have found a difference,
// or if the clusters are worth fewer than a test needs.
func (t *test) noteUnequalClusters() {
	isVeryUnequal := t.Effective < float64(t.Clusters)/2
	t.isUnequal = t.pValue().Value >= alpha && (t.Effective < minClusters || (isVeryUnequal && t.byCR1().pValue().Value < alpha))
	if t.isUnequal {
		t.warnings.add(FewClusters, "%s, which are too few to tell", t.unequalClusters())
	}
}

// decideByHolm corrects the p-values of tests that are made together, and gives their verdicts.
func decideByHolm(tests []*test) {
	tested := slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return !t.se.Defined })
	slices.SortFunc(tested, func(a, b *test) int { return cmp.Compare(a.pValue().Value, b.pValue().Value) })
	highest := 0.0
	for i, t := range tested {
		t.holmFactor = float64(len(tested) - i)
		highest = max(highest, min(t.holmFactor*t.pValue().Value, 1))
		t.holm = eval.FigureOf(highest)
		if highest < alpha {
			t.declare(t.Mean)
		}
	}
}

// declare names the side that a difference favours.
func (t *test) declare(difference float64) {
	t.better = t.a.Name
	if difference > 0 {
		t.better = t.b.Name
	}
}
