package ranking

import (
	"fmt"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Method is the method of a saved snapshot.
const Method = "ranking-v1"

var descriptor = rules.Descriptor{Name: Method,
	Formula: "skill = 1 - mean(binary-brier-v1 over the window) / 0.25; percentile = 100 * entities with lower skill / ranked entities"}

type parameters struct {
	Date record.Time `json:"date"`
	Spec
}

type figures struct {
	Historical bool                   `json:"historical"`
	Counts     Counts                 `json:"counts"`
	Cohorts    map[EntityType]columns `json:"cohorts"`
	Changes    []Change               `json:"changes"`
}

// columns hold a cohort's standings without repeating their keys. Each column
// ends where its values do: the ranked come first, and the certified first of all.
type columns struct {
	Entity     []string  `json:"entity"`
	Resolved   []int     `json:"resolved"`
	MeanBrier  []float64 `json:"mean_brier"` // 0 where nothing is resolved
	Rank       []int     `json:"rank,omitempty"`
	Percentile []float64 `json:"percentile,omitempty"`
	Tier       []Tier    `json:"tier,omitempty"`
}

func (s *Snapshot) result(previous *Snapshot) (r record.Result, err error) {
	r = record.Result{Method: Method, Descriptor: descriptor.Digest(), Prefix: s.Prefix}
	if previous != nil {
		r.References = []record.ID{previous.ID}
	}
	f := figures{s.Historical, s.Counts, map[EntityType]columns{}, s.Changes}
	for _, t := range cohorts {
		var c columns
		for _, e := range s.Cohort(t) {
			c.Entity, c.Resolved, c.MeanBrier = append(c.Entity, e.ID), append(c.Resolved, e.Resolved), append(c.MeanBrier, e.MeanBrier.Value)
			if e.Rank > 0 {
				c.Rank, c.Percentile = append(c.Rank, e.Rank), append(c.Percentile, e.Percentile.Value)
			}
			if e.Tier != "" {
				c.Tier = append(c.Tier, e.Tier)
			}
		}
		if c.Entity != nil {
			f.Cohorts[t] = c
		}
	}
	if r.Parameters, err = record.NewBody(parameters{s.Date, s.Spec}); err != nil {
		return r, err
	}
	r.Figures, err = record.NewBody(f)
	return r, err
}

func parametersOf(r record.Result) (parameters, error) {
	if r.Method != Method || r.Descriptor != descriptor.Digest() {
		return parameters{}, fmt.Errorf("%w: the result pins another descriptor than that of %s", rules.ErrNotFound, Method)
	}
	p, err := record.ReadBody[parameters](r.Parameters)
	if err != nil {
		return p, fmt.Errorf("a ranking's parameters (%w): %w", err, record.ErrNewerVersion)
	}
	return p, nil
}

func load(log store.Snapshot, id record.ID) (*Snapshot, error) {
	r, err := store.Load[record.Result](log, id)
	if err != nil {
		return nil, err
	}
	p, err := parametersOf(r)
	if err != nil {
		return nil, err
	}
	f, err := record.ReadBody[figures](r.Figures)
	if err != nil {
		return nil, fmt.Errorf("the figures of ranking %s (%w): %w", id.Short(), err, record.ErrNewerVersion)
	}
	s := &Snapshot{ID: id, Date: p.Date, Prefix: r.Prefix, Spec: p.Spec, Historical: f.Historical, Counts: f.Counts, Standings: []Standing{}, Changes: f.Changes}
	for _, t := range cohorts {
		c := f.Cohorts[t]
		if len(c.Resolved) != len(c.Entity) || len(c.MeanBrier) != len(c.Entity) || len(c.Percentile) != len(c.Rank) {
			return nil, fmt.Errorf("%w: the columns of ranking %s differ in length", store.ErrDamaged, id.Short())
		}
		for i, name := range c.Entity {
			e := s.Spec.standing(Entity{t, name}, c.Resolved[i], eval.Figure{Value: c.MeanBrier[i], Defined: c.Resolved[i] > 0})
			if i < len(c.Rank) {
				e.Rank, e.Percentile = c.Rank[i], eval.FigureOf(c.Percentile[i])
			}
			if i < len(c.Tier) {
				e.Tier = c.Tier[i]
			}
			s.Standings = append(s.Standings, e)
		}
	}
	return s, nil
}
