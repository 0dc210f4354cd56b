package store

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

// An export in memory must answer as the store that it came from does.
func TestAnExportIsReadWithNoFile(t *testing.T) {
	book := newBook(t)
	flip := record.Correct(dry.ID(), wet, "revised")
	must(book.Append(t.Context(), rain, dry))
	for i := range 10 { // These spill often enough that a write reuses its blocks.
		must(book.Append(t.Context(), bulky(i)))
	}
	must(book.Append(t.Context(), forecasts(0, 5000)...))
	pinned := must(book.Snapshot().First(700).Prefix())
	must(book.Append(t.Context(), flip, record.Result{Method: "m", Descriptor: record.ID{1}, Prefix: pinned}))
	want, lines := must(book.Snapshot().Prefix()), exported(t, book.Snapshot())
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))

	for _, export := range [][]byte{[]byte(lines), compacted(t, book.Snapshot())} {
		read := must(ReadExport(t.Context(), bytes.NewReader(export)))
		log := read.Snapshot()
		if must(log.Prefix()) != want || exported(t, log) != lines {
			t.Error("another log was read")
		}
		if problems := must(read.Verify(t.Context(), pinned, record.Prefix{Size: 9})); len(problems) != 1 || problems[0].Code != CheckpointMismatch {
			t.Errorf("one true checkpoint and one false gave %v", problems)
		}
		for i, r := range forecasts(0, 5000) {
			if entry := must(log.Get(r.ID())); entry.Position != int64(12+i) {
				t.Fatalf("forecast %d is at %d", i, entry.Position)
			}
		}
		if must(read.Question("rain")).Outcome.ID() != wet.ID() || must(log.Inputs()).Size() != want.Size-1 {
			t.Error("the correction or the result is misread")
		}
		check(t, must(log.ProveInclusion(flip.ID())).Check(want))
		check(t, must(log.ProveConsistency(pinned)).Check(pinned, want))

		check(t, read.Rehearse(t.Context(), func(b *Batch) error { return errorOf(b.Add(seventy)) }))
		if _, err := read.Append(t.Context(), seventy); err == nil || read.Snapshot().Size() != want.Size {
			t.Errorf("an export took a write: %v", err)
		}
		check(t, read.Close())
		if _, err := log.Get(flip.ID()); !errors.Is(err, ErrClosed) {
			t.Errorf("after closing: %v", err)
		}
	}
}

func TestAnExportOverTheLimitIsRefusedEarly(t *testing.T) {
	book := newBook(t)
	for i := range 40 {
		must(book.Append(t.Context(), bulky(i)))
	}
	export := bytes.NewReader(gunzipped(compacted(t, book.Snapshot())))
	_, err := readExport(t.Context(), export, 2<<20, newOptions(nil))
	if err == nil || errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "the limit is 2 MiB: restore the export") {
		t.Errorf("got %v", err)
	}
	if unread := int64(export.Len()); unread < export.Size()/2 {
		t.Errorf("only %d of %d bytes were left unread", unread, export.Size())
	}
}

func TestAnExportHasNoRecordThatIsUnsound(t *testing.T) {
	for want, spoil := range map[Code]func(*Book){
		IDMismatch:    func(b *Book) { smuggle(t, b, encoded(dry), func(_ *staging, id *record.ID) { id[0]++ }) },
		InvalidRecord: func(b *Book) { smuggle(t, b, []byte("\x83\x01\x01\xa0"), nil) },
	} {
		book := newBook(t)
		must(book.Append(t.Context(), rain))
		spoil(book)
		log := book.Snapshot()
		for _, err := range []error{log.Export(t.Context(), io.Discard), log.ExportCompact(t.Context(), io.Discard)} {
			if p, _ := errors.AsType[Problem](err); p.Code != want || p.Position != 1 {
				t.Errorf("got %v, want %s at position 1", err, want)
			}
		}
	}
}
