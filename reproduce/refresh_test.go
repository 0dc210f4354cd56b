package reproduce_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func saveSummary(t *testing.T, book *store.Book, name string, spec eval.Spec) record.ID {
	return must(analysis.Request{Evaluation: spec, Analysis: analysis.SummarySpec{}}.Save(t.Context(), book, name)).Saved.ID()
}

// revise corrects the outcome of question-0 from no to yes.
func revise(t *testing.T, book *store.Book) {
	must(book.Resolve(t.Context(), "question-0", record.Outcome{Answer: record.Yes}, "revised"))
}

func listingOf(t *testing.T, book *store.Book, id record.ID) reproduce.Listing {
	listings := must(reproduce.List(t.Context(), book.Snapshot(), time.Now()))
	return listings[slices.IndexFunc(listings, func(l reproduce.Listing) bool { return l.ID == id })]
}

func TestRefreshMovesOnlyTheNamesThatAreStale(t *testing.T) {
	book, _ := newBook(t, 4)
	elsewhere := lenient
	elsewhere.Cohort.Questions = []string{"question-1"}
	whole, untouched := saveSummary(t, book, "whole", lenient), saveSummary(t, book, "untouched", elsewhere)
	revise(t, book)
	if l := listingOf(t, book, whole); !l.Stale || l.CorrectionsAfter != 1 || listingOf(t, book, untouched).Stale {
		t.Errorf("before: %+v", l)
	}

	refreshed := must(reproduce.Refresh(t.Context(), book, time.Now(), nil))
	if len(refreshed) != 1 || refreshed[0].Name != "whole" || refreshed[0].Before != whole || refreshed[0].Changes == nil {
		t.Fatalf("%+v", refreshed)
	}
	// Forecaster a says 0.7 on all four, and three have now come true.
	loaded := must(reproduce.Load(t.Context(), book.Snapshot(), "whole"))
	if mean := fmt.Sprintf("%.4f", loaded.Summaries[0].Mean); mean != "0.1900" || loaded.Saved.ID() != refreshed[0].After {
		t.Errorf("the name leads to a mean of %s", mean)
	}
	old, current := listingOf(t, book, whole), listingOf(t, book, refreshed[0].After)
	if got := fmt.Sprint(old.Names, old.FormerNames, current.Names, current.FormerNames, current.Stale); got != "[] [whole] [whole] [] false" {
		t.Error(got)
	}

	size := book.Snapshot().Size()
	if again := must(reproduce.Refresh(t.Context(), book, time.Now(), nil)); len(again) > 0 || book.Snapshot().Size() != size {
		t.Errorf("a second refresh gave %+v", again)
	}
	if _, err := reproduce.Refresh(t.Context(), book, time.Now(), []string{"nowhere"}); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("an unknown name: %v", err)
	}
}

func TestRefreshNeedsTheRuleOfAResult(t *testing.T) {
	book, _ := newBook(t, 4)
	spec := lenient
	spec.Rule = rules.BinaryBrierV1
	spec.Rule.Descriptor.Name = "mine-v1"
	saved := saveSummary(t, book, "mine", spec)
	revise(t, book)
	if l := listingOf(t, book, saved); l.Stale || l.Undecided == "" {
		t.Errorf("%+v", l)
	}
	if r := must(reproduce.Refresh(t.Context(), book, time.Now(), []string{"mine"})); len(r) != 1 || r[0].Error == "" || must(book.Snapshot().Find("mine")) != saved {
		t.Errorf("without the rule: %+v", r)
	}
	if r := must(reproduce.Refresh(t.Context(), book, time.Now(), nil, spec.Rule)); len(r) != 1 || must(book.Snapshot().Find("mine")) != r[0].After {
		t.Errorf("with the rule: %+v", r)
	}
}

func TestAResultThatDoesNotReproduceIsNeitherLoadedNorRefreshed(t *testing.T) {
	book, _ := newBook(t, 4)
	records := must(analysis.Records(t.Context(), evaluate(t, book, lenient), analysis.SummarySpec{}))
	saved := must(book.Save(t.Context(), "wrong", forged(records, func(r *record.Result) { r.Figures = must(record.NewBody([]int{1})) })...))
	revise(t, book)
	_, err := reproduce.Load(t.Context(), book.Snapshot(), "wrong")
	if failure, ok := errors.AsType[*reproduce.Error](err); !ok || failure.Status != reproduce.Mismatch {
		t.Errorf("Load gave %v", err)
	}
	if r := must(reproduce.Refresh(t.Context(), book, time.Now(), nil)); len(r) != 1 || r[0].Error == "" || must(book.Snapshot().Find("wrong")) != saved {
		t.Errorf("Refresh gave %+v", r)
	}
}

func TestAReproducerTakesResultsInAnyOrder(t *testing.T) {
	book, _ := newBook(t, 10)
	season(t, book)
	all := must(reproduce.All(t.Context(), book.Snapshot()))
	reproducer := reproduce.Checker{}.On(book.Snapshot())
	for _, i := range []int{11, 1, 7, 0, 10, 3} { // The odd ones are summaries, whose evaluations come first.
		f := must(reproducer.Result(t.Context(), all[i].ID))
		if later := 5 - i/2; f.Status != reproduce.Match || f.CorrectionsAfter != later || f.InputsAfter != 3*later {
			t.Errorf("result %d: %+v", i, f)
		}
	}
}

func TestOnlyAnotherVersionOfABuiltInMethodAsksForAnUpgrade(t *testing.T) {
	book, _ := newBook(t, 1)
	for method, reason := range map[string]reproduce.Reason{
		"ranking-v9": reproduce.UnsupportedVersion, "evaluation-v10": reproduce.UnsupportedVersion,
		"ranking-votes-v1": reproduce.MethodNotFound, "summary": reproduce.MethodNotFound,
	} {
		id := save(t, book, []record.Record{record.Result{Method: method, Descriptor: record.ID{1}, Prefix: must(book.Snapshot().Prefix())}})
		want(t, book, id, reproduce.Unavailable, reason)
		if l := listingOf(t, book, id); l.Undecided == "" {
			t.Errorf("%s is listed as current", method)
		}
	}
}
