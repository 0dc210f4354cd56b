package ranking

import (
	"fmt"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

type parameters struct {
	Date record.Time `json:"date"`
	Spec
}

// figures is a snapshot on its way to or from the stored form of its method.
type figures struct {
	Historical bool                   `json:"historical"`
	Counts     Counts                 `json:"counts"`
	Cohorts    map[EntityType]columns `json:"cohorts"`
	Changes    []Change               `json:"changes"`
}

type columns struct {
	storedColumns
	Families map[string]string `json:"families,omitempty"` // by entity, where it is not the entity's own name
}

func columnsOf(standings []Standing) columns {
	c := columns{Families: map[string]string{}}
	for _, e := range standings {
		c.Entity = append(c.Entity, e.ID)
		c.Resolved = append(c.Resolved, e.Resolved)
		c.MeanBrier = append(c.MeanBrier, e.MeanBrier.Value)
		if e.Rank > 0 {
			c.Rank = append(c.Rank, e.Rank)
			c.Percentile = append(c.Percentile, e.Percentile.Value)
		}
		if e.Tier != "" {
			c.Tier = append(c.Tier, e.Tier)
		}
		if e.Family != "" && e.Family != e.ID {
			c.Families[e.ID] = e.Family
		}
	}
	return c
}

func (m *method) result(s, previous *Snapshot) (r record.Result, err error) {
	r = record.Result{Method: m.descriptor.Name, Descriptor: m.descriptor.Digest(), Prefix: s.Prefix}
	if previous != nil {
		r.References = []record.ID{previous.ID}
	}
	f := figures{s.Historical, s.Counts, map[EntityType]columns{}, s.Changes}
	for _, t := range cohorts {
		if standings := s.Cohort(t); len(standings) > 0 {
			f.Cohorts[t] = columnsOf(standings)
		}
	}
	if r.Parameters, err = record.NewBody(parameters{s.Date, s.Spec}); err != nil {
		return r, err
	}
	r.Figures, err = m.store(f)
	return r, err
}

func parametersOf(r record.Result) (parameters, error) {
	if m := methods[r.Method]; m == nil || r.Descriptor != m.descriptor.Digest() {
		return parameters{}, fmt.Errorf("%w: the result pins another descriptor than that of a ranking", rules.ErrNotFound)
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
			e.Family = c.Families[name]
			if i < len(c.Rank) {
				e.Rank, e.Percentile = c.Rank[i], eval.FigureOf(c.Percentile[i])
			}
			if i < len(c.Tier) {
				e.Tier = c.Tier[i]
			}
			s.Standings = append(s.Standings, e)
		}
	}
	s.countFamilies()
	s.giveChangesTheirSkill()
	return s, nil
}

// giveChangesTheirSkill takes each from the standings, so that it need not be stored.
func (s *Snapshot) giveChangesTheirSkill() {
	if len(s.Changes) == 0 {
		return
	}
	skills := map[Entity]eval.Figure{}
	for _, e := range s.Standings {
		skills[e.Entity] = e.Skill
	}
	for i := range s.Changes {
		s.Changes[i].Skill = skills[s.Changes[i].Entity]
	}
}
