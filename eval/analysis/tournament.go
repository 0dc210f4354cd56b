package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/eval/internal/tournament"
	"github.com/scorebook/scorebook/internal/words"
)

// A Score is one of Metaculus's. Higher is better. doc/crowds.md defines them.
type Score string

// The scores. A spot score is taken at one instant, and the others over a question's window.
const (
	BaselineScore     Score = "baseline" // against a uniform forecast
	PeerScore         Score = "peer"     // against the others whose forecasts stand
	SpotBaselineScore Score = "spot-baseline"
	SpotPeerScore     Score = "spot-peer"
)

var scoreMethods = map[Score]tournament.Method{
	BaselineScore: {}, PeerScore: {Peer: true}, SpotBaselineScore: {Spot: true}, SpotPeerScore: {Peer: true, Spot: true},
}

// sisterScores gives the score that an audit tries in the place of each.
var sisterScores = map[Score]Score{
	BaselineScore: SpotBaselineScore, SpotBaselineScore: BaselineScore, PeerScore: SpotPeerScore, SpotPeerScore: PeerScore,
}

// A TournamentSpec says how to rank forecasters by the totals of a score. It
// takes probabilities, distributions and CDFs, whatever the report's rule.
// The highest total comes first.
type TournamentSpec struct {
	Score Score `json:"score" audit:"-"`
	MinN  int   `json:"min_n,omitzero"` // those with a smaller n are listed without a rank
}

// A Standing is one forecaster's line in a tournament.
type Standing struct {
	Forecaster string      `json:"forecaster"`
	Rank       eval.Figure `json:"rank"`
	N          int         `json:"n"`     // questions with a score
	Total      eval.Figure `json:"total"` // of the scores, each times its question's weight
	// Interval is of the total that the forecaster could expect on N questions like these.
	Interval  Interval   `json:"interval"`
	DecidedBy Dependence `json:"decided_by,omitempty"` // as in a [Summary]
	// TimeCoverage is the total, weighted likewise, of the shares of the windows in which a forecast stood.
	TimeCoverage eval.Figure `json:"time_coverage"`
	// These count rows that have no part in the score.
	Unresolved int `json:"unresolved"`
	Excluded   int `json:"excluded"`
	Members    int `json:"members,omitzero"` // if it is an aggregate

	Warnings []Warning `json:"warnings,omitempty"`
	Basis
}

// String implements [Spec].
func (s TournamentSpec) String() string { return fmt.Sprintf("total %s scores", s.Score) }

// FiguresOf implements [SpecFor].
func (TournamentSpec) FiguresOf(r *Result) []Standing { return r.Standings }

func (s TournamentSpec) run(ctx context.Context, a *analyser, r *Result) ([]member, error) {
	method, known := scoreMethods[s.Score]
	if !known {
		return nil, fmt.Errorf("%q is not baseline, peer, spot-baseline or spot-peer", s.Score)
	}
	if a.report.Spec.Balance != "" {
		return nil, errors.New("a tournament adds its scores up by the questions' own weights, and cannot be balanced")
	}
	method.Release = a.release
	aggregates := a.crowd
	if !a.release.IsPast() {
		aggregates.Status = tournament.Status
	}
	rows, err := a.withAggregates(ctx, aggregates, Window)
	if err != nil {
		return nil, err
	}
	entrants, err := tournament.Play(ctx, rows, method)
	if err != nil {
		return nil, err
	}
	t, err := table.New(ctx, rows, table.Spec{Pick: All})
	if err != nil {
		return nil, err
	}
	members, site := groupsOf(t), a.siteScores(s.Score)
	r.Basis, r.Score = a.basis(false, members...), fmt.Sprintf("total %s score", s.Score)
	r.Standings, r.totals = make([]Standing, len(entrants)), make([]claim, len(entrants))
	err = parallel.Each(ctx, len(entrants), func(i int) {
		r.Standings[i], r.totals[i] = a.standingOf(rows, &entrants[i], site)
		r.Standings[i].Basis = r.Basis
	})
	s.rank(r.Standings)
	return members, err
}

func (s TournamentSpec) claims(ctx context.Context, a *analyser) (claims []claim, _ error) {
	var r Result
	_, err := s.run(ctx, a, &r)
	totals := map[string]claim{}
	for _, total := range r.totals {
		totals[total.names[0]] = total
	}
	for _, own := range r.Standings {
		total := totals[own.Forecaster]
		total.rank = own.Rank
		claims = append(claims, total)
	}
	return claims, err
}

func (a *analyser) standingOf(rows *rowset.Set, entrant *tournament.Entrant, site map[siteKey]float64) (Standing, claim) {
	s := Standing{Forecaster: entrant.Name, N: len(entrant.Scores), Unresolved: entrant.Unresolved, Excluded: entrant.Excluded, Members: rows.Aggregates[entrant.Name]}
	var points []table.Point
	total := claim{names: []string{s.Forecaster}, n: s.N, scored: s.N}
	covered, differing := 0.0, 0
	for _, score := range entrant.Scores {
		if weight := rows.Weight(score.Question); weight > 0 {
			points = append(points, table.Point{Question: score.Question, Value: weight * score.Value})
			covered += weight * score.Coverage
			total.weight += weight
		}
		theirs, given := site[siteKey{entrant.Name, rows.Ledger.Key(score.Question)}]
		table.Count(&differing, given && math.Abs(theirs-score.Value) > siteRounding)
	}
	slices.SortFunc(points, func(x, y table.Point) int { return a.clusters.Compare(x.Question, y.Question) })
	var w warnings
	e := a.estimateWeighted(points, nil, &w)
	a.warnOfSkewedTotal(e, &w)
	e.warnOfFewGroups(&w)
	s.TimeCoverage, s.Total = eval.FigureOf(covered), eval.FigureOf(0)
	if n := float64(e.N); n > 0 {
		s.Total = eval.FigureOf(n * e.Mean)
		s.Interval, s.DecidedBy = e.interval().times(n), a.decidedBy(e)
		total.se = eval.Figure{Value: n * e.se.Value, Defined: e.se.Defined}
	}
	total.value, total.interval = s.Total, s.Interval
	if entrant.Untimed > 0 {
		w.add(Unpicked, "%s left out: the score needs an issue time, and a deadline after the opening", words.Plural(entrant.Untimed, "row"))
	}
	if differing > 0 {
		w.add(SiteDiffers, "some scores differ from those in the site's export: an export that holds only some forecasters cannot give peer scores, "+
			"and a corrected outcome, a filter, or a setting that the site does not export changes them too")
	}
	s.Warnings = w
	return s, total
}

// doubtTournament returns the findings about the comparison of a tournament's first two. That
// takes their latest forecasts by the report's rule, which is the Brier score unless the report was given.
func (a *analyser) doubtTournament(ctx context.Context, r *Result) ([]Finding, error) {
	if len(r.Standings) < 2 || !r.Standings[1].Rank.Defined || a.release.IsPast() {
		return nil, nil
	}
	leaders := ComparisonSpec{Names: []string{r.Standings[0].Forecaster, r.Standings[1].Forecaster}}
	findings, err := a.doubtLeaders(ctx, leaders, false)
	// A tournament has its own rule and pick, so no other could have been chosen.
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Code == RuleMatters || f.Code == PickMatters }), err
}

// warnOfSkewedTotal is for the second release, which made no allowance for skew.
func (a *analyser) warnOfSkewedTotal(e estimate, w *warnings) {
	const enough = 40
	if e.se.Defined && e.Effective < enough && a.release.IsPast() {
		w.add(FewClusters, "on under %d effective clusters, a 95%% interval of a total may cover only 90%%", enough)
	}
}

func (s TournamentSpec) rank(standings []Standing) {
	isRanked := func(own Standing) bool { return own.N >= max(s.MinN, 1) && own.Total.Defined }
	slices.SortStableFunc(standings, func(x, y Standing) int {
		return cmp.Or(cmp.Compare(stat.Indicator(isRanked(y)), stat.Indicator(isRanked(x))), cmp.Compare(y.Total.Value, x.Total.Value))
	})
	for i := range standings {
		switch own := &standings[i]; {
		case !isRanked(*own):
		case i > 0 && own.Total.Value >= standings[i-1].Total.Value-fitRounding:
			own.Rank = standings[i-1].Rank
		default:
			own.Rank = eval.FigureOf(float64(i + 1))
		}
	}
}

// siteRounding is how far a score may be from the site's own and still agree with it.
const siteRounding = 1e-4

type siteKey struct{ forecaster, question string }

// siteScores returns the scores that an import found in the site's export. The newest stand.
func (a *analyser) siteScores(score Score) map[siteKey]float64 {
	scores := map[siteKey]float64{}
	for _, filed := range a.rows.Ledger.SiteScores {
		var body struct {
			Question string                       `json:"question"`
			Scores   map[Score]map[string]float64 `json:"scores"`
		}
		if ledger.ReadSome(filed.Document.Body, &body) {
			for forecaster, value := range body.Scores[score] {
				scores[siteKey{forecaster, body.Question}] = value
			}
		}
	}
	return scores
}
