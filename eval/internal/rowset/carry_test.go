package rowset_test

import (
	"slices"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// threeQuestions returns a log with one forecast on each. They were first said to be known on
// days 22, 21 and 20, and then the second was corrected to day 25.
func threeQuestions(t *testing.T) store.Snapshot {
	book := rowtest.Must(store.OpenTemp())
	t.Cleanup(func() { book.Close() })
	for i, key := range []string{"x", "y", "z"} {
		q := record.Question{Key: key}
		rowtest.Must(book.Append(t.Context(), q, rowtest.Says(q, "a", 1, record.Probability(float64(i)/2)), rowtest.Says(q, "b", 1, record.Probability(0.25)),
			record.Outcome{Question: q.ID(), Answer: record.No, KnownAt: rowtest.Day(22 - i)}))
	}
	rowtest.Must(book.Resolve(t.Context(), "y", record.Outcome{Answer: record.Yes, KnownAt: rowtest.Day(25)}, "revised"))
	return book.Snapshot()
}

func TestRowsThatAreCarriedToAnotherCohortAreChosenAfresh(t *testing.T) {
	log, a := threeQuestions(t), []string{"a"}
	for name, test := range map[string]struct {
		from, to             eval.Cohort
		losses, asFirstKnown []float64
	}{
		"a correction moves a question out": {eval.Cohort{}, eval.Cohort{Forecasters: a, KnownTo: rowtest.Day(21)}, []float64{1}, []float64{0.25, 1}},
		"the old cohort was narrowed":       {eval.Cohort{Forecasters: a, FirstResolved: 1}, eval.Cohort{Forecasters: a}, []float64{0, 0.25, 1}, []float64{0, 0.25, 1}},
	} {
		old := rowtest.Must(eval.Evaluate(t.Context(), log, eval.Spec{Waive: rules.Waivable, Cohort: test.from}))
		rows := rowtest.Must(eval.Reevaluate(t.Context(), old, log, eval.Spec{Waive: rules.Waivable, Cohort: test.to})).Judged
		asFirst := lossesOf(rowtest.Must(rows.AsFirstAnswered()))
		if slices.Sort(asFirst); !slices.Equal(lossesOf(rows), test.losses) || !slices.Equal(asFirst, test.asFirstKnown) {
			t.Errorf("%s: got %v, and as first answered %v", name, lossesOf(rows), asFirst)
		}
	}
}
