package store

import (
	"errors"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

func draftOf(r record.Record) *Draft {
	d := new(Draft)
	d.Set(r)
	return d
}

func TestADraftIsRefusedAsItsRecordWouldBe(t *testing.T) {
	book := newBook(t)
	must(book.Append(t.Context(), rain, dry))
	add := func(d *Draft) error {
		return book.Write(t.Context(), func(b *Batch) error {
			_, err := b.AddDraft(d)
			return err
		})
	}
	for _, invalid := range []*Draft{{}, draftOf(record.Question{})} {
		if err := add(invalid); !errors.Is(err, record.ErrInvalid) || !invalid.ID().IsZero() {
			t.Errorf("got %v, and the ID %v", err, invalid.ID())
		}
	}
	if conflict, ok := errors.AsType[*ConflictError](add(draftOf(wet))); !ok {
		t.Errorf("a second outcome gave %v", conflict)
	}
	unsupported := seventy
	unsupported.Evidence = []record.ID{{1}}
	if err := add(draftOf(unsupported)); err == nil {
		t.Error("a forecast may name evidence that is not in the log")
	}
	wantClean(t, book, 2)
}

// The first questions go to the index, and the later ones to a list of all the corrections.
func TestLookupTellsWhichRecordsAreSuperseded(t *testing.T) {
	book, stored := newBook(t), forecasts(0, 600)
	must(book.Append(t.Context(), rain))
	must(book.Append(t.Context(), stored...))
	for i := 0; i < len(stored); i += 7 {
		must(book.Append(t.Context(), record.Withdraw(stored[i].ID(), "retracted")))
	}
	check(t, book.Write(t.Context(), func(b *Batch) error {
		for i, r := range forecasts(0, 610) {
			if i == 300 {
				must(b.Add(record.Withdraw(stored[500].ID(), "within this write")))
			}
			var want Receipt
			if i < 600 {
				want = Receipt{ID: r.ID(), Position: int64(1 + i), Superseded: i%7 == 0 || i == 500}
			}
			if got, found, err := b.Lookup(draftOf(r)); err != nil || found != (i < 600) || got != want {
				t.Errorf("forecast %d: found %v, %+v, %v", i, found, got, err)
			}
		}
		return nil
	}))
}

func TestRecordsOutliveTheDataThatAScanReuses(t *testing.T) {
	book, want := newBook(t), append([]record.Record{rain, record.Evidence{Content: []byte("gauge")}}, forecasts(0, 2000)...)
	must(book.Append(t.Context(), want...))
	var got []record.Record
	for entry, err := range book.Snapshot().Scan(t.Context(), Query{ReuseData: true}) {
		check(t, err)
		got = append(got, must(entry.Record()))
		clear(entry.Data)
	}
	for i := range want {
		if got[i].ID() != want[i].ID() {
			t.Fatalf("record %d is now %v", i, got[i])
		}
	}
	wantClean(t, book, len(want))
}
