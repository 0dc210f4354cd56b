package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// An Effect is a correction, with what it does to the cohort's rows if all else stands as it does now.
type Effect struct {
	Correction
	Text    string // of its question
	Ignored bool   // because it was made with hindsight

	// These count the rows whose loss it changed, that it let in, and that it put out.
	Rescored, Gained, Lost int
	// Before and After are the sums of the rescored rows' losses.
	Before, After float64

	overall float64 // how far all the losses moved
}

// Effects returns the report's corrections, first those that moved the losses most.
// A [Revision] counts as one. If the rule panics, the error is rules.ErrPanic.
func (r *Report) Effects() (effects []*Effect, _ error) {
	rows, described := r.Judged, r.Corrections()
	if len(described) == 0 {
		return nil, nil
	}
	candidates := rows.Rows[:r.Counts.Candidates]
	onQuestion := make([][]int32, rows.Ledger.Len())
	for i := range candidates {
		onQuestion[candidates[i].Question] = append(onQuestion[candidates[i].Question], int32(i))
	}
	revisions := map[Correction]*Effect{}
	for correction := range rows.Ledger.Corrections(0) {
		own := described[0]
		described = described[1:]
		revision := Correction{Observation: own.Observation, Change: own.Change, Reason: own.Reason, Recorded: own.Recorded}
		e := revisions[revision]
		if e == nil {
			e = &Effect{Correction: own, Text: rows.Ledger.Text(correction.Question), Ignored: own.Late && !r.Spec.AcceptLateCorrections}
			effects = append(effects, e)
		}
		if own.Observation != "" {
			revisions[revision], e.Question, e.Text = e, own.Observation, ""
		}
		affected := onQuestion[correction.Question]
		if correction.Kind == record.KindForecast {
			affected = rowAt(candidates, correction.Origin)
		}
		if !e.Ignored {
			e.add(rows, correction, affected)
		}
	}
	slices.Reverse(effects) // Among equals, the newest come first.
	slices.SortStableFunc(effects, func(a, b *Effect) int {
		return cmp.Or(cmp.Compare(b.overall, a.overall), (b.Gained+b.Lost)-(a.Gained+a.Lost))
	})
	return effects, rows.RuleFault()
}

func rowAt(rows []rowset.Row, position int64) []int32 {
	i, found := slices.BinarySearchFunc(rows, position, func(row rowset.Row, position int64) int { return cmp.Compare(int64(row.Position), position) })
	if !found {
		return nil
	}
	return []int32{int32(i)}
}

func (e *Effect) add(rows *rowset.Set, correction ledger.Correction, affected []int32) {
	var q ledger.Question
	rows.Read(correction.Question, &q)
	before, made := correction.Before(), correction.Record()
	if made.NewMeaning {
		return // Older forecasts keep the old meaning.
	}
	if correction.Reinstates() {
		before = nil
	}
	for _, i := range affected {
		f := rows.Forecast(&rows.Rows[i])
		standing := rules.Case{Forecast: &f, Question: &q.Fields, Outcome: q.Outcome, AsOf: rows.AsOf}
		standing.Withdrawn = correction.Kind == record.KindOutcome && rows.Rows[i].Reasons.Has(rules.Withdrawn)
		was, is := rows.Rule.Judge(with(standing, before), rows.Waive), rows.Rule.Judge(with(standing, made.Replacement), rows.Waive)
		wasScored, isScored := was.Status == rules.Scored, is.Status == rules.Scored
		table.Count(&e.Gained, isScored && !wasScored)
		table.Count(&e.Lost, wasScored && !isScored)
		if was.Loss == is.Loss {
			continue
		}
		e.overall += math.Abs(is.Loss - was.Loss)
		if wasScored && isScored {
			e.Rescored++
			e.Before += was.Loss
			e.After += is.Loss
		}
	}
}

// with returns a case with one of its records replaced, or with none, withdrawn.
func with(c rules.Case, r record.Record) rules.Case {
	switch r := r.(type) {
	case record.Question:
		c.Question = &r
	case record.Forecast:
		c.Forecast = &r
	case record.Outcome:
		c.Outcome = &r
	default:
		c.Withdrawn = true
	}
	return c
}
