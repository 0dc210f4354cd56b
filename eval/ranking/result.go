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

func (m *method) storeCohort(standings []Standing) storedCohort {
	c := storedCohort{Families: map[string]string{}}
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
		if e.Family != "" && e.Family != e.ID && !m.isV1 {
			c.Families[e.ID] = e.Family
		}
	}
	return c
}

// result returns the record that saves a snapshot. Previous is nil for the first one.
func (m *method) result(s, previous *Snapshot) (r record.Result, err error) {
	r = record.Result{Method: m.descriptor.Name, Descriptor: m.descriptor.Digest(), Prefix: s.Prefix}
	if previous != nil {
		r.References = []record.ID{previous.ID}
	}
	f := storedFigures{s.Historical, storedCounts(s.Counts), map[EntityType]storedCohort{}, []storedChange{}}
	if m.isV1 {
		f.Counts.ByHand = 0
	}
	for _, c := range s.Changes {
		f.Changes = append(f.Changes, storedChange{c.Type, c.ID, c.At, c.Event, c.From, c.To, c.Reason})
	}
	for _, t := range cohorts {
		if standings := s.Cohort(t); len(standings) > 0 {
			f.Cohorts[t] = m.storeCohort(standings)
		}
	}
	if r.Parameters, err = record.NewBody(parameters{s.Date, s.Spec}); err != nil {
		return r, err
	}
	r.Figures, err = record.NewBody(f)
	return r, err
}

func parametersOf(r record.Result) (parameters, error) {
	if m := methods[r.Method]; m == nil || r.Descriptor != m.descriptor.Digest() {
		return parameters{}, fmt.Errorf("%w: the result is not a ranking that this release knows", rules.ErrNotFound)
	}
	p, err := record.ReadBody[parameters](r.Parameters)
	if err != nil {
		return p, fmt.Errorf("a ranking's parameters (%w): %w", err, record.ErrNewerVersion)
	}
	return p, nil
}

// load reads a saved snapshot.
func load(log store.Snapshot, id record.ID) (*Snapshot, error) {
	r, err := store.Load[record.Result](log, id)
	if err != nil {
		return nil, err
	}
	p, err := parametersOf(r)
	if err != nil {
		return nil, err
	}
	f, err := record.ReadBody[storedFigures](r.Figures)
	if err != nil {
		return nil, fmt.Errorf("the figures of ranking %s (%w): %w", id.Short(), err, record.ErrNewerVersion)
	}
	s := &Snapshot{ID: id, Date: p.Date, Prefix: r.Prefix, Spec: p.Spec, Historical: f.Historical, Counts: Counts(f.Counts), Standings: []Standing{}}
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
	s.Changes = loadChanges(f.Changes, s.Standings)
	return s, nil
}

// loadChanges adds to each change the entity's skill, which is stored only in the standings.
func loadChanges(stored []storedChange, standings []Standing) []Change {
	skills := make(map[Entity]eval.Figure, len(standings))
	for _, e := range standings {
		skills[e.Entity] = e.Skill
	}
	changes := make([]Change, len(stored))
	for i, c := range stored {
		entity := Entity{c.Type, c.ID}
		changes[i] = Change{Entity: entity, At: c.At, Event: c.Event, From: c.From, To: c.To, Reason: c.Reason, Skill: skills[entity]}
	}
	return changes
}
