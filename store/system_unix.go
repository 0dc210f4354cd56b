//go:build unix

package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// unlock closes file. Closing alone would not drop the lock while it is mapped.
func unlock(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	_ = file.Close()
}

// syncDirectory makes a new name in dir durable.
func syncDirectory(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
