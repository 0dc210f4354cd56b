package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/fit"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// designOf gives n forecasters a random loss on those of n questions that they answer. The questions have random weights.
func designOf(t *testing.T, n int, answers func(forecaster, question int) bool) fit.Design {
	random := rand.New(rand.NewPCG(1, 2))
	var records []record.Record
	var weights rowset.Weights
	for question := range n {
		q := record.Question{Key: fmt.Sprint("q", question)}
		records = append(records, q, rowtest.Answer(q, record.Yes))
		weights = append(weights, 0.5+random.Float64())
		for forecaster := range n {
			if answers(forecaster, question) {
				records = append(records, rowtest.Says(q, fmt.Sprint("f", forecaster), 1, record.Probability(random.Float64())))
			}
		}
	}
	losses := rowtest.Must(table.New(t.Context(), rowtest.Judged(t, eval.Spec{}, records...), table.Spec{}))
	return fit.Design{Table: losses, ByQuestion: losses.ByQuestion(table.EachPoint), Weights: weights}
}

// solveDensely fits the same model as a regression with one column for each question, and one for
// each forecaster but the first. It returns the difficulties, less their weighted mean.
func solveDensely(t *testing.T, d fit.Design) []float64 {
	questions := len(d.Weights)
	columns := questions + len(d.Table.Groups) - 1
	var matrix, losses []float64
	for group, g := range d.Table.Groups {
		for _, p := range g.Points {
			root := math.Sqrt(d.Weights[p.Question])
			row := make([]float64, columns)
			row[p.Question] = root
			if group > 0 {
				row[questions+group-1] = root
			}
			matrix = append(matrix, row...)
			losses = append(losses, root*p.Value)
		}
	}
	var solution mat.VecDense
	if err := solution.SolveVec(mat.NewDense(len(losses), columns, matrix), mat.NewVecDense(len(losses), losses)); err != nil {
		t.Fatal(err)
	}
	difficulties := solution.RawVector().Data[:questions]
	var sum, weight float64
	for question, difficulty := range difficulties {
		sum += d.Weights[question] * difficulty
		weight += d.Weights[question]
	}
	for question := range difficulties {
		difficulties[question] -= sum / weight
	}
	return difficulties
}

func TestDifficultiesAgreeWithARegression(t *testing.T) {
	for name, d := range map[string]fit.Design{
		"all answer all": designOf(t, 8, func(_, _ int) bool { return true }),
		"some overlap":   designOf(t, 20, func(f, q int) bool { return f == 0 || (f+1)*(q+2)%7 < 3 }),
		// A long chain is too slow for the quick steps, so it takes the elimination.
		"a chain": designOf(t, 150, func(f, q int) bool { return q <= f && f <= q+2 }),
	} {
		want := solveDensely(t, d)
		for _, d.Unguided = range []bool{false, true} {
			got := rowtest.Must(d.Difficulties(t.Context(), make([]int, len(d.Table.Groups))))
			for question := range want {
				if !rowtest.Near(got[question], want[question]) {
					t.Fatalf("%s, unguided %t: question %d has the difficulty %v, and should have %v", name, d.Unguided, question, got[question], want[question])
				}
			}
		}
	}
}
