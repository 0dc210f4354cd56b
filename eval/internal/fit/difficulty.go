// Package fit takes the difficulty of the questions out of a leaderboard's losses.
package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Design is the losses to be fitted.
type Design struct {
	Table      *table.Table
	ByQuestion table.View
	Weights    rowset.Weights // by question
	// Unguided does without the elimination that speeds a fit up, as leaderboard-v1 did.
	Unguided bool
}

// Difficulties fits loss = ability(group) + difficulty(question) by weighted least
// squares, and returns each question's difficulty less the mean of its league's.
//
// Given the abilities, a question's difficulty is its mean residual. That leaves
// one equation for each group, which conjugate gradients solve with a pass over
// the points at each step and no matrix. Infinite losses take no part.
func (d Design) Difficulties(ctx context.Context, leagues []int) ([]float64, error) {
	t, byQuestion := d.Table, d.ByQuestion
	ability, err := d.fitAbilities(ctx)
	if err != nil {
		return nil, err
	}
	difficulty := make([]float64, t.Ledger.Len())
	leagueOf := make([]int, t.Ledger.Len())
	totals := make([]stat.Total, len(t.Groups)+1)
	for _, question := range byQuestion.Questions {
		answers := byQuestion.On(question)
		difficulty[question] = finiteMean(answers, func(a table.Answer) float64 { return a.Value - ability[a.Group] })
		if i := slices.IndexFunc(answers, IsFinite); i >= 0 {
			leagueOf[question] = leagues[answers[i].Group]
		}
		totals[leagueOf[question]].Add(difficulty[question], d.Weights.At(int(question)))
	}
	for _, question := range byQuestion.Questions {
		league := totals[leagueOf[question]]
		difficulty[question] -= league.Sum / league.Weight
	}
	return difficulty, nil
}

// IsFinite reports whether a loss takes part in the fit.
func IsFinite(a table.Answer) bool { return !math.IsInf(a.Value, 0) }

// finiteMean returns the mean of a value over the finite answers, or zero if there are none.
func finiteMean(answers []table.Answer, value func(table.Answer) float64) float64 {
	var sum, n float64
	for _, a := range answers {
		if IsFinite(a) {
			sum += value(a)
			n++
		}
	}
	return sum / max(n, 1)
}

// project sums, for each group, how far its values are from their questions' means.
func (d Design) project(sums []float64, value func(table.Answer) float64) {
	clear(sums)
	for _, question := range d.ByQuestion.Questions {
		answers, weight := d.ByQuestion.On(question), d.Weights.At(int(question))
		mean := finiteMean(answers, value)
		for _, a := range answers {
			if IsFinite(a) {
				sums[a.Group] += weight * (value(a) - mean)
			}
		}
	}
}

// quickSteps are enough for the fit wherever the groups overlap well. Along a chain
// of overlaps each step reaches only one link further, and it takes a better guide.
const quickSteps = 40

func (d Design) fitAbilities(ctx context.Context) ([]float64, error) {
	n := len(d.Table.Groups)
	counts, scale := make([]float64, n), make([]float64, n)
	for i, g := range d.Table.Groups {
		// Where only infinite losses link two groups, the fit has many solutions, and these counts choose among them.
		finite := 0
		for _, p := range g.Points {
			table.Count(&finite, !math.IsInf(p.Value, 0))
		}
		counts[i] = float64(max(finite, 1))
		scale[i] = 1 / counts[i]
	}
	byCount := func(moves, residuals []float64) { floats.MulTo(moves, residuals, scale) }
	mostSteps := 10*n + 100
	if d.Unguided {
		ability, _, err := d.descend(ctx, byCount, mostSteps)
		return ability, err
	}
	ability, isSettled, err := d.descend(ctx, byCount, quickSteps)
	if err != nil || isSettled {
		return ability, err
	}
	eliminated := d.eliminate()
	if ability, _, err = d.descend(ctx, eliminated.solve, mostSteps); err != nil {
		return nil, err
	}
	eliminated.centre(ability, counts)
	return ability, nil
}

// descend runs conjugate gradients. Guide, their preconditioner, estimates how far
// the abilities must move to remove the residuals.
func (d Design) descend(ctx context.Context, guide func(moves, residuals []float64), mostSteps int) (ability []float64, isSettled bool, err error) {
	n := len(d.Table.Groups)
	ability = make([]float64, n)
	residual, moves, image := make([]float64, n), make([]float64, n), make([]float64, n)
	d.project(residual, func(a table.Answer) float64 { return a.Value })
	guide(moves, residual)
	direction := slices.Clone(moves)
	size := floats.Dot(residual, moves)
	enough := max(size*1e-26, 1e-30)
	for step := 0; size > enough; step++ {
		if step == mostSteps || ctx.Err() != nil {
			return ability, false, ctx.Err()
		}
		d.project(image, func(a table.Answer) float64 { return direction[a.Group] })
		curvature := floats.Dot(direction, image)
		if curvature <= 1e-14*size {
			break // Only rounding is left, along the direction that changes no fit.
		}
		floats.AddScaled(ability, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, image)
		guide(moves, residual)
		next := floats.Dot(residual, moves)
		floats.AddScaledTo(direction, moves, next/size, direction)
		size = next
	}
	return ability, true, nil
}
