package analysis

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// difficulties fits loss = ability(group) + difficulty(question) by least
// squares, and returns each question's difficulty less the mean of its league's.
//
// Given the abilities, a question's difficulty is its mean residual. That leaves
// one equation for each group, which conjugate gradients solve with a pass over
// the points at each step and no matrix. Infinite losses take no part.
func (t *table) difficulties(ctx context.Context, leagues []int) ([]float64, error) {
	f := fit{table: t, answers: make([]float64, len(t.questions)), means: make([]float64, len(t.questions))}
	n := len(t.groups)
	scale := make([]float64, n)
	f.each(func(i int, p point) { f.answers[p.question]++; scale[i]++ })
	for i := range scale {
		scale[i] = 1 / max(scale[i], 1)
	}
	ability, residual, scaled, image := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	f.project(residual, func(_ int, p point) float64 { return p.loss })
	direction := slices.Clone(floats.MulTo(scaled, residual, scale))
	size := floats.Dot(residual, scaled)
	enough := max(size*1e-26, 1e-30)
	for step := 0; size > enough && step < 10*n+100; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.project(image, func(i int, _ point) float64 { return direction[i] })
		curvature := floats.Dot(direction, image)
		if curvature <= 1e-14*size {
			break // only rounding is left, along the direction that changes no fit
		}
		floats.AddScaled(ability, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, image)
		next := floats.Dot(residual, floats.MulTo(scaled, residual, scale))
		floats.AddScaledTo(direction, scaled, next/size, direction)
		size = next
	}
	f.average(func(i int, p point) float64 { return p.loss - ability[i] })

	league := make([]int, len(t.questions))
	f.each(func(i int, p point) { league[p.question] = leagues[i] })
	totals := make([]total, n+1)
	for j, difficulty := range f.means {
		totals[league[j]].sum += difficulty
		totals[league[j]].n++
	}
	for j := range f.means {
		f.means[j] -= totals[league[j]].sum / totals[league[j]].n
	}
	return f.means, nil
}

type fit struct {
	*table
	answers []float64 // how many points each question has
	means   []float64 // what average left, by question
}

func (f *fit) each(visit func(group int, p point)) {
	for i, g := range f.groups {
		for _, p := range g.points {
			if !math.IsInf(p.loss, 0) {
				visit(i, p)
			}
		}
	}
}

func (f *fit) average(value func(group int, p point) float64) {
	clear(f.means)
	f.each(func(i int, p point) { f.means[p.question] += value(i, p) })
	for j, n := range f.answers {
		f.means[j] /= max(n, 1)
	}
}

// project sums, for each group, how far its values are from their questions' means.
func (f *fit) project(sums []float64, value func(group int, p point) float64) {
	f.average(value)
	clear(sums)
	f.each(func(i int, p point) { sums[i] += value(i, p) - f.means[p.question] })
}
