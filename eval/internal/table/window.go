package table

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// A seriesKey names one sample's rows on a question.
type seriesKey struct {
	forecaster, sample string
	question           int32
}

func (t *Table) seriesOf(row *rowset.Row) seriesKey {
	author := &t.Authors[row.Author]
	return seriesKey{author.Forecaster, author.Sample, row.Question}
}

// findAbstentions keeps the rows that end a stand, although they are not scored.
func (t *Table) findAbstentions() {
	t.abstentions = map[seriesKey][]int32{}
	for i := range t.Rows {
		if row := &t.Rows[i]; t.Abstains(row) {
			key := t.seriesOf(row)
			t.abstentions[key] = append(t.abstentions[key], int32(i))
		}
	}
}

// averageOverWindow weights each of a sample's versions by how long it stood in
// the question's window, and gives the rest of the window the uniform loss.
func (p *picker) averageOverWindow(versions []version) {
	p.Read(versions[0].Question, &p.question)
	window, hasWindow := p.Window(&p.question)
	if !hasWindow {
		return
	}
	series := slices.Clone(p.abstentions[p.seriesOf(&p.Rows[versions[0].Row])])
	for _, v := range versions {
		series = append(series, v.Row)
	}
	slices.SortFunc(series, func(a, b int32) int { return cmp.Or(p.Rows[a].Issued.Compare(p.Rows[b].Issued), cmp.Compare(a, b)) })
	var loss exact.Sum
	idle := window.Ends - window.Opens
	for stand := range p.Stands(series, window) {
		share := window.Share(stand) / float64(len(stand.Rows))
		for _, row := range stand.Rows {
			p.parts = append(p.parts, Part{Row: row, Share: share})
			loss.Add(float64(share * p.Rows[row].Loss))
		}
		idle -= stand.To - stand.From
	}
	loss.Add(float64(window.Share(rowset.Stand{To: idle}) * p.Rule.Uniform(p.question.Fields)))
	p.samples = append(p.samples, versions[0].With(loss.Total()))
}

// timeCoverage returns the share of its window in which a point's forecasts stood.
func (g *Group) timeCoverage(p Point) (share float64) {
	for part := range g.Parts(p) {
		share += part.Share
	}
	return min(share, 1)
}

// Rescore is [Group.Revalue] for losses: where nothing stood, the loss stays uniform.
func (t *Table) Rescore(g *Group, loss func(row int32) float64) []Point {
	points := g.Revalue(loss)
	if t.Spec.Pick != Window {
		return points
	}
	var q ledger.Question
	for i, point := range g.Points {
		t.Read(point.Question, &q)
		points[i].Value += (1 - g.timeCoverage(point)) * t.Rule.Uniform(q.Fields)
	}
	return points
}
