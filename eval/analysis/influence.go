package analysis

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/scorebook/scorebook/eval/internal/table"
)

// Fitting a leaderboard again for each resample would take minutes. The fit is
// linear in the losses, so this file works out once how far each batch of
// clusters moves each adjusted score, and resampling is then a sum.

// maxBatches bounds that work. With more clusters than this, a batch holds several.
const maxBatches = 200

// batches deals a board's clusters out in turn.
type batches struct {
	n          int
	ofQuestion []int32
	shares     [][]float64 // by group, the share of its points in each batch
	freedom    []float64   // by group
}

func (b *board) dealBatches() *batches {
	dealt := &batches{ofQuestion: make([]int32, len(b.clusters))}
	clusters := 0
	for cluster := range table.Runs(b.byQuestion.Questions, func(x, y int32) bool { return b.clusters[x] == b.clusters[y] }) {
		for _, question := range cluster {
			dealt.ofQuestion[question] = int32(clusters % maxBatches)
		}
		clusters++
	}
	dealt.n = min(clusters, maxBatches)
	for _, g := range b.table.Groups {
		shares := make([]float64, dealt.n)
		whole := table.TotalWeight(len(g.Points), b.weightsOf(g.Points))
		for _, p := range g.Points {
			shares[dealt.of(p.Question)] += b.weight(p.Question) / whole
		}
		dealt.shares = append(dealt.shares, shares)
		dealt.freedom = append(dealt.freedom, freedomOf(1/floats.Dot(shares, shares)))
	}
	return dealt
}

func (b *batches) of(question int32) int32 {
	if b == nil {
		return 0
	}
	return b.ofQuestion[question]
}

// asJackknife turns how far each batch moves a figure of one group into the terms
// whose squares add up to the jackknife's variance. For a plain mean it is exact.
func (b *batches) asJackknife(group int, shifts []float64) {
	shares := b.shares[group]
	used := float64(floats.Count(func(share float64) bool { return share > 0 }, shares))
	for batch, share := range shares {
		if used > 1 {
			shifts[batch] *= math.Sqrt((used-1)/used) / (1 - share)
		}
	}
}

// margin returns half the width of Student's interval that leaves out a share of the cases.
func (b *batches) margin(group int, terms []float64, level float64) float64 {
	return studentQuantile(1-level/2, b.freedom[group]) * floats.Norm(terms, 2)
}

// influence returns, for each group and batch, the jackknife's term of the adjusted
// score. That score is the group's ability plus its league's mean difficulty.
func (b *board) influence(ctx context.Context, dealt *batches) (*mat.Dense, error) {
	groups := len(b.places)
	residuals := mat.NewDense(groups, dealt.n, nil)
	leagues := make([]leagueTerms, groups+1)
	turnout := make([]float64, groups) // each group's share of the answers, summed over the questions
	abilities := b.finiteAdjusted()
	normal := newNormalMatrix(groups)
	var answers []table.Answer
	for _, question := range b.byQuestion.Questions {
		answers = append(answers[:0], b.byQuestion.On(question)...)
		answers = slices.DeleteFunc(answers, func(a table.Answer) bool { return !isFinite(a) })
		if len(answers) == 0 {
			continue
		}
		batch, difficulty, weight := int(dealt.of(question)), b.difficulty[question], b.weight(question)
		for _, a := range answers {
			residuals.RawRowView(int(a.Group))[batch] += weight * (a.Value - difficulty - abilities[a.Group])
			turnout[a.Group] += weight / float64(len(answers))
		}
		leagues[b.places[answers[0].Group].League].add(batch, dealt.n, difficulty, weight)
		normal.add(answers, weight)
	}
	shifts, err := normal.solve(residuals)
	if err != nil {
		return nil, err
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
			dealt.asJackknife(i, shifts.RawRowView(i))
		}
	}
	return shifts, ctx.Err()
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

func (l *leagueTerms) add(batch, batches int, difficulty, weight float64) {
	if l.shifts == nil {
		l.shifts = make([]float64, batches)
	}
	l.questions += weight
	l.shifts[batch] += weight * difficulty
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
