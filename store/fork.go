//go:build !wasm

package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/scorebook/scorebook/store/record"
)

// Fork makes a new store at path that holds the snapshot, with the same IDs,
// times and root. To leave a mistaken write behind, fork the records before it,
// which [Snapshot.First] gives. The new store will not match a checkpoint that has the mistake.
//
// The new file has the old one's permissions, except that its owner can always write it.
func (s Snapshot) Fork(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("a fork needs a new file, and %s: %w", path, cmp.Or(errors.Unwrap(err), fs.ErrExist))
	}
	want, err := s.Prefix()
	if err != nil {
		return err
	}
	o := newOptions(nil)
	if source, err := os.Stat(s.book.path); err == nil {
		o.mode = source.Mode().Perm() | 0o600
	}
	fork, err := open(path, o)
	if err != nil {
		return err
	}
	err = fork.Write(ctx, func(batch *Batch) error {
		err := s.Each(ctx, Query{}, func(entry Entry, r record.Record) error {
			if done := entry.Position + 1; done%stretch == 0 {
				Progress{"forking", done, s.size}.Report(ctx)
			}
			batch.staged.recorded = entry.Recorded.UnixMicro()
			_, err := batch.Add(r)
			return err
		})
		if err == nil && batch.staged.grow().Prefix() != want {
			return errOtherRoot
		}
		return err
	})
	return errors.Join(err, fork.Close())
}
