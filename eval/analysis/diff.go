package analysis

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A Difference says what changed between two results of one log.
type Difference struct {
	// Difference holds the corrections and the rows that changed. Its Spec covers the whole request.
	eval.Difference
	// Score is the field's word for the figures that moved, such as "WIS".
	Score string `json:"score"`
	// RankedBy is the name of the figure that the ranks go by, if both results are leaderboards.
	RankedBy string `json:"ranked_by,omitempty"`
	// HasWindow says that the cohort is the last few rounds, so that old rounds leave it as new ones come.
	HasWindow bool `json:"-"`
	// Splits names the tags that split them.
	Splits []string `json:"splits,omitempty"`
	// Moves follow each result's own pick, weights, aggregates and splits.
	Moves []Move `json:"moves"`
	// Verdicts holds each comparison that both results make.
	Verdicts []VerdictMove `json:"verdicts,omitempty"`
}

// A Move is what happened to one group's score, to its total in a tournament, or to its ECE in two calibrations.
// In a comparison of two, a score is on the questions that both answered.
type Move struct {
	eval.Move
	// From and To are the figures that the two results report.
	From eval.Figure `json:"from"`
	To   eval.Figure `json:"to"`
	// ByCorrections is the part of the move that corrections made, including those that withdrew an outcome
	// or brought one back. ByNewRows is the rest, which comes from new forecasts and first outcomes.
	// Both are undefined if the requests differ, since that moves the figure too.
	ByCorrections eval.Figure `json:"by_corrections"`
	ByNewRows     eval.Figure `json:"by_new_rows"`
	// The ranks are defined where a result has them.
	RankBefore eval.Figure `json:"rank_before,omitzero"`
	RankAfter  eval.Figure `json:"rank_after,omitzero"`
	// These are the adjusted scores or the relative skills by which two leaderboards gave those ranks.
	RankingScoreBefore eval.Figure `json:"ranking_score_before,omitzero"`
	RankingScoreAfter  eval.Figure `json:"ranking_score_after,omitzero"`
}

// A VerdictMove is one comparison in two results.
type VerdictMove struct {
	Names  []string          `json:"names"`
	Tag    string            `json:"tag,omitempty"`
	Split  map[string]string `json:"split,omitempty"`
	Before Alternative       `json:"before"`
	After  Alternative       `json:"after"`
}

// Diff compares two results of one log, each as it was asked for.
func Diff(ctx context.Context, before, after *Result) (Difference, error) {
	return diffOf(ctx, before, after, eval.Diff(before.Report, after.Report))
}

// Amendments is [Diff] with only the rows that [eval.Amendments] lists.
func Amendments(ctx context.Context, before, after *Result) (Difference, error) {
	return diffOf(ctx, before, after, eval.Amendments(before.Report, after.Report))
}

func diffOf(ctx context.Context, before, after *Result, rows eval.Difference) (Difference, error) {
	d := Difference{Difference: rows, Moves: []Move{}}
	var sides [2]diffSide
	for i, r := range []*Result{before, after} {
		if err := sides[i].read(ctx, r); err != nil {
			return d, err
		}
	}
	if sides[0].isTournament != sides[1].isTournament {
		return d, errors.New("a tournament's totals cannot be set against mean losses: give two tournaments")
	}
	isSameRequest := sides[0].pinned.Parameters == sides[1].pinned.Parameters && sameSpec(before.Request.Evaluation, after.Request.Evaluation)
	d.Spec = append(d.Spec, saved.Changes(sides[0].pinned, sides[1].pinned)...)

	byTarget := before.Report.Judged.MixesTargets || after.Report.Judged.MixesTargets
	d.Score, d.Splits = scoreOf(after.Report), sortedSet(slices.Concat(before.Splits, after.Splits))
	d.HasWindow = after.Report.Spec.Cohort.Last.N > 0
	d.RankedBy = cmp.Or(after.RankedBy, before.RankedBy)
	hasECE := func(c Calibration) bool { return c.ECE.Defined }
	switch {
	case sides[1].isTournament:
		d.Score = after.Score
	case slices.ContainsFunc(before.Calibrations, hasECE) && slices.ContainsFunc(after.Calibrations, hasECE):
		d.Score, sides[0].followsECE, sides[1].followsECE = "ECE", true, true
	}
	if byTarget && !sides[1].isTournament {
		d.Splits = Grouping{Tags: d.Splits}.byTarget().Tags
	}
	moves, err := table.Moves([2]*rowset.Set{before.Report.Judged, after.Report.Judged}, func(side int, rows *rowset.Set) ([]table.Line, error) {
		return sides[side].measure(ctx, rows, byTarget)
	})
	if err != nil {
		return d, err
	}
	for _, m := range moves {
		move := Move{From: eval.FigureOf(m.Whole[0].Value), To: eval.FigureOf(m.Whole[1].Value)}
		move.RankBefore, move.RankingScoreBefore = sides[0].rankOf(m)
		move.RankAfter, move.RankingScoreAfter = sides[1].rankOf(m)
		move.Move = eval.Move{
			Forecaster: m.Name, Tag: m.Tag, Split: m.Split, N: m.Shared[1].N, Before: eval.FigureOf(m.Shared[0].Value), After: eval.FigureOf(m.Shared[1].Value),
			NewlyScored: m.Unshared(1), NoLongerScored: m.Unshared(0),
		}
		if isSameRequest {
			move.ByCorrections = eval.FigureOf(m.Corrected.Value - m.Whole[0].Value)
			move.ByNewRows = eval.FigureOf(m.Whole[1].Value - m.Corrected.Value)
		}
		d.Moves = append(d.Moves, move)
	}
	slices.SortStableFunc(d.Moves, func(a, b Move) int { return cmp.Compare(a.Tag, b.Tag) })
	d.Verdicts = verdictMoves(sides[0].verdicts, sides[1].verdicts)
	return d, nil
}

// A diffSide is one of the two results.
type diffSide struct {
	*analyser
	spec         Spec // an audit's subject, or the plain summary of an evaluation
	pinned       record.Result
	isTournament bool
	followsECE   bool // in place of the mean score
	splits       []string
	ranks        map[table.Key]claim
	verdicts     []claim
}

func (s *diffSide) read(ctx context.Context, r *Result) (err error) {
	m := r.method
	if s.spec = r.Request.Analysis; s.spec == nil {
		m, s.spec = newest[0], SummarySpec{}
	}
	if s.pinned, err = m.pin(s.spec); err != nil {
		return err
	}
	s.analyser, s.splits, s.ranks = newAnalyser(r.Report, m.release), r.Splits, map[table.Key]claim{}
	if s.spec, _, err = (AuditSpec{Of: s.spec}).subject(ctx, s.analyser); err != nil {
		return err
	}
	_, s.isTournament = s.spec.(TournamentSpec)
	for _, p := range r.Places {
		s.ranks[table.Key{Name: p.Forecaster, Tag: p.Tag}] = claim{rank: p.Rank, rankingScore: p.rankingScore()}
	}
	for _, own := range r.Standings {
		s.ranks[table.Key{Name: own.Forecaster}] = claim{rank: own.Rank}
	}
	for _, c := range r.Comparisons {
		s.verdicts = append(s.verdicts, claim{
			names: []string{c.A.Forecaster, c.B.Forecaster}, tag: c.Tag, split: c.Split,
			n: c.Pairs, value: c.Difference, interval: c.Interval, pValue: c.HolmPValue, better: c.Better,
		})
	}
	if comparison, isComparison := s.spec.(ComparisonSpec); isComparison && r.Audits != nil && len(comparison.Names) > 1 {
		s.verdicts, err = comparison.claims(ctx, s.analyser)
	}
	return err
}

// rankOf goes by the result's own splits, to which the other result may have added the target.
func (s *diffSide) rankOf(m table.Move) (rank, rankingScore eval.Figure) {
	var values []string
	for _, name := range s.splits {
		values = append(values, m.Split[name])
	}
	own := s.ranks[table.Key{Name: m.Name, Tag: strings.Join(values, " / ")}]
	return own.rank, own.rankingScore
}

// measure returns the figures that the side's request gives on some of its rows.
func (s *diffSide) measure(ctx context.Context, rows *rowset.Set, byTarget bool) (lines []table.Line, err error) {
	a, request := s.on(rows), Request{Analysis: s.spec}
	view := request.View()
	if byTarget {
		view.Grouping = view.byTarget()
	}
	var claims []claim
	spec := request.WithView(view).Analysis
	if comparison, isComparison := spec.(ComparisonSpec); isComparison {
		claims, err = comparison.means(ctx, a)
	} else if s.isTournament || s.followsECE {
		claims, err = spec.claims(ctx, a)
	} else {
		claims, err = SummarySpec(view).claims(ctx, a)
	}
	if isUnfit(err) {
		return nil, nil
	}
	for _, c := range claims {
		line := table.Line{Key: table.Key{Name: c.names[0], Tag: c.tag}, Split: c.split, N: c.n, Scored: c.scored, Value: math.NaN()}
		if c.value.Defined {
			line.Value = c.value.Value
		}
		lines = append(lines, line)
	}
	return lines, err
}

// means gives each side's mean: on the pairs if there are two sides, and otherwise on all that it answered.
func (s ComparisonSpec) means(ctx context.Context, a *analyser) (claims []claim, _ error) {
	splits, err := s.sides(ctx, a)
	for _, sides := range splits {
		for i, own := range sides {
			other := own
			if len(sides) == 2 {
				other = sides[1-i]
			}
			paired := a.pair(own, other).inA
			side := own.side(paired)
			side.N, side.Split = len(paired), own.split
			if len(sides) == 2 { // Forecasts that have no pair are no part of either score.
				side.Scored = len(paired)
			}
			claims = append(claims, side.claim(side.Mean, eval.Figure{}, Interval{}))
		}
	}
	return claims, err
}

func verdictMoves(before, after []claim) (moves []VerdictMove) {
	earlier := map[string]claim{}
	for _, c := range before {
		earlier[c.key()] = c
	}
	for _, c := range after {
		if was, isShared := earlier[c.key()]; isShared {
			move := VerdictMove{c.names, c.tag, c.split, was.alternative("before", "before"), c.alternative("after", "after")}
			move.After.ChangesVerdict = was.better != c.better
			moves = append(moves, move)
		}
	}
	return moves
}
