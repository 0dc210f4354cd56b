package ranking

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// uniformBrier is the loss of always saying 0.5.
const uniformBrier = 0.25

var cohorts = []EntityType{Human, Agent, Unknown}

// compute ranks all of log for a date. Previous is nil for the first snapshot.
func compute(ctx context.Context, log store.Snapshot, date record.Time, spec Spec, previous *Snapshot) (_ *Snapshot, err error) {
	if !date.IsDay() {
		return nil, fmt.Errorf("%w: a ranking is of a date, not of %v", ErrSpec, date)
	}
	s := &Snapshot{Date: date}
	if s.Spec, err = spec.following(previous); err != nil {
		return nil, err
	}
	if log, err = log.Inputs(); err != nil {
		return nil, err
	}
	if s.Prefix, err = log.Prefix(); err != nil {
		return nil, err
	}
	f, err := loadField(ctx, log, date)
	if err != nil {
		return nil, err
	}
	r, err := f.gather(ctx, log)
	if err != nil {
		return nil, err
	}
	if err := f.countOverrides(ctx, log); err != nil {
		return nil, err
	}
	s.Historical, s.Counts = f.historical, f.counts
	s.Counts.LateForecasts = r.late
	s.measure(f, r)
	s.place()
	s.Changes = certify(previous, s)
	return s, nil
}

// measure gives each entity its skill over its window.
func (s *Snapshot) measure(f *field, r *roster) {
	counted := make([]bool, len(f.resolved))
	opens := endOf(s.Date).AddDate(0, 0, -s.Spec.WindowDays)
	for i, turnout := range r.pick(len(f.resolved)) {
		if q := f.resolved[i]; turnout < q.minimum {
			s.Counts.ThinQuestions++
		} else if turnout > 0 {
			s.Counts.Questions++
			counted[i] = s.Spec.WindowDays == 0 || (!q.answered.IsZero() && !q.answered.Before(opens))
		}
	}
	s.Standings = make([]Standing, 0, len(r.predictions))
	for entity, predictions := range r.predictions {
		var losses exact.Sum
		for _, p := range *predictions {
			if counted[p.recency] {
				if losses.Add(p.loss); losses.Len() == s.Spec.Window {
					break
				}
			}
		}
		s.Standings = append(s.Standings, s.Spec.standing(entity, losses.Len(), eval.FigureOf(losses.Mean())))
	}
}

// standing returns an entity's standing before it is set against others.
func (s Spec) standing(e Entity, resolved int, meanBrier eval.Figure) Standing {
	standing := Standing{Entity: e, Resolved: resolved, Lacks: max(s.minimum(e.Type)-resolved, 0), MeanBrier: meanBrier}
	if meanBrier.Defined {
		standing.Skill = eval.FigureOf(1 - meanBrier.Value/uniformBrier)
	}
	return standing
}

// place sorts the standings, and gives ranks, percentiles and tiers.
func (s *Snapshot) place() {
	slices.SortFunc(s.Standings, func(a, b Standing) int {
		switch {
		case a.Type != b.Type:
			return slices.Index(cohorts, a.Type) - slices.Index(cohorts, b.Type)
		case (a.Lacks == 0) != (b.Lacks == 0):
			return a.Lacks - b.Lacks
		case a.Lacks == 0 && a.Skill != b.Skill:
			return cmp.Compare(b.Skill.Value, a.Skill.Value)
		}
		return strings.Compare(a.ID, b.ID)
	})
	for _, t := range cohorts {
		ranked := s.Cohort(t)
		if i := slices.IndexFunc(ranked, func(s Standing) bool { return s.Lacks > 0 }); i >= 0 {
			ranked = ranked[:i]
		}
		for from, to := 0, 0; from < len(ranked); from = to {
			for to < len(ranked) && ranked[to].Skill == ranked[from].Skill {
				to++
			}
			percentile := float64(100*(len(ranked)-to)) / float64(len(ranked))
			for i := from; i < to; i++ {
				ranked[i].Rank, ranked[i].Percentile, ranked[i].Tier = from+1, eval.FigureOf(percentile), s.Spec.tier(percentile)
			}
		}
	}
}

// Cohort returns the part of the standings that is of one type.
func (s *Snapshot) Cohort(t EntityType) []Standing {
	from := 0
	for from < len(s.Standings) && s.Standings[from].Type != t {
		from++
	}
	to := from
	for to < len(s.Standings) && s.Standings[to].Type == t {
		to++
	}
	return s.Standings[from:to:to]
}
