package analysis

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/shrink"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

const (
	maxFolds            = 10
	minCategoryClusters = 10 // A category with fewer to learn from takes the overall fit.
	gridSteps           = 20
)

// A TuningSpec says whose raw outputs to fit a [Shrinkage] to. The fit is by the
// report's rule, and ignores weights and any calibration that the outputs already had.
type TuningSpec struct {
	Forecaster string `json:"forecaster" audit:"-"`
	// ByCategory also fits each value of the tag "category" that has ten clusters.
	ByCategory bool `json:"by_category,omitzero"`
}

// A Shrinkage holds the settings of a study's calibration, which defines them.
type Shrinkage struct {
	Base       float64              `json:"base"`
	Slope      float64              `json:"slope"`
	Categories map[string]Shrinkage `json:"categories,omitempty"`
}

// A Tuning is a fitted shrinkage, and what it gains on clusters that it has not seen.
type Tuning struct {
	Calibration Shrinkage `json:"calibration"` // fitted to all the rows
	N           int       `json:"n"`
	Skipped     int       `json:"skipped"` // scored rows that are fallbacks or have no raw output
	Clusters    int       `json:"clusters"`
	Folds       int       `json:"folds"`

	Raw            eval.Figure `json:"raw_loss"`
	CrossValidated eval.Figure `json:"cross_validated_loss"`
	Gain           eval.Figure `json:"gain"`    // Raw − CrossValidated; below zero, calibrating hurts
	SE             eval.Figure `json:"gain_se"` // as in a [Summary]; it takes the folds' fits as given
}

// String implements [Spec].
func (s TuningSpec) String() string { return "tuning of " + s.Forecaster }

// FiguresOf implements [SpecFor].
func (TuningSpec) FiguresOf(r *Result) []Tuning { return r.Tunings }

func (s TuningSpec) claims(ctx context.Context, a *analyser) ([]claim, error) {
	return meansOf(ctx, a, s)
}

func (s TuningSpec) run(ctx context.Context, a *analyser, r *Result) ([]member, error) {
	rows, err := table.New(ctx, a.rows, table.Spec{Pick: table.All})
	if err != nil {
		return nil, err
	}
	g := rows.Group(table.Key{Name: s.Forecaster})
	t := tuner{analyser: a, byCategory: s.ByCategory, overall: newFoldLosses(), categories: map[string]*foldLosses{}}
	t.gather(g)
	if t.Clusters < minClusters {
		return nil, table.Unfitf("tuning needs raw outputs in %d clusters, and %q has %d scored forecasts with one, in %d clusters (and %d without)",
			minClusters, s.Forecaster, t.N, t.Clusters, t.Skipped)
	}
	for i, cluster := range t.examples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.learn(cluster, i%t.Folds)
		store.Progress{Task: "tuning", Done: int64(i + 1), Total: int64(t.Clusters)}.Report(ctx)
	}
	t.Calibration = t.fit(noFold)
	t.validate()
	members := []member{{Name: s.Forecaster, Table: rows, Group: g}}
	r.Tunings, r.Basis, r.Score = []Tuning{t.Tuning}, a.basis(false, members...), "gain in "+a.score()
	r.Weighting = ""
	return members, nil
}

// grid holds the shrinkages to try, the mildest first so that it wins a tie.
var grid = func() (all []Shrinkage) {
	for total := range gridSteps + 1 {
		for base := range total + 1 {
			all = append(all, Shrinkage{Base: float64(base) / gridSteps, Slope: float64(total-base) / (2 * gridSteps)})
		}
	}
	return all
}()

type example struct {
	table.Point
	question *ledger.Question
	raw      shrink.Vector
}

func (e example) category() string { return e.question.Fields.Tags["category"] }

type tuner struct {
	*analyser
	Tuning
	byCategory bool
	examples   [][]example // by cluster, in the order of their names' hashes; cluster i is in fold i mod Folds
	overall    *foldLosses
	categories map[string]*foldLosses
}

const noFold = -1

// foldLosses holds, for each fold, its clusters and its total loss at each point of the grid.
type foldLosses struct {
	clusters [maxFolds]int
	sums     [maxFolds][]float64
}

func newFoldLosses() *foldLosses {
	var l foldLosses
	for fold := range l.sums {
		l.sums[fold] = make([]float64, len(grid))
	}
	return &l
}

func (t *tuner) gather(g *table.Group) {
	byName := map[record.ID][]example{}
	for _, p := range g.Points {
		e := example{Point: p, question: new(ledger.Question)}
		t.rows.Read(p.Question, e.question)
		f := t.rows.Forecast(&t.rows.Rows[p.Row])
		e.raw = shrink.VectorOf(f.Raw, e.question.Fields)
		if e.raw == nil || f.Fallback {
			t.Skipped++
			continue
		}
		hash := t.rows.ClusterHash(p.Question)
		byName[hash] = append(byName[hash], e)
		t.N++
	}
	for _, hash := range slices.SortedFunc(maps.Keys(byName), record.ID.Compare) {
		t.examples = append(t.examples, byName[hash])
	}
	t.Clusters = len(byName)
	t.Folds = min(t.Clusters, maxFolds)
}

func (t *tuner) loss(e example, v shrink.Vector) float64 {
	return t.rows.Rule.Score(&e.question.Fields, v.Output(e.question.Fields), e.question.Outcome.Answer)
}

func (t *tuner) learn(cluster []example, fold int) {
	counted := map[*foldLosses]bool{}
	for _, e := range cluster {
		fits := []*foldLosses{t.overall}
		if category := e.category(); t.byCategory && category != "" {
			if t.categories[category] == nil {
				t.categories[category] = newFoldLosses()
			}
			fits = append(fits, t.categories[category])
		}
		for point, s := range grid {
			loss := t.loss(e, e.raw.Shrunk(s.Base, s.Slope))
			for _, fit := range fits {
				fit.sums[fold][point] += loss
			}
		}
		for _, fit := range fits {
			counted[fit] = true
		}
	}
	for fit := range counted {
		fit.clusters[fold]++
	}
}

// best returns the point with the least loss outside a fold, and how many clusters that rests on.
func (l *foldLosses) best(heldOut int) (s Shrinkage, clusters int) {
	totals := make([]float64, len(grid))
	for fold, sums := range l.sums {
		if fold != heldOut {
			clusters += l.clusters[fold]
			floats.Add(totals, sums)
		}
	}
	least := slices.Min(totals)
	isTied := func(total float64) bool { return total <= least+1e-12*math.Abs(least) }
	return grid[max(0, slices.IndexFunc(totals, isTied))], clusters
}

func (t *tuner) fit(heldOut int) Shrinkage {
	s, _ := t.overall.best(heldOut)
	s.Categories = map[string]Shrinkage{}
	for name, losses := range t.categories {
		if own, clusters := losses.best(heldOut); clusters >= minCategoryClusters {
			s.Categories[name] = own
		}
	}
	return s
}

func (t *tuner) validate() {
	fits := make([]Shrinkage, t.Folds)
	for fold := range fits {
		fits[fold] = t.fit(fold)
	}
	var raw, tuned exact.Sum
	var gains []table.Point
	for i, cluster := range t.examples {
		for _, e := range cluster {
			s := fits[i%t.Folds]
			if own, isFitted := s.Categories[e.category()]; isFitted {
				s = own
			}
			before, after := t.loss(e, e.raw), t.loss(e, e.raw.Shrunk(s.Base, s.Slope))
			raw.Add(before)
			tuned.Add(after)
			gains = append(gains, e.With(before-after))
		}
	}
	gain := t.estimateWeighted(gains, nil, new(warnings))
	t.Raw = eval.FigureOf(raw.Mean())
	t.CrossValidated = eval.FigureOf(tuned.Mean())
	t.Gain = eval.FigureOf(gain.Mean)
	t.SE = gain.se
}
