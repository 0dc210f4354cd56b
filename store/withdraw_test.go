package store

import (
	"errors"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

func TestWithdrawingAForecasterTakesOnlyWhatStands(t *testing.T) {
	sample := func(name string, p record.Probability) record.Forecast {
		return record.Forecast{Question: rain.ID(), Forecaster: "f", Sample: name, Output: p}
	}
	plain, corrected, gone := sample("plain", 0.1), sample("corrected", 0.2), sample("gone", 0.3)
	rival := record.Forecast{Question: rain.ID(), Forecaster: "g", Output: record.Probability(0.4)}
	book := newBook(t)
	must(book.Append(t.Context(), rain, plain, corrected, gone, rival,
		record.Correct(corrected.ID(), sample("corrected", 0.9), "a slip"), record.Withdraw(gone.ID(), "a slip")))

	for _, want := range []int{2, 0} {
		if got := must(book.WithdrawForecaster(t.Context(), "f", "left")); got != want {
			t.Errorf("withdrew %d, want %d", got, want)
		}
	}
	wantClean(t, book, 9)
	for _, f := range []record.Forecast{plain, corrected, gone, rival} {
		if state := must(book.Snapshot().StateOf(f.ID())); state.Standing() != (f.Forecaster == "g") {
			t.Errorf("%+v", state)
		}
	}
	if _, err := book.WithdrawForecaster(t.Context(), "nobody", "left"); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown name: %v", err)
	}
	if n, err := book.WithdrawForecaster(t.Context(), "g", " "); n != 0 || !errors.Is(err, record.ErrInvalid) {
		t.Errorf("no reason: %d, %v", n, err)
	}
}
