package ranking

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// uniformBrier is the loss of always saying 0.5.
const uniformBrier = 0.25

var cohorts = []EntityType{Human, Agent, Unknown}

// compute ranks the whole of log for a date. Previous is nil for the first snapshot.
// Read holds what was read for another date, if there was one.
func (m *method) compute(ctx context.Context, log store.Snapshot, date record.Time, spec Spec, previous *Snapshot, read *reading) (_ *Snapshot, err error) {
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
	if err := read.advanceTo(ctx, m, log, date); err != nil {
		return nil, err
	}
	s.Prefix, s.Historical, s.Counts = read.prefix, read.field.historical, read.field.counts
	s.measure(read)
	s.countFamilies()
	s.place()
	s.Changes = certify(previous, s)
	return s, nil
}

// measure gives each entity its skill over its window. It reads no prediction
// beyond the window, so that ranking a missed day is quick.
func (s *Snapshot) measure(read *reading) {
	counted := s.countQuestions(read.field, read.turnout)
	oldest := len(counted) - 1
	for oldest >= 0 && !counted[oldest] {
		oldest--
	}
	s.Standings = make([]Standing, 0, len(read.entrants))
	for entity, e := range read.entrants {
		var losses exact.Sum
		for _, p := range e.predictions {
			isFull := s.Spec.Window > 0 && losses.Len() == s.Spec.Window
			if isFull || int(p.recency) > oldest {
				break
			}
			if counted[p.recency] {
				losses.Add(p.loss)
			}
		}
		standing := s.Spec.standing(entity, losses.Len(), eval.FigureOf(losses.Mean()))
		standing.Family = e.family
		s.Standings = append(s.Standings, standing)
	}
}

// countQuestions says, by recency, which resolved questions count towards skill.
func (s *Snapshot) countQuestions(f *field, turnout []int) []bool {
	counted := make([]bool, len(f.resolved))
	opens := endOf(s.Date).AddDate(0, 0, -s.Spec.WindowDays)
	for i, q := range f.resolved {
		switch {
		case turnout[i] < q.minimum:
			s.Counts.ThinQuestions++
		case turnout[i] > 0:
			s.Counts.Questions++
			table.Count(&s.Counts.ByHand, q.byHand)
			counted[i] = s.Spec.WindowDays == 0 || (!q.answered.IsZero() && !q.answered.Earliest().Before(opens))
		}
	}
	return counted
}

// countFamilies gives each standing the size of its family, which by default is its name.
func (s *Snapshot) countFamilies() {
	sizes := map[string]int{}
	for _, e := range s.Standings {
		sizes[cmp.Or(e.Family, e.ID)]++
	}
	for i := range s.Standings {
		e := &s.Standings[i]
		family := cmp.Or(e.Family, e.ID)
		e.Family = ""
		if sizes[family] > 1 || family != e.ID {
			e.Family, e.FamilySize = family, sizes[family]
		}
	}
}

// standing returns an entity's standing without its rank.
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
		above := 0
		for tied := range table.Runs(ranked, func(a, b Standing) bool { return a.Skill == b.Skill }) {
			percentile := float64(100*(len(ranked)-above-len(tied))) / float64(len(ranked))
			for i := range tied {
				tied[i].Rank = above + 1
				tied[i].Percentile = eval.FigureOf(percentile)
				tied[i].Tier = s.Spec.tier(percentile)
			}
			above += len(tied)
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
