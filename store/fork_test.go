//go:build unix

package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAForkKeepsItsStoresMode(t *testing.T) {
	for mode, want := range map[fs.FileMode]fs.FileMode{0o600: 0o600, 0o660: 0o660, 0o440: 0o640} {
		book, path := newStore(t), filepath.Join(t.TempDir(), "fork.book")
		must(book.Append(t.Context(), rain))
		check(t, os.Chmod(book.path, mode))
		check(t, book.Snapshot().Fork(t.Context(), path))
		if got := must(os.Stat(path)).Mode().Perm(); got != want {
			t.Errorf("the fork of a store with mode %o has %o, want %o", mode, got, want)
		}
	}
}
