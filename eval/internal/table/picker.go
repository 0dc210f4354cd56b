package table

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store/record"
)

// A Part is a row behind a point, with its share of the point's value.
type Part struct {
	Row   int32
	Share float64
}

// Parts yields the rows behind one of the group's points. Their shares add up
// to 1, or under [Window] to its time coverage.
func (g *Group) Parts(p Point) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		parts, several := g.parts[p.Row]
		if !several {
			yield(Part{Row: p.Row, Share: 1})
		}
		for _, part := range parts {
			if !yield(part) {
				return
			}
		}
	}
}

// Revalue returns the group's points as they would be if each row had another loss.
func (g *Group) Revalue(value func(row int32) float64) []Point {
	points := make([]Point, len(g.Points))
	for i, p := range g.Points {
		points[i] = p.With(0)
		for part := range g.Parts(p) {
			if part.Share > 0 {
				points[i].Value += part.Share * value(part.Row)
			}
		}
	}
	return points
}

// A version is one of several rows that compete to be picked.
type version struct {
	Point
	author *rowset.Author
	issued record.Time
}

func (v version) value() float64 { return v.Value }

func sameForecaster(a, b version) bool { return a.author.Forecaster == b.author.Forecaster }
func sameSample(a, b version) bool     { return a.author.Sample == b.author.Sample }
func sameIssue(a, b version) bool      { return a.issued == b.issued }

func (t *Table) appendVersions(versions []version, points []Point) []version {
	for _, p := range points {
		row := &t.Rows[p.Row]
		versions = append(versions, version{p, &t.Authors[row.Author], row.Issued})
	}
	return versions
}

// pick turns a group's scored rows into one point for each forecaster and question.
func (t *Table) pick(g *Group) {
	clusters := t.Clusters()
	slices.SortFunc(g.Points, func(a, b Point) int {
		return cmp.Or(clusters.Compare(a.Question, b.Question), cmp.Compare(a.Row, b.Row))
	})
	picker := picker{Table: t, group: g, points: g.Points[:0]}
	for onQuestion := range Runs(g.Points, SameQuestion) {
		g.Repeated = g.Repeated || t.differInTime(onQuestion)
		if t.Spec.Pick == All || (len(onQuestion) == 1 && !t.Spec.Pick.NeedsTimes()) {
			picker.points = append(picker.points, onQuestion...)
		} else {
			picker.choose(onQuestion)
		}
	}
	g.Points = picker.points
}

func (t *Table) differInTime(points []Point) bool {
	return len(points) > 1 && slices.ContainsFunc(points[1:], func(p Point) bool {
		return t.Rows[p.Row].Issued != t.Rows[points[0].Row].Issued
	})
}

// A picker writes a group's picked points over its scored ones.
type picker struct {
	*Table
	group  *Group
	points []Point

	// These are reused from one question to the next.
	question ledger.Question
	versions []version
	samples  []Point
	parts    []Part
}

// choose picks among the rows on one question.
func (p *picker) choose(onQuestion []Point) {
	p.versions = p.appendVersions(p.versions[:0], onQuestion)
	slices.SortFunc(p.versions, func(a, b version) int {
		if a.author != b.author {
			byName := cmp.Or(cmp.Compare(a.author.Forecaster, b.author.Forecaster), cmp.Compare(a.author.Sample, b.author.Sample))
			if byName != 0 {
				return byName
			}
		}
		return cmp.Or(a.issued.Compare(b.issued), cmp.Compare(a.Value, b.Value), cmp.Compare(a.Row, b.Row))
	})
	deadline := p.Ledger.Deadline(onQuestion[0].Question)
	for own := range Runs(p.versions, sameForecaster) {
		p.samples, p.parts = p.samples[:0], p.parts[:0]
		for series := range Runs(own, sameSample) {
			p.chooseInSample(series, deadline)
		}
		p.group.NotPicked += len(own) - len(p.parts)
		if len(p.samples) == 0 {
			p.group.Lost++
			continue
		}
		point := p.samples[0].With(exact.Mean(p.samples, ValueOf))
		p.points = append(p.points, point)
		p.keepParts(point)
	}
}

func (p *picker) keepParts(point Point) {
	if len(p.parts) == 1 && p.Spec.Pick != Window {
		return
	}
	for i := range p.parts {
		p.parts[i].Share /= float64(len(p.samples))
	}
	if p.group.parts == nil {
		p.group.parts = map[int32][]Part{}
	}
	p.group.parts[point.Row] = slices.Clone(p.parts)
}

// chooseInSample picks among one sample's versions, which are in order of issue.
func (p *picker) chooseInSample(series []version, deadline record.Time) {
	pick := p.Spec.Pick
	chosen := Choose(pick, series, func(v version) record.Time { return v.issued }, deadline)
	switch {
	case len(chosen) == 0:
	case pick == Window:
		p.averageOverWindow(chosen)
	case pick == TimeAverage && p.averageOverTime(chosen, deadline):
	default: // Forecasts of one time have no order, so they are averaged.
		p.samples = append(p.samples, chosen[0].With(exact.Mean(chosen, version.value)))
		p.share(chosen, 1)
	}
}

func (p *picker) share(tied []version, share float64) {
	for _, v := range tied {
		p.parts = append(p.parts, Part{Row: v.Row, Share: share / float64(len(tied))})
	}
}

// averageOverTime weights each version by how long it stood before the deadline.
// It reports false, and does nothing, if there is nothing to weigh.
func (p *picker) averageOverTime(series []version, deadline record.Time) bool {
	until := rowset.End(deadline)
	whole := float64(until - series[0].issued.Earliest().UnixMicro())
	if len(series) == 1 || whole <= 0 {
		return false
	}
	var weighted exact.Sum
	for _, tied := range slices.Backward(slices.Collect(Runs(series, sameIssue))) {
		from := tied[0].issued.Earliest().UnixMicro()
		stood := float64(max(until-from, 0))
		p.share(tied, stood/whole)
		if stood > 0 {
			weighted.Add(float64(stood * exact.Mean(tied, version.value)))
			until = from
		}
	}
	p.samples = append(p.samples, series[0].With(weighted.Total()/whole))
	return true
}
