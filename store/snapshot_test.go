package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

func TestFindRefusesDigitsThatFitSeveralIDs(t *testing.T) {
	book, records := newBook(t), forecasts(0, 1000)
	must(book.Append(t.Context(), append([]record.Record{rain}, records...)...))
	log, holders := book.Snapshot(), map[string]int{}
	for entry, err := range log.Scan(t.Context(), Query{}) {
		holders[must(entry, err).ID.String()[:4]]++
	}
	if len(holders) == int(log.Size()) {
		t.Fatal("no two IDs begin alike")
	}
	for _, r := range records {
		digits := r.ID().String()
		id, err := log.Find(digits[:4])
		if isAlone := holders[digits[:4]] == 1; isAlone != (id == r.ID()) || (!isAlone && !strings.Contains(fmt.Sprint(err), "give more digits")) {
			t.Fatalf("%s: got %v, %v", digits[:4], id, err)
		}
		if must(log.Find(strings.ToUpper(digits[:13]))) != r.ID() {
			t.Fatalf("%s was not found in capitals", digits[:13])
		}
	}
	for _, absent := range []string{"123", "0123456789ab", "unnamed", rain.ID().String() + "0", "12 34"} {
		if _, err := log.Find(absent); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q: got %v", absent, err)
		}
	}
	if _, err := log.First(1).Find(records[0].ID().Short()); !errors.Is(err, ErrNotFound) {
		t.Errorf("a record after the snapshot: got %v", err)
	}
}

// A listing must read the earlier records all the same, to learn the keys of their questions.
func TestAListingFromAPositionStillNamesQuestions(t *testing.T) {
	book := newBook(t)
	must(book.Append(t.Context(), rain, seventy, dry, record.Correct(dry.ID(), wet, "revised")))
	for want, query := range map[string]Query{
		"[2 rain 3 rain]": {From: 2},
		"[2 rain]":        {From: 1, Kinds: []record.Kind{record.KindOutcome}},
	} {
		var got []any
		for listed, err := range book.Snapshot().List(t.Context(), Filter{Query: query}) {
			got = append(got, must(listed, err).Entry.Position, listed.Question)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%+v: got %v, want %s", query, got, want)
		}
	}
}

func TestABatchIsOfNoUseAfterItsWrite(t *testing.T) {
	book := newBook(t)
	var kept *Batch
	check(t, book.Write(t.Context(), func(b *Batch) error {
		kept = b
		return errorOf(b.Add(rain))
	}))
	_, _, errLookup := kept.Lookup(draftOf(rain))
	for _, err := range []error{errorOf(kept.Add(dry)), errorOf(kept.Current(record.SlotOf(rain))), errLookup} {
		if !errors.Is(err, errEnded) {
			t.Errorf("got %v", err)
		}
	}
	wantClean(t, book, 1)
}
