package llm

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

const (
	maxFolds            = 10
	minClusters         = 5
	minCategoryClusters = 10 // a category with fewer to learn from takes the overall fit
	gridSteps           = 20
)

// A TuneSpec says whose forecasts to fit a calibration to.
type TuneSpec struct {
	Forecaster string
	ByCategory bool // also fit each value of the tag "category" that has ten clusters
}

// A Tuning is a fitted calibration, and what it gains on clusters that it has not seen.
type Tuning struct {
	Calibration study.Calibration `json:"calibration"` // fitted to all the rows
	N           int               `json:"n"`
	Skipped     int               `json:"skipped"` // scored rows that are fallbacks or have no raw output
	Clusters    int               `json:"clusters"`
	Folds       int               `json:"folds"`

	Raw            eval.Figure `json:"raw_loss"`
	CrossValidated eval.Figure `json:"cross_validated_loss"`
	Gain           eval.Figure `json:"gain"`    // Raw − CrossValidated; below zero, calibrating hurts
	SE             eval.Figure `json:"gain_se"` // by cluster; it takes the folds' fits as given
}

// Tune fits a calibration to the raw outputs of a forecaster's scored rows, by
// the report's rule, so any calibration that they already had is ignored. The
// gain is cross-validated, holding out whole clusters; it needs five of them.
func Tune(ctx context.Context, report *eval.Report, spec TuneSpec) (Tuning, error) {
	t := tuner{rule: report.Spec.Rule, byCategory: spec.ByCategory, categories: map[string]*losses{}}
	t.gather(report, spec.Forecaster)
	if t.Clusters < minClusters {
		return Tuning{}, fmt.Errorf("tuning needs raw outputs in %d clusters, and %q has %d scored rows with one, in %d clusters (and %d without)",
			minClusters, spec.Forecaster, t.N, t.Clusters, t.Skipped)
	}
	t.overall = newLosses()
	for i, cluster := range t.clusters {
		if err := ctx.Err(); err != nil {
			return Tuning{}, err
		}
		t.learn(cluster, i%t.Folds)
		store.Progress{Task: "tuning", Done: int64(i + 1), Total: int64(t.Clusters)}.Report(ctx)
	}
	t.Calibration = t.fit(-1)
	t.validate()
	return t.Tuning, nil
}

// grid holds the calibrations to try, the mildest first so that it wins a tie.
var grid = func() (all []study.Calibration) {
	for total := range gridSteps + 1 {
		for base := range total + 1 {
			all = append(all, study.Calibration{Base: float64(base) / gridSteps, Slope: float64(total-base) / (2 * gridSteps)})
		}
	}
	return all
}()

type example struct {
	question *record.Question
	raw      vector
	answer   record.Answer
}

type tuner struct {
	Tuning
	rule       rules.Rule
	byCategory bool
	clusters   [][]example // in the order of their names' hashes; cluster i is in fold i mod Folds
	overall    *losses
	categories map[string]*losses
}

// losses holds, for each fold, its clusters and its total loss at each point of the grid.
type losses struct {
	clusters [maxFolds]int
	sums     [maxFolds][]float64
}

func newLosses() *losses {
	var l losses
	for fold := range l.sums {
		l.sums[fold] = make([]float64, len(grid))
	}
	return &l
}

func (t *tuner) gather(report *eval.Report, forecaster string) {
	clusters := map[record.ID][]example{}
	for row := range report.Rows() {
		if row.Status != rules.Scored || row.Forecast.Forecaster != forecaster {
			continue
		}
		raw := vectorOf(row.Forecast.Raw, *row.Question)
		if raw == nil || row.Forecast.Fallback {
			t.Skipped++
			continue
		}
		name := "cluster " + row.Question.Cluster
		if row.Question.Cluster == "" {
			name = "question " + row.Question.Key
		}
		id := record.Sum([]byte(name))
		clusters[id] = append(clusters[id], example{row.Question, raw, row.Outcome.Answer})
		t.N++
	}
	for _, id := range slices.SortedFunc(maps.Keys(clusters), record.ID.Compare) {
		t.clusters = append(t.clusters, clusters[id])
	}
	t.Clusters, t.Folds = len(clusters), min(len(clusters), maxFolds)
}

func (t *tuner) loss(e example, v vector) float64 {
	return t.rule.Loss(v.output(*e.question), e.answer)
}

func (t *tuner) learn(cluster []example, fold int) {
	counted := map[*losses]bool{}
	for _, e := range cluster {
		tables := []*losses{t.overall}
		if category := e.question.Tags["category"]; t.byCategory && category != "" {
			if t.categories[category] == nil {
				t.categories[category] = newLosses()
			}
			tables = append(tables, t.categories[category])
		}
		for point, c := range grid {
			loss := t.loss(e, e.raw.shrunk(c))
			for _, table := range tables {
				table.sums[fold][point] += loss
			}
		}
		for _, table := range tables {
			counted[table] = true
		}
	}
	for table := range counted {
		table.clusters[fold]++
	}
}

// best returns the point with the least loss outside a fold, and how many clusters that rests on.
func (l *losses) best(heldOut int) (c study.Calibration, clusters int) {
	totals := make([]float64, len(grid))
	for fold, sums := range l.sums {
		if fold == heldOut {
			continue
		}
		clusters += l.clusters[fold]
		for point, sum := range sums {
			totals[point] += sum
		}
	}
	least := slices.Min(totals)
	return grid[max(0, slices.IndexFunc(totals, func(total float64) bool { return total <= least*(1+1e-12) }))], clusters
}

func (t *tuner) fit(heldOut int) study.Calibration {
	c, _ := t.overall.best(heldOut)
	c.Categories = map[string]study.Calibration{}
	for name, table := range t.categories {
		if own, clusters := table.best(heldOut); clusters >= minCategoryClusters {
			c.Categories[name] = own
		}
	}
	return c
}

func (t *tuner) validate() {
	fits := make([]study.Calibration, t.Folds)
	for fold := range fits {
		fits[fold] = t.fit(fold)
	}
	var raw, tuned, squares float64
	gains := make([]float64, t.Clusters)
	for i, cluster := range t.clusters {
		for _, e := range cluster {
			before, after := t.loss(e, e.raw), t.loss(e, e.raw.shrunk(calibrationFor(fits[i%t.Folds], *e.question)))
			raw, tuned, gains[i] = raw+before, tuned+after, gains[i]+before-after
		}
	}
	n, g := float64(t.N), float64(t.Clusters)
	for i, gain := range gains {
		residual := gain - (raw-tuned)/n*float64(len(t.clusters[i]))
		squares += residual * residual
	}
	t.Raw, t.CrossValidated, t.Gain = eval.FigureOf(raw/n), eval.FigureOf(tuned/n), eval.FigureOf((raw-tuned)/n)
	t.SE = eval.FigureOf(math.Sqrt(squares*g/(g-1)) / n)
}
