package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/disk"
	"github.com/scorebook/scorebook/store/internal/seal"
	"github.com/scorebook/scorebook/store/record"
)

// smuggle appends bytes as a faulty or dishonest writer would, with sound checksums.
func smuggle(t *testing.T, book *Book, data []byte, tweak func(*staging, *record.ID)) {
	check(t, book.Write(t.Context(), func(b *Batch) error {
		id := record.Sum(data)
		r, _ := record.Decode(data)
		if tweak != nil {
			tweak(&b.staged, &id)
		}
		b.staged.add(id, record.SlotOf(r), data)
		b.view.size++
		return nil
	}))
}

// tamper changes a book's file behind its back. The buckets and keys are those of doc/format.md.
func tamper(t *testing.T, book *Book, change func(*bolt.Tx) error) {
	check(t, book.log.Close())
	db := must(bolt.Open(book.path, 0, nil))
	check(t, errors.Join(db.Update(change), db.Close()))
	book.log = must(disk.Open(book.path, disk.Options{}))
}

func edit(t *testing.T, book *Book, bucket func(*bolt.Tx) *bolt.Bucket, key []byte, change func([]byte) []byte) {
	tamper(t, book, func(tx *bolt.Tx) error { return bucket(tx).Put(key, change(bytes.Clone(bucket(tx).Get(key)))) })
}

func metaOf(tx *bolt.Tx) *bolt.Bucket  { return tx.Bucket([]byte("scorebook")) }
func logOf(tx *bolt.Tx) *bolt.Bucket   { return tx.Bucket([]byte("log")) }
func treeOf(tx *bolt.Tx) *bolt.Bucket  { return tx.Bucket([]byte("tree")) }
func indexOf(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte("index-v1")) }

func sealed(key []byte, value ...byte) []byte { return seal.Append(value, key, value) }

func flipLast(value []byte) []byte {
	value[len(value)-1] ^= 1
	return value
}

func TestVerifyNamesEachKindOfDamage(t *testing.T) {
	for want, damage := range map[string]func(*Book){
		"id_mismatch 0, id_mismatch 299": func(b *Book) { // it goes on past the first
			edit(t, b, logOf, block.Key(0), func(v []byte) []byte { return bytes.Replace(v, []byte("<rain>"), []byte("<snow>"), 1) })
			edit(t, b, logOf, block.Key(256), func(v []byte) []byte { return bytes.Replace(v, []byte("f298"), []byte("g298"), 1) })
		},
		"block_damaged 256": func(b *Book) { edit(t, b, logOf, block.Key(256), flipLast) },
		"block_damaged 0": func(b *Book) {
			tamper(t, b, func(tx *bolt.Tx) error { return logOf(tx).Delete(block.Key(0)) })
		},
		"id_mismatch 300":         func(b *Book) { smuggle(t, b, encoded(dry), func(_ *staging, id *record.ID) { id[0]++ }) },
		"time_reversed 300":       func(b *Book) { smuggle(t, b, encoded(dry), func(s *staging, _ *record.ID) { s.recorded = 1 }) },
		"invalid_record 300":      func(b *Book) { smuggle(t, b, []byte("\x83\x01\x01\xa1\x01\x78\x01q"), nil) },
		"unsupported_version 300": func(b *Book) { smuggle(t, b, []byte("\x83\x09\x01\xa0"), nil) },
		"bad_reference 300":       func(b *Book) { smuggle(t, b, encoded(record.Withdraw(record.ID{1}, "r")), nil) },
		"slot_conflict 300":       func(b *Book) { smuggle(t, b, encoded(record.Question{Key: "rain"}), nil) },
		"root_mismatch 0": func(b *Book) {
			node := append(block.Key(256), storedLevel)
			edit(t, b, treeOf, node, func([]byte) []byte { return sealed(node, make([]byte, 32)...) })
		},
		"index_damaged 0": func(b *Book) {
			edit(t, b, func(tx *bolt.Tx) *bolt.Bucket { return indexOf(tx).Bucket(block.Key(0)) }, []byte("slots"), flipLast)
		},
	} {
		book := newStore(t)
		must(book.Append(t.Context(), append([]record.Record{rain}, forecasts(0, 299)...)...))
		damage(book)
		var got []string
		for _, p := range must(book.Verify(t.Context())) {
			got = append(got, fmt.Sprint(p.Code, " ", p.Position))
		}
		if strings.Join(slices.Compact(got), ", ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
		if want == "index_damaged 0" {
			check(t, book.Reindex(t.Context()))
			wantClean(t, book, 300)
		}
	}
}

func TestVerifyAgainstACheckpoint(t *testing.T) {
	book, rewritten := newBook(t), newBook(t)
	must(book.Append(t.Context(), rain, seventy))
	early := must(book.Snapshot().Prefix())
	must(book.Append(t.Context(), dry))
	must(rewritten.Append(t.Context(), rain, dry))
	if problems := must(book.Verify(t.Context(), early)); len(problems) > 0 {
		t.Error(problems)
	}
	problems := must(rewritten.Verify(t.Context(), early, must(book.Snapshot().Prefix())))
	if len(problems) != 2 || !strings.Contains(problems[0].Detail, "rewritten") || !strings.Contains(problems[1].Detail, "cut short") {
		t.Error(problems)
	}
}

func exported(t *testing.T, log Snapshot) string {
	var text strings.Builder
	check(t, log.Export(t.Context(), &text))
	return text.String()
}

func TestExportRestoresExactlyOrIsRefusedByLine(t *testing.T) {
	book := newBook(t)
	must(book.Append(t.Context(), rain, seventy))
	must(book.Append(t.Context(), dry, record.Correct(dry.ID(), wet, "revised")))
	text := exported(t, book.Snapshot())
	restored := newBook(t)
	check(t, restored.Restore(t.Context(), strings.NewReader("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))))
	if wantClean(t, restored, 4); must(restored.Snapshot().Prefix()) != must(book.Snapshot().Prefix()) || !strings.Contains(text, "<rain>") {
		t.Error("the root changed, or the text is not readable")
	}
	lines := strings.SplitAfter(text, "\n")
	without := func(i int) string { return strings.Join(slices.Delete(slices.Clone(lines), i, i+1), "") }
	for want, edited := range map[string]string{
		"line 1: not a Scorebook export": without(0),
		"line 2: edited: the ID and":     strings.Replace(text, `"recorded":"20`, `"recorded":"19`, 1),
		"line 3: edited: the record's":   strings.Replace(text, `:0.7`, `:0.8`, 1),
		"line 3: position 2":             without(2),
		"line 4: edited or cut short":    text[:len(lines[0]+lines[1]+lines[2])+30],
		"line 5: the checkpoint":         without(4),
		"line 6: the export is cut":      without(5),
		"line 7: there is more":          text + lines[4],
	} {
		empty := newBook(t)
		if err := empty.Restore(t.Context(), strings.NewReader(edited)); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantClean(t, empty, 0)
	}
}

func TestRescue(t *testing.T) {
	book := newStore(t)
	must(book.Append(t.Context(), rain, seventy))
	want := exported(t, book.Snapshot())
	must(book.Append(t.Context(), dry))
	edit(t, book, logOf, block.Key(2), flipLast)
	if err := book.Snapshot().Export(t.Context(), new(bytes.Buffer)); !errors.Is(err, ErrDamaged) {
		t.Error(err)
	}
	if got := exported(t, must(book.Snapshot().Intact(t.Context()))); got != want {
		t.Error(got)
	}
}

func TestATruncatedFileIsRefused(t *testing.T) {
	path := t.TempDir() + "/b.book"
	book := must(Open(path))
	must(book.Append(t.Context(), append([]record.Record{rain}, forecasts(0, 2000)...)...))
	check(t, book.Close())
	check(t, os.Truncate(path, 100_000))
	for range 2 { // the second would find the file locked if the first leaked its lock
		if _, err := Open(path, WithTimeout(0)); !errors.Is(err, ErrDamaged) {
			t.Error(err)
		}
	}
}
