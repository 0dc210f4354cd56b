package stat

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Sample is values on questions. The questions of a cluster are together.
type Sample struct {
	Questions []int32
	Values    []float64
	Weights   []float64 // nil if each is 1
	// Mean is the values' weighted mean, and Weight the sum of their weights. The caller has them exactly.
	Mean, Weight float64
}

// An Estimate is a sample's mean with its spreads. They mean nothing if there
// are fewer than two clusters, or a value is infinite.
type Estimate struct {
	N        int
	Infinite int     // how many values are not finite
	Mean     float64 // NaN if there are no values
	Largest  float64 // the greatest magnitude of a value

	Clusters  int
	Effective float64 // as many equal clusters would be worth as much
	Jackknife float64 // the standard error by cluster
	CR1       float64 // the same, as most other tools give it
	// Spreads has one for each dependence. That of the clusters is first.
	Spreads Spreads

	residuals, sizes []float64 // of each cluster
}

// Estimate estimates a sample's mean under each dependence that its questions show.
func (d Design) Estimate(s Sample) Estimate {
	e := Estimate{N: len(s.Values), Mean: s.Mean}
	for _, value := range s.Values {
		e.Largest = max(e.Largest, math.Abs(value))
		if math.IsInf(value, 0) || math.IsNaN(value) {
			e.Infinite++
		}
	}
	partitions := d.Partitions(s.Questions)
	e.residuals, e.sizes = s.totals(partitions[0])
	terms := s.terms(partitions[0], e.residuals, e.sizes)
	byCluster, _ := partitions[0].Spread(terms, s.effective(e.sizes))
	const rounding = 1e-12
	if byCluster.SE > rounding*e.Largest {
		byCluster.Skew = Skew(terms)
	}
	g := float64(byCluster.Groups)
	e.Clusters, e.Effective, e.Jackknife = byCluster.Groups, byCluster.Effective, byCluster.SE
	e.CR1 = math.Sqrt(g/(g-1)) * floats.Norm(e.residuals, 2) / s.Weight
	e.Spreads = Spreads{byCluster}
	for _, p := range partitions[1:] {
		residuals, sizes := s.totals(p)
		if spread, applies := p.Spread(s.terms(p, residuals, sizes), s.effective(sizes)); applies {
			e.Spreads = append(e.Spreads, spread)
		}
	}
	return e
}

// totals returns each group's sum of weighted residuals, and of weights.
func (s Sample) totals(p Partition) (residuals, sizes []float64) {
	residuals, sizes = make([]float64, p.Groups), make([]float64, p.Groups)
	for i, group := range p.Of {
		weight := 1.0
		if s.Weights != nil {
			weight = s.Weights[i]
		}
		residuals[group] += weight * (s.Values[i] - s.Mean)
		sizes[group] += weight
	}
	return residuals, sizes
}

func (s Sample) terms(p Partition, residuals, sizes []float64) []float64 {
	terms := make([]float64, p.Groups)
	for g := range terms {
		terms[g] = p.Term(residuals[g]/s.Weight, sizes[g]/s.Weight, p.Groups)
	}
	return terms
}

func (s Sample) effective(sizes []float64) float64 {
	return s.Weight * s.Weight / floats.Dot(sizes, sizes)
}

// Term turns a group's part of a mean's error into what [Partition.Spread] takes.
// The group has a share of the mean's weight, and is one of so many that have any.
func (p Partition) Term(part, share float64, groups int) float64 {
	if p.Dependence == Periods {
		return part
	}
	shift := part / (1 - share) // The mean moves so far without this group.
	return shift * math.Sqrt(float64(groups-1)/float64(groups))
}
