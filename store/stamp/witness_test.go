package stamp

import (
	"slices"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func TestAStampWitnessesOnlyTheVersionThatStands(t *testing.T) {
	book := must(store.OpenTemp())
	defer book.Close()
	rain := record.Question{Key: "rain"}
	says := func(name string, p record.Probability) record.Forecast {
		return record.Forecast{Question: rain.ID(), Forecaster: name, Output: p}
	}
	kept, before, after, gone := says("kept", 0.1), says("before", 0.2), says("after", 0.3), says("gone", 0.4)
	mended := record.Correct(before.ID(), says("before", 0.9), "a slip")
	must(book.Append(t.Context(), rain, kept, before, after, gone, mended, record.Withdraw(gone.ID(), "a slip")))
	stamped := Witness{Time: time.Now(), Prefix: must(book.Snapshot().Prefix())}
	sorted := func() Witness {
		w := stamped
		must(0, w.sortForecasts(t.Context(), book.Snapshot()))
		return w
	}

	outcome := record.Outcome{Question: rain.ID(), Answer: record.Yes, KnownAt: record.At(stamped.Time.Add(time.Hour))}
	must(book.Append(t.Context(), record.Correct(after.ID(), says("after", 0.9), "hindsight"), outcome))
	if w := sorted(); !slices.Equal(w.Witnessed, []record.ID{kept.ID(), mended.ID()}) || w.NotWitnessed != 1 {
		t.Errorf("%+v", w)
	}

	// Once any version of the outcome says that it was known before the stamp, no later one undoes that.
	sooner := outcome
	sooner.KnownAt = record.At(stamped.Time.Add(-time.Hour))
	must(book.Resolve(t.Context(), "rain", sooner, "it had leaked"))
	must(book.Resolve(t.Context(), "rain", outcome, "it had not"))
	if w := sorted(); len(w.Witnessed) != 0 || w.NotWitnessed != 3 {
		t.Errorf("%+v", w)
	}
}
