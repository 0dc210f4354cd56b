package analysis

import (
	"context"
	"fmt"
	"math"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/internal/words"
)

// A mean or a total has no verdict to change. An alternative raises its finding if it moves one by more than its standard error.

// means returns the figure of each group that a result has, without ranks.
func (r *Result) means() (claims []claim) {
	for i := range r.Summaries {
		claims = append(claims, r.Summaries[i].claim())
	}
	for i := range r.Places {
		claims = append(claims, r.Places[i].claim())
	}
	for _, c := range r.Calibrations {
		if c.ECE.Defined { // Its floor takes the place of a standard error.
			claims = append(claims, c.claim(c.ECE, c.ECEFloor, Interval{}))
		}
	}
	for _, t := range r.Tunings {
		spec, _ := r.Request.Analysis.(TuningSpec)
		claims = append(claims, claim{names: []string{spec.Forecaster}, n: t.N, value: t.Gain, se: t.SE})
	}
	return append(claims, r.totals...)
}

// meansOf runs an analysis for its claims alone.
func meansOf(ctx context.Context, a *analyser, spec Spec) ([]claim, error) {
	r := Result{Request: Request{Analysis: spec}}
	_, err := spec.run(ctx, a, &r)
	return r.means(), err
}

// doubtMeans raises a finding for each alternative that moves one of a result's figures.
func (a *analyser) doubtMeans(ctx context.Context, members []member, r *Result) error {
	hasPlainMeans := r.Places != nil || (r.Summaries != nil && !r.isByLead())
	if hasPlainMeans && len(members) > 0 {
		first, err := a.meansAsFirstRecorded(ctx, members[0].Table)
		if err != nil {
			return err
		}
		r.noteMoves(CorrectionsMatter, firstOutcomes, first)
	}
	if a.release.IsPast() {
		return nil
	}
	spec := r.Request.Analysis
	if r.Places != nil { // The means need no fit.
		spec = SummarySpec(r.Request.View())
	}
	for _, alt := range a.choices(scope{spec: spec, rows: a.rows, members: members}) {
		isExcused := r.Confirmatory // A plan made its choices before the outcomes were known.
		if alt.finding == CorrectionsMatter {
			isExcused = hasPlainMeans // It was tried above.
		}
		if !alt.differs || !alt.movesMeans || isExcused {
			continue
		}
		tried, err := a.try(ctx, alt)
		if err != nil {
			return err
		}
		r.noteMoves(alt.finding, alt.name, tried.claims)
	}
	return nil
}

// noteMoves raises a finding if any of the result's figures has moved in an alternative's claims.
// On a leaderboard, the finding qualifies only the places that moved.
func (r *Result) noteMoves(code FindingCode, alternative string, others map[string]claim) {
	var moved []int
	reported := r.means()
	for i, c := range reported {
		if c.isMovedIn(others[c.key()]) {
			moved = append(moved, i)
		}
	}
	if moved == nil {
		return
	}
	example := reported[moved[0]]
	f := Finding{code, fmt.Sprintf("with %s, %s would move by more than a standard error: that of %s is %s, and would be %s",
		alternative, words.Plural(len(moved), "figure"), example.name(), inSentence(example.value.Value), inSentence(others[example.key()].value.Value))}
	if r.Places == nil {
		r.add(f)
		return
	}
	r.Basis.add(f)
	for _, i := range moved {
		r.Places[i].add(f)
	}
}

// isMovedIn reports whether another claim is more than a standard error away. A total is taken per unit of weight.
func (c claim) isMovedIn(other claim) bool {
	value := other.value.Value
	if other.weight > 0 {
		value *= c.weight / other.weight
	}
	return c.se.Defined && other.value.Defined && math.Abs(value-c.value.Value) > c.se.Value
}

// meansAsFirstRecorded returns the mean that each of a table's groups has on the outcomes as first recorded.
// It is quicker than [analyser.try], because it picks again only on the questions that were corrected.
func (a *analyser) meansAsFirstRecorded(ctx context.Context, t *table.Table) (map[string]claim, error) {
	if a.report.Counts.OutcomesCorrected == 0 {
		return nil, nil
	}
	mayMove := make([]bool, t.Ledger.Len())
	for question := range mayMove {
		// A recalibrated aggregate moves on every question when one outcome does.
		mayMove[question] = t.Aggregates != nil || t.Ledger.Flags(int32(question)).OutcomeCorrected
	}
	rows, err := a.rows.Subset(func(row *rowset.Row) bool { return mayMove[row.Question] }).AsFirstAnswered()
	if err == nil {
		rows, err = a.crowd.Derive(ctx, rows, t.Spec.Pick)
	}
	if isUnfit(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	asFirst, err := table.New(ctx, rows, t.Spec)
	if err != nil {
		return nil, err
	}
	means := map[string]claim{}
	var points []table.Point
	for _, g := range t.Groups {
		points = append(points[:0], asFirst.Group(g.Key).Points...)
		for _, p := range g.Points {
			if !mayMove[p.Question] {
				points = append(points, p)
			}
		}
		mean := a.mean(points)
		c := claim{names: []string{g.Name}, tag: g.Label(), value: eval.FigureOf(mean)}
		means[c.key()] = c
	}
	return means, nil
}
