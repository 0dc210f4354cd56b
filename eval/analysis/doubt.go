package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// doubt gives each of a comparison's tests the findings about its verdict. A plan made its choices
// blind, so only corrections and gaps can flatter it, and before its look there is no verdict to change.
func (s ComparisonSpec) doubt(ctx context.Context, a *analyser, tests []*test, members []member, confirmatory bool) error {
	for _, t := range tests {
		a.doubtMissing(t)
	}
	if a.plan().isEarly() {
		return nil
	}
	if err := s.doubtLeftOut(ctx, a, tests); err != nil {
		return err
	}
	for _, alt := range a.choices(s.scope(a, members)) {
		isExcused := (confirmatory && alt.finding != CorrectionsMatter) || (alt.finding == RuleMatters && !slices.ContainsFunc(tests, (*test).hasWinner))
		if !alt.differs || alt.finding == "" || isExcused {
			continue
		}
		tried, err := a.try(ctx, alt)
		if err != nil {
			return err
		}
		for _, t := range tests {
			if reported := a.claimOf(t); tried.changes(reported) {
				t.find(alt.finding, "between %s and %s, %s; with %s, %s",
					t.a.Name, t.b.Name, reported.verdict(), alt.name, tried.claims[reported.key()].verdict())
			}
		}
	}
	return nil
}

func (t *test) find(code FindingCode, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if t.a.tag != "" {
		message = "on " + t.a.tag + ", " + message
	}
	t.findings = append(t.findings, Finding{code, message})
}

// doubtLeaders returns the findings about the comparison of a board's first two.
func (a *analyser) doubtLeaders(ctx context.Context, leaders ComparisonSpec, confirmatory bool) ([]Finding, error) {
	tests, members, err := leaders.test(ctx, a)
	if err != nil {
		return nil, err
	}
	err = leaders.doubt(ctx, a, tests, members, confirmatory)
	return tests[0].findings, err
}

// countRivals counts the forecasters, or the families, in the whole log who forecast any of a side's questions.
func (a *analyser) countRivals(side *comparedGroup, unit Unit) int {
	isShared := make([]bool, a.rows.Ledger.Len())
	for _, c := range side.cells {
		isShared[c.Question] = true
	}
	isCounted, names := make([]bool, len(a.rows.Authors)), map[string]bool{}
	for _, rows := range [][]rowset.Row{a.rows.Rows, a.rows.Outside} {
		for i := range rows {
			if row := &rows[i]; isShared[row.Question] && !isCounted[row.Author] {
				isCounted[row.Author] = true
				names[unit.Of(&a.rows.Authors[row.Author]).Name] = true
			}
		}
	}
	return len(names)
}

// doubtBestOfMany asks whether a verdict would stand if its winner had been chosen
// from all who forecast the same questions, by Bonferroni's correction.
func (s ComparisonSpec) doubtBestOfMany(a *analyser, t *test) {
	// Choosing among fewer gains little, and an aggregate is not one of the entrants.
	const many = 5
	p := t.pValue().Value
	if !t.hasWinner() || a.release.IsPast() || a.isAggregate(t.better) || p*float64(len(a.rows.Authors)) < alpha {
		return
	}
	winner, _ := t.winnerAndLoser()
	unit, nouns := s.unitOf(a, winner.Name), "forecasters"
	if unit == Family {
		nouns = "families"
	}
	rivals := a.countRivals(winner, unit)
	if corrected := p * float64(rivals-1); rivals >= many && rivals > len(s.Names) && corrected >= alpha {
		t.find(BestOfMany, "%s is one of %d %s on these questions; had it been chosen as the best of them, p would be %.2g",
			winner.Name, rivals, nouns, min(corrected, 1))
	}
}
