package render

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// An effect is a correction, with what it does to the cohort's rows if all else stands as it does now.
type effect struct {
	eval.Correction
	Text string // of its question

	isIgnored              bool
	changed, gained, lost  int
	before, after, overall float64 // the changed losses' sums, and how far all the losses moved
}

// weighCorrections keeps the corrections that moved the losses most. A revision counts as one.
func (c *content) weighCorrections() {
	rows, described := table.RowsOf(c.Report), c.Report.Corrections()
	if len(described) == 0 {
		return
	}
	candidates := rows.Rows[:c.Report.Counts.Candidates]
	onQuestion := make([][]int32, rows.Ledger.Len())
	for i := range candidates {
		onQuestion[candidates[i].Question] = append(onQuestion[candidates[i].Question], int32(i))
	}
	revisions := map[eval.Correction]*effect{}
	for correction := range rows.Ledger.Corrections(0) {
		own := described[0]
		described = described[1:]
		revision := eval.Correction{Observation: own.Observation, Change: own.Change, Reason: own.Reason, Recorded: own.Recorded}
		e := revisions[revision]
		if e == nil {
			e = &effect{Correction: own, Text: rows.Ledger.Text(correction.Question), isIgnored: own.Late && !c.Report.Spec.AcceptLateCorrections}
			c.Corrections = append(c.Corrections, e)
		}
		if own.Observation != "" {
			revisions[revision], e.Question, e.Text = e, own.Observation, ""
		}
		affected := onQuestion[correction.Question]
		if correction.Kind == record.KindForecast {
			affected = rowAt(candidates, correction.Origin)
		}
		if !e.isIgnored {
			e.add(rows, correction, affected)
		}
	}
	slices.Reverse(c.Corrections) // Among equals, the newest come first.
	slices.SortStableFunc(c.Corrections, func(a, b *effect) int {
		return cmp.Or(cmp.Compare(b.overall, a.overall), (b.gained+b.lost)-(a.gained+a.lost))
	})
	c.Corrected = len(c.Corrections)
	c.Corrections = c.Corrections[:min(c.Corrected, maxCorrections)]
}

func rowAt(rows []rowset.Row, position int64) []int32 {
	i, found := slices.BinarySearchFunc(rows, position, func(row rowset.Row, position int64) int { return cmp.Compare(int64(row.Position), position) })
	if !found {
		return nil
	}
	return []int32{int32(i)}
}

func (e *effect) add(rows *rowset.Set, correction ledger.Correction, affected []int32) {
	var q ledger.Question
	rows.Read(correction.Question, &q)
	before, made := correction.Before(), correction.Record()
	if made.NewMeaning {
		return // Older forecasts keep the old meaning.
	}
	was, _ := before.(record.Outcome)
	if is, _ := made.Replacement.(record.Outcome); is.Answer != nil && reflect.TypeOf(is.Answer) != reflect.TypeOf(was.Answer) {
		e.Change = answerText(&q.Fields, was.Answer) + " → " + answerText(&q.Fields, is.Answer)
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
		table.Count(&e.gained, isScored && !wasScored)
		table.Count(&e.lost, wasScored && !isScored)
		if was.Loss == is.Loss {
			continue
		}
		e.overall += math.Abs(is.Loss - was.Loss)
		if wasScored && isScored {
			e.changed++
			e.before += was.Loss
			e.after += is.Loss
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

// Effect says in words what the correction did.
func (e *effect) Effect() string {
	var parts []string
	if n := float64(e.changed); n > 0 {
		parts = append(parts, fmt.Sprintf("%s rescored, from a mean loss of %s to %s",
			plural(e.changed, "forecast"), figureText(eval.FigureOf(e.before/n)), figureText(eval.FigureOf(e.after/n))))
	}
	if e.lost > 0 {
		parts = append(parts, plural(e.lost, "forecast")+" no longer scored")
	}
	if e.gained > 0 {
		parts = append(parts, plural(e.gained, "forecast")+" newly scored")
	}
	if e.isIgnored {
		return "none: it was made with hindsight, so the earlier version stands"
	}
	return cmp.Or(strings.Join(parts, "; "), "no score changed")
}
