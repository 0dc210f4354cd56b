package analysis_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// bookOfTable imports a table into a store of its own.
func bookOfTable(t *testing.T, csv string) *store.Book {
	book := must(store.OpenTemp())
	t.Cleanup(func() { book.Close() })
	must(ingest.Import(t.Context(), book, ingest.Options{}, ingest.Reader("t", strings.NewReader(csv))))
	return book
}

func TestAnEvaluationIsStaleIfItsScoresChangeAndTheirMeanDoesNot(t *testing.T) {
	book := bookOfTable(t, "question,forecaster,p,y\nq,a,0.75,1\nq,b,0.25,1\n")
	correct := func(answer record.Answer) {
		must(book.Resolve(t.Context(), "q", record.Outcome{Answer: answer}, "revised"))
	}
	correct(record.No) // From here on, the count of corrected outcomes stays the same.
	saved := must(analysis.Request{Evaluation: lenient}.Save(t.Context(), book, "scores"))
	for _, test := range []struct {
		answer  record.Answer
		isStale bool
	}{{record.Yes, true}, {record.No, false}} {
		correct(test.answer)
		result := *saved
		must(0, result.CheckStale(t.Context(), book.Snapshot(), time.Time{}))
		if result.Stale != test.isStale {
			t.Errorf("with the outcome %v, stale is %t", test.answer, result.Stale)
		}
	}
}

func TestAResultIsStaleIfItsRequestIsNowRefused(t *testing.T) {
	book := bookOfTable(t, "question,forecaster,p,y,known_at\nq,a,0.75,1,2025-01-10\nq,b,0.25,1,2025-01-10\n")
	spec := lenient
	spec.Cohort.KnownTo = record.Day(2025, 1, 31)
	result := must(analysis.Request{Evaluation: spec, Analysis: analysis.ComparisonSpec{Names: []string{"a", "b"}}}.Run(t.Context(), book.Snapshot()))
	must(book.Resolve(t.Context(), "q", record.Outcome{Answer: record.Yes, KnownAt: record.Day(2025, 2, 10)}, "it was known later"))
	must(0, result.CheckStale(t.Context(), book.Snapshot(), time.Time{}))
	if !result.Stale || !strings.Contains(result.Comparisons[0].Conclusion, "(stale)") {
		t.Errorf("neither forecaster is in the cohort now, and the conclusion is %q", result.Comparisons[0].Conclusion)
	}
}
