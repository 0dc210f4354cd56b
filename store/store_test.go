package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBook(t testing.TB, opts ...Option) *Book {
	book := must(OpenTemp(opts...))
	t.Cleanup(func() { check(t, book.Close()) })
	return book
}

// newStore is newBook for a test that will tamper with the file.
func newStore(t testing.TB) *Book {
	book := must(Open(filepath.Join(t.TempDir(), "b.book")))
	t.Cleanup(func() { check(t, book.Close()) })
	return book
}

func wantClean(t testing.TB, book *Book, size int) {
	t.Helper()
	if problems := must(book.Verify(context.Background())); len(problems) > 0 || book.Snapshot().Size() != int64(size) {
		t.Fatalf("%d records, want %d; problems: %v", book.Snapshot().Size(), size, problems)
	}
}

var (
	rain    = record.Question{Key: "rain", Text: "Will it <rain>?"}
	seventy = record.Forecast{Question: rain.ID(), Forecaster: "f", Output: record.Probability(0.7)}
	dry     = record.Outcome{Question: rain.ID(), Answer: record.No}
	wet     = record.Outcome{Question: rain.ID(), Answer: record.Yes}
)

func forecasts(from, to int) (records []record.Record) {
	for i := from; i < to; i++ {
		records = append(records, record.Forecast{Question: rain.ID(), Forecaster: fmt.Sprint("f", i), Output: record.Probability(0.7)})
	}
	return records
}

func TestRefusalsChangeNothing(t *testing.T) {
	book, flip := newBook(t), record.Correct(dry.ID(), wet, "revised")
	evidence := record.Evidence{Content: []byte("x")}
	must(book.Append(t.Context(), rain, seventy, dry, flip, evidence))
	for want, r := range map[string]record.Record{
		"a different outcome, " + dry.ID().Short():  wet,
		"newest of its chain, " + flip.ID().Short(): record.Withdraw(dry.ID(), "stale"),
		"no such record":                              record.Outcome{Question: record.ID{1}, Answer: record.Yes},
		"is a forecast, not a question":               record.Outcome{Question: seventy.ID(), Answer: record.Yes},
		"is a correction, not a question":             record.Outcome{Question: flip.ID(), Answer: record.Yes},
		"cannot replace":                              record.Correct(seventy.ID(), dry, "r"),
		"another slot":                                record.Correct(rain.ID(), record.Question{Key: "snow"}, "r"),
		"cannot be corrected":                         record.Withdraw(evidence.ID(), "r"),
		"probability 2 is outside":                    record.Forecast{Question: rain.ID(), Forecaster: "g", Output: record.Probability(2)},
		"the result pins 2 records that are not this": record.Result{Method: "m", Descriptor: record.ID{1}, Prefix: record.Prefix{Size: 2}},
	} {
		if _, err := book.Append(t.Context(), record.Question{Key: "new"}, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if receipts := must(book.Append(t.Context(), dry, flip, evidence)); receipts[0].Added || receipts[1].Added || receipts[2].Position != 4 {
		t.Errorf("repeats gave %v", receipts)
	}
	wantClean(t, book, 5)
}

func TestChainGoesThereAndBack(t *testing.T) {
	book := newBook(t)
	up := record.Correct(dry.ID(), wet, "revised")
	down := record.Correct(up.ID(), dry, "revised")
	gone := record.Withdraw(down.ID(), "vanished")
	must(book.Append(t.Context(), rain, dry, up, down, gone, record.Correct(gone.ID(), wet, "returned")))
	for size, want := range map[int64]string{1: "<nil> false", 2: "0 true", 3: "1 true", 4: "0 true", 5: "0 false", 6: "1 true"} {
		state := must(book.Snapshot().First(size).Current(record.SlotOf(dry)))
		outcome, _ := state.Value.(record.Outcome)
		if got := fmt.Sprint(outcome.Answer, state.Standing()); got != want {
			t.Errorf("at size %d: %s, want %s", size, got, want)
		}
	}
	if chain := must(book.Snapshot().Chain(down.ID())); len(chain) != 5 || chain[0].ID != dry.ID() {
		t.Errorf("chain %v", chain)
	}
	wantClean(t, book, 6)
}

func TestEveryRecordIsFoundAfterWritesOfAllSizes(t *testing.T) {
	book, random, size := newBook(t), rand.New(rand.NewPCG(1, 1)), 0
	must(book.Append(t.Context(), rain))
	for range 60 {
		n := 1 << random.IntN(10)
		must(book.Append(t.Context(), forecasts(max(size-3, 0), size+n)...))
		size += n
	}
	log := book.Snapshot()
	for i, r := range forecasts(0, size) {
		if entry := must(log.Get(must(log.Find(r.ID().Short())))); entry.Position != int64(i+1) || must(log.Current(record.SlotOf(r))).Newest != r.ID() {
			t.Fatalf("forecast %d is at %d", i, entry.Position)
		}
	}
	older := must(log.First(777).Rehash(t.Context()))
	check(t, must(log.ProveConsistency(older)).Check(older, must(log.Rehash(t.Context()))))
	check(t, must(log.ProveInclusion(forecasts(300, 301)[0].ID())).Check(must(log.Prefix())))
	wantClean(t, book, size+1)
}

func bulky(i int) record.Record {
	return record.Evidence{Content: make([]byte, spillBytes/3), Source: fmt.Sprint(i)}
}

func TestALargeWriteIsAllOrNone(t *testing.T) {
	book := newBook(t)
	ctx, cancel := context.WithCancel(t.Context())
	err := book.Write(ctx, func(b *Batch) error {
		must(b.Add(rain))
		for i := range 7 {
			must(b.Add(bulky(i)))
		}
		if must(b.Add(bulky(0))).Added || must(b.Current(record.SlotOf(rain))).Value == nil || book.Snapshot().Size() != 0 {
			t.Error("the batch does not see what it spilled, or others do")
		}
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	wantClean(t, book, 0)
	must(book.Append(t.Context(), rain, seventy, dry)) // over the leftovers
	must(book.Append(t.Context(), bulky(0), bulky(1), bulky(2), bulky(3)))
	wantClean(t, book, 7)
}

func TestRecordedTimeRisesWhateverTheClockSays(t *testing.T) {
	now := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	book := newBook(t, WithClock(func() time.Time { return now }))
	must(book.Append(t.Context(), rain, seventy))
	first := now
	now = now.Add(-time.Hour)
	must(book.Append(t.Context(), dry))
	log := book.Snapshot()
	if !must(log.Get(seventy.ID())).Recorded.Equal(first) || must(log.Before(first.Add(time.Microsecond))).Size() != 2 || must(log.Before(first)).Size() != 0 {
		t.Error("wrong recorded times")
	}
}

func TestReadersBesideAWriter(t *testing.T) {
	book := newBook(t)
	must(book.Append(t.Context(), rain))
	var group sync.WaitGroup
	for writer := range 2 {
		group.Go(func() {
			for i := range 20 {
				must(book.Append(t.Context(), forecasts(writer*1000+i*50, writer*1000+i*50+50)...))
			}
		})
		group.Go(func() {
			for range 10 {
				log := book.Snapshot()
				if problems := must(book.Verify(t.Context())); len(problems) > 0 || log.Size()%50 != 1 || must(log.Rehash(t.Context())) != must(log.Prefix()) {
					t.Errorf("at size %d: %v", log.Size(), problems)
				}
			}
		})
	}
	group.Wait()
	wantClean(t, book, 2001)
}

func TestOpenRefusals(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	check(t, os.WriteFile(path("empty"), nil, 0o600))
	check(t, os.WriteFile(path("short"), []byte("question,probability\n"), 0o600))
	check(t, os.WriteFile(path("middling"), []byte(strings.Repeat("q,0.5\n", 900)), 0o600))
	check(t, os.WriteFile(path("long"), []byte(strings.Repeat("q,0.5\n", 9000)), 0o600))
	check(t, must(bolt.Open(path("foreign"), 0o600, nil)).Close())
	newer := must(Open(path("newer")))
	edit(t, newer, metaOf, []byte("format"), func([]byte) []byte { return sealed([]byte("format"), 2) })
	check(t, newer.Close())
	defer must(Open(path("held"))).Close()
	for name, want := range map[string]error{
		"empty": ErrNotStore, "short": ErrNotStore, "middling": ErrNotStore, "long": ErrNotStore, "foreign": ErrNotStore,
		"newer": record.ErrNewerVersion, "held": ErrLocked,
	} {
		before := must(os.ReadFile(path(name)))
		if _, err := Open(path(name), WithTimeout(0)); !errors.Is(err, want) || string(before) != string(must(os.ReadFile(path(name)))) {
			t.Errorf("%s: got %v, want %v and no change", name, err, want)
		}
	}
	if _, err := Open(path("absent"), ReadOnly()); !errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
}

func TestARefusedWriteLeavesNoNewFile(t *testing.T) {
	for _, existed := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "b.book")
		if existed {
			check(t, must(Open(path)).Close())
		}
		book := must(Open(path))
		if _, err := book.Append(t.Context(), seventy); !errors.Is(err, ErrNotFound) {
			t.Fatal(err)
		}
		check(t, book.Close())
		if _, err := os.Stat(path); (err == nil) != existed {
			t.Errorf("the file existed before: %v; now: %v", existed, err)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	records := append([]record.Record{rain}, forecasts(0, 100_000)...)
	for b.Loop() {
		book := must(Open(filepath.Join(b.TempDir(), "b.book")))
		must(book.Append(b.Context(), records...))
		check(b, book.Close())
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(records)), "ns/record")
}

func BenchmarkVerify(b *testing.B) {
	book := newBook(b)
	must(book.Append(b.Context(), append([]record.Record{rain}, forecasts(0, 100_000)...)...))
	for b.Loop() {
		wantClean(b, book, 100_001)
	}
}
