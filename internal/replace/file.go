// Package replace writes files so that a reader, or a kill, finds either the old content or the new.
package replace

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// File replaces the file at path only once write has succeeded. It keeps the
// file's mode, and any symbolic link to it.
func File(path string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	existing, errExisting := os.Stat(path)
	if errExisting == nil {
		mode = existing.Mode().Perm()
	} else if !errors.Is(errExisting, fs.ErrNotExist) {
		return errExisting
	}
	target := followLinks(path)
	folder, name := filepath.Split(target)
	draft := fmt.Sprintf("%s.%s.%.8s", folder, name, rand.Text()) // In a container, a killed process may have had this one's ID.
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft)
	if errExisting == nil {
		_ = file.Chmod(mode) // This undoes the umask, where the file system has modes.
	}
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, target)
}

// followLinks returns the file that a path leads to, which need not exist yet.
// The links have no loop, or os.Stat would have failed.
func followLinks(path string) string {
	for {
		next, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(next) {
			folder, _ := filepath.Split(path)
			next = folder + next
		}
		path = next
	}
}
