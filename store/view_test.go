package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/record"
)

func TestAShortKeyCostsOnlyItsOwnBlock(t *testing.T) {
	book := newStore(t)
	must(book.Append(t.Context(), append([]record.Record{rain}, forecasts(0, 299)...)...))
	tamper(t, book, func(tx *bolt.Tx) error {
		key := block.Key(256)
		value := bytes.Clone(logOf(tx).Get(key))
		return errors.Join(logOf(tx).Delete(key), logOf(tx).Put(key[:7], value))
	})
	if intact := must(book.Snapshot().Intact(t.Context())).Size(); intact != 256 {
		t.Errorf("%d records can be rescued, want 256", intact)
	}
	for _, p := range must(book.Verify(t.Context())) {
		if p.Code != BlockDamaged || p.Position < 256 {
			t.Error(p)
		}
	}
}

// A damaged key may be lower than those before it. If it were taken for the
// place where the log resumes, Verify would go round for ever.
func TestTheLogResumesAfterKeysOutOfOrder(t *testing.T) {
	const blocks = 12
	path := filepath.Join(t.TempDir(), "b.book")
	book := must(Open(path))
	must(book.Append(t.Context(), append([]record.Record{rain}, forecasts(0, blocks*256-1)...)...))
	var stored [][]byte // each block's key and value, which are neighbours in the file
	tamper(t, book, func(tx *bolt.Tx) error {
		return logOf(tx).ForEach(func(key, value []byte) error {
			stored = append(stored, slices.Concat(key, value))
			return nil
		})
	})
	check(t, book.Close())
	sound := must(os.ReadFile(path))

	// Some of these pairs lie across two of bbolt's pages.
	for first := 1; first+1 < blocks; first++ {
		damaged := bytes.Clone(sound)
		for _, pair := range stored[first : first+2] {
			at := bytes.Index(damaged, pair)
			if at < 0 {
				t.Fatal("a block is not in the file")
			}
			copy(damaged[at:], block.Key(0))
		}
		check(t, os.WriteFile(path, damaged, 0o666))
		book := must(Open(path, ReadOnly()))
		position := int64(first * 256)
		check(t, book.Snapshot().read(func(v *view) error {
			if _, next, err := v.seek(position, 0); !errors.Is(err, ErrDamaged) || next <= position {
				t.Errorf("from %d the log resumes at %d: %v", position, next, err)
			}
			return nil
		}))
		check(t, book.Close())
	}
}
