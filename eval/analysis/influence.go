package analysis

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/scorebook/scorebook/eval/internal/fit"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// Fitting a leaderboard again for each resample would take minutes. The fit is
// linear in the losses, so this file works out once how far each batch of
// clusters moves each adjusted score, and resampling is then a sum.

// addInfluence gives each dealing its terms. An adjusted score is the group's ability plus its league's mean difficulty.
func (b *board) addInfluence(ctx context.Context, dealings []*batches) error {
	starts := []int{0} // of each dealing's columns
	for d, dealt := range dealings {
		starts = append(starts, starts[d]+dealt.Groups)
	}
	groups, columns := len(b.places), starts[len(dealings)]
	residuals := mat.NewDense(groups, columns, nil)
	leagues := make([]leagueTerms, groups+1)
	turnout := make([]float64, groups) // each group's share of the answers, summed over the questions
	abilities := b.finiteAdjusted()
	normal := newNormalMatrix(groups)
	var answers []table.Answer
	batchColumns := make([]int, len(dealings))
	for _, question := range b.byQuestion.Questions {
		answers = append(answers[:0], b.byQuestion.On(question)...)
		answers = slices.DeleteFunc(answers, func(a table.Answer) bool { return !fit.IsFinite(a) })
		if len(answers) == 0 {
			continue
		}
		for d, dealt := range dealings {
			batchColumns[d] = starts[d] + int(dealt.of(question))
		}
		difficulty, weight := b.difficulty[question], b.weight(question)
		for _, a := range answers {
			for _, column := range batchColumns {
				residuals.RawRowView(int(a.Group))[column] += weight * (a.Value - difficulty - abilities[a.Group])
			}
			turnout[a.Group] += weight / float64(len(answers))
		}
		leagues[b.places[answers[0].Group].League].add(batchColumns, columns, difficulty, weight)
		normal.add(answers, weight)
	}
	shifts, err := normal.solve(residuals)
	if err != nil {
		return err
	}
	// Abilities that rise leave less of each loss to the questions' difficulty.
	for i := range groups {
		if league := &leagues[b.places[i].League]; turnout[i] > 0 {
			floats.AddScaled(league.shifts, -turnout[i], shifts.RawRowView(i))
		}
	}
	for i := range groups {
		if league := &leagues[b.places[i].League]; turnout[i] > 0 {
			floats.AddScaled(shifts.RawRowView(i), 1/league.questions, league.shifts)
		}
		for d, dealt := range dealings {
			dealt.addTerms(shifts.RawRowView(i)[starts[d]:starts[d+1]])
		}
	}
	return ctx.Err()
}

// finiteAdjusted returns each group's adjusted score without its infinite losses.
func (b *board) finiteAdjusted() []float64 {
	scores := make([]float64, len(b.places))
	for i, g := range b.table.Groups {
		finite := slices.DeleteFunc(b.adjusted(g), func(p table.Point) bool { return math.IsInf(p.Value, 0) })
		scores[i] = table.WeightedMean(finite, b.weightsOf(finite))
	}
	return scores
}

// leagueTerms holds how far each batch moves the sum of a league's difficulties.
type leagueTerms struct {
	questions float64
	shifts    []float64
}

func (l *leagueTerms) add(batchColumns []int, columns int, difficulty, weight float64) {
	if l.shifts == nil {
		l.shifts = make([]float64, columns)
	}
	l.questions += weight
	for _, column := range batchColumns {
		l.shifts[column] += weight * difficulty
	}
}

// A normalMatrix gathers the least-squares equations of the abilities. Questions
// in a row that the same groups answered are added as one.
type normalMatrix struct {
	sums    *mat.SymDense
	pending []table.Answer
	times   float64
}

func newNormalMatrix(groups int) *normalMatrix {
	return &normalMatrix{sums: mat.NewSymDense(groups, nil)}
}

func sameGroup(a, b table.Answer) bool { return a.Group == b.Group }

func (m *normalMatrix) add(answers []table.Answer, weight float64) {
	if !slices.EqualFunc(m.pending, answers, sameGroup) {
		m.flush()
		m.pending = append(m.pending[:0], answers...)
	}
	m.times += weight
}

func (m *normalMatrix) flush() {
	var groups []int
	var counts []float64
	for own := range table.Runs(m.pending, sameGroup) {
		groups = append(groups, int(own[0].Group))
		counts = append(counts, float64(len(own)))
	}
	raw := m.sums.RawSymmetric()
	for k, i := range groups {
		row := raw.Data[i*raw.Stride:]
		row[i] += m.times * counts[k]
		weight := m.times * counts[k] / float64(len(m.pending))
		for l := k; l < len(groups); l++ {
			row[groups[l]] -= weight * counts[l]
		}
	}
	m.times = 0
}

// solve returns how far each column of residuals moves the abilities. Raising a
// whole league's changes no fit, so a small ridge picks one of the solutions.
func (m *normalMatrix) solve(residuals *mat.Dense) (*mat.Dense, error) {
	const ridge = 1e-11
	m.flush()
	for i := range m.sums.SymmetricDim() {
		m.sums.SetSym(i, i, m.sums.At(i, i)*(1+ridge)+ridge)
	}
	var factors mat.Cholesky
	if !factors.Factorize(m.sums) {
		return nil, errors.New("the leaderboard's equations have no solution")
	}
	var shifts mat.Dense
	err := factors.SolveTo(&shifts, residuals)
	if _, isOnlyWarning := errors.AsType[mat.Condition](err); isOnlyWarning {
		err = nil
	}
	return &shifts, err
}
