package crowd

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

const (
	folds       = 10
	minClusters = 10
)

// An example is a resolved forecast. The weights of one question's add up to 1.
type example struct {
	logit, outcome, weight float64
	fold                   int
}

// recalibrate passes each probability through a curve that was fitted without
// its own cluster. The curve has seen later outcomes, so no row is prospective.
func (m method) recalibrate(rows *rowset.Set, derivations []*rowset.Derivation) error {
	numbered := slices.DeleteFunc(slices.Clone(derivations), func(d *rowset.Derivation) bool { return d.Members == 0 })
	foldOf := dealFolds(rows, numbered)
	examples, clusters := m.examplesOf(rows, numbered, foldOf)
	if clusters < minClusters {
		return table.Unfitf("recalibrating needs outcomes in %d clusters, and there are %d", minClusters, clusters)
	}
	var curves [folds]curve
	for fold := range curves {
		curves[fold] = fit(slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return e.fold == fold }))
	}
	for _, d := range numbered {
		p, _ := d.Forecast.Output.(record.Probability)
		d.Forecast.Raw = p
		d.Forecast.Output = record.Probability(m.tidy(m.logistic(curves[foldOf(d.Question)].at(m.logit(float64(p))))))
		d.Marks &^= rowset.BeforeOutcome | rowset.Prospective | rowset.Witnessed
	}
	return nil
}

// dealFolds deals the clusters out in the order of their hashes, which the order of the log cannot change.
func dealFolds(rows *rowset.Set, derivations []*rowset.Derivation) func(question int32) int {
	clusters := rows.Clusters()
	hashes := map[int32]record.ID{}
	for _, d := range derivations {
		hashes[clusters[d.Question]] = rows.ClusterHash(d.Question)
	}
	foldOf := map[int32]int{}
	for i, cluster := range slices.SortedFunc(maps.Keys(hashes), func(a, b int32) int { return cmp.Or(hashes[a].Compare(hashes[b]), cmp.Compare(a, b)) }) {
		foldOf[cluster] = i % folds
	}
	return func(question int32) int { return foldOf[clusters[question]] }
}

func (m method) examplesOf(rows *rowset.Set, derivations []*rowset.Derivation, foldOf func(int32) int) (examples []example, clusters int) {
	resolved := map[int32]bool{}
	var q ledger.Question
	for own := range table.Runs(derivations, func(a, b *rowset.Derivation) bool { return a.Question == b.Question }) {
		rows.Read(own[0].Question, &q)
		if q.Outcome == nil {
			continue
		}
		resolved[rows.Clusters()[q.Index]] = true
		outcome, _ := q.Outcome.Answer.(record.Number)
		for _, d := range own {
			p, _ := d.Forecast.Output.(record.Probability)
			examples = append(examples, example{m.logit(float64(p)), float64(outcome), 1 / float64(len(own)), foldOf(q.Index)})
		}
	}
	return examples, len(resolved)
}

// A curve maps a forecast's logit to the recalibrated logit.
type curve struct{ intercept, slope float64 }

func (c curve) at(x float64) float64 { return c.intercept + c.slope*x }

// cost is the log loss, with a penalty that pulls toward changing nothing. That
// keeps the fit finite when the probabilities separate the outcomes.
func (c curve) cost(examples []example) float64 {
	sum := (c.intercept*c.intercept + (c.slope-1)*(c.slope-1)) / 2
	for _, e := range examples {
		z := c.at(e.logit)
		sum += e.weight * (max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) - e.outcome*z)
	}
	return sum
}

// newtonStep returns the step to the minimum of the cost's quadratic approximation.
func (c curve) newtonStep(examples []example) curve {
	gradient := curve{c.intercept, c.slope - 1}
	constant, mixed, square := 1.0, 0.0, 1.0 // the second derivatives
	for _, e := range examples {
		p := 1 / (1 + math.Exp(-c.at(e.logit)))
		gradient.intercept += e.weight * (p - e.outcome)
		gradient.slope += e.weight * (p - e.outcome) * e.logit
		spread := e.weight * p * (1 - p)
		constant += spread
		mixed += spread * e.logit
		square += spread * e.logit * e.logit
	}
	determinant := constant*square - mixed*mixed
	return curve{
		intercept: (mixed*gradient.slope - square*gradient.intercept) / determinant,
		slope:     (mixed*gradient.intercept - constant*gradient.slope) / determinant,
	}
}

// fit minimises the cost by Newton's method. It halves any large step that would raise the cost.
func fit(examples []example) curve {
	const mostSteps, safeStep, settled = 100, 1e-3, 1e-13
	c := curve{slope: 1}
	for range mostSteps {
		step := c.newtonStep(examples)
		size := math.Hypot(step.intercept, step.slope)
		next := curve{c.intercept + step.intercept, c.slope + step.slope}
		for ; size > safeStep && next.cost(examples) > c.cost(examples); size /= 2 {
			next = curve{(c.intercept + next.intercept) / 2, (c.slope + next.slope) / 2}
		}
		c = next
		if size < settled {
			break
		}
	}
	return c
}
