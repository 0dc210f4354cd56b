package analysis

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// An author who knows the outcomes can leave the bad questions unresolved, or have them excluded. So a verdict
// is tried with those questions put back. One that has no answer is resolved against the winner.

// A leftOut is one way in which whole questions can be missing from the figures.
type leftOut struct {
	rows       []rowset.Row
	code, name string // of its alternative
	finding    FindingCode
	why        string
	// isStrict says that any change of verdict counts. Otherwise the difference must also move by more
	// than its standard error, since any live log has a few such questions, which can tip a marginal verdict.
	isStrict bool
}

// doubtLeftOut raises a finding for each verdict that hangs on questions being left out.
func (s ComparisonSpec) doubtLeftOut(ctx context.Context, a *analyser, tests []*test) error {
	if a.release.IsPast() || !slices.ContainsFunc(tests, (*test).hasWinner) {
		return nil
	}
	rows := s.narrow(a)
	for _, way := range []leftOut{
		{
			rows: a.heldBack(rows), code: "unresolved_worst", name: "overdue questions resolved against the winner",
			finding: UnresolvedMatter, why: "that are overdue, or have no date to show that they are still open", isStrict: a.plan().own != nil,
		}, {
			rows: whollyExcluded(rows), code: "excluded_worst", name: "excluded questions scored, the void against the winner",
			finding: ExcludedMatter, why: "on which every forecast is excluded",
		},
	} {
		answers := plausibleAnswers(rows, way.rows)
		worst := make([]map[table.Cell]float64, len(tests)) // by the cell without its row and value
		for turn := range answers.most() {
			supposed, err := rows.Suppose(way.rows, answers.at(turn))
			if err != nil {
				return err
			}
			if err := s.keepWorst(ctx, a.on(supposed), tests, worst); err != nil {
				return err
			}
		}
		for i, t := range tests {
			if len(worst[i]) > 0 {
				a.tryWorst(t, way, worst[i])
			}
		}
	}
	return nil
}

// keepWorst pairs each test's sides on some supposed rows, and keeps each difference that is the worst yet for its winner.
func (s ComparisonSpec) keepWorst(ctx context.Context, a *analyser, tests []*test, worst []map[table.Cell]float64) error {
	splits, err := s.sides(ctx, a)
	if err != nil {
		return err
	}
	sides := map[[2]string]*comparedGroup{}
	for _, side := range slices.Concat(splits...) {
		sides[[2]string{side.Name, side.tag}] = side
	}
	for i, t := range tests {
		x, y := sides[[2]string{t.a.Name, t.a.tag}], sides[[2]string{t.b.Name, t.b.tag}]
		if !t.hasWinner() || x == nil || y == nil {
			continue
		}
		if worst[i] == nil {
			worst[i] = map[table.Cell]float64{}
		}
		p := a.pair(x, y)
		for k, d := range p.differences {
			cell := table.Cell{Point: table.Point{Question: d.Question}, Issued: x.cells[p.inA[k]].Issued}
			if soFar, isSeen := worst[i][cell]; !isSeen || (d.Value > soFar) == (t.Mean < 0) {
				worst[i][cell] = d.Value
			}
		}
	}
	return nil
}

// tryWorst tests again with more differences.
func (a *analyser) tryWorst(t *test, way leftOut, more map[table.Cell]float64) {
	differences := a.pair(t.a, t.b).differences
	questions := map[int32]bool{}
	for cell, difference := range more {
		differences = append(differences, cell.With(difference))
		questions[cell.Question] = true
	}
	slices.SortFunc(differences, func(x, y table.Point) int {
		return cmp.Or(a.clusters.Compare(x.Question, y.Question), cmp.Compare(x.Value, y.Value))
	})
	again := test{a: t.a, b: t.b, estimate: a.estimate(differences, new(warnings))}
	if again.holm = again.pValue(); again.holm.Defined {
		again.holm.Value = min(again.holm.Value*t.holmFactor, 1)
		if again.holm.Value < alpha {
			again.declare(again.Mean)
		}
	}
	other := a.claimOf(&again)
	line := other.alternative(way.code, way.name)
	line.ChangesVerdict = again.better != t.better
	t.extremes = append(t.extremes, line)
	if line.ChangesVerdict && (way.isStrict || !other.se.Defined || a.claimOf(t).isMovedIn(other)) {
		t.find(way.finding, "the figures leave out %s %s; with those put back, at worst for %s, %s",
			words.Plural(len(questions), "question"), way.why, t.better, other.verdict())
	}
}

// whollyExcluded returns the rows that the rule could score, on the questions where every row is excluded.
// It leaves those whose outcome was corrected to [CorrectionsMatter].
func whollyExcluded(rows *rowset.Set) (excluded []rowset.Row) {
	isEligible := make([]bool, rows.Ledger.Len())
	for i := range rows.Rows {
		if row := &rows.Rows[i]; rows.Status(row) != rules.Excluded || row.Marks.Has(rowset.OutcomeCorrected) {
			isEligible[row.Question] = true
		}
	}
	for i := range rows.Rows {
		if row := &rows.Rows[i]; !isEligible[row.Question] && rows.Rule.Accepts(rows.Output(row), rows.Ledger.Type(row.Question)) {
			excluded = append(excluded, *row)
		}
	}
	return excluded
}

// heldBack returns the rows that the cohort would score if every outcome had been recorded when it was due.
func (a *analyser) heldBack(rows *rowset.Set) (held []rowset.Row) {
	l := rows.Ledger
	var q ledger.Question
	for i := range rows.Rows {
		if row := &rows.Rows[i]; rows.Status(row) == rules.Unresolved {
			if l.Read(row.Question, &q); a.isOverdue(&q.Fields) {
				held = append(held, *row)
			}
		}
	}
	cohort := a.report.Spec.Cohort
	look, isCut := a.timeOfLook()
	if !isCut && cohort.KnownFrom.IsZero() && cohort.KnownTo.IsZero() {
		return held
	}
	isRecent := map[string]bool{} // by the value of the tag, if the cohort takes only the last few
	for i := range rows.Rows {
		isRecent[rows.Tag(&rows.Rows[i], cohort.Last.Tag)] = true
	}
	// A cohort that goes by outcomes has put such questions outside it.
	for i := range rows.Outside {
		row := &rows.Outside[i]
		if cohort.Last.N > 0 && !isRecent[rows.Tag(row, cohort.Last.Tag)] {
			continue
		}
		l.Read(row.Question, &q)
		due := cmp.Or(q.Fields.PeriodEnd, cohort.KnownTo, cohort.KnownFrom)
		if q.Outcome != nil {
			due = earlier(cmp.Or(q.Fields.PeriodEnd, q.Outcome.KnownAt), q.Outcome.KnownAt)
		} else if !a.isOverdue(&q.Fields) {
			continue
		}
		q.Outcome = &record.Outcome{KnownAt: due}
		if f := rows.Forecast(row); rows.Holds(&f, &q, row.Marks) && (!isCut || !due.Earliest().After(look)) {
			held = append(held, *row)
		}
	}
	return held
}

// timeOfLook returns when the last of the cohort's answers was known, if it has been cut to the first so many.
func (a *analyser) timeOfLook() (look time.Time, isCut bool) {
	rows, n := a.report.Judged, a.report.Spec.Cohort.FirstResolved
	if n == 0 {
		return look, false
	}
	resolved := rows.Resolved()
	if len(resolved) < n {
		return look, false
	}
	last := rows.Ledger.Timing(slices.MaxFunc(resolved, rows.Ledger.CompareKnown))
	return last.Known(), true
}

// isOverdue reports whether no date shows that a question is still open. An as-of time cannot turn the log's clock back.
func (a *analyser) isOverdue(q *record.Question) bool {
	due := cmp.Or(q.GradingDeadline, q.PeriodEnd, q.Deadline)
	now := slices.MaxFunc([]time.Time{a.rows.AsOf, a.rows.Ledger.AsOf}, time.Time.Compare)
	return due.IsZero() || due.Latest().Before(now)
}
