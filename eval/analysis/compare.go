package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

const (
	defaultResamples = 10_000
	maxResamples     = 1_000_000
	maxCompared      = 50
)

// A ComparisonSpec says whom to compare.
type ComparisonSpec struct {
	// Names holds two or more forecasters. A name that is no forecaster's is
	// taken as a family's, and with Families every name is.
	Names     []string `json:"names"`
	Families  bool     `json:"families,omitzero"`
	Pick      Pick     `json:"pick"`
	Seed      uint32   `json:"seed"`               // of the bootstrap
	Resamples int      `json:"resamples,omitzero"` // the default is 10,000
}

// Descriptor implements [Spec].
func (ComparisonSpec) Descriptor() rules.Descriptor {
	return rules.Descriptor{Name: "comparison-v1", Formula: "paired loss(A) - loss(B); CR1 t, cluster bootstrap and Choe-Ramdas intervals; Holm", Tolerance: tolerance}
}

func (s ComparisonSpec) figures(ctx context.Context, report *eval.Report) (record.Body, error) {
	return retain(Compare(ctx, report, s))
}

// A Comparison sets two forecasters or families side by side, on the questions
// that both have scored.
type Comparison struct {
	A           Side `json:"a"`
	B           Side `json:"b"`
	Pairs       int  `json:"pairs"`
	Prospective int  `json:"prospective"` // pairs in which both sides are
	Clusters    int  `json:"clusters"`

	Difference eval.Figure `json:"difference"` // loss(A) − loss(B): below zero, A is better
	SE         eval.Figure `json:"se"`
	PValue     eval.Figure `json:"p_value"`
	HolmPValue eval.Figure `json:"holm_p_value"` // corrected for the other comparisons of the spec
	Interval   Interval    `json:"interval"`
	Bootstrap  Interval    `json:"bootstrap_interval"`
	Anytime    Interval    `json:"anytime_interval"` // stays valid however often you look
	// Bounds is the difference over every question that either side tried, if
	// each missing loss were 0 or the rule's maximum.
	Bounds Interval `json:"bounds"`

	Contributors []Contribution `json:"contributors"`     // the five questions that matter most
	Better       string         `json:"better,omitempty"` // the better side, if the difference is reliable
	Conclusion   string         `json:"conclusion"`       // one plain sentence
	Warnings     []Warning      `json:"warnings,omitempty"`
}

// A Contribution is one question's part of a difference. All the parts add up to it.
type Contribution struct {
	Question   string      `json:"question"`
	Difference eval.Figure `json:"difference"`
}

// Compare compares each name with each later one.
func Compare(ctx context.Context, report *eval.Report, spec ComparisonSpec) ([]Comparison, error) {
	if n := len(spec.Names); n < 2 || n > maxCompared || len(slices.Compact(slices.Sorted(slices.Values(spec.Names)))) != n {
		return nil, fmt.Errorf("a comparison needs from 2 to %d different names", maxCompared)
	}
	if spec.Resamples = cmp.Or(spec.Resamples, defaultResamples); spec.Resamples < 100 || spec.Resamples > maxResamples {
		return nil, errors.New("the bootstrap needs from 100 to 1,000,000 resamples")
	}
	t, parties, err := gather(ctx, report, spec)
	if err != nil {
		return nil, err
	}
	var comparisons []Comparison
	for i, a := range parties {
		for _, b := range parties[i+1:] {
			c, err := t.compare(ctx, a, b, spec)
			if err != nil {
				return nil, err
			}
			comparisons = append(comparisons, c)
		}
	}
	holm(comparisons)
	for i := range comparisons {
		comparisons[i].conclude()
	}
	return comparisons, nil
}

type party struct {
	*effort
	group      *group
	cells      []cell
	historical map[int32]bool // questions on which a picked row is
}

func gather(ctx context.Context, report *eval.Report, spec ComparisonSpec) (*table, []party, error) {
	forecasters, families := map[string]bool{}, map[string]bool{}
	for row := range report.Rows() {
		forecasters[row.Forecast.Forecaster], families[row.Family()] = true, true
	}
	parties, units := make([]party, len(spec.Names)), make([]Unit, len(spec.Names))
	for i, name := range spec.Names {
		if parties[i].effort = newEffort(); spec.Families || !forecasters[name] {
			if units[i] = Family; !families[name] {
				return nil, nil, fmt.Errorf("no forecaster or family is named %q: the forecasters are %s and the families %s", name, some(forecasters), some(families))
			}
		}
	}
	b, index := newTabulator(report, spec.Pick), int32(0)
	for row := range report.Rows() {
		for i, name := range spec.Names {
			if units[i].of(&row) == name {
				b.add(groupKey{name: name}, index, &row)
				parties[i].add(&row)
			}
		}
		index++
	}
	t, err := b.finish(ctx)
	if err != nil {
		return nil, nil, err
	}
	for i, name := range spec.Names {
		p := &parties[i]
		p.group, p.historical = b.byKey[groupKey{name: name}], map[int32]bool{}
		p.cells = t.cells(p.group)
		for row := range t.pickedRows(p.group) {
			if !row.Prospective {
				p.historical[b.indexes[row.QuestionIndex]-1] = true
			}
		}
	}
	return t, parties, nil
}

func some(names map[string]bool) string {
	const most = 12
	sorted := slices.Sorted(maps.Keys(names))
	if len(sorted) > most {
		return fmt.Sprintf("%q and %d more", sorted[:most], len(sorted)-most)
	}
	return fmt.Sprintf("%q", sorted)
}

func (t *table) compare(ctx context.Context, a, b party, spec ComparisonSpec) (c Comparison, err error) {
	c.A, c.B = a.side(a.group), b.side(b.group)
	c.A.N, c.B.N = len(a.cells), len(b.cells)
	var (
		w            warnings
		pairs        []timedPoint
		differences  []point
		meanA, meanB exact.Sum
	)
	for x, y := range t.match(a.cells, b.cells) {
		if x == nil || y == nil {
			continue
		}
		p := t.pair(x, y)
		pairs, differences = append(pairs, p), append(differences, p.point)
		count(&c.Prospective, !a.historical[x.question] && !b.historical[y.question])
		meanA.Add(x.loss)
		meanB.Add(y.loss)
	}
	c.Pairs, c.A.Unmatched, c.B.Unmatched = len(pairs), c.A.N-len(pairs), c.B.N-len(pairs)
	c.A.Mean, c.B.Mean = eval.FigureOf(meanA.Mean()), eval.FigureOf(meanB.Mean())
	c.Bounds, c.Contributors = t.bounds(a, b, len(pairs)), t.contributors(differences)
	e := t.estimate(differences, &w)
	c.Difference, c.SE, c.Interval, c.Clusters, c.PValue = e.mean, e.se, e.interval, e.clusters, e.pValue()
	if e.se.Defined {
		c.Anytime = t.anytime(pairs, &w)
		c.Bootstrap, err = bootstrap(ctx, t.totals(differences), spec.Resamples, spec.Seed)
	}
	for _, g := range []*group{a.group, b.group} {
		own := slices.Clone(g.warnings)
		t.checkLeakage(g, exact.Mean(g.points, point.value), &own)
		for _, warning := range own {
			w.add(warning.Code, "%s: %s", g.Forecaster, warning.Message)
		}
	}
	c.Warnings = w
	return c, err
}

func (t *table) pair(a, b *cell) timedPoint {
	issued := []record.Time{t.row(a.point).Forecast.IssuedAt, t.row(b.point).Forecast.IssuedAt}
	return timedPoint{point{a.question, a.row, a.loss - b.loss}, slices.MinFunc(issued, record.Time.Compare)}
}

func (t *table) totals(points []point) (totals []total) {
	for cluster := range t.clustersOf(points) {
		n := float64(len(cluster))
		totals = append(totals, total{exact.Mean(cluster, point.value) * n, n})
	}
	return totals
}

func (t *table) bounds(a, b party, pairs int) Interval {
	neither := maps.Clone(a.forfeited)
	maps.Copy(neither, b.forfeited)
	var known exact.Sum
	for side, cells := range [][]cell{a.cells, b.cells} {
		for _, c := range cells {
			known.Add(c.loss * float64(1-2*side))
			delete(neither, t.questions[c.question].Question)
		}
	}
	n := len(a.cells) + len(b.cells) - pairs + len(neither)
	worst := func(missing int) float64 {
		if missing == 0 {
			return 0 // even if the maximum is infinite
		}
		return float64(missing) * t.maxLoss()
	}
	low, high := (known.Total()-worst(n-len(b.cells)))/float64(n), (known.Total()+worst(n-len(a.cells)))/float64(n)
	if math.IsNaN(low) || math.IsNaN(high) {
		return Interval{}
	}
	return interval(low, high)
}

func (t *table) contributors(differences []point) []Contribution {
	parts := []Contribution{}
	for own := range runs(differences, func(a, b point) bool { return a.question == b.question }) {
		if part := exact.Mean(own, point.value) * float64(len(own)) / float64(len(differences)); part != 0 {
			parts = append(parts, Contribution{t.questions[own[0].question].Key, eval.FigureOf(part)})
		}
	}
	slices.SortFunc(parts, func(a, b Contribution) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Difference.Value), math.Abs(a.Difference.Value)), cmp.Compare(a.Question, b.Question))
	})
	return slices.Clone(parts[:min(len(parts), 5)])
}
