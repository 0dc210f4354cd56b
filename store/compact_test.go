package store

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/fxamacker/cbor/v2"

	"github.com/scorebook/scorebook/store/internal/expansion"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

func compacted(t *testing.T, log Snapshot) []byte {
	var export bytes.Buffer
	check(t, log.ExportCompact(t.Context(), &export))
	return export.Bytes()
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(content))
	must(0, w.Close())
	return packed.Bytes()
}

func gunzipped(packed []byte) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))
}

func sequence(items ...any) (content []byte) {
	for _, item := range items {
		content = append(content, must(cbor.Marshal(item))...)
	}
	return content
}

func header(format int) map[string]int { return map[string]int{"scorebook_export": format} }

func encoded(r record.Record) []byte { return must(record.Encode(nil, r)) }

// twoWrites returns a log, and its items as doc/format.md lists them.
func twoWrites(t *testing.T) (Snapshot, []any) {
	book := newBook(t)
	must(book.Append(t.Context(), rain, seventy))
	must(book.Append(t.Context(), dry))
	log := book.Snapshot()
	recorded := func(r record.Record) int64 { return must(log.Get(r.ID())).Recorded.UnixMicro() }
	checkpoint := proof.Checkpoint{Prefix: must(log.Prefix())}.String()
	return log, []any{header(1), recorded(rain), encoded(rain), encoded(seventy), recorded(dry), encoded(dry), checkpoint}
}

func TestACompactExportIsAsSpecified(t *testing.T) {
	log, items := twoWrites(t)
	if got, want := gunzipped(compacted(t, log)), sequence(items...); !bytes.Equal(got, want) {
		t.Errorf("got  %x\nwant %x", got, want)
	}
}

func TestAWriteOfManyPiecesStatesItsTimeOnce(t *testing.T) {
	book, records := newBook(t), append([]record.Record{rain}, forecasts(0, 20_000)...)
	must(book.Append(t.Context(), records...))
	log := book.Snapshot()
	items := []any{header(1), must(log.Get(rain.ID())).Recorded.UnixMicro()}
	for _, r := range records {
		items = append(items, encoded(r))
	}
	items = append(items, proof.Checkpoint{Prefix: must(log.Prefix())}.String())
	if !bytes.Equal(gunzipped(compacted(t, log)), sequence(items...)) {
		t.Error("the export has other items")
	}
}

func TestEveryFormOfAnExportRestoresTheSameLog(t *testing.T) {
	book := newBook(t)
	must(book.Append(t.Context(), rain))
	for from := 0; from < 20_000; from += 4_000 { // Each write spans the end of a piece.
		must(book.Append(t.Context(), forecasts(from, from+4_000)...))
	}
	// This would shrink past the limit on expansion, if the writer let it.
	must(book.Append(t.Context(), record.Evidence{Content: make([]byte, 4<<20)}))
	log := book.Snapshot()
	packed, lines := compacted(t, log), exported(t, log)
	if len(packed) < 4<<20/expansion.MaxRatio {
		t.Errorf("it shrank to %d bytes", len(packed))
	}
	for name, export := range map[string][]byte{
		"compact":             packed,
		"compact, unpacked":   gunzipped(packed),
		"compact, repacked":   gzipped(gunzipped(packed)),
		"JSON Lines, in gzip": gzipped([]byte(lines)),
	} {
		restored := newBook(t)
		check(t, restored.Restore(t.Context(), bytes.NewReader(export)))
		if wantClean(t, restored, 20_002); exported(t, restored.Snapshot()) != lines {
			t.Errorf("%s: another log was restored", name)
		}
	}
	if stated := must(PrefixOfExport(io.NewSectionReader(bytes.NewReader(packed), 0, int64(len(packed))))); stated != must(log.Prefix()) {
		t.Errorf("it states %v", stated)
	}
}

func TestACompactExportIsRefusedWithTheCause(t *testing.T) {
	_, items := twoWrites(t)
	replaced := func(from, to int, with ...any) []byte {
		return sequence(slices.Replace(slices.Clone(items), from, to, with...)...)
	}
	eighty := seventy
	eighty.Output = record.Probability(0.8)
	for want, content := range map[string][]byte{
		"the header: not a Scorebook export":                  replaced(0, 1, header(0)),
		"after 0 records: recorded at no time":                replaced(1, 2),
		"after 0 records: forecast: ":                         replaced(2, 3),
		"after 1 records: invalid record":                     replaced(3, 4, []byte("text")),
		"after 1 records: a record is not of the forma":       replaced(3, 4, []byte("\x83\x09\x01\xa0")),
		"after 1 records: no time, record or checkpoin":       replaced(3, 4, true),
		"after 1 records: a record of 16777217 bytes":         append(sequence(items[:3]...), 0x5a, 1, 0, 0, 1),
		"after 2 records: it repeats position 1":              replaced(4, 4, encoded(seventy)),
		"after 2 records: recorded earlier":                   replaced(4, 5, 1),
		"after 2 records: a time has no record":               replaced(5, 6),
		"after 2 records: the checkpoint, of 3 records":       replaced(4, 6),
		"after 3 records: the checkpoint, of 3 records":       replaced(3, 4, encoded(eighty)),
		"after 3 records: the checkpoint is too long":         replaced(6, 7, strings.Repeat("x", 1<<17)),
		"after 3 records: the export is cut short":            replaced(6, 7),
		"after 3 records: there is more after the checkpoint": replaced(7, 7, 0),
	} {
		empty := newBook(t)
		if err := empty.Restore(t.Context(), bytes.NewReader(gzipped(content))); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantClean(t, empty, 0)
	}
}

func TestNeitherANewerFormatNorAFailedReadIsDamage(t *testing.T) {
	log, _ := twoWrites(t)
	unplugged := errors.New("unplugged")
	for want, export := range map[error]io.Reader{
		record.ErrNewerVersion: bytes.NewReader(gzipped(sequence(header(99)))),
		unplugged:              io.MultiReader(bytes.NewReader(compacted(t, log)[:100]), iotest.ErrReader(unplugged)),
	} {
		if err := newBook(t).Restore(t.Context(), export); !errors.Is(err, want) || errors.Is(err, ErrDamaged) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

// A flip may go unnoticed only where it changes no record and no time, as in gzip's own header.
func TestNoFlipOrCutOfACompactExportGivesAnotherLog(t *testing.T) {
	log, _ := twoWrites(t)
	want, packed := must(log.Prefix()), compacted(t, log)
	empty := newBook(t)
	for _, export := range [][]byte{packed, gunzipped(packed)} {
		for i := range export {
			if err := empty.Restore(t.Context(), bytes.NewReader(export[:i])); !errors.Is(err, ErrDamaged) {
				t.Fatalf("cut at %d of %d: %v", i, len(export), err)
			}
			flipped := bytes.Clone(export)
			flipped[i] ^= 1 << (i % 8)
			if empty.Restore(t.Context(), bytes.NewReader(flipped)) != nil {
				continue
			}
			if got := must(empty.Snapshot().Prefix()); got != want {
				t.Fatalf("a flip at %d gives %v", i, got)
			}
			empty = newBook(t)
		}
	}
}

func TestAnExportThatExpandsTooFarIsRefused(t *testing.T) {
	blanks := gzipped(bytes.Repeat([]byte(strings.Repeat(" ", 4095)+"\n"), 1<<10))
	export := append(gzipped([]byte(`{"scorebook_export":1}`+"\n")), bytes.Repeat(blanks, 20)...)
	if err := newBook(t).Restore(t.Context(), bytes.NewReader(export)); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "limit of 500 times") {
		t.Error(err)
	}
}
