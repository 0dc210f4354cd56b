package analysis

import (
	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// maxBatches bounds the work on a leaderboard's intervals. With more clusters or periods than this, a batch holds several.
const maxBatches = 200

// A batches value deals a board's questions out under one dependence.
type batches struct {
	stat.Partition
	ofQuestion []int32
	// These are by group.
	shares    [][]float64 // of its points, in each batch
	used      []int       // how many batches it has points in
	effective []float64   // as many equal batches would be worth as much
	terms     [][]float64 // each batch's part of the error of its adjusted score
}

// deal returns the batches of each dependence. Those of the clusters are first.
func (b *board) deal() (dealings []*batches) {
	for _, p := range b.design().Partitions(b.byQuestion.Questions) {
		dealt := &batches{Partition: p.Fold(maxBatches), ofQuestion: make([]int32, len(b.clusters))}
		for i, question := range b.byQuestion.Questions {
			dealt.ofQuestion[question] = dealt.Of[i]
		}
		for _, g := range b.table.Groups {
			shares := make([]float64, dealt.Groups)
			whole := table.TotalWeight(len(g.Points), b.weightsOf(g.Points))
			for _, p := range g.Points {
				shares[dealt.of(p.Question)] += b.weight(p.Question) / whole
			}
			dealt.shares = append(dealt.shares, shares)
			dealt.used = append(dealt.used, floats.Count(func(share float64) bool { return share > 0 }, shares))
			dealt.effective = append(dealt.effective, 1/floats.Dot(shares, shares))
		}
		dealings = append(dealings, dealt)
	}
	return dealings
}

func (b *batches) of(question int32) int32 {
	if b == nil {
		return 0
	}
	return b.ofQuestion[question]
}

// addTerms takes how far each batch moves the next group's adjusted score. For a plain mean the terms are exact.
func (b *batches) addTerms(shifts []float64) {
	group := len(b.terms)
	for batch, share := range b.shares[group] {
		if b.used[group] > 1 {
			shifts[batch] = b.Term(shifts[batch], share, b.used[group])
		}
	}
	b.terms = append(b.terms, shifts)
}

// spread is [stat.Partition.Spread], with the allowance for skew that the clusters get.
func (b *board) spread(dealt *batches, terms []float64, effective float64) (stat.Spread, bool) {
	spread, applies := dealt.Spread(terms, effective)
	if dealt.Dependence == ByClusters && !b.release.IsPast() && spread.SE > fitRounding {
		spread.Skew = stat.Skew(terms)
	}
	return spread, applies
}
