package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
)

// holm corrects the p-values of comparisons that are tested together.
func holm(comparisons []Comparison) {
	var tested []*Comparison
	for i := range comparisons {
		if comparisons[i].PValue.Defined {
			tested = append(tested, &comparisons[i])
		}
	}
	slices.SortFunc(tested, func(a, b *Comparison) int { return cmp.Compare(a.PValue.Value, b.PValue.Value) })
	highest := 0.0
	for i, c := range tested {
		highest = max(highest, min(float64(len(tested)-i)*c.PValue.Value, 1))
		c.HolmPValue = eval.FigureOf(highest)
	}
}

func (c *Comparison) conclude() {
	a, b := c.A.Forecaster, c.B.Forecaster
	if c.Pairs == 0 {
		c.Conclusion = fmt.Sprintf("There is no reliable difference to report: %s and %s have no scored question in common, "+
			"so there is no evidence, prospective or historical.", a, b)
		return
	}
	finding := fmt.Sprintf("There is no reliable difference between %s and %s", a, b)
	basis := fmt.Sprintf("p = %.2g over %d clusters", c.HolmPValue.Value, c.Clusters)
	switch {
	case c.Clusters < minClusters:
		basis = fmt.Sprintf("too few clusters to tell: %d", c.Clusters)
	case !c.HolmPValue.Defined:
		basis = "infinite losses leave no test"
	case c.HolmPValue.Value < alpha:
		if c.Difference.Value > 0 {
			a, b = b, a
		}
		c.Better, finding = a, fmt.Sprintf("%s is better than %s by %.3g in mean loss", a, b, math.Abs(c.Difference.Value))
	}
	if len(c.Contributors) == 1 && c.Pairs > 1 {
		basis += fmt.Sprintf("; the whole gap comes from one question, %s", c.Contributors[0].Question)
	}
	evidence := fmt.Sprintf("partly historical (%d of %d pairs are prospective)", c.Prospective, c.Pairs)
	switch c.Prospective {
	case 0:
		evidence = "historical"
	case c.Pairs:
		evidence = "prospective"
	}
	c.Conclusion = fmt.Sprintf("%s (%s), and the evidence is %s.", finding, basis, evidence)
}
