package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

var (
	yes = record.Outcome{Answer: record.Yes}
	no  = record.Outcome{Answer: record.No}
)

// The model is the last answer given, and the number of times that it changed.
func TestTheLastResolutionStands(t *testing.T) {
	book, random := newBook(t), rand.New(rand.NewPCG(1, 1))
	must(book.Append(t.Context(), rain))
	answers := []record.Answer{record.Yes, record.No, record.Annulled}
	var standing record.Answer
	size := 1
	for step := range 100 {
		answer := answers[random.IntN(len(answers))]
		changes := answer != standing
		if changes {
			size++
		}
		standing = answer

		receipt := must(book.Resolve(t.Context(), "rain", record.Outcome{Answer: answer}, "revised"))
		want := Receipt{ID: must(book.Snapshot().OutcomeOf("rain")).Newest, Position: int64(size - 1), Added: changes}
		if got := must(book.Question("rain")).Outcome.Answer; got != answer || receipt != want {
			t.Fatalf("step %d: %v stands, want %v; the receipt is %+v, want %+v", step, got, answer, receipt, want)
		}
		if random.IntN(5) == 0 {
			must(book.Append(t.Context(), record.Withdraw(receipt.ID, "disputed")))
			standing, size = nil, size+1
			if outcome := must(book.Question("rain")).Outcome; outcome != nil {
				t.Fatalf("step %d: the withdrawn outcome %v stands", step, outcome)
			}
		}
	}
	wantClean(t, book, size)
}

func TestAKeyLeadsToTheMeaningThatStands(t *testing.T) {
	book := newBook(t)
	reworded := record.Question{Key: "rain", Text: "Will it rain?"}
	rewording := record.Correct(rain.ID(), reworded, "typo")
	must(book.Append(t.Context(), rain, wet, rewording))
	got := must(book.Question("rain"))
	if got.Question.Text != reworded.Text || got.Meaning != rain.ID() || got.Newest != rewording.ID() || got.Outcome.ID() != wet.ID() {
		t.Errorf("after a rewording: %+v", got)
	}
	if receipt := must(book.Forecast(t.Context(), "rain", record.Forecast{Forecaster: "f", Output: seventy.Output})); receipt.ID != seventy.ID() {
		t.Error("after a rewording, a forecast does not name the original")
	}

	change := record.Correct(rewording.ID(), record.Question{Key: "rain", Text: "Will it pour?"}, "another gauge")
	change.NewMeaning = true
	must(book.Append(t.Context(), change))
	if got := must(book.Question("rain")); got.Meaning != change.ID() || got.Outcome != nil {
		t.Errorf("after a change of meaning: %+v", got)
	}
	forecast := must(book.Forecast(t.Context(), "rain", record.Forecast{Forecaster: "f"}))
	outcome := must(book.Resolve(t.Context(), "rain", no, ""))
	if forecast.ID != (record.Forecast{Question: change.ID(), Forecaster: "f"}).ID() ||
		outcome.ID != (record.Outcome{Question: change.ID(), Answer: record.No}).ID() {
		t.Error("the forecast or the outcome does not name the new meaning")
	}
}

func TestRefusalsByKeyNameTheCause(t *testing.T) {
	ctx, book := t.Context(), newBook(t)
	snow, hail := record.Question{Key: "snow"}, record.Question{Key: "hail"}
	hailed := record.Outcome{Question: hail.ID(), Answer: record.Yes}
	must(book.Append(ctx, rain, wet, snow, record.Withdraw(snow.ID(), "off"), hail, hailed, record.Withdraw(hailed.ID(), "disputed")))
	dated := record.Outcome{Answer: record.Yes, KnownAt: record.Day(2025, 6, 13)}

	for _, test := range []struct {
		err, want error
		says      string
	}{
		{errorOf(book.Question("rian")), ErrNotFound, `no question has the key "rian"`},
		{errorOf(book.Question("snow")), ErrNotFound, `"snow" was withdrawn`},
		{errorOf(book.Forecast(ctx, "rian", seventy)), ErrNotFound, `no question has the key "rian"`},
		{errorOf(book.Forecast(ctx, "snow", seventy)), ErrNotFound, `"snow" was withdrawn`},
		{errorOf(book.Forecast(ctx, "hail", seventy)), record.ErrInvalid, "leave its Question unset"},
		{errorOf(book.Forecast(ctx, "rain", record.Forecast{})), record.ErrInvalid, "forecaster is required"},
		{errorOf(book.Resolve(ctx, "rian", yes, "why")), ErrNotFound, `no question has the key "rian"`},
		{errorOf(book.Resolve(ctx, "rain", no, "")), record.ErrInvalid, "(value 1 → 0): invalid record: correction: reason is required"},
		{errorOf(book.Resolve(ctx, "rain", dated, " ")), record.ErrInvalid, `(known_at none → "2025-06-13")`},
		{errorOf(book.Resolve(ctx, "hail", yes, "")), record.ErrInvalid, "(it was withdrawn)"},
		{errorOf(book.Resolve(ctx, "rain", record.Outcome{}, "why")), record.ErrInvalid, "outcome: answer must be"},
	} {
		if !errors.Is(test.err, test.want) || !strings.Contains(test.err.Error(), test.says) {
			t.Errorf("got %v, want %q", test.err, test.says)
		}
	}
	wantClean(t, book, 7)
}

func errorOf[T any](_ T, err error) error { return err }

func TestAReceiptSaysWhenItsRecordIsSuperseded(t *testing.T) {
	book := newBook(t)
	flip := record.Correct(dry.ID(), wet, "revised")
	records := []record.Record{rain, seventy, dry, flip, record.Withdraw(seventy.ID(), "retracted")}
	must(book.Append(t.Context(), records...))
	for i, receipt := range must(book.Append(t.Context(), records...)) {
		if want := (Receipt{ID: records[i].ID(), Position: int64(i), Superseded: i == 1 || i == 2}); receipt != want {
			t.Errorf("got %+v, want %+v", receipt, want)
		}
	}
	if receipt := must(book.Forecast(t.Context(), "rain", seventy)); !receipt.Superseded {
		t.Errorf("repeating a withdrawn forecast gave %+v", receipt)
	}
}

func TestGoroutinesForecastAndResolveByKey(t *testing.T) {
	const goroutines = 16
	book := newBook(t)
	must(book.Append(t.Context(), rain, dry))
	var corrections atomic.Int32
	var group sync.WaitGroup
	for i := range goroutines {
		group.Go(func() {
			must(book.Forecast(t.Context(), "rain", record.Forecast{Forecaster: fmt.Sprint(i)}))
			if must(book.Resolve(t.Context(), "rain", yes, fmt.Sprint("seen by ", i))).Added {
				corrections.Add(1)
			}
			if answer := must(book.Question("rain")).Outcome.Answer; answer != record.Yes {
				t.Errorf("%v stands", answer)
			}
		})
	}
	group.Wait()
	if n := corrections.Load(); n != 1 {
		t.Errorf("%d goroutines corrected the outcome, want 1", n)
	}
	wantClean(t, book, 2+goroutines+1)
}

// Without its known-at, a forecast that was made after the answer was known would be scored.
func TestACorrectedOutcomeKeepsItsTimes(t *testing.T) {
	book := newBook(t)
	must(book.Append(t.Context(), rain))
	known, closed := record.Day(2025, 6, 13), record.Day(2025, 6, 12)
	must(book.Resolve(t.Context(), "rain", record.Outcome{Answer: record.Yes, KnownAt: known, ClosedAt: closed}, ""))
	must(book.Resolve(t.Context(), "rain", no, "misread"))
	if got := must(book.Question("rain")).Outcome; got.Answer != record.No || got.KnownAt != known || got.ClosedAt != closed {
		t.Errorf("got %+v", got)
	}
}
