package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/internal/words"
)

// A statement is what the terminal and the page say of a result: the answer, its tables, and what qualifies them.
type statement struct {
	Name, Title string
	Sentences   []string
	Tables      []Table
	Notes       []string
	Warnings    []string
	analysis.Basis

	warned  []string            // the warnings' messages, in order
	whomFor map[string][]string // by message
}

// roomInList is how many lines of one sort are shown.
const roomInList = 25

func statementOf(r *analysis.Result) *statement {
	t := bareTable(r)
	s := &statement{Title: t.Title, Tables: []Table{t}, Basis: r.Basis, whomFor: map[string][]string{}}
	s.Findings = findingsOf(r)
	s.Findings = s.Findings[:min(len(s.Findings), roomInList)]
	var groups []analysis.Group
	take := func(g analysis.Group, warnings []analysis.Warning) {
		groups = append(groups, g)
		s.warn(g.Name(), warnings)
	}
	for _, own := range r.Summaries {
		take(own.Group, own.Warnings)
	}
	for _, own := range r.Calibrations {
		take(own.Group, own.Warnings)
	}
	places, unscored := scoredPlaces(r)
	if unscored != nil {
		s.Notes = append(s.Notes, unscoredNote(unscored))
	}
	for _, own := range places {
		take(own.Group, own.Warnings)
	}
	for _, own := range r.Standings {
		s.warn(own.Forecaster, own.Warnings)
	}
	s.nameLeaders(r)
	s.noteGroups(groups)
	s.stateComparisons(r)
	for _, own := range r.Audits {
		s.Sentences = append(s.Sentences, own.Conclusion)
	}
	if len(r.Audits) > 0 {
		for _, filter := range r.Audits[0].Imports {
			s.Notes = append(s.Notes, filter.String())
		}
	}
	if r.Calibrations != nil {
		s.Tables = []Table{calibrationTotals(r), t}
	}
	s.Tables = slices.DeleteFunc(s.Tables, Table.isEmpty)
	for _, message := range s.warned {
		who := s.whomFor[message]
		if len(who) > 3 {
			who = append(who[:2], fmt.Sprintf("%d others", len(who)-2))
		}
		s.Warnings = append(s.Warnings, strings.TrimPrefix(strings.Join(who, ", ")+": "+message, ": "))
	}
	s.Sentences, s.Notes, s.Warnings = firstFew(s.Sentences), firstFew(s.Notes), firstFew(s.Warnings)
	return s
}

func firstFew(lines []string) []string {
	if len(lines) <= roomInList {
		return lines
	}
	return append(lines[:roomInList:roomInList], fmt.Sprintf("and %d more, which --json lists", len(lines)-roomInList))
}

// warn keeps each message once, with whom it concerns.
func (s *statement) warn(name string, warnings []analysis.Warning) {
	for _, w := range warnings {
		if s.whomFor[w.Message] == nil {
			s.warned = append(s.warned, w.Message)
		}
		s.whomFor[w.Message] = append(s.whomFor[w.Message], name)
	}
}

// nameLeaders says who ranks first, unless that would take many sentences.
func (s *statement) nameLeaders(r *analysis.Result) {
	const most = 4
	var firsts []string
	leagues := mainLeagues(r.Places)
	for i, p := range r.Places {
		league := leagues[p.Tag]
		if p.Rank.Value != 1 || p.League != league.number {
			continue
		}
		key, e := rankingScore(p)
		digits := s.Tables[0].digits[key][s.Tables[0].targets[i]]
		on := strings.TrimSuffix(" on "+splitName(p.Split, r.Splits), " on ")
		if league.outsiders > 0 && league.members == 1 {
			firsts = append(firsts, fmt.Sprintf("No ranking is possible%s: the forecasters have no scored question in common%s", on, p.Ending()))
			continue
		}
		if league.outsiders > 0 {
			on += fmt.Sprintf(" of the %d in the largest league", league.members)
		}
		if p.ByRelative && p.Answered.Value < 0.5 {
			on += fmt.Sprintf(", having answered only %.3g%% of the questions", 100*p.Answered.Value)
		}
		firsts = append(firsts, fmt.Sprintf("%s ranks first%s: its %s is %s%s", shorten(p.Forecaster, 80), on, r.RankedBy, digits.inSentence(e, "lower"), p.Ending()))
	}
	for _, own := range r.Standings {
		if own.Rank.Value == 1 {
			total := s.Tables[0].digits["total"][""].inSentence(estimate{own.Total, own.Interval}, "higher")
			firsts = append(firsts, fmt.Sprintf("%s ranks first: its %s is %s%s", shorten(own.Forecaster, 80), r.Score, total, r.Ending()))
		}
	}
	if len(firsts) <= most {
		s.Sentences = firsts
	}
}

// A mainLeague is the first of a split's leagues, which is its largest.
type mainLeague struct {
	number             int
	members, outsiders int // These count the split's ranked forecasters who are in it, and who are not.
}

// mainLeagues returns that of each split, by its tag.
func mainLeagues(places []analysis.Place) map[string]mainLeague {
	leagues := map[string]mainLeague{}
	for _, p := range places {
		league := leagues[p.Tag]
		switch {
		case !p.Rank.Defined:
			continue
		case league.number == 0 || p.League < league.number:
			league = mainLeague{number: p.League, members: 1, outsiders: league.members + league.outsiders}
		case p.League == league.number:
			league.members++
		default:
			league.outsiders++
		}
		leagues[p.Tag] = league
	}
	return leagues
}

// noteGroups says what the pick left out, and who stands behind aggregates.
func (s *statement) noteGroups(groups []analysis.Group) {
	notPicked := 0
	for _, g := range groups {
		notPicked += g.NotPicked
		if g.FewestMembers > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s is an aggregate of %s, with at least %d behind each forecast", g.Name(), words.Plural(g.Members, "member"), g.FewestMembers))
		}
	}
	switch {
	case slices.ContainsFunc(groups, func(g analysis.Group) bool { return g.Pick != groups[0].Pick }):
		s.Notes = append(s.Notes, "each forecaster is taken on the questions that it had forecast at every lead shown")
	case notPicked > 0:
		s.Notes = append(s.Notes, fmt.Sprintf("the pick '%v' chooses among each forecaster's forecasts on a question, and leaves out %s", groups[0].Pick, words.Plural(notPicked, "scored forecast")))
	}
}

func (s *statement) stateComparisons(r *analysis.Result) {
	for _, c := range r.Comparisons {
		s.Sentences = append(s.Sentences, c.Conclusion)
		name := ""
		if len(r.Comparisons) > 1 {
			name = analysis.Group{Forecaster: pairOf(c.A.Forecaster, c.B.Forecaster), Tag: c.Tag}.Name()
		}
		// The anytime-valid interval is not shown, and so needs no warning, unless it decides.
		isShown := func(w analysis.Warning) bool {
			return w.Code != analysis.Sequence && w.Code != analysis.Unweighted || !c.PValue.Defined && c.Anytime[0].Defined
		}
		s.warn(name, slices.DeleteFunc(slices.Clone(c.Warnings), func(w analysis.Warning) bool { return !isShown(w) }))
	}
	if len(r.Comparisons) != 1 {
		return
	}
	c := r.Comparisons[0]
	s.Tables = append(s.Tables, sidesTable(r.Score, c))
	s.noteGroups([]analysis.Group{c.A.Group, c.B.Group})
	if !c.PValue.Defined && c.Anytime[0].Defined {
		s.Notes = append(s.Notes, "the anytime-valid interval is "+decimalsOf(estimate{c.Difference, c.Anytime}).interval(c.Anytime))
	}
	for _, side := range []analysis.Side{c.A, c.B} {
		for _, failure := range side.Errors {
			s.Notes = append(s.Notes, fmt.Sprintf("%s failed %s: %s", side.Forecaster, words.Plural(failure.N, "time"), failure.Error))
		}
	}
}

func unscoredNote(targets []string) string {
	return "nothing is scored on " + strings.Join(firstFew(targets), ", ")
}
