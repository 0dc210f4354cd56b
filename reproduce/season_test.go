package reproduce_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// season saves two results of each of six nights, on each of which the log gains a question and an outcome is corrected.
func season(t *testing.T, book *store.Book) {
	for night := range 6 {
		q := record.Question{Key: fmt.Sprint("night-", night)}
		old := must(book.Snapshot().Current(record.SlotOf(record.Outcome{Question: record.Question{Key: fmt.Sprint("question-", night)}.ID()})))
		flipped, _ := old.Value.(record.Outcome)
		flipped.Answer = record.Number(1 - night%2)
		must(book.Append(t.Context(), q, record.Forecast{Question: q.ID(), Forecaster: "a", Output: record.Probability(0.5)}, record.Correct(old.Newest, flipped, "r")))
		must(analysis.Request{Evaluation: lenient, Analysis: analysis.SummarySpec{}}.Save(t.Context(), book, "board"))
	}
}

func TestASeasonCostsOnlyWhatChanged(t *testing.T) {
	const questions = 2000
	book, _ := newBook(t, questions)
	season(t, book)
	var losses atomic.Int64
	counted := rules.BinaryBrierV1
	counted.Loss = func(o record.Output, a record.Answer) float64 {
		losses.Add(1)
		return rules.BinaryBrierV1.Loss(o, a)
	}

	findings := must(reproduce.All(t.Context(), book.Snapshot(), counted))
	for i, f := range findings {
		if later := 5 - i/2; f.Status != reproduce.Match || f.CorrectionsAfter != later || f.InputsAfter != 3*later {
			t.Errorf("result %d: %+v", i, f)
		}
	}
	if n := losses.Swap(0); len(findings) != 12 || n < 2*questions || n > 3*questions {
		t.Errorf("%d results took %d losses", len(findings), n)
	}

	for i, l := range must(reproduce.List(t.Context(), book.Snapshot(), time.Time{}, counted)) {
		if l.Stale != (i < 10) {
			t.Errorf("result %d: %+v", i, l)
		}
	}
	if n := losses.Load(); n < 2*questions || n > 3*questions {
		t.Errorf("listing them took %d losses", n)
	}
}

// What was hashed for the earlier results must not vouch for a record that only the later ones pin.
func TestDamageInASeasonSpoilsOnlyTheLaterResults(t *testing.T) {
	book, path := newBook(t, 300)
	season(t, book)
	must(0, book.Close())
	must(0, os.WriteFile(path, bytes.ReplaceAll(must(os.ReadFile(path)), []byte("night-4"), []byte("NIGHT-4")), 0o600))
	book = must(store.Open(path, store.ReadOnly()))
	defer book.Close()
	var statuses []reproduce.Status
	for _, f := range must(reproduce.All(t.Context(), book.Snapshot())) {
		statuses = append(statuses, f.Status)
	}
	want := slices.Concat(slices.Repeat([]reproduce.Status{reproduce.Match}, 8), slices.Repeat([]reproduce.Status{reproduce.Unavailable}, 4))
	if !slices.Equal(statuses, want) {
		t.Errorf("got %v", statuses)
	}
}
