package store

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

func TestEachPartOfASlotTellsForecastsApart(t *testing.T) {
	records := []record.Record{rain, seventy}
	for _, change := range []func(*record.Forecast){
		func(f *record.Forecast) { f.Forecaster = "g" },
		func(f *record.Forecast) { f.Run = "x" },
		func(f *record.Forecast) { f.Sample = "x" },
		func(f *record.Forecast) { f.Condition = "x" },
		func(f *record.Forecast) { f.IssuedAt = record.Day(2025, 1, 1) },
	} {
		f := seventy
		change(&f)
		records = append(records, f)
	}
	book := newBook(t)
	must(book.Append(t.Context(), records...))
	wantClean(t, book, 7)
}

func TestListingWritesAndForks(t *testing.T) {
	ctx, book, snow := t.Context(), newBook(t), record.Question{Key: "snow"}
	must(book.Append(ctx, rain, snow, seventy, record.Forecast{Question: snow.ID(), Forecaster: "g"}))
	must(book.Append(ctx, dry, record.Withdraw(seventy.ID(), "a slip")))
	log := book.Snapshot()
	for want, filter := range map[string]Filter{
		"[0 2 4 5]": {Question: "rain"}, "[2 5]": {Forecaster: "f"}, "[]": {Question: "snow", Forecaster: "f"},
		"[2]": {Query: Query{Kinds: []record.Kind{record.KindForecast}}, Question: "rain"},
	} {
		var positions []int64
		for listed, err := range log.List(ctx, filter) {
			positions = append(positions, must(listed, err).Entry.Position)
		}
		if fmt.Sprint(positions) != want {
			t.Errorf("%+v: got %v, want %s", filter, positions, want)
		}
	}
	for listed, err := range log.List(ctx, Filter{Query: Query{Kinds: []record.Kind{record.KindCorrection}}}) {
		if must(listed, err).Question != "rain" {
			t.Errorf("the withdrawal concerns %q", listed.Question)
		}
	}
	writes := must(log.Writes(ctx))
	if len(writes) != 2 || writes[1].Position != 4 || writes[1].Records != 2 || writes[0].Kinds[record.KindForecast] != 2 {
		t.Fatalf("%+v", writes)
	}
	path := filepath.Join(t.TempDir(), "fork.book")
	check(t, log.First(4).Fork(ctx, path))
	if log.Fork(ctx, path) == nil {
		t.Error("a fork replaced a file")
	}
	fork := must(Open(path))
	defer fork.Close()
	wantClean(t, fork, 4)
	if must(fork.Snapshot().Prefix()) != must(log.First(4).Prefix()) {
		t.Error("the fork has another root")
	}
}

func TestALogAheadOfTheClockSaysByHowMuch(t *testing.T) {
	now := time.Date(2031, 1, 2, 0, 0, 0, 0, time.UTC)
	book := newBook(t, WithClock(func() time.Time { return now }))
	must(book.Append(t.Context(), rain))
	for shift, want := range map[time.Duration]time.Duration{-time.Hour: time.Hour, time.Hour: 0} {
		now = time.Date(2031, 1, 2, 0, 0, 0, 0, time.UTC).Add(shift)
		if got := must(book.AheadOfClock()); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestALineOfEndlessEscapesIsRefusedAtTheLimit(t *testing.T) {
	parts, piece := []io.Reader{strings.NewReader("{\"scorebook_export\":1}\n{\"record\":\"")}, strings.Repeat(`\n`, 1<<19)
	for range 8*record.MaxSize>>20 + 1 {
		parts = append(parts, strings.NewReader(piece))
	}
	if err := newBook(t).Restore(t.Context(), io.MultiReader(parts...)); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("%.300v", err)
	}
}

func TestAnOverlongLineIsRefusedUnread(t *testing.T) {
	line := strings.NewReader(strings.Repeat("x", 40<<20))
	err := newBook(t).Restore(t.Context(), io.MultiReader(strings.NewReader("{\"scorebook_export\":1}\n"), line))
	if !errors.Is(err, ErrDamaged) || len(err.Error()) > 500 || line.Len() < 30<<20 {
		t.Errorf("%.600v, with %d bytes left", err, line.Len())
	}
}

func TestSaveNamesTheLastRecordOrAppendsNothing(t *testing.T) {
	book := newBook(t)
	empty := must(book.Snapshot().Prefix())
	first := record.Result{Method: "first", Descriptor: record.ID{1}, Prefix: empty}
	second := record.Result{Method: "second", Descriptor: record.ID{1}, Prefix: empty}
	for name, records := range map[string][]record.Record{"none": nil, "question": {first, rain}, "Bad name": {first}} {
		if _, err := book.Save(t.Context(), name, records...); err == nil {
			t.Errorf("%s was saved", name)
		}
	}
	wantClean(t, book, 0)
	for range 2 {
		if id := must(book.Save(t.Context(), "main", first, second)); id != second.ID() || must(book.Snapshot().Find("main")) != id {
			t.Errorf("the name leads to %v", id)
		}
	}
	wantClean(t, book, 3)
}
