package analysis

import (
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A score on three quantiles is lower than one on seven, and the CRPS of four draws is higher
// than that of fifty, whatever the forecasts' merit. So a comparison first makes them alike.

// A shape is what two forecasts must share for their scores to be comparable:
// their levels, their thresholds, or the number of their draws.
type shape []float64

func shapeOf(output record.Output) shape {
	switch output := output.(type) {
	case record.Draws:
		return shape{float64(len(output))}
	case record.CDF:
		return output.Thresholds
	}
	return levelsOf(output)
}

func sameLevel(a, b float64) bool { return a == b || math.Abs(a-b) < 1/billion }

// makeAlike scores a test's sides again on the questions where their forecasts differ in shape. It reports whether it could.
func (a *analyser) makeAlike(t *test) (areAlike bool) {
	if a.release.IsPast() || !a.rows.HasUnits() {
		return true
	}
	shared := sharedShapes(a.pair(t.a, t.b))
	if len(shared) == 0 {
		return true
	}
	x, y := t.a.alike(shared), t.b.alike(shared)
	isUnscored := func(c table.Cell) bool { return math.IsNaN(c.Value) }
	if slices.ContainsFunc(x.cells, isUnscored) || slices.ContainsFunc(y.cells, isUnscored) {
		warnOfMixedLevels(&t.warnings)
		return false
	}
	t.a, t.b = x, y
	t.warnings.add(MixedLevels, "on %d of the questions the two gave different levels or numbers of draws, "+
		"so they are compared there on the levels that both give, or by the fair CRPS", len(shared))
	return true
}

// sharedShapes returns, for each paired question whose picked forecasts differ in shape, what they all have.
func sharedShapes(p *pairing) map[int32]shape {
	isPaired := make(map[int32]bool, len(p.differences))
	for _, d := range p.differences {
		isPaired[d.Question] = true
	}
	firsts, shared := make(map[int32]shape, len(isPaired)), map[int32]shape{}
	for _, side := range []*comparedGroup{p.a, p.b} {
		for _, point := range side.Group.Points {
			for part := range side.Group.Parts(point) {
				own := shapeOf(side.Table.Output(&side.Table.Rows[part.Row]))
				soFar, isSeen := firsts[point.Question]
				if isSeen && isPaired[point.Question] && !slices.EqualFunc(own, soFar, sameLevel) {
					own = slices.DeleteFunc(slices.Clone(soFar), func(level float64) bool { return own.placeOf(level) < 0 })
					shared[point.Question] = own
				}
				firsts[point.Question] = own
			}
		}
	}
	return shared
}

func (s shape) placeOf(level float64) int {
	i, _ := slices.BinarySearch(s, level-1/billion)
	if i == len(s) || !sameLevel(s[i], level) {
		return -1
	}
	return i
}

// alike returns the side with its cells scored on the shared shapes. One that cannot be is NaN.
func (g *comparedGroup) alike(shared map[int32]shape) *comparedGroup {
	t := g.Table
	var q ledger.Question
	own := *g
	own.cells = t.Cells(t.Rescore(g.Group, func(i int32) float64 {
		row := &t.Rows[i]
		levels, differs := shared[row.Question]
		if !differs {
			return row.Loss
		}
		t.Read(row.Question, &q)
		score := func(output record.Output) float64 { return t.Rule.Score(&q.Fields, output, q.Outcome.Answer) }
		isCRPS := t.Rule.Descriptor == rules.CRPSV1.Descriptor || t.Rule.Descriptor == rules.LogCRPSV1.Descriptor
		switch output := t.Output(row).(type) {
		case record.Quantiles:
			if len(levels) > 0 {
				return score(quantilesAt(output, levels))
			}
		case record.Draws:
			if isCRPS && len(output) > 1 {
				return fairCRPS(output, score)
			}
		}
		return math.NaN()
	}))
	return &own
}

func quantilesAt(q record.Quantiles, levels shape) record.Quantiles {
	values := make([]float64, len(levels))
	for k, level := range levels {
		values[k] = q.Values[shape(q.Levels).placeOf(level)]
	}
	return record.Quantiles{Levels: levels, Values: values}
}

// fairCRPS is Ferro's score, whose expected value does not depend on the number of draws. The
// CRPS is the draws' mean error less half their mean distance apart, and this leaves out each draw's distance from itself.
func fairCRPS(draws record.Draws, score func(record.Output) float64) float64 {
	n, meanError := float64(len(draws)), 0.0
	for i := range draws {
		meanError += score(draws[i:i+1]) / n
	}
	halfDistance := meanError - score(draws)
	return meanError - halfDistance*n/(n-1)
}
