package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/audit"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A scope is an analysis with what its conclusion rests on.
type scope struct {
	spec      Spec
	rows      *rowset.Set
	members   []member
	takesPick bool // whether the analysis could have had another pick
}

func (s scope) anyGroup(has func(*table.Group) bool) bool {
	return slices.ContainsFunc(s.members, func(m member) bool { return has(m.Group) })
}

// An alternative is the same request with one thing changed.
type alternative struct {
	code, name string
	spec       Spec
	rows       func() (*rowset.Set, error)
	differs    bool        // whether it can differ from what is reported
	finding    FindingCode // to raise if it changes a verdict, or none
	movesMeans bool        // whether to raise that too if it moves a mean
	// isNarrower says that it may leave most of the rows out. It is then less data, and no alternative.
	isNarrower bool
}

// change returns an alternative that takes the same analysis to other rows.
func (s scope) change(code, name string, rows func(*rowset.Set) (*rowset.Set, error)) alternative {
	return alternative{code: code, name: name, spec: s.spec, differs: true, rows: func() (*rowset.Set, error) { return rows(s.rows) }}
}

func cannotFail(rows func(*rowset.Set) *rowset.Set) func(*rowset.Set) (*rowset.Set, error) {
	return func(s *rowset.Set) (*rowset.Set, error) { return rows(s), nil }
}

func sameRows(rows *rowset.Set) (*rowset.Set, error) { return rows, nil }

const firstOutcomes = "the outcomes as first recorded"

// choices returns an alternative for each choice behind a conclusion.
func (a *analyser) choices(s scope) []alternative {
	isCorrected := func(row rowset.Row) bool { return row.Marks.Has(rowset.OutcomeCorrected) }
	first := s.change("first_outcomes", firstOutcomes, (*rowset.Set).AsFirstAnswered)
	first.finding, first.movesMeans = CorrectionsMatter, true
	first.differs = slices.ContainsFunc(s.rows.Outside, isCorrected) ||
		s.anyGroup(func(g *table.Group) bool { return g.Doubt(rowset.OutcomeCorrected).Rows > 0 })

	whole := s.change("whole_log", "the whole log in place of the cohort", (*rowset.Set).WholeLog)
	whole.finding, whole.differs = CohortMatters, len(s.rows.Outside) > 0
	if whole.differs && s.rows.HasUnits() && !a.release.IsPast() {
		whole.rows = func() (*rowset.Set, error) { return onOwnTargets(s.rows).WholeLog() }
	}

	all := append([]alternative{first, whole}, s.otherPicks()...)
	if a.release.IsPast() {
		return all
	}
	if s.rows.Weighted() {
		alt := s.change("unweighted", "every question weighted alike", cannotFail((*rowset.Set).Unweighted))
		alt.finding, alt.movesMeans = WeightsMatter, true
		all = append(all, alt)
	}
	if sister, hasOne := audit.Sister(s.rows.Rule); hasOne && dependsOnRule(s.spec) {
		alt := s.change("sister_rule", "the rule "+sister.Descriptor.Name, func(rows *rowset.Set) (*rowset.Set, error) { return rows.ByRule(sister) })
		alt.finding = RuleMatters
		all = append(all, alt)
	}
	if tournament, isTournament := s.spec.(TournamentSpec); isTournament {
		tournament.Score = sisterScores[tournament.Score]
		alt := s.change("sister_rule", "the score "+string(tournament.Score), sameRows)
		alt.spec = tournament
		all = append(all, alt)
	}
	for _, choice := range audit.Choices(a.report.Spec) {
		all = append(all, a.withoutEvaluationChoice(s, choice.Key))
	}
	for _, choice := range audit.Choices(s.spec) {
		alt := s.without(choice.Key, sameRows)
		alt.spec = choice.Without
		all = append(all, alt)
	}
	return all
}

// onOwnTargets drops the rows outside the cohort that are on other targets, whose units may differ.
func onOwnTargets(rows *rowset.Set) *rowset.Set {
	isOwn := map[string]bool{}
	for i := range rows.Rows {
		isOwn[rows.Tag(&rows.Rows[i], rowset.TargetTag)] = true
	}
	return rows.Subset(func(row *rowset.Row) bool { return isOwn[rows.Tag(row, rowset.TargetTag)] })
}

func dependsOnRule(spec Spec) bool {
	switch spec.(type) {
	case TournamentSpec, CalibrationSpec:
		return false
	}
	return true
}

func (s scope) otherPicks() (all []alternative) {
	hasChoice := slices.ContainsFunc(s.members, func(m member) bool {
		_, isAggregate := m.Table.Aggregates[m.Name]
		return m.Group.Repeated || m.Group.Lost > 0 || isAggregate
	})
	request := Request{Analysis: s.spec}
	for _, pick := range []Pick{Latest, First, All, TimeAverage} {
		if view := request.View(); s.takesPick && pick != view.Pick {
			view.Pick = pick
			alt := s.change("pick_"+pick.String(), "the pick "+pick.String(), sameRows)
			alt.spec = request.WithView(view).Analysis
			alt.finding, alt.differs, alt.isNarrower = PickMatters, hasChoice, true
			all = append(all, alt)
		}
	}
	return all
}

// without returns the alternative that any choice has: the default in its place.
func (s scope) without(key string, rows func(*rowset.Set) (*rowset.Set, error)) alternative {
	alt := s.change("without_"+key, "the default for "+strings.ReplaceAll(key, "_", " "), rows)
	alt.finding = ChoiceMatters
	return alt
}

// withoutEvaluationChoice gives the choices that have findings of their own their words and codes.
func (a *analyser) withoutEvaluationChoice(s scope, key string) alternative {
	judged := a.report.Judged.Without[key]
	alt := s.without(key, func(*rowset.Set) (*rowset.Set, error) { return a.onTarget(judged), nil })
	alt.differs, alt.movesMeans = judged != nil, true
	if undo := audit.Undo(key); undo != nil {
		alt = s.without(key, cannotFail(undo))
	}
	switch key {
	case "accept_late_corrections":
		alt.name, alt.finding = "no late corrections", LateCorrectionsMatter
	case "cluster_tag":
		alt.name, alt.finding = "the questions' own clusters", ClustersMatter
	case "also_cluster": // It can only widen an interval.
		alt.name, alt.finding = "no second grouping", ""
	case "waive":
		alt.name, alt.isNarrower = "no rows that needed a waiver", true
		isNeededByAll := slices.Contains(slices.Collect(maps.Values(a.report.Waived)), a.report.Counts.Scored)
		alt.differs = len(a.report.Waived) > 0 && !isNeededByAll && slices.ContainsFunc(s.rows.Rows, func(row rowset.Row) bool { return row.Reasons == 0 })
	}
	return alt
}

// onTarget returns those of some rows that are on the analyser's target, if it has one.
func (a *analyser) onTarget(rows *rowset.Set) *rowset.Set {
	if a.target == nil {
		return rows
	}
	return rows.Subset(func(row *rowset.Row) bool { return rows.Tag(row, rowset.TargetTag) == *a.target })
}

// alternatives returns the choices, and then those that take out whatever a finding has pointed to.
func (a *analyser) alternatives(s scope, found *Basis) []alternative {
	all := a.choices(s)
	for i := range all {
		// With nothing to choose among, these still lose rows.
		losesRows := all[i].code == "pick_"+TimeAverage.String() || (all[i].code == "without_waive" && len(a.report.Waived) > 0)
		all[i].differs = all[i].differs || losesRows
	}
	without := func(isWanted bool, code, name string, drops func(*rowset.Row) bool) {
		keep := func(row *rowset.Row) bool { return !drops(row) }
		if isWanted {
			all = append(all, s.change(code, name, func(rows *rowset.Set) (*rowset.Set, error) { return rows.Subset(keep), nil }))
		}
	}
	isMixed := s.anyGroup(func(g *table.Group) bool { return g.Prospective > 0 }) && s.anyGroup(func(g *table.Group) bool { return g.Prospective < g.Scored })
	without(isMixed, "prospective_only", "only prospective rows", func(row *rowset.Row) bool { return !row.Marks.Has(rowset.Prospective) })
	without(found.has(AddedAfterOutcome), "without_added", "no row added after its outcome", func(row *rowset.Row) bool { return row.Marks.Has(rowset.AfterOutcome) })
	without(found.has(ForeignRows), "without_foreign", "no row foreign to its study", func(row *rowset.Row) bool { return row.Marks.Has(rowset.Foreign) })
	without(found.has(DuplicateQuestions), "without_duplicates", "no duplicate question", func(row *rowset.Row) bool {
		original, hasTwin := a.duplicates()[row.Question]
		return hasTwin && original != row.Question
	})
	return all
}

// A trial is an analysis's claims under an alternative, by key. A claim that it lacks has nothing behind it.
type trial struct {
	alternative
	claims map[string]claim
}

// try asks what an analysis would claim under an alternative.
func (a *analyser) try(ctx context.Context, alt alternative) (trial, error) {
	t := trial{alt, map[string]claim{}}
	rows, err := alt.rows()
	if err != nil {
		return t, err
	}
	claims, err := alt.spec.claims(ctx, a.on(rows))
	if isUnfit(err) {
		return t, nil
	}
	for _, c := range claims {
		t.claims[c.key()] = c
	}
	return t, err
}

// changes reports whether the trial says something else than a reported claim.
func (t trial) changes(reported claim) bool {
	const leastShare = 0.9
	other := t.claims[reported.key()]
	switch {
	case reported.isDifference() && t.finding == RuleMatters: // Rules differ in their power, so only the sign counts.
		return reported.better != "" && other.value.Defined && cmp.Compare(other.value.Value, 0) == -cmp.Compare(reported.value.Value, 0)
	case reported.isDifference():
		isUsable := !t.isNarrower || float64(other.clusters) >= leastShare*float64(reported.clusters)
		return isUsable && other.better != reported.better
	case reported.rank.Defined:
		return other.rank.Defined && other.rank != reported.rank
	}
	return t.finding != RuleMatters && reported.isMovedIn(other)
}
