package ranking_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// answered returns a question that came out yes on a day of January 2031, with
// the forecasts of humans h0, h1 and so on.
func answered(day int, probabilities ...float64) []record.Record {
	q := record.Question{Key: fmt.Sprint("q", day)}
	id := q.ID()
	records := []record.Record{q, record.Outcome{Question: id, Answer: record.Yes, KnownAt: record.Day(2031, 1, day)}}
	for i, p := range probabilities {
		records = append(records, record.Forecast{Question: id, Forecaster: fmt.Sprint("h", i), ForecasterType: record.Human, Output: record.Probability(p)})
	}
	return records
}

func Example() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	must(book.Append(ctx, answered(1, 0.75, 0.5, 1)...))
	must(book.Append(ctx, answered(2, 0.75, 0.25)...))
	s := must(ranking.Preview(ctx, book.Snapshot(), record.Day(2031, 1, 2), ranking.Spec{MinHuman: 2}))
	for _, e := range s.Standings {
		fmt.Println(e.ID, "skill", e.Skill, "percentile", e.Percentile, "lacks", e.Lacks)
	}
	fmt.Println("historical:", s.Historical)
	// Output:
	// h0 skill 0.75 percentile 50 lacks 0
	// h1 skill -0.625 percentile 0 lacks 0
	// h2 skill 1 percentile n/a lacks 1
	// historical: true
}

func open(t *testing.T, now *time.Time) *store.Book {
	book := must(store.OpenTemp(store.WithClock(func() time.Time { return *now })))
	t.Cleanup(func() { book.Close() })
	return book
}

func january(day int) time.Time { return time.Date(2031, 1, day, 12, 0, 0, 0, time.UTC) }

func TestWindows(t *testing.T) {
	book := open(t, new(january(20)))
	for day, p := range map[int]float64{1: 0, 5: 0.5, 9: 1, 15: 0} {
		must(book.Append(t.Context(), answered(day, p)...))
	}
	for spec, want := range map[ranking.Spec]float64{{Window: 1}: 0, {Window: 2}: 0.125, {Window: 9}: 1.25 / 3, {WindowDays: 5}: 0, {WindowDays: 6}: 0.125} {
		spec.MinHuman, spec.MinAgent = 1, 1
		if got := must(ranking.Preview(t.Context(), book.Snapshot(), record.Day(2031, 1, 10), spec)).Standings[0]; got.MeanBrier.Value != want {
			t.Errorf("%+v: mean %v, want %v", spec, got.MeanBrier, want)
		}
	}
	for _, spec := range []ranking.Spec{{Window: 10}, {Window: 60, WindowDays: 1}, {Elite: 100}, {Certified: 96}, {MinHuman: -1}} {
		if err := spec.Check(t.Context(), book.Snapshot()); !errors.Is(err, ranking.ErrSpec) {
			t.Errorf("%+v: got %v", spec, err)
		}
	}
}

func TestDefaultTiersTiesAndCohorts(t *testing.T) {
	book, field := open(t, new(january(30))), make([]float64, 100)
	for i := range field {
		field[i] = 1 - float64(min(i, 98))/100 // the last two tie
	}
	for day := 1; day <= 25; day++ {
		records := answered(day, field...)
		for _, kind := range []record.ForecasterType{record.Agent, ""} {
			records = append(records, record.Forecast{Question: records[0].ID(), Forecaster: "x" + string(kind), ForecasterType: kind, Output: record.Probability(1)})
		}
		must(book.Append(t.Context(), records...))
	}
	s := must(advance(t.Context(), book, ranking.Spec{}))
	for i, want := range map[int]string{0: "h0 1 99 elite 0", 1: "h1 2 98 advanced 0", 4: "h4 5 95 advanced 0", 5: "h5 6 94 certified 0", 9: "h9 10 90 certified 0",
		10: "h10 11 89  0", 98: "h98 99 0  0", 99: "h99 99 0  0", 100: "xagent 0 n/a  25", 101: "x 0 n/a  25"} {
		if e := s.Standings[i]; fmt.Sprintf("%s %d %v %s %d", e.ID, e.Rank, e.Percentile, e.Tier, e.Lacks) != want {
			t.Errorf("got %+v, want %s", e, want)
		}
	}
	if saved := must(ranking.On(t.Context(), book.Snapshot(), record.Time{})); !reflect.DeepEqual(saved, s) || len(s.Changes) != 10 {
		t.Errorf("saved %+v\nread  %+v", s, saved)
	}
}

// advance saves one snapshot, or returns nil if none is due.
func advance(ctx context.Context, book *store.Book, spec ranking.Spec) (*ranking.Snapshot, error) {
	for s, err := range ranking.CatchUp(ctx, book, spec) {
		return s, err
	}
	return nil, nil
}

func TestCertificationsAndReproduction(t *testing.T) {
	ctx, now := t.Context(), january(2)
	book := open(t, &now)
	must(book.Append(ctx, answered(1, 0.9, 0.8, 0.7, 0.6)...))
	must(advance(ctx, book, ranking.Spec{WindowDays: 3, MinHuman: 1, Certified: 25, Advanced: 50, Elite: 75}))
	must(book.Append(ctx, answered(2, 0.5, 1, 0.5, 0)...))
	now = january(4)
	must(advance(ctx, book, ranking.Spec{}))
	must(advance(ctx, book, ranking.Spec{Advanced: 60}))
	now = january(6)
	for must(advance(ctx, book, ranking.Spec{})) != nil {
	}
	var got []string
	for _, day := range must(ranking.History(ctx, book.Snapshot(), ranking.Entity{Type: ranking.Human, ID: "h0"}, record.Time{}, record.Time{})) {
		if c := day.Change; c != nil {
			got = append(got, fmt.Sprintf("%d %s %s %s", day.Date.Earliest().Day(), c.Event, c.To, c.Reason))
		}
	}
	want := "1 awarded elite percentile_reached; 2 demoted advanced percentile_fell; 3 demoted certified threshold_changed; 5 revoked  below_minimum"
	if strings.Join(got, "; ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, "; "), want)
	}
	// A true ranking passed off as that of a later day is a mismatch.
	forged := must(store.Load[record.Result](book.Snapshot(), must(ranking.On(ctx, book.Snapshot(), record.Time{})).ID))
	now, forged.References = january(7), []record.ID{forged.ID()}
	must(book.Append(ctx, forged))
	got = nil
	for _, f := range must(reproduce.All(ctx, book.Snapshot())) {
		got = append(got, string(f.Status))
	}
	if want := "match match match match match mismatch"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestTheLatestForecastCountsAndSamplesAreAveraged(t *testing.T) {
	book, records := open(t, new(january(20))), answered(9)
	for _, f := range []struct {
		day    int
		sample string
		p      record.Probability
	}{{2, "a", 0.9}, {2, "b", 0.1}, {1, "a", 0}} {
		records = append(records, record.Forecast{Question: records[0].ID(), Forecaster: "m", Sample: f.sample, IssuedAt: record.Day(2031, 1, f.day), Output: f.p})
	}
	must(book.Append(t.Context(), records...))
	got := must(ranking.Preview(t.Context(), book.Snapshot(), record.Day(2031, 1, 10), ranking.Spec{MinAgent: 1})).Standings[0]
	if fmt.Sprintf("%.6f", got.MeanBrier) != "0.410000" { // It is (0.1² + 0.9²) / 2.
		t.Errorf("%+v", got)
	}
}

func TestSomeoneWithEveryRowWithdrawnIsNotRanked(t *testing.T) {
	book, records := open(t, new(january(1))), answered(9, 0.9, 0.8)
	must(book.Append(t.Context(), records[0], records[2], records[3]))
	must(book.WithdrawForecaster(t.Context(), "h0", "a test account"))
	must(book.Append(t.Context(), records[1]))
	got := must(ranking.Preview(t.Context(), book.Snapshot(), record.Day(2031, 1, 10), ranking.Spec{MinHuman: 1})).Standings
	if got[0].ID != "h1" || got[0].Rank != 1 || got[1].Rank != 0 {
		t.Errorf("%+v", got)
	}
}

func TestCatchingUpCountsEachAnswerFromItsDay(t *testing.T) {
	ctx, now := t.Context(), january(2)
	book := open(t, &now)
	for _, day := range []int{1, 3, 4, 7} {
		must(book.Append(ctx, answered(day, 0.5)...))
	}
	must(advance(ctx, book, ranking.Spec{}))
	now = january(9)
	var got []int
	for s, err := range ranking.CatchUp(ctx, book, ranking.Spec{}) {
		got = append(got, must(s, err).Counts.Questions)
	}
	if want := []int{1, 2, 3, 3, 3, 4, 4}; !reflect.DeepEqual(got, want) {
		t.Errorf("from 2 to 8 January: %v, want %v", got, want)
	}
}

func TestEachSortOfChange(t *testing.T) {
	now := january(2)
	book := open(t, &now)
	spec := ranking.Spec{Window: 1, MinHuman: 1, MinAgent: 1, Certified: 25, Advanced: 50, Elite: 75}
	for i, c := range []struct {
		h0   float64 // The others say 0.2, 0.4 and 0.6, and the answer is yes.
		want string
	}{
		{0.3, `awarded "" to "certified", percentile_reached, skill -0.96`},
		{0.9, `promoted "certified" to "elite", percentile_reached, skill 0.96`},
		{0.5, `demoted "elite" to "advanced", percentile_fell, skill 0.00`},
		{0.1, `revoked "advanced" to "", percentile_fell, skill -2.24`},
	} {
		must(book.Append(t.Context(), answered(i+1, c.h0, 0.2, 0.4, 0.6)...))
		now = january(i + 2)
		must(advance(t.Context(), book, spec))
		change := must(ranking.History(t.Context(), book.Snapshot(), ranking.Entity{Type: ranking.Human, ID: "h0"}, record.Day(2031, 1, i+1), record.Time{}))[0].Change
		if got := fmt.Sprintf("%s %q to %q, %s, skill %.2f", change.Event, change.From, change.To, change.Reason, change.Skill.Value); got != c.want {
			t.Errorf("day %d: got %s, want %s", i+1, got, c.want)
		}
	}
}

// Each of these snapshots pins the same records, and only its date keeps the later answers out.
func TestDaysReproduceBackwards(t *testing.T) {
	now := january(2)
	book := open(t, &now)
	for _, day := range []int{1, 2, 3} {
		must(book.Append(t.Context(), answered(day, 0.5)...))
	}
	var ids []record.ID
	for day := 2; day <= 4; day++ {
		now = january(day)
		ids = append(ids, must(advance(t.Context(), book, ranking.Spec{})).ID)
	}
	var recomputer ranking.Recomputer
	for i, id := range slices.Backward(ids) {
		if must(recomputer.Recompute(t.Context(), book.Snapshot(), id)).ID() != id {
			t.Errorf("day %d differs", i+1)
		}
	}
}
