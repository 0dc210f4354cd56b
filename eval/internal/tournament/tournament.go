// Package tournament computes Metaculus's baseline and peer scores, for each
// forecaster and question. doc/crowds.md defines them.
package tournament

import (
	"context"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Method is one of the four scores. The zero value is the baseline score over the window.
type Method struct {
	Peer, Spot bool
	Release    superseded.Release
}

// An Entrant is a forecaster with its scores, in the order of the questions.
type Entrant struct {
	Name   string
	Scores []Score
	// These count rows that have no part in a score.
	Unresolved, Excluded, Untimed int
}

// A Score is one forecaster's on one question, before the question's weight.
type Score struct {
	Question        int32
	Value, Coverage float64

	forecaster int32
	untimed    int32
	isScored   bool
}

// Status says whether a tournament scores a row. That does not depend on the evaluation's scoring rule.
func Status(rows *rowset.Set, row *rowset.Row) rules.Status {
	const ofRule = 1<<rules.UnsupportedOutput | 1<<rules.UnorderedLabels
	isProbability := row.IsBare() && rows.Ledger.Type(row.Question) == record.Binary
	if !isProbability && (row.IsBare() || !takes(rows.Output(row), rows.Ledger.Type(row.Question))) {
		return rules.Excluded
	}
	return (row.Reasons &^ rows.Waive &^ ofRule).Status()
}

// Play scores every forecaster in the set, and returns them in order of name.
func Play(ctx context.Context, rows *rowset.Set, method Method) ([]Entrant, error) {
	byAuthor := make([]Entrant, len(rows.Authors))
	lineup := table.NewLineup(rows, func(row *rowset.Row) bool {
		own, status := &byAuthor[row.Author], Status(rows, row)
		own.Name = rows.Authors[row.Author].Forecaster
		if row.Marks.Has(rowset.NotAttempted) || (rows.Abstains(row) && row.Reasons&rowset.Pending == 0) {
			return !row.Marks.Has(rowset.NotAttempted)
		}
		table.Count(&own.Unresolved, status == rules.Unresolved)
		table.Count(&own.Excluded, status == rules.Excluded)
		return status == rules.Scored
	})
	entrants := make([]Entrant, len(lineup.Names))
	for _, own := range byAuthor {
		if i, isInCohort := slices.BinarySearch(lineup.Names, own.Name); isInCohort {
			entrants[i].Name = own.Name
			entrants[i].Unresolved += own.Unresolved
			entrants[i].Excluded += own.Excluded
		}
	}
	scores, err := table.Sweep(ctx, lineup, func() table.Visitor[Score] { return (&round{Method: method, rows: rows}).visit })
	for _, score := range scores {
		own := &entrants[score.forecaster]
		own.Untimed += int(score.untimed)
		if score.isScored {
			own.Scores = append(own.Scores, score)
		}
	}
	return slices.DeleteFunc(entrants, func(e Entrant) bool { return e.Name == "" }), err
}

// A round scores one question after another.
type round struct {
	Method
	rows *rowset.Set

	// These are reused.
	question ledger.Question
	series   []int32
	plays    []play
	sweep    sweep
}

// A play is the time for which one forecast stood, with the probability that it gave to the answer.
type play struct {
	from, to int64
	score    int // its forecaster's place among the scores
	verdict
	isPeer bool
}

func (r *round) visit(out []Score, question int32, entries []table.Entry) []Score {
	r.rows.Read(question, &r.question)
	window, hasWindow := r.window()
	r.plays = r.plays[:0]
	for own := range table.ByForecaster(entries) {
		if own[0].Sample != own[len(own)-1].Sample {
			slices.SortStableFunc(own, func(a, b table.Entry) int { return a.Issued.Compare(b.Issued) })
		}
		score := Score{Question: question, forecaster: own[0].Forecaster}
		for _, e := range own {
			isScorable := r.rows.Rows[e.Row].Marks.Has(rowset.Scorable)
			if isScorable && (!hasWindow || e.Issued.IsZero()) {
				score.untimed++
			} else if isScorable {
				score.isScored = !r.Spot
			}
		}
		if hasWindow {
			r.series = table.RowsIn(r.series[:0], own)
			r.addPlays(&score, len(out), window)
		}
		out = append(out, score)
	}
	length := float64(window.Ends - window.Opens)
	if r.Peer {
		r.sweep.run(r.plays)
	}
	for i, p := range r.plays {
		integral := p.baseline * float64(p.to-p.from)
		if r.Peer {
			integral = peerScale(&r.question.Fields) * r.sweep.integral(i, p, r.Release)
		}
		out[p.score].Value += integral / length
	}
	return out
}

// window returns the time over which scores are averaged. For a spot score it is one microsecond.
func (r *round) window() (rowset.Window, bool) {
	w, hasWindow := r.rows.Window(&r.question)
	if !r.Spot {
		return w, hasWindow
	}
	at := w.Closes
	if spot := r.question.Fields.SpotAt; !spot.IsZero() && rowset.Start(spot) > w.Opens {
		at = min(at, rowset.Start(spot))
	}
	return rowset.Window{Opens: at, Closes: at + 1, Ends: at + 1}, hasWindow
}

func (r *round) addPlays(score *Score, place int, window rowset.Window) {
	for stand := range r.rows.Stands(r.series, window) {
		p := play{from: stand.From, to: stand.To, score: place}
		for _, i := range stand.Rows {
			own := r.judge(&r.rows.Rows[i])
			p.logP += own.logP / float64(len(stand.Rows))
			p.baseline += own.baseline / float64(len(stand.Rows))
		}
		// A forecast that ruled out the answer would make everyone else's score infinite.
		p.isPeer = isPeer(r.rows, &r.rows.Rows[stand.Rows[0]]) && !math.IsInf(p.logP, -1)
		r.plays = append(r.plays, p)
		score.Coverage += window.Share(stand)
		score.isScored = true
	}
}
