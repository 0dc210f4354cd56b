package fit

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// The equations of the abilities are those of a network, in which each question
// links all who answered it. Solving them for one group links all of its
// neighbours to each other, which soon fills a matrix. This file follows Kyng and
// Sachdeva, "Approximate Gaussian Elimination for Laplacians", and puts a random
// tree of the same expected weight in place of those links. The rough solution
// only guides conjugate gradients, so chance decides their speed and not their result.

// A link leads to a group, which it names by its turn.
type link struct {
	to     int32
	weight float64
}

// An elimination is an approximate factorisation of the abilities' equations. It
// is laid out by the turns in which the groups are eliminated, since it is read in that order.
type elimination struct {
	turns   []int    // by group
	links   [][]link // by turn, to later turns
	degrees []float64
	values  []float64 // room for solve
	random  *rand.Rand
}

// eliminate takes out the questions, and then the groups in a random order.
func (d Design) eliminate() *elimination {
	n := len(d.Table.Groups)
	e := &elimination{links: make([][]link, n), degrees: make([]float64, n), values: make([]float64, n), random: rand.New(rand.NewPCG(1, 1))}
	e.turns = e.random.Perm(n)
	var links []link
	for _, question := range d.ByQuestion.Questions {
		links = links[:0]
		for _, a := range d.ByQuestion.On(question) {
			if IsFinite(a) {
				links = append(links, link{int32(e.turns[a.Group]), d.Weights.At(int(question))})
			}
		}
		e.bypass(mergeLinks(links))
	}
	for turn := range e.links {
		e.links[turn] = mergeLinks(e.links[turn])
		e.degrees[turn] = e.bypass(e.links[turn])
	}
	e.pack()
	return e
}

// pack moves the links side by side in memory.
func (e *elimination) pack() {
	all := slices.Concat(e.links...)
	for turn, links := range e.links {
		e.links[turn] = all[:len(links)]
		all = all[len(links):]
	}
}

// mergeLinks adds up, in place, the links that lead to one group.
func mergeLinks(links []link) []link {
	slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.to, b.to) })
	merged := links[:0]
	for same := range table.Runs(links, func(a, b link) bool { return a.to == b.to }) {
		sum := link{to: same[0].to}
		for _, l := range same {
			sum.weight += l.weight
		}
		merged = append(merged, sum)
	}
	return merged
}

// bypass joins the ends of some links by a tree, and returns their total weight.
// Each is joined to a heavier one, which is drawn by its weight.
func (e *elimination) bypass(links []link) float64 {
	e.random.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(b.weight, a.weight) })
	reach := make([]float64, len(links)) // the weight up to and including each link
	total := 0.0
	for k, l := range links {
		total += l.weight
		reach[k] = total
	}
	for k := 1; k < len(links); k++ {
		drawn, _ := slices.BinarySearch(reach[:k-1], e.random.Float64()*reach[k-1])
		e.join(links[k].to, links[drawn].to, links[k].weight*(reach[k-1]/total))
	}
	return total
}

func (e *elimination) join(a, b int32, weight float64) {
	first := min(a, b)
	e.links[first] = append(e.links[first], link{max(a, b), weight})
}

// solve estimates how far the abilities must move to remove the residuals. The
// last group of each linked set stays where it is.
func (e *elimination) solve(moves, residuals []float64) {
	values := e.values
	for group, turn := range e.turns {
		values[turn] = residuals[group]
	}
	for turn, links := range e.links {
		share := values[turn] / e.degrees[turn]
		for _, l := range links {
			values[l.to] += share * l.weight
		}
	}
	for turn, links := range slices.Backward(e.links) {
		if len(links) == 0 {
			values[turn] = 0
			continue
		}
		sum := values[turn]
		for _, l := range links {
			sum += l.weight * values[l.to]
		}
		values[turn] = sum / e.degrees[turn]
	}
	for group, turn := range e.turns {
		moves[group] = values[turn]
	}
}

// centre shifts each linked set of abilities so that its weighted mean is zero.
func (e *elimination) centre(abilities, weights []float64) {
	last := make([]int, len(e.links)) // by turn, the last turn of its set
	for turn, links := range slices.Backward(e.links) {
		last[turn] = turn
		if len(links) > 0 {
			last[turn] = last[links[0].to]
		}
	}
	totals := make([]stat.Total, len(e.links))
	for group, turn := range e.turns {
		totals[last[turn]].Add(abilities[group], weights[group])
	}
	for group, turn := range e.turns {
		abilities[group] -= totals[last[turn]].Mean()
	}
}
