package rowset_test

import (
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/store/record"
)

func TestWhenAWindowOpensAndCloses(t *testing.T) {
	unopened := record.Question{Key: "rain", Deadline: rowtest.Day(11)}
	for name, test := range map[string]struct {
		question            record.Question
		known, closed       record.Time
		opens, closes, ends int // days, or zero if there is no window
	}{
		"known after the deadline":      {rowtest.Rain, rowtest.Day(20), record.Time{}, 1, 11, 11},
		"known early":                   {rowtest.Rain, rowtest.Day(8), record.Time{}, 1, 8, 11},
		"closed before it was known":    {rowtest.Rain, rowtest.Day(8), rowtest.Day(6), 1, 6, 11},
		"opened by its first forecast":  {unopened, rowtest.Day(20), record.Time{}, 3, 11, 11},
		"with a deadline that is a day": {record.Question{Key: "rain", Deadline: record.Day(2025, 1, 11)}, rowtest.Day(20), record.Time{}, 3, 12, 12},
		"with no deadline":              {question: record.Question{Key: "rain", OpensAt: rowtest.Day(1)}},
		"first forecast when it is due": {question: record.Question{Key: "rain", Deadline: rowtest.Day(3)}},
	} {
		q := test.question
		outcome := record.Outcome{Question: q.ID(), Answer: record.Yes, KnownAt: test.known, ClosedAt: test.closed}
		// The first forecast is outside the cohort, and an abstention opens no window.
		rows := rowtest.Judged(t, eval.Spec{Cohort: eval.Cohort{Forecasters: []string{"a"}}}, q, outcome,
			rowtest.Says(q, "a", 2, record.Abstention("")), rowtest.Says(q, "b", 3, record.Probability(0.5)), rowtest.Says(q, "a", 4, record.Probability(0.5)))
		var read ledger.Question
		rows.Read(0, &read)
		want := rowset.Window{Opens: rowset.Start(rowtest.Day(test.opens)), Closes: rowset.Start(rowtest.Day(test.closes)), Ends: rowset.Start(rowtest.Day(test.ends))}
		if got, exists := rows.Window(&read); exists != (test.ends > 0) || (exists && got != want) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, exists, want)
		}
	}
}
